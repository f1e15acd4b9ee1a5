/* The course of a fit: a row for each sweep of a chain, or each round of a start of EM. */
#ifndef CP_MIXTURE_TRACE_H
#define CP_MIXTURE_TRACE_H

#include "base/arena.h"

typedef struct {
    double loglik, sigma2;
    double objective; /* EM only */
} cp_step;

typedef struct {
    cp_step *step;
    int steps;
    double loglik; /* by which runs are compared */
    /* Chains only: the shares of proposals accepted after burn-in, or 0 if none were made. */
    double accepted_alpha, accepted_effect, accepted_factor;
} cp_mixture_run;

typedef struct {
    cp_mixture_run *run;
    int runs, best;
} cp_trace;

#endif
