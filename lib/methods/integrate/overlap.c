#include "integrate/overlap.h"

#include "linalg/kmeans.h"

#include <math.h>

/* Parts large enough to have a steady mean, from a sample that bounds the time. */
enum { PART_CELLS = 25, MOST_PARTS = 8, SAMPLE = 400, KMEANS_ROUNDS = 5 };

/* A part counts 1/e as much as the nearest if its squared distance is greater by this share of the
 * least. So across a wide gap, where the nearest means little, all parts count alike. */
#define NEARNESS 0.3f
/* A match loses its weight between these squared cosines with a difference within a batch. */
#define UNLIKE_BIOLOGY 0.5f
#define LIKE_BIOLOGY 0.7f
/* Shallow cells of every type lie closer to the other types. So where the two clusters' depths
 * differ more than this many times, the cosine counts for less. */
#define LIKE_DEPTH 2

typedef struct {
    cp_dense centre;
    float share[MOST_PARTS]; /* of the cluster's cells */
} parts;

static void cut_cluster(const cp_dense *points, const int32_t *cell, int64_t cells,
                        cp_random random, parts *out)
{
    cp_arena *scratch = cp_arena_new(NULL);
    int32_t *order = CP_COPY(scratch, int32_t, cell, cells);
    cp_random_shuffle(&random, order, cells);
    const cp_dense sample = cp_dense_take(scratch, points, order, CP_MIN(cells, SAMPLE));
    const int k = (int)out->centre.rows;
    const cp_kmeans_result found = cp_kmeans(scratch, &sample, k, KMEANS_ROUNDS, random);
    for (int64_t i = 0; i < k * sample.cols; i++)
        out->centre.value[i] = found.centres.value[i];
    for (int64_t i = 0; i < sample.rows; i++)
        out->share[found.nearest[i]] += 1 / (float)sample.rows;
    cp_arena_free(scratch);
}

static void overlap_gap(const parts *a, const parts *b, float *gap)
{
    const int64_t dims = a->centre.cols, cols = b->centre.rows, pairs = a->centre.rows * cols;
    double near[MOST_PARTS * MOST_PARTS], least = INFINITY, total = 0;
    double from_a[MOST_PARTS] = {0}, from_b[MOST_PARTS] = {0};
    for (int64_t p = 0; p < pairs; p++) {
        const int64_t i = p / cols, j = p % cols;
        near[p] = cp_squared_distance(cp_row(&a->centre, i), cp_row(&b->centre, j), dims);
        least = a->share[i] * b->share[j] > 0 ? fmin(least, near[p]) : least;
    }
    for (int64_t p = 0; p < pairs; p++) {
        near[p] = exp(-fmin(near[p] / (NEARNESS * least + 1e-30), 500)) * a->share[p / cols] *
                  b->share[p % cols];
        from_a[p / cols] += near[p];
        from_b[p % cols] += near[p];
    }
    for (int64_t p = 0; p < pairs; p++) {
        const int64_t i = p / cols, j = p % cols;
        near[p] *= near[p] > 0 ? fmin(a->share[i] / from_a[i], b->share[j] / from_b[j]) : 0;
        total += near[p];
    }
    for (int64_t p = 0; p < pairs; p++) {
        const float *x = cp_row(&a->centre, p / cols), *y = cp_row(&b->centre, p % cols);
        const float weight = (float)(near[p] / total);
        for (int64_t d = 0; d < dims; d++)
            gap[d] += weight * (x[d] - y[d]);
    }
}

cp_dense cp_overlap_gaps(cp_arena *arena, const cp_dense *points, const int32_t *cluster,
                         const cp_matching *matching, cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t clusters = (int32_t)matching->clusters;
    const int32_t *degree = cp_match_degrees(scratch, matching);
    const cp_members members = cp_group_members(scratch, cluster, points->rows, clusters);
    parts *cut = CP_NEW(scratch, parts, clusters);
    for (int32_t c = 0; c < clusters; c++) {
        const int64_t k = CP_MIN(matching->cluster[c].cells / PART_CELLS, MOST_PARTS);
        cut[c].centre = cp_dense_new(scratch, CP_MAX(k, 1), points->cols);
    }
#pragma omp parallel for schedule(dynamic)
    for (int32_t c = 0; c < clusters; c++)
        if (degree[c] && matching->cluster[c].cells)
            cut_cluster(points, members.item + members.start[c], matching->cluster[c].cells,
                        cp_random_fork(&random, (uint64_t)c), &cut[c]);
    const cp_dense gaps = cp_dense_new(arena, matching->matches, points->cols);
#pragma omp parallel for if (gaps.rows > 256)
    for (int64_t m = 0; m < gaps.rows; m++)
        overlap_gap(&cut[matching->match[m].a], &cut[matching->match[m].b], cp_row(&gaps, m));
    cp_arena_free(scratch);
    return gaps;
}

/* The greatest squared cosine between the rest of a match's gap, lengthened by its sampling error,
 * and the way from either cluster to another of its own batch. */
CP_VECTORISED static float likeness(const cp_dense *means, const float *rest, double noise,
                                    const cp_matching *matching, const int32_t *first,
                                    const cp_match *match)
{
    const cp_batch_cluster *cluster = matching->cluster;
    const double error = noise * (1.0 / cluster[match->a].cells + 1.0 / cluster[match->b].cells);
    const float length = cp_dot(rest, rest, means->cols) + (float)(error * (double)means->cols);
    float most = 0;
    for (int s = 0; s < 2; s++) {
        const int32_t own = s ? match->b : match->a, batch = cluster[own].batch;
        const float *from = cp_row(means, own);
        for (int32_t k = first[batch]; k < first[batch + 1]; k++) {
            const float *to = cp_row(means, k);
            const float along = (s ? 1.f : -1.f) *
                                (cp_dot(rest, to, means->cols) - cp_dot(rest, from, means->cols));
            if (along > 0)
                most = fmaxf(most,
                             along / length * along / cp_squared_distance(from, to, means->cols));
        }
    }
    return most;
}

float *cp_guide_weights(cp_arena *arena, const cp_dense *means, const cp_dense *rest,
                        const float *depth, double noise, const cp_matching *matching)
{
    const cp_match *match = matching->match;
    const int32_t *first = cp_first_clusters(arena, matching);
    float *own = CP_RAW(arena, float, matching->matches);
    float *weight = CP_NEW(arena, float, matching->clusters);
    for (int64_t start = 0, end; start < matching->matches; start = end) {
        end = cp_end_of_batch_pair(matching, start);
        float best = 0;
        for (int64_t m = start; m < end; m++) {
            float like = likeness(means, cp_row(rest, m), noise, matching, first, &match[m]);
            const float ratio =
                depth ? (depth[match[m].a] + 1e-9f) / (depth[match[m].b] + 1e-9f) : 1;
            like *= match[m].probability < 1 ? fminf(LIKE_DEPTH * fminf(ratio, 1 / ratio), 1) : 0;
            own[m] =
                fminf(fmaxf((LIKE_BIOLOGY - like) / (LIKE_BIOLOGY - UNLIKE_BIOLOGY), 1e-3f), 1);
            best = fmaxf(best, own[m]);
        }
        for (int64_t m = start; m < end; m++) {
            weight[match[m].a] = fmaxf(weight[match[m].a], own[m] / best);
            weight[match[m].b] = fmaxf(weight[match[m].b], own[m] / best);
        }
    }
    return weight;
}
