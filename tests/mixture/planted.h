/* Data for the mixture's suites: drawn from the model, or given by hand. */
#ifndef CP_TESTS_MIXTURE_PLANTED_H
#define CP_TESTS_MIXTURE_PLANTED_H

#include "mixture/model.h"
#include "simulate/draw.h"
#include "support/suite.h"

#include <math.h>

typedef struct {
    int cells, types, batches;
    int genes;
    double contrast; /* the spread of ln alpha between types */
    double sigma2;
} planting;

typedef struct {
    cp_mixture_data data;
    cp_mixture truth;
    int32_t *type;
} planted;

enum { PLANTED_PROTEINS = 8 };

static inline void plant_counts(const planted *all, int s, cp_mixture_source *source,
                                cp_random *random)
{
    const cp_source_model *truth = &all->truth.source[s];
    const cp_sparse *x = &source->x;
    float *share = CP_NEW(test_arena, float, truth->features);
    for (int64_t j = 0; j < x->rows; j++) {
        const cp_cell_counts cell = {.batch = all->data.batch[j], .effect = all->truth.effect[j]};
        const double sum = cp_dirichlet_sum(truth, all->truth.width, &cell, all->type[j]);
        for (int64_t i = 0; i < truth->features; i++)
            share[i] = (float)(cp_dirichlet(truth, all->truth.width, &cell, i, all->type[j]) / sum);
        const int64_t at = x->start[j], total = 300 + cp_random_below(random, 400);
        x->start[j + 1] =
            at + cp_draw_dirichlet_multinomial(test_arena, share, truth->features, total, sum,
                                               random, x->index + at, x->value + at);
    }
    *source = cp_source_of(test_arena, x, s == 1);
}

/* Genes and proteins. With several batches, each has a factor for each feature. */
static inline planted plant(planting plan)
{
    cp_random random = cp_random_seed(1, "planted");
    cp_mixture_source *source = CP_NEW(test_arena, cp_mixture_source, 2);
    int32_t *batch = CP_NEW(test_arena, int32_t, plan.cells);
    for (int s = 0; s < 2; s++) {
        const int64_t features = s ? PLANTED_PROTEINS : plan.genes;
        source[s].x = cp_sparse_new(test_arena, plan.cells, features, plan.cells * features);
    }
    planted all = {.data = {plan.cells, 2, plan.batches, source, batch},
                   .type = CP_NEW(test_arena, int32_t, plan.cells)};
    all.truth = cp_mixture_new(test_arena, &all.data, plan.types, plan.sigma2);
    for (int j = 0; j < plan.cells; j++) {
        all.type[j] = (int32_t)cp_random_below(&random, plan.types);
        batch[j] = j % plan.batches;
        all.truth.effect[j] = exp(sqrt(plan.sigma2) * cp_random_normal(&random));
    }
    for (int s = 0; s < 2; s++) {
        const cp_source_model *truth = &all.truth.source[s];
        for (int64_t i = 0; i < truth->features; i++) {
            const double base = (s ? 4 : 0.7) * exp(0.5 * cp_random_normal(&random));
            for (int k = 0; k < plan.types; k++)
                truth->alpha[i * all.truth.width + k] =
                    base * exp(plan.contrast * cp_random_normal(&random));
            for (int g = 0; plan.batches > 1 && g < plan.batches; g++)
                truth->factor[g * truth->features + i] = exp(0.8 * cp_random_normal(&random));
        }
    }
    cp_mixture_refresh(&all.truth);
    for (int s = 0; s < 2; s++)
        plant_counts(&all, s, &source[s], &random);
    return all;
}

/* One source of two features. `batch` may be NULL. */
static inline cp_mixture_data by_hand(const int counts[][2], int cells, const int32_t *batch)
{
    cp_sparse x = cp_sparse_new(test_arena, cells, 2, 2L * cells);
    for (int j = 0; j < cells; j++) {
        x.start[j + 1] = 2L * (j + 1);
        for (int i = 0; i < 2; i++) {
            x.index[2 * j + i] = i;
            x.value[2 * j + i] = (float)counts[j][i];
        }
    }
    cp_sparse_tidy(&x);
    const cp_mixture_source source = cp_source_of(test_arena, &x, false);
    return (cp_mixture_data){cells, 1, batch ? batch[cells - 1] + 1 : 1,
                             CP_COPY(test_arena, cp_mixture_source, &source, 1),
                             batch ? batch : CP_NEW(test_arena, int32_t, cells)};
}

/* The root mean square error of ln(f alpha) in the first batch. */
static inline double alpha_error(const cp_mixture *fitted, const cp_mixture *truth, int s)
{
    const cp_cell_counts cell = {.effect = 1};
    double squares = 0;
    for (int64_t i = 0; i < truth->source[s].features; i++)
        for (int k = 0; k < truth->components; k++)
            squares += pow(log(cp_dirichlet(&fitted->source[s], fitted->width, &cell, i, k) /
                               cp_dirichlet(&truth->source[s], truth->width, &cell, i, k)),
                           2);
    return sqrt(squares / (double)(truth->source[s].features * truth->components));
}

static inline double effect_error(const cp_mixture *fitted, const cp_mixture *truth)
{
    double squares = 0;
    for (int64_t j = 0; j < truth->cells; j++)
        squares += pow(log(fitted->effect[j] / truth->effect[j]), 2);
    return sqrt(squares / (double)truth->cells);
}

#endif
