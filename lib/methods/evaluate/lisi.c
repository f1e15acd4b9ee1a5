#include "evaluate/lisi.h"

#include "base/fastmath.h"
#include "base/order.h"

#include <math.h>

/* Fills in weights that are not yet scaled to sum to 1, and returns their entropy. */
CP_VECTORISED static double weigh(const float *distance, int k, float beta, float *weight)
{
    double sum = 0, energy = 0;
    const float nearest = distance[0];
#pragma omp simd reduction(+ : sum, energy)
    for (int j = 0; j < k; j++) {
        const float exponent = CP_MIN(beta * (distance[j] - nearest), 87);
        weight[j] = cp_expf(-exponent);
        sum += weight[j];
        energy += (double)weight[j] * exponent;
    }
    sum = fmax(sum, 1); /* the nearest alone weighs 1 */
    return log(sum) + energy / sum;
}

/* The published bisection, tolerance and all, so that values agree with other tools'. */
static void fit_weights(const float *distance, int k, double entropy, float *weight)
{
    double beta = 1, low = 0, high = INFINITY;
    for (int step = 0; step <= 50; step++) {
        const double excess = weigh(distance, k, (float)beta, weight) - entropy;
        if (fabs(excess) < 1e-5)
            return;
        if (excess > 0)
            low = beta;
        else
            high = beta;
        beta = isinf(high) ? 2 * beta : (low + high) / 2;
    }
}

/* `mass` has a zero for each group, and is left so. */
static double inverse_simpson(const int32_t *index, const float *weight, int k,
                              const cp_labels *groups, double *mass)
{
    double total = 0, squares = 0;
    for (int j = 0; j < k; j++)
        mass[groups->code[index[j]]] += weight[j];
    for (int j = 0; j < k; j++) {
        double *own = &mass[groups->code[index[j]]];
        total += *own;
        squares += *own * *own;
        *own = 0;
    }
    return k > 0 ? fmin(total * total / squares, groups->levels) : 1;
}

void cp_lisi(cp_arena *arena, const cp_neighbours *near, int perplexity,
             const cp_labels *const *groupings, int count, double *const *lisi)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int k = CP_MIN(near->k, CP_LISI_NEIGHBOURS(perplexity));
    int32_t levels = 0;
    for (int s = 0; s < count; s++)
        levels = CP_MAX(levels, groupings[s]->levels);
#pragma omp parallel
    {
        float *weight = CP_NEW(scratch, float, k);
        double *mass = CP_NEW(scratch, double, levels);
#pragma omp for schedule(dynamic, 256)
        for (int64_t i = 0; i < near->rows; i++) {
            if (k > 0)
                fit_weights(near->distance + i * near->k, k, log((k + 1) / 3.), weight);
            for (int s = 0; s < count; s++)
                lisi[s][i] =
                    inverse_simpson(near->index + i * near->k, weight, k, groupings[s], mass);
        }
    }
    cp_arena_free(scratch);
}

double cp_median(cp_arena *arena, const double *values, int64_t count)
{
    double *copy = CP_COPY(arena, double, values, count);
    const double median = cp_quantile(copy, count, 0.5);
    cp_release(copy);
    return median;
}

static double scaled_median(cp_arena *arena, const double *values, int64_t count)
{
    double least = INFINITY, most = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        least = fmin(least, values[i]);
        most = fmax(most, values[i]);
    }
    return most - least < 1e-9 ? 0 : (cp_median(arena, values, count) - least) / (most - least);
}

double cp_lisi_f1(cp_arena *arena, const double *batch, const double *label, int64_t cells)
{
    const double mixed = scaled_median(arena, batch, cells);
    const double pure = 1 - scaled_median(arena, label, cells);
    return mixed + pure > 0 ? 2 * mixed * pure / (mixed + pure) : 0;
}
