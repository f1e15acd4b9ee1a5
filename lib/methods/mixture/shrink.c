#include "mixture/shrink.h"

#include <math.h>

enum { PRECISION_STEPS = 30, MODE_STEPS = 4 };

/* Components by features: each log share, less its mean over the cells' components. */
static double *deviations(cp_arena *arena, const cp_mixture *model, const cp_source_model *source)
{
    const int64_t features = source->features;
    double *deviation = CP_RAW(arena, double, model->components *features);
    double *mean = CP_NEW(arena, double, features);
    for (int k = 0; k < model->components; k++) {
        const double sum = cp_alpha_sum(source, model->width, k),
                     weight = exp(model->log_weight[k]);
        for (int64_t i = 0; i < features; i++) {
            deviation[k * features + i] = log(source->alpha[i * model->width + k] / sum);
            mean[i] += weight * deviation[k * features + i];
        }
    }
    for (int k = 0; k < model->components; k++)
        for (int64_t i = 0; i < features; i++)
            deviation[k * features + i] -= mean[i];
    return deviation;
}

/* MacKay's fixed point, for deviations that are measured with the variances 1 / information. */
static double estimate_precision(const double *deviation, const double *information, int64_t count)
{
    double precision = 1;
    for (int step = 0; step < PRECISION_STEPS; step++) {
        double measured = 0, squares = 0;
        for (int64_t at = 0; at < count; at++) {
            const double kept = information[at] / (information[at] + precision);
            measured += kept;
            squares += kept * kept * deviation[at] * deviation[at];
        }
        precision = fmin((measured + 1e-9) / (squares + 1e-9), 1e4);
    }
    return precision;
}

/* The change c in ln alpha that maximises
 *     draws (c - e^c) - precision (deviation + c)^2 / 2. */
static double change_to_mode(double deviation, double draws, double precision)
{
    double change = 0;
    for (int step = 0; step < MODE_STEPS; step++) {
        const double expected = draws * exp(change);
        change +=
            fmin((draws - expected - precision * (deviation + change)) / (expected + precision), 1);
    }
    return change;
}

void cp_shrink_profiles(cp_arena *arena, cp_mixture *model, const cp_sufficient_stats *stats,
                        int source, double pseudocount, double *precision)
{
    const cp_source_model *own = &model->source[source];
    const cp_source_stats *sums = &stats->source[source];
    const int64_t features = own->features;
    double *deviation = deviations(arena, model, own);
    if (*precision == 0)
        *precision = estimate_precision(deviation, sums->information, model->components * features);
#pragma omp parallel for
    for (int k = 0; k < model->components; k++) {
        const double before = cp_alpha_sum(own, model->width, k);
        for (int64_t i = 0, at = k * features; i < features; i++, at++)
            own->alpha[i * model->width + k] *=
                exp(change_to_mode(deviation[at], sums->draws[at] + pseudocount, *precision));
        const double scale = before / cp_alpha_sum(own, model->width, k);
        for (int64_t i = 0; i < features; i++)
            own->alpha[i * model->width + k] *= scale;
    }
    cp_mixture_refresh(model);
    cp_release(deviation);
}
