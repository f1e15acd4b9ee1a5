/* Fitting the mixture by expectation and maximisation. */
#ifndef CP_MIXTURE_EM_H
#define CP_MIXTURE_EM_H

#include "mixture/model.h"

typedef struct {
    cp_mixture model;
    double *log_posterior; /* cells by components */
    double loglik;         /* given the random effects */
    double objective;      /* with the priors of update.h */
    double pseudocount;
} cp_fit;

/* The posteriors are not set. */
cp_fit cp_fit_new(cp_arena *arena, const cp_mixture_data *data, int components, double sigma2,
                  double pseudocount);
/* The two have the same shape. */
void cp_fit_assign(cp_fit *to, const cp_fit *from);

/* A fit from a first component for each cell. Alpha starts at Ronning's moment estimate: with m
 * and v the mean and variance of a feature's share of its cell, alpha = A m, where ln A is the mean
 * over features of ln(m (1 - m) / v - 1). It is then fitted to those cells, as are the factors. */
cp_fit cp_fit_start(cp_arena *arena, const cp_mixture_data *data, const int32_t *component,
                    int components, double sigma2, double pseudocount);
/* The same, but each cell's posterior is still 1 for its first component, and the likelihood is not
 * set. */
cp_fit cp_fit_groups(cp_arena *arena, const cp_mixture_data *data, const int32_t *component,
                     int components, double sigma2, double pseudocount);
/* Carries a fit over from a sample to all of `data`. */
cp_fit cp_fit_extend(cp_arena *arena, const cp_mixture_data *data, const cp_fit *sample);

/* The E step: the posteriors, likelihood and objective of fit->model. */
void cp_expect(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit);
/* One round of EM, with sigma2 held. A bold step that lowers the objective gives way to a sure
 * one. Returns the gain, which is never negative. */
double cp_em_round(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit);

/* Each cell's most probable component. */
int32_t *cp_fit_components(cp_arena *arena, const cp_fit *fit);

#endif
