#include "place/embed.h"

#include "base/order.h"
#include "linalg/kmeans.h"

#include <math.h>
#include <string.h>

enum {
    MOST_ANCHORS = 10000,
    MOST_OF_A_LABEL = 2000,
    NEAR_A_CLUSTER = 15,
    ROUNDS = 6,
    MEDIAN_STEPS = 5
};

/* A known cluster of the new batch. All is in the space of the vectors, before the rescaling. */
typedef struct {
    const float *centre;
    double cells;
    cp_dense candidates; /* reference cells of its commonest label */
    float *gap;          /* from the mean of the nearest of those */
    double doubt;        /* their mean squared distance from that mean */
} guide_cluster;

static cp_dense cells_of_label(cp_arena *arena, const cp_integration *reference,
                               const cp_members *members, int32_t label)
{
    const int64_t all = members->start[label + 1] - members->start[label];
    const int64_t count = CP_MIN(all, MOST_OF_A_LABEL);
    int32_t *rows = CP_RAW(arena, int32_t, count);
    for (int64_t i = 0; i < count; i++)
        rows[i] = members->item[members->start[label] + i * all / count];
    cp_dense cells = cp_dense_take(arena, &reference->cells, rows, count);
    cp_undo_rescale(&reference->rescale, &cells);
    return cells;
}

static guide_cluster *known_clusters(cp_arena *arena, const cp_integration *reference,
                                     const cp_dense *cells, const cp_embed_guide *guide,
                                     int32_t *count)
{
    const cp_labels *clusters = guide->clusters, *labels = guide->of_reference;
    const cp_dense centres = cp_group_means(arena, cells, clusters->code, clusters->levels);
    const cp_members members = cp_group_members(arena, labels->code, labels->count, labels->levels);
    int32_t *votes = CP_NEW(arena, int32_t, (int64_t)clusters->levels * labels->levels);
    for (int64_t i = 0; i < cells->rows; i++)
        if (guide->label[i] >= 0)
            votes[(int64_t)clusters->code[i] * labels->levels + guide->label[i]]++;
    guide_cluster *known = CP_NEW(arena, guide_cluster, clusters->levels);
    *count = 0;
    for (int32_t c = 0; c < clusters->levels; c++) {
        const int32_t *own = votes + (int64_t)c * labels->levels;
        int32_t best = 0;
        for (int32_t k = 1; k < labels->levels; k++)
            best = own[k] > own[best] ? k : best;
        if (own[best] > 0)
            known[(*count)++] = (guide_cluster){cp_row(&centres, c), own[best],
                                                cells_of_label(arena, reference, &members, best),
                                                CP_NEW(arena, float, cells->cols), 0};
    }
    return known;
}

static void measure_gap(cp_arena *arena, guide_cluster *cluster, const float *shift)
{
    const cp_dense *candidates = &cluster->candidates;
    const int64_t dims = candidates->cols, count = CP_MIN(NEAR_A_CLUSTER, candidates->rows);
    cp_arena *scratch = cp_arena_new(arena);
    float *moved = CP_RAW(scratch, float, dims);
    double *distance = CP_RAW(scratch, double, candidates->rows);
    for (int64_t d = 0; d < dims; d++)
        moved[d] = cluster->centre[d] - shift[d];
    for (int64_t i = 0; i < candidates->rows; i++)
        distance[i] = cp_squared_distance(cp_row(candidates, i), moved, dims);
    const cp_dense near =
        cp_dense_take(scratch, candidates, cp_order(scratch, distance, candidates->rows), count);
    const float *target = cp_group_means(scratch, &near, NULL, 1).value;
    cluster->doubt = 0;
    for (int64_t i = 0; i < count; i++)
        cluster->doubt += cp_squared_distance(cp_row(&near, i), target, dims) / (double)count;
    for (int64_t d = 0; d < dims; d++)
        cluster->gap[d] = cluster->centre[d] - target[d];
    cp_arena_free(scratch);
}

/* One of Weiszfeld's steps towards the geometric median of the gaps. A squared distance much below
 * a cluster's doubt counts as 0. */
static void step_to_median(const guide_cluster *known, int32_t count, int64_t dims, float *shift,
                           float *next)
{
    double total = 0;
    for (const guide_cluster *c = known; c < known + count; c++) {
        const double weight =
            sqrt(c->cells / (cp_squared_distance(c->gap, shift, dims) + c->doubt + 1e-9));
        total += weight;
        for (int64_t d = 0; d < dims; d++)
            next[d] =
                c == known ? c->gap[d] : next[d] + (float)(weight / total) * (c->gap[d] - next[d]);
    }
    memcpy(shift, next, (size_t)dims * sizeof *shift);
}

/* False if no cluster is known. */
static bool remove_shift(cp_arena *arena, const cp_integration *reference,
                         const cp_embed_guide *guide, const cp_dense *cells)
{
    int32_t count;
    guide_cluster *known = known_clusters(arena, reference, cells, guide, &count);
    if (!count)
        return false;
    const int64_t dims = cells->cols;
    float *shift = CP_NEW(arena, float, dims), *room = CP_NEW(arena, float, dims);
    for (int round = 0; round < ROUNDS; round++) {
        for (int32_t c = 0; c < count; c++)
            measure_gap(arena, &known[c], shift);
        for (int step = 0; step < MEDIAN_STEPS; step++)
            step_to_median(known, count, dims, shift, room);
    }
    for (int64_t i = 0; i < cells->rows; i++)
        for (int64_t d = 0; d < dims; d++)
            cp_row(cells, i)[d] -= shift[d];
    return true;
}

/* The anchors and the new cells are two batches, of which the first stays where it is. */
static cp_dense align_to_anchors(cp_arena *arena, const cp_dense *anchors, const cp_dense *cells,
                                 const int32_t *label, cp_align_options options, cp_random random)
{
    const int64_t old = anchors->rows, all = old + cells->rows;
    const cp_dense both = cp_dense_new(arena, all, cells->cols);
    memcpy(both.value, anchors->value, (size_t)(old * both.cols) * sizeof(float));
    memcpy(cp_row(&both, old), cells->value, (size_t)(cells->rows * both.cols) * sizeof(float));
    const cp_labels batches = {.count = all, .levels = 2, .code = CP_NEW(arena, int32_t, all)};
    bool *known = CP_RAW(arena, bool, all);
    for (int64_t i = 0; i < all; i++) {
        batches.code[i] = i >= old;
        known[i] = i < old || label[i - old] >= 0;
    }
    options.anchored = true;
    const cp_dense aligned = cp_align(arena, &both, &batches, known, &options, random);
    return cp_row_range(&aligned, old, cells->rows);
}

cp_status cp_embed_batch(cp_arena *arena, const cp_integration *reference, const cp_rows *values,
                         const cp_embed_guide *guide, const cp_align_options *options,
                         cp_random random, cp_dense *out)
{
    CP_TRY(cp_project(arena, values, &reference->scaling, &reference->vectors, out));
    cp_arena *scratch = cp_arena_new(arena);
    if (remove_shift(scratch, reference, guide, out)) {
        const cp_dense sample = cp_sample_rows(scratch, &reference->cells, MOST_ANCHORS, &random);
        cp_dense anchors = cp_dense_copy(scratch, &sample);
        cp_undo_rescale(&reference->rescale, &anchors);
        const cp_dense aligned =
            align_to_anchors(scratch, &anchors, out, guide->label, *options, random);
        memcpy(out->value, aligned.value, (size_t)(out->rows * out->cols) * sizeof(float));
    }
    cp_arena_free(scratch);
    cp_apply_rescale(&reference->rescale, out);
    return CP_OK;
}

cp_dense cp_transfer_layout(cp_arena *arena, const cp_neighbours *near, const cp_dense *layout)
{
    const cp_dense placed = cp_dense_new(arena, near->rows, layout->cols);
    double *place = CP_RAW(arena, double, near->k);
    for (int64_t i = 0; i < near->rows; i++)
        for (int64_t d = 0; d < layout->cols; d++) {
            for (int n = 0; n < near->k; n++)
                place[n] = cp_row(layout, near->index[i * near->k + n])[d];
            cp_row(&placed, i)[d] = (float)cp_quantile(place, near->k, 0.5);
        }
    return placed;
}
