/* What UMAP settles before its descent: the curve and the first layout. */
#include "graph/umap.h"

#include "linalg/blas.h"

#include <math.h>

enum { CURVE_POINTS = 300, CURVE_STEPS = 50, MOST_SAMPLED = 20000 };

cp_umap_curve cp_umap_fit_curve(double min_distance, double spread)
{
    /* Gauss-Newton on ln a and b, with the spread as the unit of distance. */
    double log_a = 0, b = 1;
    for (int step = 0; step < CURVE_STEPS; step++) {
        double aa = 0, ab = 0, bb = 0, ar = 0, br = 0;
        for (int i = 1; i < CURVE_POINTS; i++) {
            const double d = 3.0 * i / (CURVE_POINTS - 1),
                         fit = 1 / (1 + exp(log_a) * pow(d, 2 * b));
            const double residual = fmin(1, exp(min_distance / spread - d)) - fit;
            const double by_a = -fit * (1 - fit), by_b = by_a * 2 * log(d);
            aa += by_a * by_a;
            ab += by_a * by_b;
            bb += by_b * by_b;
            ar += by_a * residual;
            br += by_b * residual;
        }
        log_a += (bb * ar - ab * br) / (aa * bb - ab * ab) / 2;
        b += (aa * br - ab * ar) / (aa * bb - ab * ab) / 2;
    }
    return (cp_umap_curve){exp(log_a) / pow(spread, 2 * b), b};
}

/* Fills as many columns as the points have. The axes are those of an even sample. */
static cp_status principal_components(cp_arena *arena, const cp_dense *points, cp_dense *layout)
{
    const int64_t size = CP_MIN(points->rows, MOST_SAMPLED);
    int32_t *rows = CP_RAW(arena, int32_t, size);
    for (int64_t i = 0; i < size; i++)
        rows[i] = (int32_t)(i * points->rows / size);
    cp_dense sample = cp_dense_take(arena, points, rows, size), axes;
    cp_dense_centre(&sample);
    const cp_dense scatter = cp_multiply(arena, CP_ATB, &sample, &sample);
    float *variance;
    CP_TRY(cp_eigen(arena, &scatter, CP_MIN(layout->cols, points->cols), &variance, &axes));
#pragma omp parallel for if (points->rows > MOST_SAMPLED)
    for (int64_t i = 0; i < points->rows; i++)
        for (int64_t a = 0; a < axes.rows; a++)
            for (int64_t d = 0; d < points->cols; d++)
                cp_row(layout, i)[a] +=
                    (cp_row(points, i)[d] - points->value[d]) * cp_row(&axes, a)[d];
    return CP_OK;
}

/* Each point moves to the weighted mean of itself and its neighbours. This draws apart clusters
 * that the first axes show on top of each other, which the descent could not untangle. */
static void smooth(const cp_sparse *graph, const cp_dense *from, const cp_dense *to)
{
    const int64_t last = graph->start[graph->rows] - 1;
#pragma omp parallel for schedule(dynamic, 1024) if (graph->rows > 4096)
    for (int64_t i = 0; i < graph->rows; i++)
        for (int64_t d = 0; d < from->cols; d += 2) { /* two axes share a walk over the edges */
            const int64_t next = CP_MIN(d + 1, from->cols - 1);
            float x = cp_row(from, i)[d], y = cp_row(from, i)[next], weight = 1;
            for (int64_t e = graph->start[i]; e < graph->start[i + 1]; e++) {
                __builtin_prefetch(cp_row(from, graph->index[CP_MIN(e + 48, last)]));
                x += graph->value[e] * cp_row(from, graph->index[e])[d];
                y += graph->value[e] * cp_row(from, graph->index[e])[next];
                weight += graph->value[e];
            }
            cp_row(to, i)[d] = x / weight;
            cp_row(to, i)[next] = y / weight;
        }
}

/* A little noise parts points that coincide. */
static void fit_to_box(cp_dense *layout, cp_random *random)
{
    for (int64_t d = 0; d < layout->cols; d++) {
        double least = INFINITY, most = -INFINITY;
        for (int64_t i = 0; i < layout->rows; i++) {
            least = CP_MIN(least, cp_row(layout, i)[d]);
            most = CP_MAX(most, cp_row(layout, i)[d]);
        }
        const double scale = most > least ? CP_UMAP_BOX / (most - least) : 0;
        for (int64_t i = 0; i < layout->rows; i++)
            cp_row(layout, i)[d] =
                (float)((cp_row(layout, i)[d] - least) * scale + 1e-3 * cp_random_uniform(random));
    }
}

cp_status cp_umap_begin(cp_arena *arena, const cp_dense *points, const cp_sparse *graph,
                        const cp_umap_options *options, cp_random random, cp_dense *layout)
{
    *layout = cp_dense_new(arena, points->rows, options->dims);
    cp_arena *scratch = cp_arena_new(arena);
    if (options->start == CP_START_PCA)
        CP_TRY(principal_components(scratch, points, layout));
    else
        for (int64_t i = 0; i < layout->rows * layout->cols; i++)
            layout->value[i] = (float)cp_random_uniform(&random);
    cp_dense other = cp_dense_new(arena, layout->rows, layout->cols);
    for (int round = 0; round < options->smoothing; round++) {
        const cp_dense from = *layout;
        smooth(graph, &from, &other);
        *layout = other;
        other = from;
    }
    cp_release(other.value);
    fit_to_box(layout, &random);
    cp_arena_free(scratch);
    return CP_OK;
}
