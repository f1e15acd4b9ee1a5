#include "mixture/density.h"

#include "mixture/rising.h"

#include <math.h>
#include <string.h>

/* Heads whose product is sure to fit in a double, and so share one logarithm. */
enum { HEADS_PER_LOG = 8 };

/* The head of R(a, x) is a (c0 + c1 a + c2 a^2 + c3 a^3), with row x of this table. */
static const double HEAD[CP_HEAD + 1][CP_HEAD] = {{0}, {1}, {1, 1}, {2, 3, 1}, {6, 11, 6, 1}};

/* Adds to the scores of CP_LANES components, from `first`. */
CP_VECTORISED static void add_lanes(const cp_source_model *source, int width,
                                    const cp_cell_counts *cell, int first, double *restrict score)
{
    const double *factor = source->factor + cell->batch * source->features;
    double sum[CP_LANES];
#pragma omp simd
    for (int k = 0; k < CP_LANES; k++)
        sum[k] = -cp_log_rising(cp_dirichlet_sum(source, width, cell, first + k), cell->total);

    for (int64_t from = 0; from < cell->entries; from += HEADS_PER_LOG) {
        double heads[CP_LANES] = {1, 1, 1, 1, 1, 1, 1, 1};
        int64_t tailed[HEADS_PER_LOG];
        int tails = 0;
        for (int64_t e = from; e < CP_MIN(from + HEADS_PER_LOG, cell->entries); e++) {
            const int64_t i = cell->feature[e];
            const int x = (int)cell->count[e];
            const double *alpha = source->alpha + i * width + first, *c = HEAD[CP_MIN(x, CP_HEAD)];
            const double scale = cell->effect * factor[i];
#pragma omp simd
            for (int k = 0; k < CP_LANES; k++) {
                const double a = scale * alpha[k];
                heads[k] *= a * (c[0] + a * (c[1] + a * (c[2] + a * c[3])));
            }
            /* Listed without a branch, which the processor could not predict. */
            tailed[tails] = e;
            tails += x > CP_HEAD;
        }
        for (int t = 0; t < tails; t++) {
            const int64_t i = cell->feature[tailed[t]];
            const double *alpha = source->alpha + i * width + first;
            const double scale = cell->effect * factor[i], x = cell->count[tailed[t]];
#pragma omp simd
            for (int k = 0; k < CP_LANES; k++)
                sum[k] += cp_log_rising_tail(scale * alpha[k], x);
        }
#pragma omp simd
        for (int k = 0; k < CP_LANES; k++)
            sum[k] += cp_log(heads[k]);
    }
    for (int k = 0; k < CP_LANES; k++)
        score[first + k] += sum[k];
}

void cp_add_densities(const cp_mixture *model, int source, const cp_cell_counts *cell,
                      double *score)
{
    for (int first = 0; first < model->width; first += CP_LANES)
        add_lanes(&model->source[source], model->width, cell, first, score);
}

void cp_score_cell(const cp_mixture_data *data, const cp_mixture *model, int64_t cell,
                   double *score)
{
    for (int k = 0; k < model->width; k++)
        score[k] = k < model->components ? model->log_weight[k] : 0;
    for (int s = 0; s < data->sources; s++) {
        const cp_cell_counts counts = cp_counts_of(data, model, s, cell);
        double density[CP_MAX_COMPONENTS];
        memset(density, 0, (size_t)model->width * sizeof *density);
        cp_add_densities(model, s, &counts, density);
        for (int k = 0; k < model->components; k++)
            score[k] += model->source[s].source_weight * density[k];
    }
}

int cp_best_score(const double *score, int count)
{
    int best = 0;
    for (int k = 1; k < count; k++)
        if (score[k] > score[best])
            best = k;
    return best;
}

double cp_log_total(const double *score, int count)
{
    const double top = score[cp_best_score(score, count)], negligible = -40;
    double sum = 0;
    for (int k = 0; k < count; k++)
        if (score[k] - top > negligible)
            sum += exp(score[k] - top);
    /* cppcheck-suppress invalidFunctionArg ; the top score adds 1 */
    return top + log(sum);
}

double cp_normalise_scores(double *score, int count)
{
    const double total = cp_log_total(score, count);
    for (int k = 0; k < count; k++)
        score[k] -= total;
    return total;
}
