/* The BREM-SC model: a mixture of Dirichlet-multinomials over several sources of counts.
 *
 * Cell j of batch g has counts x_i in each source, with total T. In component k they have the
 * Dirichlet parameters a_i = b_j f_gi alpha_ik, with sum A. The cell's random effect b_j is shared
 * by its sources, and ln b_j ~ N(0, sigma2); f_gi is the batch's factor for the feature. With R
 * the rising factorial, and leaving out the multinomial coefficient, a source has the log density
 *     sum_i ln R(a_i, x_i) - ln R(A, T),
 * to which only the non-zero counts add. */
#ifndef CP_MIXTURE_MODEL_H
#define CP_MIXTURE_MODEL_H

#include "linalg/matrix.h"

#include <stdbool.h>

/* A batch factor has a gamma prior of mean 1, which is worth this many counts. */
#define CP_FACTOR_DRAWS 2.0

enum {
    CP_LANES = 8,            /* components that are scored at once */
    CP_MAX_COMPONENTS = 512, /* a multiple of CP_LANES */
};

CP_INLINE int64_t cp_whole_lanes(int64_t count)
{
    return (count + CP_LANES - 1) / CP_LANES * CP_LANES;
}

typedef struct {
    cp_sparse x;                /* whole counts, cells by features */
    double *total;              /* of each cell */
    bool dense;                 /* nearly every cell has every feature, as with antibodies */
    const double *first_factor; /* batches by features: where a fit starts. NULL for 1 */
} cp_mixture_source;

/* The cells are in random order, so the first few are a fair sample. */
typedef struct {
    int64_t cells;
    int sources, batches;
    const cp_mixture_source *source;
    const int32_t *batch; /* of each cell */
} cp_mixture_data;

/* The parameters of one source. Components lie side by side, in rows of the mixture's width. */
typedef struct {
    int64_t features;
    double *alpha;        /* features by width */
    double *factor;       /* batches by features */
    double *sum;          /* batches by width: sum_i f_gi alpha_ik */
    double source_weight; /* 1 until cp_weigh_sources; EM and the sampler need 1 */
} cp_source_model;

typedef struct {
    int components, width; /* the width is padded to a multiple of CP_LANES */
    int sources, batches;
    int64_t cells;
    cp_source_model *source;
    double *log_weight; /* of each component */
    double *effect;     /* b of each cell */
    double sigma2;      /* 0 holds every b at 1, which is DIMM-SC */
} cp_mixture;

/* Fills in the totals. `x` is not copied. */
cp_mixture_source cp_source_of(cp_arena *arena, const cp_sparse *x, bool dense);

cp_mixture_data cp_first_cells(const cp_mixture_data *data, int64_t most);

/* Equal weights, with every alpha, factor and effect at 1. */
cp_mixture cp_mixture_new(cp_arena *arena, const cp_mixture_data *data, int components,
                          double sigma2);
/* `to` has the same shape, but may have more cells. */
void cp_mixture_assign(cp_mixture *to, const cp_mixture *from);
/* Brings the sums up to date after a change to alpha or the factors. */
void cp_mixture_refresh(cp_mixture *model);
/* The sum of a component's alphas, without factors. */
double cp_alpha_sum(const cp_source_model *source, int width, int k);
/* The most features that any source has: room enough for one cell's entries. */
int64_t cp_most_features(const cp_mixture *model);
/* The free parameters, not counting the random effects. */
int64_t cp_mixture_parameters(const cp_mixture *model);

/* One cell's non-zero counts in one source. */
typedef struct {
    int64_t entries;
    const int32_t *feature;
    const float *count;
    double total;
    int batch;
    double effect;
} cp_cell_counts;

cp_cell_counts cp_counts_of(const cp_mixture_data *data, const cp_mixture *model, int source,
                            int64_t cell);

/* The Dirichlet parameters of a cell in one component: that of a feature, and their sum. */
CP_INLINE double cp_dirichlet(const cp_source_model *source, int width, const cp_cell_counts *cell,
                              int64_t feature, int component)
{
    return cell->effect * source->factor[cell->batch * source->features + feature] *
           source->alpha[feature * width + component];
}

CP_INLINE double cp_dirichlet_sum(const cp_source_model *source, int width,
                                  const cp_cell_counts *cell, int component)
{
    return cell->effect * source->sum[(int64_t)cell->batch * width + component];
}

#endif
