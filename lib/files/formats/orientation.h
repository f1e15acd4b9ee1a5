/* Telling the genes of a table from its cells, by their names. Its shape is no proof. */
#ifndef CP_FORMATS_ORIENTATION_H
#define CP_FORMATS_ORIENTATION_H

#include "formats/dataset.h"

/* CP_ROWS_BY_NAMES if the names do not decide. `corner` heads the column of row names. */
cp_orientation cp_guess_orientation(const char *corner, const cp_words *rows, const cp_words *cols);
/* The side that alone has some of the known barcodes holds the cells. */
cp_orientation cp_orientation_by_barcodes(cp_arena *arena, const cp_words *barcodes,
                                          const cp_words *rows, const cp_words *cols);

/* True if what stands in the place of the row names is one more column of values. Numbers can be
 * names, but not under the name of a gene or cell, nor if half of them are repeats. */
bool cp_are_values(cp_arena *arena, const char *corner, const cp_words *rows);

/* True if most of the names are ids of Ensembl, FlyBase, WormBase or TAIR. */
bool cp_are_gene_ids(const char *const *names, int64_t count);

#endif
