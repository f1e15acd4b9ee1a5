/* How much each cell expresses each gene set (Tirosh et al. 2016).
 *
 * A score is the mean log value of the set's genes less that of control genes. Genes are binned by
 * their mean, and the controls are the other genes of each bin that holds some of the set. scanpy's
 * score_genes draws 50 from each such bin, so this is its score without the noise of the draw. */
#ifndef CP_GENESETS_SCORES_H
#define CP_GENESETS_SCORES_H

#include "genesets/sets.h"
#include "linalg/rows.h"

/* As in Seurat and scanpy. */
enum { CP_SCORE_BINS = 24 };

/* A row for each set and a column for each cell. A negative gene counts against the score, and a
 * set without genes gets NaN. */
cp_status cp_score_sets(cp_arena *arena, const cp_rows *values, const cp_gene_sets *sets, int bins,
                        cp_dense *out);

/* Finds the lists of the S and the G2/M phase by their names, such as G1/S and g2m.genes. */
bool cp_find_cycle_lists(const cp_gene_lists *lists, int64_t found[2]);
/* "G1" if neither score is positive, else "S" or "G2M"; "" if one is missing. */
const char *cp_cycle_phase(float s, float g2m);

#endif
