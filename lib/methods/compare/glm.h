/* The negative binomial model of one feature's counts. In a sample they have the mean
 *     m = size * exp(level of the sample's block + sum of coefficient * term)
 * and the variance m + phi m^2. */
#ifndef CP_COMPARE_GLM_H
#define CP_COMPARE_GLM_H

#include "compare/design.h"

/* One thread's model, used for one feature after another. */
typedef struct {
    const cp_design *design; /* reduced */
    double phi;              /* positive */
    double *coefficient;     /* for each term */
    double *mean;            /* for each sample */
    struct cp_glm_work *work;
} cp_glm;

cp_glm cp_glm_new(cp_arena *arena, const cp_design *design, double phi);
/* Sets every coefficient to 0, and each block's level to the mean of its counts, y. */
void cp_glm_start(cp_glm *m, const double *y);
/* Goes on to the best fit of the levels and the first `terms` terms. Returns its deviance. */
double cp_glm_fit(cp_glm *m, const double *y, int32_t terms);
/* What the fit leaves of the degrees of freedom. Zeros that it explains exactly, as when one side
 * has no count, say nothing of the variance. */
int32_t cp_glm_degrees(const cp_glm *model);

#endif
