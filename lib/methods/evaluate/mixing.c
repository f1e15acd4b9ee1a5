#include "evaluate/mixing.h"

#include "base/groups.h"
#include "evaluate/silhouette.h"
#include "linalg/blas.h"
#include "linalg/kmeans.h"
#include "stats/tails.h"

#include <math.h>

enum { COMPONENTS = 50, LEAST_NEIGHBOURHOOD = 10, MOST_NEIGHBOURHOOD = 70 };
enum { SAMPLED = 5000 }; /* cells of a label; a share of so many is within 0.015 of the truth */

static cp_status top_components(cp_arena *arena, const cp_dense *points, cp_dense *out)
{
    cp_dense centred = cp_dense_copy(arena, points), axes;
    cp_dense_centre(&centred);
    const cp_dense scatter = cp_multiply(arena, CP_ATB, &centred, &centred);
    float *variance;
    CP_TRY(cp_eigen(arena, &scatter, COMPONENTS, &variance, &axes));
    *out = cp_multiply(arena, CP_ABT, &centred, &axes);
    return CP_OK;
}

cp_status cp_batch_variance(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                            double *share)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_dense x = *points;
    if (x.cols > COMPONENTS)
        CP_TRY(top_components(scratch, points, &x));
    double *mean = CP_NEW(scratch, double, x.cols);
    double *offset = CP_NEW(scratch, double, batches->levels *x.cols), total = 0, between = 0;
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t d = 0; d < x.cols; d++)
            mean[d] += cp_row(&x, i)[d];
    for (int64_t d = 0; d < x.cols; d++)
        mean[d] /= (double)x.rows;
    for (int64_t i = 0; i < x.rows; i++)
        for (int64_t d = 0; d < x.cols; d++) {
            const double gap = cp_row(&x, i)[d] - mean[d];
            offset[batches->code[i] * x.cols + d] += gap;
            total += gap * gap;
        }
    for (int32_t b = 0; b < batches->levels; b++)
        for (int64_t at = b * x.cols; at < (b + 1) * x.cols; at++)
            between += offset[at] * offset[at] / (double)batches->size[b];
    *share = between > 1e-20 * total ? between / total : 0;
    cp_arena_free(scratch);
    return CP_OK;
}

/* Chi-squared is the sum of observed^2 / expected, less k: batches not seen need no visit. */
static bool accepted(const cp_neighbours *near, int64_t row, const cp_labels *batches, int *seen)
{
    const int k = near->k;
    int32_t batch[MOST_NEIGHBOURHOOD];
    for (int j = 0; j < k; j++) {
        batch[j] = batches->code[near->index[row * k + j]];
        seen[batch[j]]++;
    }
    double chi_squared = -k;
    for (int j = 0; j < k; j++) {
        const double expected = k * (double)batches->size[batch[j]] / (double)batches->count;
        chi_squared += seen[batch[j]] * seen[batch[j]] / expected;
        seen[batch[j]] = 0;
    }
    return cp_chi_squared_tail(chi_squared, batches->levels - 1) >= 0.05;
}

static double kbet(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                   cp_search search, const cp_random *sampler)
{
    const int64_t quarter = points->rows / (4 * (int64_t)batches->levels);
    const int k = (int)CP_MIN(CP_MAX(quarter, LEAST_NEIGHBOURHOOD), MOST_NEIGHBOURHOOD);
    cp_random random = sampler ? *sampler : (cp_random){0};
    const cp_dense centres = sampler ? cp_sample_rows(arena, points, SAMPLED, &random) : *points;
    const cp_inverted index = cp_inverted_new(arena, points);
    const cp_neighbours near = cp_knn_query(arena, &index, &centres, k, search);
    int *seen = CP_NEW(arena, int, batches->levels);
    int64_t passed = 0;
    for (int64_t i = 0; i < near.rows; i++)
        passed += accepted(&near, i, batches, seen);
    return (double)passed / (double)near.rows;
}

cp_label_mixing cp_mixing_by_label(cp_arena *arena, const cp_dense *points, const cp_labels *labels,
                                   const cp_labels *batches, cp_search search,
                                   const cp_random *sampler)
{
    const cp_members members = cp_group_members(arena, labels->code, labels->count, labels->levels);
    cp_label_mixing sum = {0}, terms = {0};
    for (int32_t l = 0; l < labels->levels; l++) {
        cp_arena *scratch = cp_arena_new(arena);
        const int32_t *cells = members.item + members.start[l];
        const cp_dense own = cp_dense_take(scratch, points, cells, labels->size[l]);
        const cp_labels batch = cp_labels_take(scratch, batches, cells, own.rows);
        if (batch.levels > 1 && own.rows > batch.levels) {
            sum.asw += 1 - cp_silhouette(scratch, &own, &batch, sampler, SAMPLED).mean_magnitude;
            terms.asw++;
        }
        if (batch.levels > 1 && own.rows > LEAST_NEIGHBOURHOOD) {
            sum.kbet += kbet(scratch, &own, &batch, search, sampler);
            terms.kbet++;
        }
        cp_arena_free(scratch);
    }
    return (cp_label_mixing){terms.asw > 0 ? sum.asw / terms.asw : NAN,
                             terms.kbet > 0 ? sum.kbet / terms.kbet : NAN};
}
