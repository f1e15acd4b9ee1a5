#include "integrate/match_levels.h"

#include "base/fastmath.h"
#include "base/order.h"

#include <math.h>

/* The normalised value of one count. For a gene that varies by sampling alone, that is its variance
 * over its mean; so it is read from the lower quartile of those ratios, in a sample of genes. */
static double one_count(const cp_group_profiles *own)
{
    enum { SAMPLE = 128 };
    double ratio[SAMPLE];
    int64_t count = 0;
    for (int64_t g = 0; g < own->sum.cols; g += own->sum.cols / SAMPLE + 1) {
        double scatter = 0, total = 0;
        for (int64_t k = 0; k < own->sum.rows; k++) {
            const double sum = cp_row(&own->sum, k)[g], cells = own->cells[k];
            scatter += cells > 0 ? cp_row(&own->squares, k)[g] - sum * sum / cells : 0;
            total += cells > 0 ? sum : 0;
        }
        if (scatter > 1e-4 * total && total > 0)
            ratio[count++] = scatter / total;
    }
    return count ? cp_quantile(ratio, count, 0.25) : 1;
}

CP_VECTORISED static double mean_total(const cp_group_profiles *own)
{
    double total = 1e-9, cells = 1e-9;
    for (int64_t k = 0; k < own->sum.rows; k++) {
        const int64_t genes = own->cells[k] > 0 ? own->sum.cols : 0;
        const float *sum = cp_row(&own->sum, k);
        float of_group = 0;
#pragma omp simd reduction(+ : of_group)
        for (int64_t g = 0; g < genes; g++)
            of_group += sum[g];
        total += of_group;
        cells += own->cells[k];
    }
    return total / cells;
}

/* The noise is that of the delta method. A gene that was not seen still has some. */
CP_VECTORISED static void take_logs(const float *sum, const float *squares, float cells, float unit,
                                    float pseudocount, int64_t genes, float *restrict level,
                                    float *restrict noise)
{
    for (int64_t g = 0; g < genes; g++) {
        const float mean = sum[g] / cells, raised = mean + pseudocount;
        const float variance = CP_MAX(squares[g] / cells - mean * mean, 0) + pseudocount * unit / 4;
        level[g] = cp_logf(raised / pseudocount);
        noise[g] = variance / (cells * raised * raised);
    }
}

/* Also adds the variance between its clusters to `between`. A cluster counts by the root of its
 * size. */
CP_VECTORISED static cp_batch_levels take_side(cp_arena *arena, const cp_group_profiles *own,
                                               double unit, double pseudocount, float *between)
{
    const int64_t genes = own->sum.cols;
    cp_batch_levels made = {.group = CP_RAW(arena, int32_t, own->sum.rows),
                            .floor = CP_RAW(arena, float, genes),
                            .centre = CP_NEW(arena, float, genes)};
    int64_t count = 0;
    double roots = 0;
    for (int32_t k = 0; k < own->sum.rows; k++)
        if (own->cells[k] > 0) {
            made.group[count++] = k;
            roots += sqrt(own->cells[k]);
        }
    made.level = cp_dense_new(arena, count, genes);
    made.noise = cp_dense_new(arena, count, genes);
    float *squares = CP_NEW(arena, float, genes);
    for (int64_t r = 0; r < count; r++) {
        const int32_t k = made.group[r];
        const float weight = (float)(sqrt(own->cells[k]) / roots);
        float *y = cp_row(&made.level, r), *noise = cp_row(&made.noise, r);
        take_logs(cp_row(&own->sum, k), cp_row(&own->squares, k), (float)own->cells[k], (float)unit,
                  (float)pseudocount, genes, y, noise);
#pragma omp simd
        for (int64_t g = 0; g < genes; g++) {
            const float surely_below = y[g] + sqrtf(noise[g]);
            made.floor[g] = r ? CP_MIN(made.floor[g], surely_below) : surely_below;
            made.centre[g] += weight * y[g];
            squares[g] += weight * (y[g] * y[g] - (1 - weight) * noise[g]);
        }
    }
    for (int64_t g = 0; g < genes; g++)
        between[g] += CP_MAX(squares[g] - made.centre[g] * made.centre[g], 0);
    return made;
}

CP_VECTORISED static cp_dense distances_across(cp_arena *arena, const cp_dense *one,
                                               const cp_dense *other, const float *relevance)
{
    const cp_dense across = cp_dense_new(arena, one->rows, other->rows);
    for (int64_t i = 0; i < across.rows; i++)
        for (int64_t j = 0; j < across.cols; j++) {
            const float *x = cp_row(one, i), *y = cp_row(other, j);
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int64_t g = 0; g < one->cols; g++)
                sum += relevance[g] * fabsf(x[g] - y[g]);
            cp_row(&across, i)[j] = sum;
        }
    return across;
}

CP_VECTORISED static cp_dense distances_within(cp_arena *arena, const cp_batch_levels *own,
                                               const float *relevance)
{
    const int64_t genes = own->level.cols;
    const cp_dense apart = cp_dense_new(arena, own->level.rows, own->level.rows);
    for (int64_t i = 0; i < apart.rows; i++)
        for (int64_t j = i + 1; j < apart.cols; j++) {
            const float *x = cp_row(&own->level, i), *y = cp_row(&own->level, j);
            const float *u = cp_row(&own->noise, i), *v = cp_row(&own->noise, j);
            float sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int64_t g = 0; g < genes; g++) {
                const float excess = relevance[g] * (fabsf(x[g] - y[g]) - sqrtf(u[g] + v[g]));
                sum += CP_MAX(excess, 0);
            }
            cp_row(&apart, i)[j] = cp_row(&apart, j)[i] = sum;
        }
    return apart;
}

cp_match_levels cp_take_match_levels(cp_arena *arena, const cp_group_profiles *a,
                                     const cp_group_profiles *b, int64_t genes, double pseudocount)
{
    cp_group_profiles own[2] = {*a, *b};
    cp_match_levels all = {.genes = a->sum.cols};
    if (all.genes > genes) {
        const int32_t *target = cp_choose_expressed_in_either(arena, a, b, genes, &all.genes);
        for (int s = 0; s < 2; s++)
            own[s] = cp_map_profiles(arena, &own[s], target, all.genes);
    }
    /* The sides may be scaled to different totals. */
    const double unit[2] = {one_count(&own[0]), one_count(&own[1])};
    const double total[2] = {mean_total(a), mean_total(b)};
    const double share = pseudocount * fmax(unit[0] / total[0], unit[1] / total[1]);
    all.relevance = CP_NEW(arena, float, all.genes);
    for (int s = 0; s < 2; s++)
        all.side[s] = take_side(arena, &own[s], unit[s], share * total[s], all.relevance);

    /* Where each batch is one cluster, all genes count alike. */
    float sum = 0;
    for (int64_t g = 0; g < all.genes; g++)
        sum += all.relevance[g] += 1e-3f;
    for (int64_t g = 0; g < all.genes; g++)
        all.relevance[g] /= sum;
    for (int s = 0; s < 2; s++)
        all.side[s].apart = distances_within(arena, &all.side[s], all.relevance);
    all.across = distances_across(arena, &all.side[0].level, &all.side[1].level, all.relevance);
    return all;
}
