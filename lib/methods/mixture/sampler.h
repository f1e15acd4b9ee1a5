/* The paper's sampler: Gibbs steps for each cell's component, the weights and sigma2, and
 * random-walk Metropolis steps on the log of each alpha, batch factor and random effect.
 *
 * Every alpha of a component enters the term 1 / R(A, T) of all its cells, so each step would cost
 * a pass over them. But that term is a beta integral over w of w^(A - 1) (1 - w)^(T - 1). With one
 * w drawn for each cell and source, the alphas are independent, and one pass serves them all. The
 * posterior of the other variables is unchanged.
 *
 * Priors: the weights are uniform, a factor is Gamma(CP_FACTOR_DRAWS) with mean 1, and sigma2 is
 * inverse gamma. A component's alphas are gamma with one rate, which is itself exponential. Their
 * shares are then Dirichlet and their sum is all but free. A flat prior would instead push the sum
 * up with the force of a thousand genes, and every b down to make up for it. */
#ifndef CP_MIXTURE_SAMPLER_H
#define CP_MIXTURE_SAMPLER_H

#include "base/random.h"
#include "mixture/entries.h"

typedef struct {
    double alpha_shape, mean_rate;
    double sigma2_shape, sigma2_scale;
} cp_sampler_priors;

/* Weak ones. The shape is Jeffreys's. */
#define CP_SAMPLER_PRIORS                                                                          \
    ((cp_sampler_priors){                                                                          \
        .alpha_shape = 0.5, .mean_rate = 100, .sigma2_shape = 1, .sigma2_scale = 0.01})

/* The random walks of a set of parameters. */
typedef struct {
    double *stride; /* of each: the standard deviation of a proposal */
    int64_t proposed, accepted;
} cp_walk;

typedef struct {
    const cp_mixture_data *data;
    cp_sampler_priors priors;
    cp_random random;
    bool tuning; /* while set, strides adapt and acceptances are not counted */

    /* The state after a sweep. */
    cp_mixture model;
    int32_t *component;
    double *posterior; /* cells by components: what `component` was drawn from */
    double loglik;     /* of the parameters that gave `posterior` */

    cp_walk *alpha_walk, *factor_walk; /* for each source */
    cp_walk effect_walk;
    double *density; /* of each cell in its component */
    cp_mixture_entries entries;
} cp_sampler;

/* `start` is copied. */
cp_sampler cp_sampler_new(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *start,
                          const cp_sampler_priors *priors, cp_random random);
/* Updates every variable once, on the calling thread. */
void cp_sweep(cp_arena *arena, cp_sampler *sampler);

#endif
