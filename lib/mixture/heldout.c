#include "mixture/heldout.h"

#include "base/fastmath.h"
#include "base/log.h"
#include "base/names.h"
#include "mixture/density.h"
#include "mixture/entries.h"
#include "mixture/shrink.h"
#include "mixture/update.h"

#include <math.h>
#include <string.h>

/* What one component knows of one source's features. */
typedef struct {
    const double *draws, *information;
    double pseudocount, precision; /* of the priors */
} knowledge;

/* Lowers each a to what it would be without the cell, which was tallied with `weight`, and keeps
 * their sum. A lower alpha makes fewer of the other cells' counts fresh draws, which lowers it
 * again: hence the power. */
CP_VECTORISED static void leave_out(const cp_entries cell, double weight, const knowledge known)
{
    double removed = 0;
    for (int64_t first = 0; first < cell.filled; first += CP_LANES) {
        float share[CP_LANES], power[CP_LANES];
        for (int lane = 0; lane < CP_LANES; lane++) {
            const int32_t i = cell.feature[first + lane];
            const double all = known.draws[i] + known.pseudocount;
            const double others = all - weight * cell.slope[first + lane];
            share[lane] = (float)CP_MAX(others, known.pseudocount) / (float)all;
            power[lane] =
                (float)all / (float)(known.information[i] + known.pseudocount + known.precision);
        }
#pragma omp simd reduction(+ : removed)
        for (int lane = 0; lane < CP_LANES; lane++) {
            const double kept = cp_expf(power[lane] * cp_logf(share[lane]));
            removed += cell.a[first + lane] * (1 - kept);
            cell.a[first + lane] *= kept;
        }
    }
    const double scale = cell.sum / CP_MAX(cell.sum - removed, 1e-9 * cell.sum);
    for (int64_t e = 0; e < cell.filled; e++)
        cell.a[e] *= scale;
}

static double score_without(const cp_mixture_data *data, const cp_fit *fit, const cp_tally *tally,
                            const double *precision, int64_t j, int k, cp_entries *entries)
{
    const cp_mixture *model = &fit->model;
    const double weight = exp(fit->log_posterior[j * model->components + k]);
    double score = model->log_weight[k];
    for (int s = 0; s < data->sources; s++) {
        const cp_source_tally *sums = &tally->source[s];
        const int64_t first = k * model->source[s].features;
        const cp_cell_counts cell = cp_counts_of(data, model, s, j);
        cp_entries_load(entries, model, s, &cell, k);
        cp_entries_slopes(entries);
        leave_out(*entries, weight,
                  (knowledge){sums->draws + first, sums->information + first, fit->pseudocount,
                              precision[s]});
        score += cp_entries_density(entries);
    }
    return score;
}

/* Replaces the cell's posterior, and returns its log likelihood under the whole model. */
static double rescore(const cp_mixture_data *data, cp_fit *fit, const cp_tally *tally,
                      const double *precision, int64_t j, cp_entries *entries)
{
    const int components = fit->model.components;
    double score[CP_MAX_COMPONENTS], *log_posterior = fit->log_posterior + j * components;
    cp_score_cell(data, &fit->model, j, score);
    const double loglik = cp_log_total(score, components);
    for (int k = 0; k < components; k++)
        if (log_posterior[k] > CP_LEAST_LOG_POSTERIOR)
            score[k] = score_without(data, fit, tally, precision, j, k, entries);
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
        cp_entries entries = cp_entries_new(scratch, &fit->model);
        const int64_t end = cp_part_start(data->cells, part + 1);
        for (int64_t j = cp_part_start(data->cells, part); j < end; j++)
            loglik[part] += rescore(data, fit, &tally, precision, j, &entries);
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
