#include "integrate/clouds.h"

#include "base/order.h"
#include "integrate/shift.h"

#include <math.h>

enum { MOST_SAMPLED = 2000 };

static double between(const cp_dense *centres, int32_t p, int32_t q)
{
    return cp_squared_distance(cp_row(centres, p), cp_row(centres, q), centres->cols);
}

cp_clouds cp_measure_clouds(cp_arena *arena, const cp_dense *points, const double *weight,
                            const int32_t *cluster, const cp_matching *matching)
{
    const int32_t count = (int32_t)matching->clusters;
    const int64_t dims = points->cols;
    const cp_clouds clouds = {.points = points,
                              .weight = weight,
                              .members = cp_group_members(arena, cluster, points->rows, count),
                              .cluster = matching->cluster,
                              .first = cp_first_clusters(arena, matching),
                              .centre = cp_group_means(arena, points, cluster, count),
                              .spread = CP_NEW(arena, double, count),
                              .clearance = CP_NEW(arena, double, count)};
    for (int64_t i = 0; i < points->rows; i++) {
        if (cluster[i] < 0)
            continue;
        const float *point = cp_row(points, i), *centre = cp_row(&clouds.centre, cluster[i]);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t d = 0; d < dims; d++)
            sum += weight[d] * weight[d] * (point[d] - centre[d]) * (point[d] - centre[d]);
        clouds.spread[cluster[i]] += sum / matching->cluster[cluster[i]].cells;
    }
    for (int64_t i = 0; i < count * dims; i++)
        clouds.centre.value[i] *= (float)weight[i % dims];
    for (int32_t p = 0; p < count; p++) {
        const int32_t *own = clouds.first + matching->cluster[p].batch;
        clouds.clearance[p] = INFINITY;
        for (int32_t q = own[0]; q < own[1]; q++)
            if (q != p && matching->cluster[q].confident)
                clouds.clearance[p] = fmin(clouds.clearance[p], between(&clouds.centre, p, q));
    }
    return clouds;
}

static double *usual_gaps(cp_arena *arena, const cp_dense *centres, const cp_matching *matching)
{
    const int64_t batches = matching->batches.count;
    double *gap = CP_NEW(arena, double, matching->matches), *usual = CP_NEW(arena, double, batches);
    double *left = CP_NEW(arena, double, batches); /* of the weight up to each batch's median */
    for (int64_t m = 0; m < matching->matches; m++) {
        const cp_match *match = &matching->match[m];
        gap[m] = between(centres, match->a, match->b);
        left[matching->cluster[match->a].batch] += cp_match_weight(matching, match) / 2;
        left[matching->cluster[match->b].batch] += cp_match_weight(matching, match) / 2;
    }
    const int32_t *order = cp_order(arena, gap, matching->matches);
    for (int64_t i = 0; i < 2 * matching->matches; i++) {
        const cp_match *match = &matching->match[order[i / 2]];
        const int32_t b = matching->cluster[i % 2 ? match->b : match->a].batch;
        if (left[b] > 0)
            usual[b] = gap[order[i / 2]];
        left[b] -= cp_match_weight(matching, match);
    }
    return usual;
}

void cp_shift_clouds(cp_arena *arena, cp_clouds *clouds, const cp_matching *matching)
{
    const int64_t count = clouds->centre.rows, dims = clouds->centre.cols;
    const double spread = cp_quantile(CP_COPY(arena, double, clouds->spread, count), count, 0.5);
    clouds->shift = cp_batch_shifts(arena, &clouds->centre, matching, spread / 20);
    clouds->shifted = cp_dense_new(arena, count, dims);
    for (int64_t c = 0; c < count; c++)
        for (int64_t d = 0; d < dims; d++)
            cp_row(&clouds->shifted, c)[d] =
                cp_row(&clouds->centre, c)[d] - cp_row(&clouds->shift, clouds->cluster[c].batch)[d];
    clouds->usual_gap = usual_gaps(arena, &clouds->centre, matching);
}

double cp_cloud_distance(const cp_clouds *clouds, int32_t p, int32_t q)
{
    const double sampling =
        clouds->spread[p] / clouds->cluster[p].cells + clouds->spread[q] / clouds->cluster[q].cells;
    return fmax(0, between(&clouds->shifted, p, q) - sampling);
}

double cp_cloud_scale(const cp_clouds *clouds, int32_t p, int32_t q)
{
    return (clouds->spread[p] + clouds->spread[q]) / 2 + 1e-12;
}

double cp_cloud_extent(const cp_clouds *clouds, int32_t q, int32_t p)
{
    const float *centre = cp_row(&clouds->centre, q);
    const float *from = cp_row(&clouds->shifted, q), *to = cp_row(&clouds->shifted, p);
    const int64_t cells = clouds->cluster[q].cells, sample = CP_MIN(cells, MOST_SAMPLED);
    double squares = 0;
    for (int64_t i = 0; i < sample; i++) {
        const int32_t cell = clouds->members.item[clouds->members.start[q] + i * cells / sample];
        const float *point = cp_row(clouds->points, cell);
        double along = 0;
        for (int64_t d = 0; d < clouds->centre.cols; d++)
            along += (clouds->weight[d] * point[d] - centre[d]) * (to[d] - from[d]);
        squares += along * along;
    }
    return squares / (double)sample / (between(&clouds->shifted, p, q) + 1e-12);
}

/* The greatest absolute cosine of the angle at p between q and a cluster of p's batch. */
static double best_alignment(const cp_clouds *clouds, int32_t p, int32_t q)
{
    const int32_t *own = clouds->first + clouds->cluster[p].batch;
    const double to_q = between(&clouds->shifted, p, q);
    double best = 0;
    for (int32_t o = own[0]; o < own[1]; o++) {
        const double to_o = between(&clouds->shifted, p, o);
        if (clouds->cluster[o].confident && to_o * to_q > 0)
            best = fmax(best, fabs(to_o + to_q - between(&clouds->shifted, o, q)) /
                                  (2 * sqrt(to_o * to_q)));
    }
    return best;
}

double cp_cloud_slide(const cp_clouds *clouds, int32_t p, int32_t q)
{
    return fmin(best_alignment(clouds, p, q), best_alignment(clouds, q, p));
}
