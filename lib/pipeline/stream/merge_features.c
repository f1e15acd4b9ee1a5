/* Joining one modality: its matrix, and what is known of its features. */
#include "base/log.h"
#include "base/order.h"
#include "stream/catalogue.h"
#include "stream/merge_scales.h"
#include "stream/sparse.h"

#include <math.h>
#include <string.h>

typedef struct {
    const cp_merge *merge;
    const char *name;
    const int32_t **place; /* for each block; NULL if it lacks the modality */
    int64_t features;
    bool *measured;
} modality;

static cp_namesakes find_column(const modality *joined, const char *column)
{
    const cp_merge *merge = joined->merge;
    return cp_merge_find(merge, cp_format(merge->scratch, "var/%s/%s", joined->name, column));
}

static bool stays_in_place(const int32_t *place, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (place[i] != i)
            return false;
    return true;
}

/* Block b's rows over the union of the features. Usually its own pieces serve as they are. */
static cp_status rows_of_block(const modality *joined, const cp_frame *own, int64_t b,
                               const cp_frame **out)
{
    cp_block *merged = joined->merge->merged;
    const int64_t cells = joined->merge->block[b]->cells;
    *out = own;
    if (own && stays_in_place(joined->place[b], own->cols))
        return CP_OK;
    cp_arena *scratch = cp_arena_new(joined->merge->scratch);
    const cp_sparse empty = cp_sparse_new(scratch, cells, joined->features, 0);
    const cp_rows *rows = own ? cp_rows_map_columns(scratch, cp_sparse_decode(scratch, own),
                                                    joined->place[b], joined->features)
                              : cp_rows_of(scratch, &empty);
    cp_frame *moved;
    CP_TRY(cp_encode_rows(merged, "", rows, &moved));
    cp_arena_free(scratch);
    *out = moved;
    return CP_OK;
}

static cp_status stack_matrix(const modality *joined, const char *name)
{
    const cp_merge *merge = joined->merge;
    cp_block *merged = merge->merged;
    const cp_namesakes parts = cp_merge_find(merge, name);
    if (!parts.first)
        return CP_OK;
    cp_frame *frame =
        cp_frame_new(merged->arena, parts.name, CP_SPARSE, merged->cells, joined->features);
    cp_merge_inherit(merge, &parts, frame);
    for (int64_t b = 0; b < merge->blocks; b++) {
        const cp_frame *own = parts.frame[b], *rows;
        if (own && !cp_frame_has_role(own, frame->role))
            return cp_fail("batch \"%s\" has %s for %s, unlike the batches before it: counts and "
                           "log values cannot be mixed",
                           merge->block[b]->name,
                           cp_frame_has_role(own, CP_ROLE_COUNTS) ? "raw counts" : "log values",
                           joined->name);
        CP_TRY(rows_of_block(joined, own, b, &rows));
        for (int64_t p = 0; p < rows->pieces; p++)
            cp_frame_append(merged->arena, frame, &rows->piece[p]);
    }
    cp_block_add(merged, frame);
    return CP_OK;
}

/* Each feature's sum of a column over the blocks; `absent` is added for a block without it. */
static cp_status sum_column(const modality *joined, const cp_namesakes *parts, double absent,
                            double **sum, double *largest_total)
{
    const cp_merge *merge = joined->merge;
    *sum = CP_NEW(merge->scratch, double, joined->features);
    *largest_total = 0;
    for (int64_t i = 0; i < joined->features; i++)
        (*sum)[i] = absent * (double)merge->blocks;
    for (int64_t b = 0; b < merge->blocks; b++) {
        double *value, total = 0;
        if (!parts->frame[b])
            continue;
        CP_TRY(cp_get_doubles(merge->block[b], parts->name, &value));
        for (int64_t i = 0; i < parts->frame[b]->rows; i++) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a column implies ids */
            (*sum)[joined->place[b][i]] += value[i] - absent;
            total += value[i];
        }
        *largest_total = fmax(*largest_total, total);
        cp_release(value);
    }
    return CP_OK;
}

/* Flags the features for which no block's column is false. */
static cp_status all_true(const modality *joined, const cp_namesakes *parts, bool **out)
{
    double *sum, unused;
    CP_TRY(sum_column(joined, parts, 1, &sum, &unused));
    *out = CP_NEW(joined->merge->scratch, bool, joined->features);
    for (int64_t i = 0; i < joined->features; i++)
        (*out)[i] = sum[i] >= (double)joined->merge->blocks;
    return CP_OK;
}

static cp_status flag_measured(modality *joined, const cp_catalogue *catalogue)
{
    const cp_merge *merge = joined->merge;
    const cp_namesakes earlier = find_column(joined, "measured");
    const bool *common = cp_catalogue_common(merge->scratch, catalogue);
    bool complete = true;
    for (int64_t b = 0; b < merge->blocks; b++)
        complete &= joined->place[b] != NULL;
    CP_TRY(all_true(joined, &earlier, &joined->measured));
    int64_t count = 0;
    for (int64_t i = 0; i < joined->features; i++)
        count += joined->measured[i] &= complete && common[i];
    if (count == joined->features)
        return CP_OK;
    cp_put_flags(merge->merged, earlier.name, joined->measured, joined->features)->by = "pool";
    cp_note("%lld of %lld %s features were measured in every batch; analysis uses only those",
            (long long)count, (long long)joined->features, joined->name);
    return CP_OK;
}

/* First come the features that are variable in the most batches, then those of least mean rank.
 * As many are chosen as the most that any batch chose. */
static cp_status combine_ranks(const modality *joined)
{
    const cp_merge *merge = joined->merge;
    const cp_namesakes ranks = find_column(joined, "rank"), flags = find_column(joined, "variable");
    if (!ranks.everywhere || !flags.everywhere)
        return CP_OK;
    double *key, *times, most_chosen, unused, largest = 0;
    CP_TRY(sum_column(joined, &ranks, (double)joined->features, &key, &unused));
    CP_TRY(sum_column(joined, &flags, 0, &times, &most_chosen));
    const int64_t n = joined->features;
    for (int64_t i = 0; i < n; i++) /* once features have been picked, ranks may pass n */
        largest = fmax(largest, key[i]);
    for (int64_t i = 0; i < n; i++)
        key[i] = joined->measured[i] ? key[i] / (largest + 1) - times[i] : INFINITY;

    const int32_t *order = cp_order(merge->scratch, key, n);
    int32_t *rank = CP_NEW(merge->scratch, int32_t, n);
    bool *variable = CP_NEW(merge->scratch, bool, n);
    for (int32_t r = 0; r < n; r++) {
        rank[order[r]] = r;
        variable[order[r]] = r < most_chosen && key[order[r]] < 0;
    }
    cp_merge_put(merge, &ranks, ranks.name, &(cp_array){CP_I32, n, 1, rank});
    cp_merge_put(merge, &flags, flags.name, &(cp_array){CP_BOOL, n, 1, variable});
    return CP_OK;
}

static bool all_equal(const cp_merge *merge, const cp_namesakes *parts)
{
    for (int64_t b = 0; b < merge->blocks; b++)
        if (parts->frame[b] && cp_frame_digest(parts->frame[b]) != cp_frame_digest(parts->first))
            return false;
    return true;
}

/* Loadings that came with separate files are of separate spaces, and stay behind. */
static cp_status carry_columns(const modality *joined, const char *prefix)
{
    const cp_merge *merge = joined->merge;
    const cp_words *names =
        cp_merge_names(merge, cp_format(merge->scratch, "%s/%s/", prefix, joined->name));
    for (int64_t i = 0; i < names->count; i++) {
        cp_namesakes parts = cp_merge_find(merge, names->item[i]);
        if (cp_block_find(merge->merged, parts.name) || !parts.same_shape ||
            !(parts.user_supplied || parts.joint))
            continue;
        if (strcmp(prefix, "varm") == 0 && !parts.joint && !all_equal(merge, &parts))
            continue;
        for (int64_t b = 0; b < merge->blocks; b++)
            parts.everywhere |= parts.frame[b] && parts.frame[b]->rows == joined->features;
        cp_array array;
        CP_TRY(cp_merge_arrays(merge, &parts, joined->place, joined->features, &array));
        cp_merge_put(merge, &parts, parts.name, &array);
    }
    return CP_OK;
}

static void put_names(const modality *joined, const char *column, const cp_words *names)
{
    const cp_namesakes parts = find_column(joined, column);
    cp_frame *frame = cp_merge_put(joined->merge, &parts, parts.name,
                                   &(cp_array){CP_UTF8, names->count, 1, names->item});
    frame->role = parts.same_shape ? frame->role : "";
}

cp_status cp_merge_modality(const cp_merge *merge, const char *name, bool analysed)
{
    modality joined = {merge, name, CP_NEW(merge->scratch, const int32_t *, merge->blocks), 0,
                       NULL};
    const cp_namesakes ids = find_column(&joined, "id");
    cp_catalogue *catalogue = cp_catalogue_new(merge->scratch, name);
    if (!analysed)
        cp_catalogue_allow_disjoint(catalogue);
    for (int64_t b = 0; b < merge->blocks; b++)
        if (ids.frame[b])
            CP_TRY(cp_catalogue_add(catalogue, merge->block[b], &joined.place[b]));
    joined.features = cp_catalogue_ids(catalogue)->count;

    CP_TRY(
        cp_merge_scales(merge, name, joined.place, cp_catalogue_common(merge->scratch, catalogue)));
    CP_TRY(stack_matrix(&joined, cp_format(merge->scratch, "X/%s", name)));
    put_names(&joined, "id", cp_catalogue_ids(catalogue));
    put_names(&joined, "name", cp_catalogue_names(catalogue));
    CP_TRY(flag_measured(&joined, catalogue));
    /* A gene that is rare in one batch may mark a type in another. */
    const cp_namesakes rare = find_column(&joined, "rare");
    if (rare.everywhere) {
        bool *flags;
        CP_TRY(all_true(&joined, &rare, &flags));
        cp_merge_put(merge, &rare, rare.name, &(cp_array){CP_BOOL, joined.features, 1, flags});
    }
    CP_TRY(combine_ranks(&joined));
    const cp_words *layers = cp_merge_names(merge, cp_format(merge->scratch, "layers/%s/", name));
    for (int64_t i = 0; i < layers->count; i++)
        if (cp_merge_find(merge, layers->item[i]).everywhere)
            CP_TRY(stack_matrix(&joined, layers->item[i]));
    CP_TRY(carry_columns(&joined, "var"));
    return carry_columns(&joined, "varm");
}
