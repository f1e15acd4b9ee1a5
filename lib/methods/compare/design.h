/* The samples of one test, and the terms that may explain their counts. */
#ifndef CP_COMPARE_DESIGN_H
#define CP_COMPARE_DESIGN_H

#include "base/arena.h"

#include <stdbool.h>

/* Each block, such as a donor, has a level of its own. Without any, all samples are in block 0. */
typedef struct {
    int32_t samples, blocks;
    int32_t *side; /* 0 for the reference, else 1 */
    int32_t *block;
    double *size; /* positive */
    int32_t terms;
    double *term; /* term[t * samples + sample]: the covariates, and last the one tested */
} cp_design;

/* Takes from each term what the blocks and the earlier terms explain, and drops those with nothing
 * left. That does not change the last term's coefficient. False if the last was dropped, which
 * means that it is confounded. */
bool cp_reduce_design(cp_arena *arena, cp_design *design);

/* The degrees of freedom that a reduced design leaves to the flagged samples, or to all if NULL. */
int32_t cp_residual_degrees(cp_arena *arena, const cp_design *design, const bool *counted);

/* The t statistic of a reduced design's last term in the least-squares fit of a value for each
 * sample. It is infinite if no degree of freedom is left. */
double cp_least_squares_t(cp_arena *arena, const cp_design *design, const double *value);

/* The number of samples on the side that has fewer. */
int32_t cp_replicates(const cp_design *design);

#endif
