#include "integrate/match_frames.h"

#include "base/log.h"

#include <string.h>

static const char *evidence_names[CP_MATCH_KINDS] = {"markers", "profile", "nearness", "inclusion"};

static const struct {
    const char *column;
    size_t offset;
} figures[] = {
    {CP_UNS_MATCHES "/similarity", offsetof(cp_match, similarity)},
    {CP_UNS_MATCHES "/overlap", offsetof(cp_match, overlap)},
    {CP_UNS_MATCHES "/cosine", offsetof(cp_match, cosine)},
    {CP_UNS_MATCHES "/contrast", offsetof(cp_match, contrast)},
    {CP_UNS_MATCHES "/distance", offsetof(cp_match, distance)},
};

cp_status cp_get_batch_clusters(cp_block *block, const char *column, cp_batch_clusters *out)
{
    if (block->pooled)
        return cp_fail("the batches are already merged: split them with unpool --by batch, then "
                       "run hvg, pca, snn, leiden and confident");
    cp_frame *labels, *flags;
    bool *confident;
    CP_TRY(cp_block_need(block, CP_NAME(block, "obs/%s", column), &labels));
    CP_TRY(cp_block_need(block, CP_OBS_CONFIDENT, &flags));
    if (!flags->user_supplied && cp_words_find(&flags->from, labels->name) < 0)
        return cp_fail("the confident cells of %s are not those of the column %s: run confident "
                       "first",
                       cp_block_title(block), column);
    CP_TRY(cp_get_labels(block, labels->name, &out->clusters));
    CP_TRY(cp_get_flags(block, flags->name, &confident));
    out->core = CP_RAW(block->scratch, int32_t, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        out->core[i] = confident[i] ? out->clusters.code[i] : -1;
    out->stamp =
        CP_NAME(block, "%08x%08x%08x", cp_frame_digest(cp_block_find(block, CP_OBS_BARCODE)),
                cp_frame_digest(labels), cp_frame_digest(flags));
    return CP_OK;
}

void cp_add_batch(cp_arena *arena, cp_matching *matching, const char *name,
                  const cp_batch_clusters *own)
{
    const int64_t first = matching->clusters;
    for (int32_t c = 0; c < own->clusters.levels; c++)
        cp_add_cluster(arena, matching,
                       (cp_batch_cluster){.batch = (int32_t)matching->batches.count,
                                          .name = cp_format(arena, "%s", own->clusters.name[c]),
                                          .cells = (int32_t)own->clusters.size[c]});
    for (int64_t i = 0; i < own->clusters.count; i++)
        if (own->core[i] >= 0)
            matching->cluster[first + own->core[i]].confident++;
    cp_words_add(arena, &matching->batches, cp_format(arena, "%s", name));
}

/* Two columns that name the listed clusters. */
static void put_names(cp_block *block, const char *table, const char *suffix,
                      const cp_matching *matching, const int32_t *cluster, int64_t count)
{
    const char **batch = CP_RAW(block->scratch, const char *, count);
    const char **name = CP_RAW(block->scratch, const char *, count);
    for (int64_t i = 0; i < count; i++) {
        batch[i] = matching->batches.item[matching->cluster[cluster[i]].batch];
        name[i] = matching->cluster[cluster[i]].name;
    }
    cp_put_text(block, CP_NAME(block, "uns/%s/batch%s", table, suffix), batch, count);
    cp_put_text(block, CP_NAME(block, "uns/%s/cluster%s", table, suffix), name, count);
}

static void put_clusters(cp_block *block, const cp_matching *matching)
{
    const int64_t count = matching->clusters;
    int32_t *all = CP_RAW(block->scratch, int32_t, 4 * count);
    int32_t *cells = all + count, *confident = cells + count, *markers = confident + count;
    for (int32_t c = 0; c < count; c++) {
        all[c] = c;
        cells[c] = matching->cluster[c].cells;
        confident[c] = matching->cluster[c].confident;
        markers[c] = matching->cluster[c].markers;
    }
    put_names(block, "clusters", "", matching, all, count);
    cp_put_ints(block, CP_UNS_CLUSTERS "/cells", cells, count, 1);
    cp_put_ints(block, CP_UNS_CLUSTERS "/confident", confident, count, 1);
    cp_put_ints(block, CP_UNS_CLUSTERS "/markers", markers, count, 1);
    cp_put_ints(block, CP_UNS_CLUSTERS "/matches", cp_match_degrees(block->scratch, matching),
                count, 1);
}

void cp_put_matching(cp_block *block, const cp_matching *matching)
{
    const int64_t count = matching->matches;
    int32_t *a = CP_RAW(block->scratch, int32_t, 2 * count), *b = a + count;
    const char **evidence = CP_RAW(block->scratch, const char *, count);
    for (int64_t m = 0; m < count; m++) {
        const cp_match *match = &matching->match[m];
        a[m] = match->a;
        b[m] = match->b;
        evidence[m] = evidence_names[match->evidence];
    }
    put_clusters(block, matching);
    put_names(block, "matches", "_a", matching, a, count);
    put_names(block, "matches", "_b", matching, b, count);
    cp_put_text(block, CP_UNS_MATCHES "/evidence", evidence, count);
    const cp_dense column = cp_dense_new(block->scratch, count, 1);
    for (int f = 0; f < CP_LENGTH(figures); f++) {
        for (int64_t m = 0; m < count; m++)
            memcpy(&column.value[m], (const char *)&matching->match[m] + figures[f].offset,
                   sizeof(float));
        cp_put_dense(block, figures[f].column, &column);
    }
}

void cp_put_stamps(cp_block *common, const cp_matching *matching, const char *column,
                   const cp_words *stamps)
{
    const char **columns = CP_RAW(common->scratch, const char *, stamps->count);
    for (int64_t b = 0; b < stamps->count; b++)
        columns[b] = column;
    cp_put_text(common, CP_UNS_MATCHED_ON "/batch", matching->batches.item, stamps->count);
    cp_put_text(common, CP_UNS_MATCHED_ON "/column", columns, stamps->count);
    cp_put_text(common, CP_UNS_MATCHED_ON "/stamp", stamps->item, stamps->count);
}

static cp_status stack_clusters(cp_arena *arena, cp_block *common, cp_block *const *blocks,
                                int64_t count, cp_matching *matching, cp_stacked_clusters *cells)
{
    const char **batch, **column, **stamp;
    CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/batch", &batch));
    CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/column", &column));
    CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/stamp", &stamp));
    const cp_words matched = {batch, cp_block_find(common, CP_UNS_MATCHED_ON "/batch")->rows, 0};
    for (int64_t b = 0, cell = 0; b < count; b++) {
        const int64_t row = cp_words_find(&matched, blocks[b]->name);
        const int32_t first = (int32_t)matching->clusters;
        cp_batch_clusters own = {.stamp = ""};
        if (row >= 0)
            CP_TRY(cp_get_batch_clusters(blocks[b], column[row], &own));
        if (row < 0 || matched.count != count || strcmp(own.stamp, stamp[row]) != 0)
            return cp_fail("the matches were not made from these batches and their present "
                           "clusters: run bipartite again");
        cp_add_batch(arena, matching, blocks[b]->name, &own);
        for (int64_t i = 0; i < blocks[b]->cells; i++, cell++) {
            cells->batch[cell] = (int32_t)b;
            cells->cluster[cell] = own.clusters.code[i] < 0 ? -1 : first + own.clusters.code[i];
            cells->core[cell] = own.core[i] < 0 ? -1 : first + own.core[i];
        }
        cp_block_forget(blocks[b]);
    }
    return CP_OK;
}

/* The clusters that two columns of a table name. */
static cp_status get_named(cp_block *common, const char *table, const char *suffix,
                           const cp_index *known, int32_t **out, int64_t *count)
{
    const char *first = CP_NAME(common, "uns/%s/batch%s", table, suffix), **batch, **name;
    CP_TRY(cp_get_text(common, first, &batch));
    CP_TRY(cp_get_text(common, CP_NAME(common, "uns/%s/cluster%s", table, suffix), &name));
    *count = cp_block_find(common, first)->rows;
    *out = CP_RAW(common->scratch, int32_t, *count);
    for (int64_t i = 0; i < *count; i++) {
        char *key = CP_NAME(common, "%s\t%s", batch[i], name[i]);
        (*out)[i] = cp_index_find(known, key);
        cp_release(key);
        if ((*out)[i] < 0)
            return cp_fail("the matches name cluster %s of batch \"%s\", which does not exist",
                           name[i], batch[i]);
    }
    return CP_OK;
}

static cp_status get_matches(cp_arena *arena, cp_block *common, cp_matching *matching)
{
    cp_index *known = cp_index_new(common->scratch);
    for (int64_t c = 0; c < matching->clusters; c++)
        cp_index_add(known,
                     CP_NAME(common, "%s\t%s", matching->batches.item[matching->cluster[c].batch],
                             matching->cluster[c].name));
    int32_t *a, *b, *markers;
    int64_t count;
    CP_TRY(get_named(common, "clusters", "", known, &a, &count));
    CP_TRY(cp_get_ints(common, CP_UNS_CLUSTERS "/markers", &markers));
    for (int64_t i = 0; i < count; i++)
        matching->cluster[a[i]].markers = markers[i];

    const char **evidence;
    CP_TRY(get_named(common, "matches", "_a", known, &a, &count));
    CP_TRY(get_named(common, "matches", "_b", known, &b, &count));
    CP_TRY(cp_get_text(common, CP_UNS_MATCHES "/evidence", &evidence));
    for (int64_t m = 0; m < count; m++) {
        const cp_batch_cluster *one = &matching->cluster[a[m]], *other = &matching->cluster[b[m]];
        if (one->batch == other->batch || !one->confident || !other->confident)
            return cp_fail("a match needs two clusters with confident cells, from two batches");
        const bool by_profile = !strcmp(evidence[m], evidence_names[CP_BY_PROFILE]);
        cp_add_match(arena, matching,
                     cp_match_of(a[m], b[m], by_profile ? CP_BY_PROFILE : CP_BY_MARKERS));
    }
    for (int f = 0; f < CP_LENGTH(figures); f++) {
        cp_dense column;
        CP_TRY(cp_get_dense(common, figures[f].column, &column));
        for (int64_t m = 0; m < count; m++)
            memcpy((char *)&matching->match[m] + figures[f].offset, &column.value[m],
                   sizeof(float));
    }
    return CP_OK;
}

cp_status cp_get_matching(cp_arena *arena, cp_block *common, cp_block *const *blocks, int64_t count,
                          cp_matching *matching, cp_stacked_clusters *cells)
{
    *matching = (cp_matching){0};
    *cells = (cp_stacked_clusters){0};
    cp_batch_clusters unused;
    for (int64_t b = 0; b < count; b++) {
        if (blocks[b]->pooled)
            return cp_get_batch_clusters(blocks[b], "cluster", &unused);
        cells->cells += blocks[b]->cells;
    }
    cp_frame *table;
    CP_TRY(cp_block_need(common, CP_UNS_MATCHES "/batch_a", &table));
    cells->batch = CP_RAW(arena, int32_t, cells->cells);
    cells->cluster = CP_RAW(arena, int32_t, cells->cells);
    cells->core = CP_RAW(arena, int32_t, cells->cells);
    CP_TRY(stack_clusters(arena, common, blocks, count, matching, cells));
    CP_TRY(get_matches(arena, common, matching));
    cp_block_forget(common);
    return CP_OK;
}

void cp_warn_unmatched(cp_arena *arena, const cp_matching *matching, const char *consequence)
{
    const bool *matched = cp_matched_batches(arena, matching);
    cp_words alone = {0};
    for (int64_t b = 0; b < matching->batches.count; b++)
        if (!matched[b])
            cp_words_add(arena, &alone, matching->batches.item[b]);
    if (alone.count && matching->batches.count > 1)
        cp_warn("no shared clusters, so left unmatched: %s; %s",
                cp_words_summary(arena, &alone, 20), consequence);
}
