#include "mixture/em.h"

#include "mixture/density.h"
#include "mixture/update.h"

#include <math.h>
#include <string.h>

/* M steps on the first components, before any cell may leave them. */
enum { OPENING_STEPS = 2 };

cp_fit cp_fit_new(cp_arena *arena, const cp_mixture_data *data, int components, double sigma2,
                  double pseudocount)
{
    return (cp_fit){
        .model = cp_mixture_new(arena, data, components, sigma2),
        .log_posterior = CP_RAW(arena, double, data->cells *components),
        .pseudocount = pseudocount,
    };
}

void cp_fit_assign(cp_fit *to, const cp_fit *from)
{
    cp_mixture_assign(&to->model, &from->model);
    memcpy(to->log_posterior, from->log_posterior,
           (size_t)(from->model.cells * from->model.components) * sizeof(double));
    to->loglik = from->loglik;
    to->objective = from->objective;
}

/* Ronning's precision, from each feature's sum of shares and of their squares. */
static double ronning_sum(const double *shares, const double *squares, int64_t features,
                          double cells)
{
    double logs = 0, varying = 0;
    for (int64_t i = 0; i < features && cells > 1; i++) {
        const double mean = shares[i] / cells, variance = squares[i] / cells - mean * mean;
        if (variance > 1e-7 * mean * mean) {
            logs += log(fmax(mean * (1 - mean) / variance - 1, 1e-3));
            varying++;
        }
    }
    return varying > 0 ? exp(logs / varying) : (double)features;
}

static void start_alpha(cp_arena *arena, const cp_mixture_data *data, const int32_t *component,
                        const cp_mixture *model, int s)
{
    const int64_t features = model->source[s].features;
    double *shares = CP_NEW(arena, double, model->components *features);
    double *squares = CP_NEW(arena, double, model->components *features);
    double *cells = CP_NEW(arena, double, model->components);
    double *counts = CP_NEW(arena, double, model->components);
    for (int64_t j = 0; j < data->cells; j++) {
        const cp_cell_counts cell = cp_counts_of(data, model, s, j);
        cells[component[j]] += cell.total > 0;
        counts[component[j]] += cell.total;
        const double *factor = model->source[s].factor + cell.batch * features;
        double total = 0;
        for (int64_t e = 0; e < cell.entries; e++)
            total += cell.count[e] / factor[cell.feature[e]];
        for (int64_t e = 0; e < cell.entries; e++) {
            const double share = cell.count[e] / factor[cell.feature[e]] / total;
            shares[component[j] * features + cell.feature[e]] += share;
            squares[component[j] * features + cell.feature[e]] += share * share;
        }
    }
    for (int k = 0; k < model->components; k++) {
        const double *own = shares + k * features;
        const double sum = ronning_sum(own, squares + k * features, features, cells[k]);
        const double unseen = 0.1 / (counts[k] + (double)features);
        for (int64_t i = 0; i < features; i++)
            model->source[s].alpha[i * model->width + k] =
                sum * (own[i] / fmax(cells[k], 1) + unseen);
    }
}

cp_fit cp_fit_groups(cp_arena *arena, const cp_mixture_data *data, const int32_t *component,
                     int components, double sigma2, double pseudocount)
{
    cp_fit fit = cp_fit_new(arena, data, components, sigma2, pseudocount);
    for (int64_t j = 0; j < data->cells; j++)
        for (int k = 0; k < components; k++)
            fit.log_posterior[j * components + k] = k == component[j] ? 0 : -INFINITY;

    cp_arena *scratch = cp_arena_new(arena);
    for (int s = 0; s < data->sources; s++) {
        const cp_source_model *source = &fit.model.source[s];
        if (data->source[s].first_factor)
            memcpy(source->factor, data->source[s].first_factor,
                   (size_t)(data->batches * source->features) * sizeof(double));
        start_alpha(scratch, data, component, &fit.model, s);
    }
    cp_mixture_refresh(&fit.model);
    for (int step = 0; step < OPENING_STEPS; step++) {
        const cp_sufficient_stats stats =
            cp_accumulate_stats(scratch, data, &fit.model, fit.log_posterior);
        cp_newton_step(scratch, data, &fit.model, &stats, fit.log_posterior, pseudocount);
    }
    cp_arena_free(scratch);
    return fit;
}

cp_fit cp_fit_start(cp_arena *arena, const cp_mixture_data *data, const int32_t *component,
                    int components, double sigma2, double pseudocount)
{
    cp_fit fit = cp_fit_groups(arena, data, component, components, sigma2, pseudocount);
    cp_expect(arena, data, &fit);
    return fit;
}

cp_fit cp_fit_extend(cp_arena *arena, const cp_mixture_data *data, const cp_fit *sample)
{
    cp_fit fit = cp_fit_new(arena, data, sample->model.components, 0, sample->pseudocount);
    cp_mixture_assign(&fit.model, &sample->model);
    cp_expect(arena, data, &fit);
    return fit;
}

void cp_expect(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit)
{
    const int components = fit->model.components;
    double *loglik = CP_RAW(arena, double, data->cells);
#pragma omp parallel for schedule(dynamic, 128)
    for (int64_t j = 0; j < data->cells; j++) {
        double score[CP_MAX_COMPONENTS];
        cp_score_cell(data, &fit->model, j, score);
        loglik[j] = cp_normalise_scores(score, components);
        memcpy(fit->log_posterior + j * components, score, (size_t)components * sizeof *score);
    }
    fit->loglik = 0;
    for (int64_t j = 0; j < data->cells; j++)
        fit->loglik += loglik[j];
    fit->objective = fit->loglik + cp_log_prior(&fit->model, fit->pseudocount);
    cp_release(loglik);
}

double cp_em_round(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit)
{
    cp_arena *scratch = cp_arena_new(arena);
    const double before = fit->objective;
    cp_mixture saved = cp_mixture_new(scratch, data, fit->model.components, 0);
    cp_mixture_assign(&saved, &fit->model);
    const cp_sufficient_stats stats =
        cp_accumulate_stats(scratch, data, &fit->model, fit->log_posterior);

    cp_newton_step(scratch, data, &fit->model, &stats, fit->log_posterior, fit->pseudocount);
    cp_expect(scratch, data, fit);
    if (fit->objective < before) {
        cp_mixture_assign(&fit->model, &saved);
        cp_fixed_point_step(&fit->model, &stats, fit->pseudocount);
        cp_expect(scratch, data, fit);
    }
    if (fit->objective < before) { /* at the maximum, to within rounding */
        cp_mixture_assign(&fit->model, &saved);
        cp_expect(scratch, data, fit);
    }
    cp_arena_free(scratch);
    return fit->objective - before;
}

int32_t *cp_fit_components(cp_arena *arena, const cp_fit *fit)
{
    const int components = fit->model.components;
    int32_t *best = CP_RAW(arena, int32_t, fit->model.cells);
    for (int64_t j = 0; j < fit->model.cells; j++)
        best[j] = cp_best_score(fit->log_posterior + j * components, components);
    return best;
}
