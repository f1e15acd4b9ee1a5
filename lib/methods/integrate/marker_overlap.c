#include "integrate/marker_overlap.h"

#include "integrate/pairing.h"

#include <math.h>

static bool is_marker(const cp_sums *own, const cp_sums *all, cp_value_scale scale,
                      const cp_marker_rule *rule)
{
    if (own->cells == all->cells || !(cp_share_expressed(own) > rule->least_share))
        return false;
    const cp_sums rest = cp_sums_minus(all, own);
    return cp_log_fold_change(own, &rest, scale) > rule->least_fold &&
           cp_bimodal_p(cp_bimodal_statistic(own, &rest)) < rule->most_p;
}

cp_status cp_find_batch_markers(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                                const int32_t *core, int32_t clusters, const cp_marker_rule *rule,
                                cp_batch_markers *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_group_sums sums;
    CP_TRY(cp_sum_groups(scratch, values, core, clusters, scale, &sums));
    *out = (cp_batch_markers){cp_dense_new(arena, clusters, sums.features),
                              CP_NEW(arena, bool, sums.features *clusters)};
#pragma omp parallel for if (values->chunks > 8)
    for (int64_t at = 0; at < clusters * sums.features; at++) {
        const cp_sums *own = &sums.sums[at];
        const double sum = scale == CP_SIGNED_VALUES ? own->linear : own->sum;
        out->mean.value[at] = own->cells > 0 ? (float)(sum / own->cells) : 0;
        out->is_marker[at] = is_marker(own, &sums.total[at % sums.features], scale, rule);
    }
    cp_arena_free(scratch);
    return CP_OK;
}

/* All clusters, over the common features that mark one. */
typedef struct {
    cp_dense mean;
    uint64_t *markers; /* a row of `words` words of bits for each cluster */
    int64_t words;
    const cp_batch_cluster *cluster;
    double threshold;
} marker_table;

static marker_table tabulate(cp_arena *arena, const cp_batch_markers *batch,
                             const cp_feature_union *features, cp_matching *matching)
{
    const int32_t *first = cp_first_clusters(arena, matching);
    int32_t *column = CP_NEW(arena, int32_t, features->count), listed = 0;
    for (int64_t b = 0; b < matching->batches.count; b++)
        for (int64_t at = 0; at < batch[b].mean.rows * batch[b].mean.cols; at++)
            column[features->place[b][at % batch[b].mean.cols]] |= batch[b].is_marker[at];
    for (int64_t i = 0; i < features->count; i++)
        column[i] = column[i] && features->common[i] ? listed++ : -1;

    const int64_t words = (listed + 63) / 64;
    const marker_table table = {.mean = cp_dense_new(arena, matching->clusters, listed),
                                .markers = CP_NEW(arena, uint64_t, matching->clusters * words),
                                .words = words,
                                .cluster = matching->cluster};
    for (int64_t c = 0; c < matching->clusters; c++) {
        const int32_t b = matching->cluster[c].batch;
        const int64_t row = (c - first[b]) * batch[b].mean.cols;
        for (int64_t i = 0; i < batch[b].mean.cols; i++) {
            const int32_t to = column[features->place[b][i]];
            if (to < 0)
                continue;
            cp_row(&table.mean, c)[to] = batch[b].mean.value[row + i];
            table.markers[c * words + to / 64] |= (uint64_t)batch[b].is_marker[row + i] << to % 64;
            matching->cluster[c].markers += batch[b].is_marker[row + i];
        }
    }
    return table;
}

/* Stops, with a similarity of 0, if the overlap rules the pair out. */
CP_VECTORISED static void measure(const marker_table *table, cp_match *pair)
{
    const uint64_t *of_a = table->markers + pair->a * table->words;
    const uint64_t *of_b = table->markers + pair->b * table->words;
    const int32_t shorter =
        CP_MIN(table->cluster[pair->a].markers, table->cluster[pair->b].markers);
    int32_t shared = 0;
    for (int64_t w = 0; w < table->words; w++)
        shared += __builtin_popcountll(of_a[w] & of_b[w]);
    pair->overlap = (float)shared / (float)CP_MAX(shorter, 1);
    pair->similarity = 0;
    if (!shorter || (pair->overlap + 1) / 2 <= table->threshold)
        return;

    const float *x = cp_row(&table->mean, pair->a), *y = cp_row(&table->mean, pair->b);
    float xx = 0, xy = 0, yy = 0;
    for (int64_t w = 0; w < table->words; w++)
        for (uint64_t either = of_a[w] | of_b[w]; either; either &= either - 1) {
            const int64_t i = 64 * w + __builtin_ctzll(either);
            xx += x[i] * x[i];
            xy += x[i] * y[i];
            yy += y[i] * y[i];
        }
    pair->cosine = xx * yy > 0 ? xy / sqrtf(xx * yy) : 0;
    pair->similarity = (pair->overlap + pair->cosine) / 2;
}

static void compare(const cp_batch_pair *pair, const void *context)
{
    const marker_table *table = context;
    for (int32_t i = 0; i < pair->count[0]; i++)
        for (int32_t j = 0; j < pair->count[1]; j++) {
            cp_match match = cp_match_of(pair->first[0] + i, pair->first[1] + j, CP_BY_MARKERS);
            measure(table, &match);
            if (match.similarity > table->threshold)
                cp_add_match(pair->store, pair->found, match);
        }
}

void cp_match_by_markers(cp_arena *arena, const cp_batch_markers *batch,
                         const cp_feature_union *features, const cp_match_options *options,
                         cp_matching *matching)
{
    cp_arena *scratch = cp_arena_new(arena);
    marker_table table = tabulate(scratch, batch, features, matching);
    table.threshold = options->threshold;
    cp_compare_batches(arena, matching, options->partners, compare, &table);
    cp_arena_free(scratch);
}
