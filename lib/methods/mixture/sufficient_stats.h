/* The sums over cells from which the parameters are updated.
 *
 * Seen as an urn, a Dirichlet-multinomial either repeats an earlier count or draws afresh from the
 * profile. Of a feature's x counts, a [digamma(a + x) - digamma(a)] are expected to be fresh
 * draws, and these are what tells of alpha. Every sum is weighted by the posterior. */
#ifndef CP_MIXTURE_SUFFICIENT_STATS_H
#define CP_MIXTURE_SUFFICIENT_STATS_H

#include "mixture/model.h"

/* A cell is not counted in a component where its log posterior is below this. */
#define CP_LEAST_LOG_POSTERIOR (-9.0)

typedef struct {
    double *draws;       /* components by features */
    double *information; /* the same shape: minus the second derivative by ln alpha */
    double *batch_draws; /* batches by features */
    double *exposure;    /* batches by components: expected draws for each unit of f alpha */
    /* Batches by components: the first derivative of the log likelihood by the log of a factor on
     * all the alphas, and minus the second. */
    double *slope, *curvature;
} cp_source_stats;

typedef struct {
    cp_source_stats *source;
    double *members;           /* of each component */
    double *slope, *curvature; /* for each cell: the same derivatives, by ln b */
} cp_sufficient_stats;

/* `log_posterior` is cells by components. */
cp_sufficient_stats cp_accumulate_stats(cp_arena *arena, const cp_mixture_data *data,
                                        const cp_mixture *model, const double *log_posterior);

/* Sums over cells are made in this many parts, whatever the number of threads. */
enum { CP_PARTS = 16 };

CP_INLINE int64_t cp_part_start(int64_t cells, int part)
{
    return cells * part / CP_PARTS;
}

#endif
