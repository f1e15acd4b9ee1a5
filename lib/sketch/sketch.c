#include "sketch/sketch.h"

#include "base/names.h"
#include "base/order.h"

#include <math.h>

enum { MOST_TRIALS = 24 };
#define FINEST_GRID 1e6 /* boxes along the widest axis */
#define SLACK 1.05      /* the search ends once no more than this times `size` are occupied */

typedef struct {
    const cp_dense *points;
    float *corner;
    double extent;        /* of the widest axis */
    uint64_t *multiplier; /* for each axis; they hash a box's coordinates */
} space;

static space measure(cp_arena *arena, const cp_dense *points, cp_random *random)
{
    space all = {points, CP_COPY(arena, float, points->value, points->cols), 0,
                 CP_NEW(arena, uint64_t, points->cols)};
    float *far = CP_COPY(arena, float, points->value, points->cols);
    for (int64_t p = 0; p < points->rows; p++)
        for (int64_t d = 0; d < points->cols; d++) {
            all.corner[d] = CP_MIN(all.corner[d], cp_row(points, p)[d]);
            far[d] = CP_MAX(far[d], cp_row(points, p)[d]);
        }
    for (int64_t d = 0; d < points->cols; d++) {
        all.extent = CP_MAX(all.extent, (double)far[d] - all.corner[d]);
        all.multiplier[d] = cp_random_bits(random) | 1;
    }
    return all;
}

/* Numbers each point's box, with `across` boxes on the widest axis. Returns how many there are. */
static int32_t cover(cp_arena *arena, const space *all, double across, int32_t *box)
{
    const cp_dense *points = all->points;
    const double scale = all->extent > 0 ? across / all->extent : 0;
    double *key = CP_RAW(arena, double, points->rows);
#pragma omp parallel for
    for (int64_t p = 0; p < points->rows; p++) {
        uint64_t hash = 0;
        for (int64_t d = 0; d < points->cols; d++) {
            const double offset = (double)cp_row(points, p)[d] - all->corner[d];
            hash += (uint64_t)(int32_t)(offset * scale) * all->multiplier[d];
        }
        key[p] = (double)(hash >> 11);
    }
    int32_t *order = cp_order(arena, key, points->rows), boxes = 0;
    for (int64_t i = 0; i < points->rows; i++) {
        boxes += i == 0 || key[order[i]] != key[order[i - 1]];
        box[order[i]] = boxes - 1;
    }
    cp_release(order);
    cp_release(key);
    return boxes;
}

/* Bisects on a log scale. Fewer than `size` boxes result only if the points coincide. */
static int32_t find_cover(cp_arena *arena, const space *all, int64_t size, int32_t *box)
{
    double coarse = 0.5, fine = FINEST_GRID;
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        const double across = sqrt(coarse * fine);
        const int32_t boxes = cover(arena, all, across, box);
        if (boxes >= size && boxes <= SLACK * (double)size)
            return boxes;
        *(boxes < size ? &coarse : &fine) = across;
    }
    return cover(arena, all, fine, box);
}

bool *cp_sketch(cp_arena *arena, const cp_dense *points, int64_t size, cp_random random)
{
    const int64_t count = points->rows;
    bool *keep = CP_NEW(arena, bool, count);
    if (size >= count) {
        for (int64_t p = 0; p < count; p++)
            keep[p] = true;
        return keep;
    }
    cp_arena *scratch = cp_arena_new(arena);
    const space all = measure(scratch, points, &random);
    int32_t *box = CP_NEW(scratch, int32_t, count);
    const int32_t boxes = find_cover(scratch, &all, size, box);

    /* Every box gives its first point before any gives a second. */
    const cp_members members = cp_group_members(scratch, box, count, boxes);
    double *turn = CP_NEW(scratch, double, count);
    for (int32_t b = 0; b < boxes; b++) {
        int32_t *inside = members.item + members.start[b];
        const int64_t held = members.start[b + 1] - members.start[b];
        cp_random_shuffle(&random, inside, held);
        for (int64_t i = 0; i < held; i++)
            turn[inside[i]] = (double)i + cp_random_uniform(&random);
    }
    const int32_t *order = cp_order(scratch, turn, count);
    for (int64_t i = 0; i < size; i++)
        keep[order[i]] = true;
    cp_arena_free(scratch);
    return keep;
}
