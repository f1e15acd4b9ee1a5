#include "trajectory/curve.h"

#include "base/order.h"

#include <math.h>

enum { KNOTS = 64, MOST_SORTED = 10000 };
static const double trimmed = 0.02; /* share of the points, at each end */

typedef struct {
    cp_dense knots;
    double along[KNOTS];
    /* The segments' first knots and unit directions, as columns, and their lengths. The last
     * column is a segment of no length. */
    cp_dense origin, direction;
    float length[KNOTS];
} curve;

static void measure_segments(curve *c)
{
    c->along[0] = 0;
    for (int s = 0; s < KNOTS; s++) {
        const float *from = cp_row(&c->knots, s), *to = cp_row(&c->knots, CP_MIN(s + 1, KNOTS - 1));
        c->length[s] = sqrtf(cp_squared_distance(from, to, c->knots.cols));
        for (int64_t d = 0; d < c->knots.cols; d++) {
            cp_row(&c->origin, d)[s] = from[d];
            cp_row(&c->direction, d)[s] = c->length[s] > 0 ? (to[d] - from[d]) / c->length[s] : 0;
        }
        if (s + 1 < KNOTS)
            c->along[s + 1] = c->along[s] + c->length[s];
    }
}

static void follow_guide(curve *c, const cp_dense *guide)
{
    for (int k = 0; k < KNOTS; k++) {
        const double at = (double)(k * (guide->rows - 1)) / (KNOTS - 1);
        const int64_t before = CP_MIN((int64_t)at, guide->rows - 2);
        const float *from = cp_row(guide, before), *to = cp_row(guide, before + 1);
        for (int64_t d = 0; d < guide->cols; d++)
            cp_row(&c->knots, k)[d] = from[d] + (float)(at - (double)before) * (to[d] - from[d]);
    }
}

/* The position along the curve of the place nearest to `point`. */
CP_VECTORISED static double project(const curve *c, const float *point, float *squared_distance)
{
    float forward[KNOTS] = {0}, squared[KNOTS] = {0};
    for (int64_t d = 0; d < c->knots.cols; d++) {
        const float *origin = cp_row(&c->origin, d), *direction = cp_row(&c->direction, d);
#pragma omp simd
        for (int s = 0; s < KNOTS; s++) {
            forward[s] += (point[d] - origin[s]) * direction[s];
            squared[s] += (point[d] - origin[s]) * (point[d] - origin[s]);
        }
    }
    int best = 0;
    for (int s = 0; s < KNOTS - 1; s++) {
        const float within = CP_MIN(CP_MAX(forward[s], 0), c->length[s]);
        squared[s] += within * (within - 2 * forward[s]);
        best = squared[s] < squared[best] ? s : best;
    }
    *squared_distance = squared[best];
    const float least = best == 0 ? -INFINITY : 0;
    const float most = best == KNOTS - 2 ? INFINITY : c->length[best];
    return c->along[best] + CP_MIN(CP_MAX(forward[best], least), most);
}

/* Fills position[], from 0, and returns the sum of the squared distances. */
static double project_all(const curve *c, const cp_dense *points, double *position, float *squared)
{
#pragma omp parallel for if (points->rows > 4096)
    for (int64_t i = 0; i < points->rows; i++)
        position[i] = project(c, cp_row(points, i), &squared[i]);
    double sum = 0, first = INFINITY;
    for (int64_t i = 0; i < points->rows; i++) {
        sum += squared[i];
        first = CP_MIN(first, position[i]);
    }
    for (int64_t i = 0; i < points->rows; i++)
        position[i] -= first;
    return sum;
}

/* The points, gathered by position into KNOTS bins. */
typedef struct {
    double count[KNOTS], position[KNOTS];
    cp_dense mean;
} bins;

/* The local line through the bins' means, at position `at`. */
static void smooth_at(const bins *b, double at, double bandwidth, float *knot)
{
    double nearest = INFINITY, weight[KNOTS], total = 0, centre = 0, scatter = 0;
    for (int i = 0; i < KNOTS; i++)
        if (b->count[i] > 0)
            nearest = fmin(nearest, fabs(b->position[i] - at));
    bandwidth = fmax(bandwidth, nearest); /* to reach across a gap between clusters */
    for (int i = 0; i < KNOTS; i++) {
        weight[i] = b->count[i] * exp(-0.5 * pow((b->position[i] - at) / bandwidth, 2));
        total += weight[i];
        centre += weight[i] * b->position[i];
    }
    centre /= total;
    for (int i = 0; i < KNOTS; i++)
        scatter += weight[i] * pow(b->position[i] - centre, 2);
    scatter += 1e-4 * total * bandwidth * bandwidth;
    for (int64_t d = 0; d < b->mean.cols; d++) {
        double sum = 0;
        for (int i = 0; i < KNOTS; i++)
            sum += weight[i] * (1 / total + (b->position[i] - centre) * (at - centre) / scatter) *
                   cp_row(&b->mean, i)[d];
        knot[d] = (float)sum;
    }
}

static void smooth(cp_arena *arena, curve *c, const cp_dense *points, const double *position,
                   double bandwidth)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t size = CP_MIN(points->rows, MOST_SORTED),
                  spared = (int64_t)(trimmed * (double)size);
    double *sample = CP_RAW(scratch, double, size);
    for (int64_t i = 0; i < size; i++)
        sample[i] = position[i * points->rows / size];
    cp_sort(sample, size);
    const double first = sample[spared], span = sample[size - 1 - spared] - first;

    int32_t *bin = CP_RAW(scratch, int32_t, points->rows);
    bins b = {0};
    for (int64_t i = 0; i < points->rows; i++) {
        const double along = position[i] - first;
        bin[i] = span > 0 && along >= 0 && along <= span
                     ? (int32_t)lround(along / span * (KNOTS - 1))
                     : -1;
        if (bin[i] >= 0)
            b.position[bin[i]] += (along - b.position[bin[i]]) / ++b.count[bin[i]];
    }
    b.mean = cp_group_means(scratch, points, bin, KNOTS);
    for (int k = 0; k < KNOTS && span > 0; k++)
        smooth_at(&b, span * k / (KNOTS - 1), span * fmax(bandwidth, 1.0 / KNOTS),
                  cp_row(&c->knots, k));
    cp_arena_free(scratch);
}

double *cp_principal_curve(cp_arena *arena, const cp_dense *points, const cp_dense *guide,
                           const cp_curve_options *options)
{
    double *position = CP_RAW(arena, double, points->rows);
    cp_arena *scratch = cp_arena_new(arena);
    float *squared = CP_RAW(scratch, float, points->rows);
    curve c = {.knots = cp_dense_new(scratch, KNOTS, points->cols),
               .origin = cp_dense_new(scratch, points->cols, KNOTS),
               .direction = cp_dense_new(scratch, points->cols, KNOTS)};
    follow_guide(&c, guide);
    double previous = INFINITY;
    for (int round = 0;; round++) {
        measure_segments(&c);
        const double misfit = project_all(&c, points, position, squared);
        if (round == options->rounds || fabs(previous - misfit) <= options->tolerance * misfit)
            break;
        previous = misfit;
        smooth(scratch, &c, points, position, options->bandwidth);
    }
    cp_arena_free(scratch);
    return position;
}
