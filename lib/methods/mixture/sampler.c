#include "mixture/sampler.h"

#include "mixture/density.h"
#include "mixture/rising.h"

#include <math.h>

/* Strides settle where these balance, at 44% accepted: the best rate in one dimension. */
#define LONGER 1.12
#define SHORTER 0.915
#define FIRST_STRIDE 0.5
#define LONGEST_STRIDE 5.0

static cp_walk new_walk(cp_arena *arena, int64_t count)
{
    cp_walk walk = {.stride = CP_RAW(arena, double, count)};
    for (int64_t i = 0; i < count; i++)
        walk.stride[i] = FIRST_STRIDE;
    return walk;
}

cp_sampler cp_sampler_new(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *start,
                          const cp_sampler_priors *priors, cp_random random)
{
    cp_sampler sampler = {
        .data = data,
        .priors = *priors,
        .random = random,
        .model = cp_mixture_new(arena, data, start->components, 0),
        .component = CP_NEW(arena, int32_t, data->cells),
        .posterior = CP_NEW(arena, double, data->cells * start->components),
        .alpha_walk = CP_NEW(arena, cp_walk, data->sources),
        .factor_walk = CP_NEW(arena, cp_walk, data->sources),
        .effect_walk = new_walk(arena, data->cells),
        .entries = cp_entries_new(arena, start),
        .density = CP_NEW(arena, double, data->cells),
    };
    cp_mixture_assign(&sampler.model, start);
    for (int s = 0; s < data->sources; s++) {
        sampler.alpha_walk[s] = new_walk(arena, start->source[s].features * start->components);
        sampler.factor_walk[s] = new_walk(arena, start->source[s].features * data->batches);
    }
    return sampler;
}

static bool accept(cp_sampler *sampler, cp_walk *walk, int64_t at, double log_ratio)
{
    const bool accepted = log_ratio >= 0 || cp_log(cp_random_uniform(&sampler->random)) < log_ratio;
    if (sampler->tuning) {
        walk->stride[at] = CP_MIN(walk->stride[at] * (accepted ? LONGER : SHORTER), LONGEST_STRIDE);
    } else {
        walk->proposed++;
        walk->accepted += accepted;
    }
    return accepted;
}

static void draw_components(cp_sampler *sampler)
{
    const cp_mixture *model = &sampler->model;
    sampler->loglik = 0;
    for (int64_t j = 0; j < model->cells; j++) {
        double score[CP_MAX_COMPONENTS], *posterior = sampler->posterior + j * model->components;
        cp_score_cell(sampler->data, model, j, score);
        const double total = cp_log_total(score, model->components);
        double left = cp_random_uniform(&sampler->random);
        int drawn = 0;
        for (int k = 0; k < model->components; k++) {
            posterior[k] = exp(score[k] - total);
            drawn = left > 0 ? k : drawn;
            left -= posterior[k];
        }
        sampler->component[j] = drawn;
        sampler->density[j] = score[drawn] - model->log_weight[drawn];
        sampler->loglik += total;
    }
}

static void draw_weights(cp_sampler *sampler)
{
    const cp_mixture *model = &sampler->model;
    double members[CP_MAX_COMPONENTS] = {0};
    for (int64_t j = 0; j < model->cells; j++)
        members[sampler->component[j]]++;
    for (int k = 0; k < model->components; k++)
        model->log_weight[k] = log(cp_random_gamma(&sampler->random, members[k] + 1));
    cp_normalise_scores(model->log_weight, model->components);
}

static void walk_effects(cp_sampler *sampler)
{
    cp_mixture *model = &sampler->model;
    double squares = 0;
    for (int64_t j = 0; j < model->cells; j++) {
        const double from = log(model->effect[j]);
        const double to =
            from + sampler->effect_walk.stride[j] * cp_random_normal(&sampler->random);
        const double effect = exp(to);
        double log_ratio = (from * from - to * to) / (2 * model->sigma2) - sampler->density[j];
        for (int s = 0; s < model->sources; s++) {
            cp_cell_counts cell = cp_counts_of(sampler->data, model, s, j);
            cell.effect = effect;
            cp_entries_load(&sampler->entries, model, s, &cell, sampler->component[j]);
            log_ratio += cp_entries_density(&sampler->entries);
        }
        const bool accepted = accept(sampler, &sampler->effect_walk, j, log_ratio);
        if (accepted)
            model->effect[j] = effect;
        squares += accepted ? to * to : from * from;
    }
    const double shape = sampler->priors.sigma2_shape + (double)model->cells / 2;
    model->sigma2 =
        (sampler->priors.sigma2_scale + squares / 2) / cp_random_gamma(&sampler->random, shape);
}

/* ln w for w ~ Beta(a, total). A gamma draw of small shape may underflow, so one of shape a + 1 is
 * scaled down, in logs. */
static double draw_log_beta(cp_random *random, double a, double total)
{
    const double log_part =
        log(cp_random_gamma(random, a + 1)) + log(cp_random_uniform(random)) / a;
    return log_part - log(exp(log_part) + cp_random_gamma(random, total));
}

/* For each batch and component, minus the sum over cells of b ln w. Given the w, a unit of
 * f alpha lowers the log density by this much. */
static double *draw_exposure(cp_arena *arena, cp_sampler *sampler, int s)
{
    const cp_mixture *model = &sampler->model;
    double *exposure = CP_NEW(arena, double, (int64_t)model->batches * model->components);
    for (int64_t j = 0; j < model->cells; j++) {
        const cp_cell_counts cell = cp_counts_of(sampler->data, model, s, j);
        const int k = sampler->component[j];
        const double sum = cp_dirichlet_sum(&model->source[s], model->width, &cell, k);
        if (cell.total > 0)
            exposure[(int64_t)cell.batch * model->components + k] -=
                cell.effect * draw_log_beta(&sampler->random, sum, cell.total);
    }
    return exposure;
}

/* Proposals for all of a source's alphas, or all its factors: a row for each component or batch,
 * and a column for each feature. */
typedef struct {
    double *multiplier, *log_ratio;
} proposals;

/* Adds the change in each entry's term to its feature's log ratio. */
CP_VECTORISED static void add_changes(const cp_mixture_entries cell, const double *multiplier,
                                      double *log_ratio)
{
    double *to = cell.slope, *change = cell.bend; /* as spare room */
    for (int64_t e = 0; e < cell.filled; e++)
        to[e] = cell.a[e] * multiplier[cell.feature[e]];
#pragma omp simd
    for (int64_t e = 0; e < cell.filled; e++)
        change[e] = cp_log(cp_rising_head(to[e], cell.x[e]) / cp_rising_head(cell.a[e], cell.x[e]));
#pragma omp simd
    for (int64_t e = 0; e < cell.tailed; e++) {
        const double x = CP_MAX(cell.x[e], CP_HEAD);
        change[e] += cp_log_rising_tail(to[e], x) - cp_log_rising_tail(cell.a[e], x);
    }
    for (int64_t e = 0; e < cell.count; e++)
        log_ratio[cell.feature[e]] += change[e];
}

/* `row` gives each cell's row. */
static proposals propose(cp_arena *arena, cp_sampler *sampler, int s, const int32_t *row,
                         int64_t rows, const double *stride)
{
    const cp_mixture *model = &sampler->model;
    const int64_t features = model->source[s].features;
    const proposals all = {CP_RAW(arena, double, rows *features),
                           CP_NEW(arena, double, rows *features)};
    for (int64_t at = 0; at < rows * features; at++)
        all.multiplier[at] = exp(stride[at] * cp_random_normal(&sampler->random));
    for (int64_t j = 0; j < model->cells; j++) {
        const cp_cell_counts cell = cp_counts_of(sampler->data, model, s, j);
        cp_entries_load(&sampler->entries, model, s, &cell, sampler->component[j]);
        add_changes(sampler->entries, all.multiplier + row[j] * features,
                    all.log_ratio + row[j] * features);
    }
    return all;
}

/* Decides on one proposal, for a value that the other terms give a gamma density. The shape
 * includes the Jacobian of the logarithm. */
static void decide(cp_sampler *sampler, cp_walk *walk, const proposals *all, int64_t at,
                   double shape, double rate, double *value)
{
    const double multiplier = all->multiplier[at];
    const double change = shape * cp_log(multiplier) - rate * *value * (multiplier - 1);
    if (accept(sampler, walk, at, all->log_ratio[at] + change))
        *value *= multiplier;
}

static void walk_alpha(cp_arena *arena, cp_sampler *sampler, int s, const double *exposure)
{
    const cp_mixture *model = &sampler->model;
    const cp_source_model *source = &model->source[s];
    cp_walk *walk = &sampler->alpha_walk[s];
    const proposals all =
        propose(arena, sampler, s, sampler->component, model->components, walk->stride);
    const double shape = sampler->priors.alpha_shape;
    for (int k = 0; k < model->components; k++) {
        const double prior_rate =
            cp_random_gamma(&sampler->random, 1 + shape * (double)source->features) /
            (1 / sampler->priors.mean_rate + cp_alpha_sum(source, model->width, k));
        for (int64_t i = 0; i < source->features; i++) {
            double rate = prior_rate;
            for (int64_t g = 0; g < model->batches; g++)
                rate +=
                    source->factor[g * source->features + i] * exposure[g * model->components + k];
            decide(sampler, walk, &all, k * source->features + i, shape, rate,
                   &source->alpha[i * model->width + k]);
        }
    }
}

static void walk_factors(cp_arena *arena, cp_sampler *sampler, int s, const double *exposure)
{
    const cp_mixture *model = &sampler->model;
    const cp_source_model *source = &model->source[s];
    cp_walk *walk = &sampler->factor_walk[s];
    const proposals all =
        propose(arena, sampler, s, sampler->data->batch, model->batches, walk->stride);
    for (int64_t g = 0; g < model->batches; g++)
        for (int64_t i = 0; i < source->features; i++) {
            double rate = CP_FACTOR_DRAWS;
            for (int64_t k = 0; k < model->components; k++)
                rate += source->alpha[i * model->width + k] * exposure[g * model->components + k];
            const int64_t at = g * source->features + i;
            decide(sampler, walk, &all, at, CP_FACTOR_DRAWS, rate, &source->factor[at]);
        }
}

void cp_sweep(cp_arena *arena, cp_sampler *sampler)
{
    draw_components(sampler);
    draw_weights(sampler);
    if (sampler->model.sigma2 > 0)
        walk_effects(sampler);

    cp_arena *scratch = cp_arena_new(arena);
    for (int s = 0; s < sampler->model.sources; s++) {
        const double *exposure = draw_exposure(scratch, sampler, s);
        walk_alpha(scratch, sampler, s, exposure);
        if (sampler->model.batches > 1)
            walk_factors(scratch, sampler, s, exposure);
    }
    cp_mixture_refresh(&sampler->model);
    cp_arena_free(scratch);
}
