#include "trajectory/continuum.h"

#include <math.h>

/* The line has STEPS steps, and a window reaches REACH of them to each side. */
enum { STEPS = 20, REACH = 3, BINS = STEPS + 2 * REACH };

cp_clustered_points cp_cluster_points(cp_arena *arena, const cp_dense *points,
                                      const cp_labels *clusters)
{
    return (cp_clustered_points){
        points, cp_group_members(arena, clusters->code, points->rows, clusters->levels),
        cp_group_means(arena, points, clusters->code, clusters->levels)};
}

CP_VECTORISED static void count_along(const cp_clustered_points *all, int32_t cluster,
                                      const float *from, const float *to, double *bin)
{
    const int64_t dims = all->points->cols;
    const float squared = cp_squared_distance(from, to, dims);
    for (int64_t m = all->members.start[cluster]; m < all->members.start[cluster + 1]; m++) {
        const float *point = cp_row(all->points, all->members.item[m]);
        float along = 0;
#pragma omp simd reduction(+ : along)
        for (int64_t d = 0; d < dims; d++)
            along += (point[d] - from[d]) * (to[d] - from[d]);
        const float at = squared > 0 ? along / squared * STEPS + REACH : -1;
        if (at >= 0 && at < BINS)
            bin[(int)at]++;
    }
}

double cp_continuity(const cp_clustered_points *all, int32_t a, int32_t b)
{
    double bin[BINS] = {0}, count[STEPS + 1] = {0}, peak_before[STEPS + 1] = {0};
    count_along(all, a, cp_row(&all->centres, a), cp_row(&all->centres, b), bin);
    count_along(all, b, cp_row(&all->centres, a), cp_row(&all->centres, b), bin);
    for (int s = 0; s <= STEPS; s++) {
        for (int i = 0; i < 2 * REACH; i++)
            count[s] += bin[s + i];
        peak_before[s] = fmax(count[s], s ? peak_before[s - 1] : 0);
    }
    double peak_after = 0, least = 1;
    for (int s = STEPS; s >= 0; s--) {
        peak_after = fmax(peak_after, count[s]);
        const double peak = fmin(peak_before[s], peak_after);
        if (peak > 0)
            least = fmin(least, count[s] / peak);
    }
    return least;
}
