#include "mixture/update.h"

#include <math.h>

/* Keeps the weight of an empty component above zero. */
#define PSEUDOMEMBERS 1e-3
#define LONGEST_STEP 0.7
/* Counts that vary no more than a multinomial's would send a profile's sum to infinity. */
#define GREATEST_SUM 1e7
#define LEAST_SUM 1e-3
#define LEAST_SIGMA2 1e-4

double cp_log_prior(const cp_mixture *model, double pseudocount)
{
    double value = 0;
    for (int k = 0; k < model->components; k++)
        value += PSEUDOMEMBERS * model->log_weight[k];
    for (int s = 0; s < model->sources; s++) {
        const cp_source_model *source = &model->source[s];
        for (int k = 0; k < model->components; k++) {
            const double sum = cp_alpha_sum(source, model->width, k);
            for (int64_t i = 0; i < source->features; i++)
                value += pseudocount * log(source->alpha[i * model->width + k] / sum);
        }
        for (int64_t i = 0; i < model->batches * source->features; i++)
            value += CP_FACTOR_DRAWS * (log(source->factor[i]) - source->factor[i] + 1);
    }
    for (int64_t j = 0; j < model->cells && model->sigma2 > 0; j++)
        value -= pow(log(model->effect[j]), 2) / (2 * model->sigma2);
    return value;
}

static void update_alpha(const cp_mixture *model, const cp_source_model *source,
                         const cp_source_stats *stats, double pseudocount)
{
    const int64_t features = source->features;
    for (int k = 0; k < model->components; k++) {
        const double rate = pseudocount * (double)features / cp_alpha_sum(source, model->width, k);
        for (int64_t i = 0; i < features; i++) {
            double exposure = rate;
            for (int64_t g = 0; g < model->batches; g++)
                exposure +=
                    source->factor[g * features + i] * stats->exposure[g * model->components + k];
            source->alpha[i * model->width + k] =
                (stats->draws[k * features + i] + pseudocount) / exposure;
        }
    }
}

static void update_factors(const cp_mixture *model, const cp_source_model *source,
                           const cp_source_stats *stats)
{
    for (int64_t g = 0; g < model->batches; g++)
        for (int64_t i = 0; i < source->features; i++) {
            double expected = CP_FACTOR_DRAWS;
            for (int k = 0; k < model->components; k++)
                expected += source->alpha[i * model->width + k] *
                            stats->exposure[g * model->components + k];
            const int64_t at = g * source->features + i;
            source->factor[at] = (stats->batch_draws[at] + CP_FACTOR_DRAWS) / expected;
        }
}

void cp_fixed_point_step(cp_mixture *model, const cp_sufficient_stats *stats, double pseudocount)
{
    /* Alpha and the factors share out the same draws, so they take turns. */
    const int turns = model->batches > 1 ? 3 : 0;
    for (int s = 0; s < model->sources; s++) {
        update_alpha(model, &model->source[s], &stats->source[s], pseudocount);
        for (int turn = 0; turn < turns; turn++) {
            update_factors(model, &model->source[s], &stats->source[s]);
            update_alpha(model, &model->source[s], &stats->source[s], pseudocount);
        }
    }
    double members = 0;
    for (int k = 0; k < model->components; k++)
        members += stats->members[k] + PSEUDOMEMBERS;
    for (int k = 0; k < model->components; k++)
        model->log_weight[k] = log((stats->members[k] + PSEUDOMEMBERS) / members);
    cp_mixture_refresh(model);
}

/* Uphill, and no longer than LONGEST_STEP even where the curvature has the wrong sign. */
static double newton_step(double slope, double curvature)
{
    return slope / fmax(fmax(curvature, fabs(slope) / LONGEST_STEP), 1e-6);
}

/* The draws that a component is expected to make, which grow with its profile's sum. */
static double expected_draws(const cp_mixture *model, const cp_sufficient_stats *stats, int s,
                             int k)
{
    double draws = 0;
    for (int64_t g = 0; g < model->batches; g++)
        draws += stats->source[s].exposure[g * model->components + k] *
                 model->source[s].sum[g * model->width + k];
    return draws;
}

/* The Newton step on the log of a profile's sum. */
static double profile_step(const cp_mixture *model, const cp_source_stats *stats, int k)
{
    double slope = 0, curvature = 0;
    for (int64_t g = 0; g < model->batches; g++) {
        slope += stats->slope[g * model->components + k];
        curvature += stats->curvature[g * model->components + k];
    }
    return newton_step(slope, curvature);
}

/* The same for all of a batch's factors, once the profiles have taken their steps. */
static void scale_factors(const cp_mixture *model, const cp_source_model *source,
                          const cp_source_stats *stats, const double *profile_steps)
{
    for (int64_t g = 0; g < model->batches; g++) {
        double *factor = source->factor + g * source->features, slope = 0, curvature = 0;
        for (int k = 0; k < model->components; k++) {
            const int64_t at = g * model->components + k;
            slope += stats->slope[at] - stats->curvature[at] * profile_steps[k];
            curvature += stats->curvature[at];
        }
        for (int64_t i = 0; i < source->features; i++) {
            slope += CP_FACTOR_DRAWS * (1 - factor[i]);
            curvature += CP_FACTOR_DRAWS * factor[i];
        }
        const double scale = exp(newton_step(slope, curvature));
        for (int64_t i = 0; i < source->features; i++)
            factor[i] *= scale;
    }
}

static void scale_profile(const cp_source_model *source, int width, int k, double scale)
{
    const double sum = cp_alpha_sum(source, width, k);
    scale = fmin(fmax(scale, LEAST_SUM / sum), GREATEST_SUM / sum);
    for (int64_t i = 0; i < source->features; i++)
        source->alpha[i * width + k] *= scale;
}

static void centre_in_batches(cp_arena *arena, const cp_mixture_data *data, double *value)
{
    double *sum = CP_NEW(arena, double, data->batches),
           *size = CP_NEW(arena, double, data->batches);
    for (int64_t j = 0; j < data->cells; j++) {
        sum[data->batch[j]] += value[j];
        size[data->batch[j]]++;
    }
    for (int64_t j = 0; j < data->cells; j++)
        value[j] -= sum[data->batch[j]] / size[data->batch[j]];
}

/* What all the cells of a component or a batch share belongs to its profiles or factors, which have
 * just taken that step. So ln b is kept at mean 0 in each. */
static void update_effects(cp_arena *arena, const cp_mixture_data *data, cp_mixture *model,
                           const cp_sufficient_stats *stats, const double *log_posterior)
{
    const int components = model->components;
    double *mean = CP_NEW(arena, double, components);
    double *log_effect = CP_RAW(arena, double, model->cells);
    for (int64_t j = 0; j < model->cells; j++) {
        const double u = log(model->effect[j]), *own = log_posterior + j * components;
        log_effect[j] = u + newton_step(stats->slope[j] - u / model->sigma2,
                                        fmax(stats->curvature[j], 0) + 1 / model->sigma2);
        for (int k = 0; k < components; k++)
            if (own[k] > CP_LEAST_LOG_POSTERIOR)
                mean[k] += exp(own[k]) * log_effect[j] / stats->members[k];
    }
    for (int64_t j = 0; j < model->cells; j++) {
        const double *own = log_posterior + j * components;
        for (int k = 0; k < components; k++)
            if (own[k] > CP_LEAST_LOG_POSTERIOR)
                log_effect[j] -= exp(own[k]) * mean[k];
    }
    centre_in_batches(arena, data, log_effect);
    for (int64_t j = 0; j < model->cells; j++)
        model->effect[j] = exp(log_effect[j]);
}

void cp_newton_step(cp_arena *arena, const cp_mixture_data *data, cp_mixture *model,
                    const cp_sufficient_stats *stats, const double *log_posterior,
                    double pseudocount)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int components = model->components;
    double *before = CP_RAW(scratch, double, (int64_t)model->sources *components);
    for (int s = 0; s < model->sources; s++)
        for (int k = 0; k < components; k++)
            before[s * components + k] = expected_draws(model, stats, s, k);

    /* The sure step gives each profile its shape, and the Newton step its sum. */
    cp_fixed_point_step(model, stats, pseudocount);
    for (int s = 0; s < model->sources; s++) {
        double step[CP_MAX_COMPONENTS] = {0};
        for (int k = 0; k < components; k++) {
            step[k] = profile_step(model, &stats->source[s], k);
            const double wanted = before[s * components + k] * exp(step[k]);
            if (wanted > 0)
                scale_profile(&model->source[s], model->width, k,
                              wanted / expected_draws(model, stats, s, k));
        }
        if (model->batches > 1)
            scale_factors(model, &model->source[s], &stats->source[s], step);
    }
    cp_mixture_refresh(model);
    if (model->sigma2 > 0)
        update_effects(scratch, data, model, stats, log_posterior);
    cp_arena_free(scratch);
}

double cp_estimate_sigma2(const cp_mixture *model, const cp_sufficient_stats *stats)
{
    /* MacKay's fixed point: each cell counts by how far its counts, not the prior, set its b. */
    double squares = 0, measured = 0;
    for (int64_t j = 0; j < model->cells; j++) {
        const double information = fmax(stats->curvature[j], 0) * model->sigma2;
        squares += pow(log(model->effect[j]), 2);
        measured += information / (information + 1);
    }
    return measured > 0 ? fmax(squares / measured, LEAST_SIGMA2) : model->sigma2;
}
