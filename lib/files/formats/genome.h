/* The sequences of regions, from one pass over a FASTA file. */
#ifndef CP_FORMATS_GENOME_H
#define CP_FORMATS_GENOME_H

#include "formats/regions.h"

typedef void (*cp_sequence_visitor)(int32_t region, const char *bases, int64_t length,
                                    void *context);

/* Calls `visit`, on any thread, once for each region whose chromosome the file has. The file may
 * be gzipped. A region is cut off at the end of its chromosome; one whose centre lies beyond it
 * is an error, as is having no chromosome in common. */
cp_status cp_scan_genome(cp_arena *arena, const char *path, const cp_regions *regions,
                         cp_sequence_visitor visit, void *context);

#endif
