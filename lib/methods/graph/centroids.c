#include "graph/centroids.h"

#include <math.h>

/* Groups cut from one line are slices of it, and a regression within slices has the right
 * direction but too flat a slope. So the slope may be stretched, up to this factor. */
static const double most_stretch = 3;

/* A cell with no counts is given the depth of the shallowest that has some. */
static double least_depth(const float *depth, int64_t cells)
{
    double least = INFINITY;
    for (int64_t i = 0; depth && i < cells; i++)
        least = depth[i] > 0 && depth[i] < least ? depth[i] : least;
    return isfinite(least) ? least : 1;
}

cp_centroid *cp_centroids(cp_arena *arena, const cp_dense *points, const float *depth,
                          const cp_labels *groups)
{
    const int64_t dimensions = points ? points->cols : 0;
    const double least = least_depth(depth, groups->count);
    cp_centroid *all = CP_RAW(arena, cp_centroid, groups->levels);
    for (int32_t g = 0; g < groups->levels; g++)
        all[g] = (cp_centroid){.dimensions = dimensions,
                               .x = CP_NEW(arena, double, dimensions),
                               .xt = CP_NEW(arena, double, dimensions)};
    for (int64_t i = 0; i < groups->count; i++) {
        cp_centroid *own = &all[groups->code[i]];
        const double t = depth ? log(fmax(depth[i], least) / least) : 0;
        const float *x = points ? cp_row(points, i) : NULL;
        own->cells++;
        own->t += t;
        own->tt += t * t;
        for (int64_t d = 0; d < dimensions; d++) {
            own->x[d] += x[d];
            own->xt[d] += x[d] * t;
            own->xx += x[d] * x[d];
        }
    }
    return all;
}

void cp_centroid_add(cp_centroid *to, const cp_centroid *other)
{
    to->cells += other->cells;
    to->t += other->t;
    to->tt += other->tt;
    to->xx += other->xx;
    for (int64_t d = 0; d < to->dimensions; d++) {
        to->x[d] += other->x[d];
        to->xt[d] += other->xt[d];
    }
}

cp_centroid_gap cp_gap_between(const cp_centroid *a, const cp_centroid *b)
{
    const double per_a = 1 / fmax(a->cells, 1), per_b = 1 / fmax(b->cells, 1);
    const double ta = a->t * per_a, tb = b->t * per_b;
    /* The groups weigh alike, whatever their sizes. */
    const double variance = a->tt * per_a - ta * ta + b->tt * per_b - tb * tb;
    const double step = variance > 1e-9 ? (ta - tb) / variance : 0;
    double gaps = 0, both = 0, shifts = 0, spread = a->xx * per_a + b->xx * per_b;
    for (int64_t d = 0; d < a->dimensions; d++) {
        const double xa = a->x[d] * per_a, xb = b->x[d] * per_b, gap = xa - xb;
        const double shift = step * (a->xt[d] * per_a - xa * ta + b->xt[d] * per_b - xb * tb);
        gaps += gap * gap;
        spread -= xa * xa + xb * xb;
        both += gap * shift;
        shifts += shift * shift;
    }
    if (both <= 0)
        return (cp_centroid_gap){sqrt(gaps), spread, 0};
    const double stretch = fmin(both / shifts, most_stretch);
    return (cp_centroid_gap){sqrt(gaps), spread, stretch * (2 * both - stretch * shifts) / gaps};
}
