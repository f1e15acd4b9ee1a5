/* Counting ATAC fragments over peaks. */
#ifndef CP_FORMATS_FRAGMENTS_H
#define CP_FORMATS_FRAGMENTS_H

#include "formats/dataset.h"

/* Reads lines of chromosome, start, end and barcode, in any order, against the BED file
 * options->peaks. A line is one fragment whatever its read count, and counts once for each peak
 * that it overlaps. Cells come in order of first appearance, with the columns "fragments" and
 * "fragments_in_peaks". A peak is named "chr:start-end" by the numbers in the BED file. */
cp_format_reader cp_read_fragments;

#endif
