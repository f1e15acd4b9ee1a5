/* How closely genes follow something that should not shape the embedding, such as the cell cycle.
 *
 * Leaving such genes out removes far more of it than regressing it out does: a score is a noisy
 * and linear summary, and what it misses stays in the residuals. */
#ifndef CP_GENESETS_NUISANCE_H
#define CP_GENESETS_NUISANCE_H

#include "linalg/rows.h"

/* A gene follows the columns if they explain this share of its variance. Less leaves out genes
 * that mark cell types, and more leaves the cycle in. */
#define CP_NUISANCE_SHARE 0.02

/* The share of each column's variance that a linear fit on the terms explains, beyond what chance
 * would (adjusted R squared). term[t * cells + cell] is overwritten. */
cp_status cp_explained_variance(cp_arena *arena, const cp_rows *values, double *term, int32_t terms,
                                double **out);

#endif
