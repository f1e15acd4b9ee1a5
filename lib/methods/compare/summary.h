/* A contrast's design and findings, in one line. */
#ifndef CP_COMPARE_SUMMARY_H
#define CP_COMPARE_SUMMARY_H

#include "compare/tables.h"

/* `rows` are those of the comparison's clusters. */
const char *cp_summarise_comparison(cp_arena *arena, const cp_study *study,
                                    const cp_contrast *contrast, const cp_comparison *comparison,
                                    const cp_cluster_change *rows, double fdr);

#endif
