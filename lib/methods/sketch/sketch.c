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

/* Puts the points in the order in which they join the sketch. Every box gives its first point
 * before any gives a second. */
static int32_t *take_turns(cp_arena *arena, const cp_dense *points, int64_t size, cp_random *random)
{
    const space all = measure(arena, points, random);
    int32_t *box = CP_NEW(arena, int32_t, points->rows);
    const int32_t boxes = find_cover(arena, &all, size, box);
    const cp_members members = cp_group_members(arena, box, points->rows, boxes);
    double *turn = CP_NEW(arena, double, points->rows);
    for (int32_t b = 0; b < boxes; b++) {
        int32_t *inside = members.item + members.start[b];
        const int64_t held = members.start[b + 1] - members.start[b];
        cp_random_shuffle(random, inside, held);
        for (int64_t i = 0; i < held; i++)
            turn[inside[i]] = (double)i + cp_random_uniform(random);
    }
    return cp_order(arena, turn, points->rows);
}

void cp_sketch(cp_arena *arena, const cp_dense *points, int64_t size, cp_random random, bool *keep)
{
    cp_arena *scratch = cp_arena_new(arena);
    int32_t *flagged = CP_NEW(scratch, int32_t, points->rows), count = 0;
    for (int32_t p = 0; p < points->rows; p++)
        if (keep[p])
            flagged[count++] = p;
    if (count > size) {
        const cp_dense candidates = cp_dense_take(scratch, points, flagged, count);
        const int32_t *order = take_turns(scratch, &candidates, size, &random);
        for (int64_t i = size; i < count; i++)
            keep[flagged[order[i]]] = false;
    }
    cp_arena_free(scratch);
}
