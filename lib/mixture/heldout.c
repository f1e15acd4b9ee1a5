#include "mixture/heldout.h"

#include "base/fastmath.h"
#include "base/log.h"
#include "base/names.h"
#include "mixture/density.h"
#include "mixture/rising.h"
#include "mixture/shrink.h"
#include "mixture/update.h"

#include <math.h>
#include <string.h>

/* A cell as one component knows it. */
typedef struct {
    int component;
    double weight;                     /* with which the cell was tallied */
    const double *draws, *information; /* of all the component's cells, for each feature */
    double pseudocount, precision;     /* of the priors */
} membership;

/* The cell's log density under the profile without it, rescaled to the same sum. A lower alpha
 * makes fewer of the other cells' counts fresh draws, which lowers it again: hence the power. */
CP_VECTORISED static double density_without(const cp_source_model *source, int width,
                                            const cp_cell_counts *cell, const membership *own,
                                            double *restrict left)
{
    const double *draws = own->draws, *information = own->information;
    const double weight = own->weight, pseudocount = own->pseudocount;
    const int component = own->component;
    double removed = 0;
#pragma omp simd reduction(+ : removed) simdlen(CP_LANES)
    for (int64_t e = 0; e < cell->entries; e++) {
        const int64_t i = cell->feature[e];
        const double a = cp_dirichlet(source, width, cell, i, component);
        const double others = draws[i] - weight * cp_log_rising_slopes(a, cell->count[e]).slope;
        const double all = draws[i] + pseudocount;
        const float share = (float)((CP_MAX(others, 0) + pseudocount) / all);
        const float power = (float)(all / (information[i] + pseudocount + own->precision));
        left[e] = a * cp_expf(power * cp_logf(share));
        removed += a - left[e];
    }
    const double sum = cp_dirichlet_sum(source, width, cell, component);
    const double scale = sum / CP_MAX(sum - removed, 1e-9 * sum);
    double density = -cp_log_rising(sum, cell->total);
#pragma omp simd reduction(+ : density) simdlen(CP_LANES)
    for (int64_t e = 0; e < cell->entries; e++)
        density += cp_log_rising(scale * left[e], cell->count[e]);
    return density;
}

static double score_without(const cp_mixture_data *data, const cp_fit *fit, const cp_tally *tally,
                            const double *precision, int64_t j, int k, double *room)
{
    const cp_mixture *model = &fit->model;
    const double weight = exp(fit->log_posterior[j * model->components + k]);
    double score = model->log_weight[k];
    for (int s = 0; s < data->sources; s++) {
        const cp_source_model *source = &model->source[s];
        const cp_cell_counts cell = cp_counts_of(data, model, s, j);
        const membership own = {k,
                                weight,
                                tally->source[s].draws + k * source->features,
                                tally->source[s].information + k * source->features,
                                fit->pseudocount,
                                precision[s]};
        score += density_without(source, model->width, &cell, &own, room);
    }
    return score;
}

/* Replaces the cell's posterior, and returns its log likelihood under the whole model. */
static double rescore(const cp_mixture_data *data, cp_fit *fit, const cp_tally *tally,
                      const double *precision, int64_t j, double *room)
{
    const int components = fit->model.components;
    double score[CP_MAX_COMPONENTS], *log_posterior = fit->log_posterior + j * components;
    cp_score_cell(data, &fit->model, j, score);
    const double loglik = cp_log_total(score, components);
    for (int k = 0; k < components; k++)
        if (log_posterior[k] > CP_LEAST_LOG_POSTERIOR)
            score[k] = score_without(data, fit, tally, precision, j, k, room);
    cp_normalise_scores(score, components);
    memcpy(log_posterior, score, (size_t)components * sizeof *score);
    return loglik;
}

static void held_out_round(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit,
                           double *precision)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_tally tally = cp_tally_cells(scratch, data, &fit->model, fit->log_posterior);
    cp_step_boldly(scratch, data, &fit->model, &tally, fit->log_posterior, fit->pseudocount);
    if (fit->model.sigma2 > 0)
        fit->model.sigma2 = cp_estimate_sigma2(&fit->model, &tally);

    for (int s = 0; s < data->sources; s++)
        cp_shrink_profiles(scratch, &fit->model, &tally, s, fit->pseudocount, &precision[s]);

    double loglik[CP_PARTS] = {0};
#pragma omp parallel for schedule(dynamic)
    for (int part = 0; part < CP_PARTS; part++) {
        double *room = CP_RAW(scratch, double, cp_most_features(&fit->model));
        const int64_t end = cp_part_start(data->cells, part + 1);
        for (int64_t j = cp_part_start(data->cells, part); j < end; j++)
            loglik[part] += rescore(data, fit, &tally, precision, j, room);
    }
    fit->loglik = 0;
    for (int part = 0; part < CP_PARTS; part++)
        fit->loglik += loglik[part];
    fit->objective = fit->loglik + cp_log_prior(&fit->model, fit->pseudocount);
    cp_arena_free(scratch);
}

static int occupied_components(cp_arena *arena, const cp_fit *fit)
{
    return cp_labels_by_size(arena, cp_fit_components(arena, fit), fit->model.cells).levels;
}

void cp_settle(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit, int rounds, int least)
{
    cp_arena *scratch = cp_arena_new(arena);
    /* Estimated in the first round only. Later the posteriors are softer, which passes for
     * profiles that differ less, and the two would feed each other. */
    double *precision = CP_NEW(scratch, double, data->sources);
    cp_fit trial = cp_fit_new(scratch, data, fit->model.components, 0, fit->pseudocount);
    cp_fit_assign(&trial, fit);
    for (int round = 0; round < rounds; round++) {
        held_out_round(scratch, data, &trial, precision);
        if (occupied_components(scratch, &trial) < least)
            break;
        cp_fit_assign(fit, &trial);
        cp_progress("settling", round + 1, rounds);
    }
    cp_arena_free(scratch);
}
