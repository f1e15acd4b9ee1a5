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

/* Enough to weigh the sources. */
enum { WEIGHT_CELLS = 3000 };

/* What one component knows of one source's features. */
typedef struct {
    const double *draws, *information;
    double pseudocount, precision; /* of the priors */
} knowledge;

/* Lowers each a to what it would be without the cell, which was accumulated with `weight`, and
 * keeps their sum. A lower alpha makes fewer of the other cells' counts fresh draws, which lowers
 * it again: hence the power. */
CP_VECTORISED static void leave_out(const cp_mixture_entries cell, double weight,
                                    const knowledge known)
{
    enum { RUN = 256 };
    double removed = 0;
    for (int64_t first = 0; first < cell.filled; first += RUN) {
        const int64_t run = CP_MIN(RUN, cell.filled - first);
        const double *slope = cell.slope + first;
        double draws[RUN], information[RUN], *a = cell.a + first;
        for (int64_t e = 0; e < run; e++) {
            draws[e] = known.draws[cell.feature[first + e]];
            information[e] = known.information[cell.feature[first + e]];
        }
#pragma omp simd reduction(+ : removed)
        for (int64_t e = 0; e < run; e++) {
            const double all = draws[e] + known.pseudocount, others = all - weight * slope[e];
            const float share = (float)CP_MAX(others, known.pseudocount) / (float)all;
            const float power =
                (float)all / (float)(information[e] + known.pseudocount + known.precision);
            const double kept = cp_expf(power * cp_logf(share));
            removed += a[e] * (1 - kept);
            a[e] *= kept;
        }
    }
    const double scale = cell.sum / CP_MAX(cell.sum - removed, 1e-9 * cell.sum);
    for (int64_t e = 0; e < cell.filled; e++)
        cell.a[e] *= scale;
}

typedef struct {
    const cp_mixture_data *data;
    cp_fit *fit;
    cp_sufficient_stats stats;
    /* Of each source. Estimated in the first round only: later the posteriors are softer, which
     * passes for profiles that differ less, and the two would feed each other. */
    double *precision;
    double *density; /* the held-out log densities of the first cells */
    int64_t kept;    /* how many cells that is */
} settling;

static double density_without(const settling *work, int s, int64_t j, int k,
                              cp_mixture_entries *entries)
{
    const cp_mixture *model = &work->fit->model;
    const cp_source_stats *sums = &work->stats.source[s];
    const int64_t first = k * model->source[s].features;
    const cp_cell_counts cell = cp_counts_of(work->data, model, s, j);
    cp_entries_load(entries, model, s, &cell, k);
    cp_entries_slopes(entries);
    leave_out(*entries, exp(work->fit->log_posterior[j * model->components + k]),
              /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): settle_once has accumulated */
              (knowledge){sums->draws + first, sums->information + first, work->fit->pseudocount,
                          work->precision[s]});
    return cp_entries_density(entries);
}

typedef struct {
    double plain, held_out;
} logliks;

/* Replaces the cell's posterior, and adds to the sums. */
static void rescore(const settling *work, int64_t j, cp_mixture_entries *entries, logliks *sum)
{
    const cp_mixture *model = &work->fit->model;
    const size_t size = (size_t)model->components * sizeof(double);
    double *log_posterior = work->fit->log_posterior + j * model->components;
    double plain[CP_MAX_COMPONENTS], score[CP_MAX_COMPONENTS], density[CP_MAX_COMPONENTS];
    memcpy(plain, model->log_weight, size);
    memcpy(score, model->log_weight, size);
    for (int s = 0; s < model->sources; s++) {
        const cp_cell_counts cell = cp_counts_of(work->data, model, s, j);
        memset(density, 0, (size_t)model->width * sizeof *density);
        cp_add_densities(model, s, &cell, density);
        for (int k = 0; k < model->components; k++) {
            plain[k] += density[k];
            if (log_posterior[k] > CP_LEAST_LOG_POSTERIOR)
                density[k] = density_without(work, s, j, k, entries);
            score[k] += model->source[s].source_weight * density[k];
        }
        if (work->density && j < work->kept)
            memcpy(work->density + (j * model->sources + s) * model->width, density, size);
    }
    sum->plain += cp_log_total(plain, model->components);
    sum->held_out += cp_normalise_scores(score, model->components);
    memcpy(log_posterior, score, size);
}

/* Returns the held-out log likelihood. */
static double settle_once(cp_arena *arena, settling *work)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_mixture_data *data = work->data;
    cp_fit *fit = work->fit;
    work->stats = cp_accumulate_stats(scratch, data, &fit->model, fit->log_posterior);
    cp_newton_step(scratch, data, &fit->model, &work->stats, fit->log_posterior, fit->pseudocount);
    if (fit->model.sigma2 > 0)
        fit->model.sigma2 = cp_estimate_sigma2(&fit->model, &work->stats);
    for (int s = 0; s < data->sources; s++)
        cp_shrink_profiles(scratch, &fit->model, &work->stats, s, fit->pseudocount,
                           &work->precision[s]);

    logliks sum[CP_PARTS] = {0};
#pragma omp parallel for schedule(dynamic)
    for (int part = 0; part < CP_PARTS; part++) {
        cp_mixture_entries entries = cp_entries_new(scratch, &fit->model);
        const int64_t end = cp_part_start(data->cells, part + 1);
        for (int64_t j = cp_part_start(data->cells, part); j < end; j++)
            rescore(work, j, &entries, &sum[part]);
    }
    fit->loglik = 0;
    double held_out = 0;
    for (int part = 0; part < CP_PARTS; part++) {
        fit->loglik += sum[part].plain;
        held_out += sum[part].held_out;
    }
    cp_arena_free(scratch);
    return held_out;
}

/* On a copy of the fit. */
static settling start_settling(cp_arena *arena, const cp_mixture_data *data, const cp_fit *fit)
{
    cp_fit *copy = CP_NEW(arena, cp_fit, 1);
    *copy = cp_fit_new(arena, data, fit->model.components, 0, fit->pseudocount);
    cp_fit_assign(copy, fit);
    return (settling){
        .data = data,
        .fit = copy,
        .precision = CP_NEW(arena, double, data->sources),
    };
}

cp_heldout_scores cp_score_heldout(cp_arena *arena, const cp_mixture_data *data, const cp_fit *fit)
{
    cp_arena *scratch = cp_arena_new(arena);
    settling work = start_settling(scratch, data, fit);
    work.kept = CP_MIN(data->cells, WEIGHT_CELLS);
    work.density = CP_NEW(arena, double, work.kept * data->sources * fit->model.width);
    const double loglik = settle_once(scratch, &work);
    cp_arena_free(scratch);
    return (cp_heldout_scores){loglik, work.density, work.kept};
}

static int occupied_components(cp_arena *arena, const cp_fit *fit)
{
    return cp_labels_by_size(arena, cp_fit_components(arena, fit), fit->model.cells).levels;
}

void cp_settle(cp_arena *arena, const cp_mixture_data *data, cp_fit *fit, int rounds,
               int least_components)
{
    cp_arena *scratch = cp_arena_new(arena);
    settling work = start_settling(scratch, data, fit);
    int round = 0;
    for (; round < rounds; round++) {
        settle_once(scratch, &work);
        if (occupied_components(scratch, work.fit) < least_components)
            break;
        cp_fit_assign(fit, work.fit);
        cp_progress("settling", round + 1, rounds);
    }
    if (round == 0)
        cp_expect(scratch, data, fit);
    cp_arena_free(scratch);
}
