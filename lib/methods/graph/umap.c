#include "graph/umap.h"

#include "base/fastmath.h"
#include "base/log.h"
#include "graph/schedule.h"

#include <math.h>

enum { MOST_POOLED = 1 << 15, LEAST_THREADED = 40 /* lane groups */ };
enum { LEAST_STRIPED = 1 << 16, STRIPS = 32 };
static const float longest_step = 4; /* along one axis, at learning rate 1 */

/* What all lane groups see during one epoch. */
typedef struct {
    const cp_schedule *schedule;
    cp_dense now, next; /* a row for each place */
    /* Random points, as columns, and their places. A lane group is repelled by a run of them that
     * starts anywhere, which costs far less than a separate draw for each lane. */
    cp_dense pool;
    int32_t *pooled;
    int number, negatives;
    float a, b, repulsion, rate;
    cp_random random;
} epoch;

/* Positions by axis, then lane. */
typedef float lanes[CP_LANE_GROUP];

CP_INLINE void squared_distances(lanes *own, const float *other, int64_t stride, int dims,
                                 float *squared)
{
#pragma omp simd
    for (int l = 0; l < CP_LANE_GROUP; l++) {
        float sum = 1e-12f; /* the logarithm needs more than 0 */
        for (int d = 0; d < dims; d++)
            sum += (own[d][l] - other[d * stride + l]) * (own[d][l] - other[d * stride + l]);
        squared[l] = sum;
    }
}

/* Moves each lane away from the other point by `force` times their difference. */
CP_INLINE void step(lanes *own, const float *other, int64_t stride, int dims, const float *force,
                    float rate)
{
    for (int d = 0; d < dims; d++)
#pragma omp simd
        for (int l = 0; l < CP_LANE_GROUP; l++) {
            float gradient = force[l] * (own[d][l] - other[d * stride + l]);
            gradient = gradient < longest_step ? gradient : longest_step;
            gradient = gradient > -longest_step ? gradient : -longest_step;
            own[d][l] += rate * gradient;
        }
}

CP_INLINE void attract(const epoch *e, lanes *own, lanes *partner, const float *active, int dims)
{
    lanes squared, force;
    squared_distances(own, partner[0], CP_LANE_GROUP, dims, squared);
    const float a = e->a, b = e->b, scale = -2 * a * b;
#pragma omp simd
    for (int l = 0; l < CP_LANE_GROUP; l++) {
        const float power = cp_rough_powf(squared[l], b);
        force[l] = active[l] * scale * power / (squared[l] * (1 + a * power));
    }
    step(own, partner[0], CP_LANE_GROUP, dims, force, e->rate);
}

CP_INLINE void repel(const epoch *e, lanes *own, int32_t first_place, int64_t run,
                     const float *active, int dims)
{
    lanes squared, force;
    squared_distances(own, e->pool.value + run, e->pool.cols, dims, squared);
    const float a = e->a, b = e->b, scale = 2 * e->repulsion * b;
    const int32_t *place = e->pooled + run;
#pragma omp simd
    for (int l = 0; l < CP_LANE_GROUP; l++) {
        const float power = cp_rough_powf(squared[l], b);
        const float push = active[l] * scale / ((0.001f + squared[l]) * (1 + a * power));
        force[l] = place[l] == first_place + l ? 0 : push;
    }
    step(own, e->pool.value + run, e->pool.cols, dims, force, e->rate);
}

/* The pull of the partners in one slot, and then the push of `negatives` random points. */
CP_INLINE void take_slot(const epoch *e, lanes *own, int32_t first_place, int64_t slot,
                         int negatives, cp_random *random, int dims)
{
    const int32_t *place = e->schedule->partner + slot * CP_LANE_GROUP;
    _Alignas(64) lanes partner[CP_UMAP_MOST_DIMS], active;
    for (int l = 0; l < CP_LANE_GROUP; l++)
        active[l] = (float)(place[l] != first_place + l);
    for (int l = 0; l < CP_LANE_GROUP; l++)
        for (int d = 0; d < dims; d++)
            partner[d][l] = e->now.value[(int64_t)place[l] * dims + d];
    attract(e, own, partner, active, dims);
    for (int n = 0; n < negatives; n++)
        repel(e, own, first_place, cp_random_below(random, e->pool.cols - CP_LANE_GROUP), active,
              dims);
}

CP_INLINE void move_lanes(const epoch *e, int64_t lane_group, int dims)
{
    const int32_t first = (int32_t)(lane_group * CP_LANE_GROUP);
    const int64_t begin = e->schedule->start[lane_group] + e->number % CP_PERIOD;
    const int64_t end = e->schedule->start[lane_group + 1], odd = e->number / CP_PERIOD % 2;
    for (int64_t slot = begin; slot < end; slot += CP_PERIOD)
        for (int l = 0; l < CP_LANE_GROUP; l += 16)
            __builtin_prefetch(e->schedule->partner + slot * CP_LANE_GROUP + l);
    _Alignas(64) lanes own[CP_UMAP_MOST_DIMS];
    for (int l = 0; l < CP_LANE_GROUP; l++)
        for (int d = 0; d < dims; d++)
            own[d][l] = e->now.value[(int64_t)(first + l) * dims + d];

    /* An edge is drawn from each of its ends. It pulls on both, but only the end that drew it
     * is repelled. Half of the other ends' draws come before a point's own and half after: with
     * all of them first, trajectories tear, and with all of them last, clusters blur. */
    cp_random random = cp_random_fork(&e->random, (uint64_t)lane_group);
    for (int64_t slot = begin + odd * CP_PERIOD; slot < end; slot += 2L * CP_PERIOD)
        take_slot(e, own, first, slot, 0, &random, dims);
    for (int64_t slot = begin; slot < end; slot += CP_PERIOD)
        take_slot(e, own, first, slot, e->negatives, &random, dims);
    for (int64_t slot = begin + (1 - odd) * CP_PERIOD; slot < end; slot += 2L * CP_PERIOD)
        take_slot(e, own, first, slot, 0, &random, dims);

    for (int l = 0; l < CP_LANE_GROUP; l++)
        for (int d = 0; d < dims; d++)
            e->next.value[(int64_t)(first + l) * dims + d] = own[d][l];
}

CP_VECTORISED static void move_lane_group(const epoch *e, int64_t lane_group)
{
    if (e->now.cols == 2) /* with a constant, the loops over axes unroll */
        move_lanes(e, lane_group, 2);
    else
        move_lanes(e, lane_group, (int)e->now.cols);
}

/* The pool is a window on a shuffled ring of all places, and moves on with each epoch. */
static void fill_pool(const epoch *e, const int32_t *ring, int64_t points)
{
    int64_t at = e->number * e->pool.cols % points;
    for (int64_t i = 0; i < e->pool.cols;) {
        const int64_t count = CP_MIN(e->pool.cols - i, points - at);
        memcpy(e->pooled + i, ring + at, (size_t)count * sizeof *ring);
        i += count;
        at = 0;
    }
    for (int64_t d = 0; d < e->pool.rows; d++)
        for (int64_t i = 0; i < e->pool.cols; i++)
            cp_row(&e->pool, d)[i] = cp_row(&e->now, e->pooled[i])[d];
}

/* The regions are strips of the first layout, in which neighbours already lie together. */
static cp_schedule plan(cp_arena *arena, const cp_sparse *graph, const cp_dense *layout,
                        cp_random random)
{
    const int32_t strips = layout->rows < LEAST_STRIPED ? 1 : STRIPS;
    int32_t *strip = CP_RAW(arena, int32_t, layout->rows);
    for (int64_t i = 0; i < layout->rows; i++) {
        const float at = cp_row(layout, i)[0] / CP_UMAP_BOX * (float)strips;
        strip[i] = (int32_t)fminf(fmaxf(at, 0), (float)strips - 1);
    }
    return cp_schedule_new(arena, graph, strip, strips, random);
}

int cp_umap_epochs(const cp_umap_options *options, int64_t points)
{
    return options->epochs > 0 ? options->epochs : points > 10000 ? 200 : 500;
}

void cp_umap_descend(cp_arena *arena, const cp_sparse *graph, const cp_umap_options *options,
                     cp_random random, cp_dense *layout)
{
    const int64_t n = layout->rows, dims = layout->cols,
                  pool = CP_MIN(n, MOST_POOLED) + CP_LANE_GROUP;
    const size_t row_bytes = (size_t)dims * sizeof(float);
    cp_arena *scratch = cp_arena_new(arena);
    const cp_schedule schedule = plan(scratch, graph, layout, cp_random_fork(&random, 0));
    const cp_umap_curve curve = cp_umap_fit_curve(options->min_distance, options->spread);
    epoch e = {.schedule = &schedule,
               .now = cp_dense_new(scratch, schedule.lane_groups * CP_LANE_GROUP, dims),
               .next = cp_dense_new(scratch, schedule.lane_groups * CP_LANE_GROUP, dims),
               .pool = cp_dense_new(scratch, dims, pool),
               .pooled = CP_RAW(scratch, int32_t, pool),
               .negatives = options->negatives,
               .a = (float)curve.a,
               .b = (float)curve.b,
               .repulsion = (float)options->repulsion};
    for (int64_t i = 0; i < n; i++)
        memcpy(cp_row(&e.now, schedule.place[i]), cp_row(layout, i), row_bytes);
    int32_t *ring = CP_COPY(scratch, int32_t, schedule.place, n);
    cp_random_shuffle(&random, ring, n);

    const int epochs = cp_umap_epochs(options, n);
    for (; e.number < epochs; e.number++) {
        const double left = 1 - (double)e.number / epochs;
        e.rate = (float)(options->learning_rate * left * left);
        e.random = cp_random_fork(&random, (uint64_t)e.number + 1);
        fill_pool(&e, ring, n);
#pragma omp parallel for schedule(dynamic, 4) if (schedule.lane_groups >= LEAST_THREADED)
        for (int64_t lane_group = schedule.lane_groups - 1; lane_group >= 0; lane_group--)
            move_lane_group(&e, lane_group);
        const cp_dense old = e.now;
        e.now = e.next;
        e.next = old;
        cp_progress("laying out", e.number + 1, epochs);
    }
    for (int64_t i = 0; i < n; i++)
        memcpy(cp_row(layout, i), cp_row(&e.now, schedule.place[i]), row_bytes);
    cp_arena_free(scratch);
}
