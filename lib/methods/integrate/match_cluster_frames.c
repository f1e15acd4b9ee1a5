#include "integrate/match_cluster_frames.h"

#include "integrate/match_types.h"

#include <string.h>

static cp_status refuse_merged(const cp_block *block)
{
    if (block->pooled)
        return cp_fail("the batches are already merged: split them with unpool --by batch, then "
                       "run hvg, pca, snn, leiden and confident");
    return CP_OK;
}

cp_status cp_get_batch_clusters(cp_block *block, const char *column, const char *label,
                                cp_batch_clusters *out)
{
    CP_TRY(refuse_merged(block));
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
    out->stamp =
        CP_NAME(block, "%08x%08x%08x", cp_frame_digest(cp_block_find(block, CP_OBS_BARCODE)),
                cp_frame_digest(labels), cp_frame_digest(flags));
    out->types = 0;
    const cp_frame *types = label ? cp_block_find(block, CP_NAME(block, "obs/%s", label)) : NULL;
    if (types) {
        cp_labels known;
        CP_TRY(cp_get_labels(block, types->name, &known));
        out->clusters = cp_group_by_type(block->scratch, &out->clusters, &known, &out->types);
        out->stamp = CP_NAME(block, "%s%08x", out->stamp, cp_frame_digest(types));
    }
    const int32_t *code = out->clusters.code;
    out->core = CP_RAW(block->scratch, int32_t, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        out->core[i] = confident[i] || code[i] < out->types ? code[i] : -1;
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
                                          .cells = (int32_t)own->clusters.size[c],
                                          .is_type = c < own->types});
    for (int64_t i = 0; i < own->clusters.count; i++)
        if (own->core[i] >= 0)
            matching->cluster[first + own->core[i]].confident++;
    cp_words_add(arena, &matching->batches, cp_format(arena, "%s", name));
}

static void put_repeated(cp_block *block, const char *name, const char *text, int64_t count)
{
    const char **column = CP_RAW(block->scratch, const char *, count);
    for (int64_t i = 0; i < count; i++)
        column[i] = text;
    cp_put_text(block, name, column, count);
}

void cp_put_stamps(cp_block *common, const cp_matching *matching, const char *column,
                   const char *label, const cp_words *stamps)
{
    cp_put_text(common, CP_UNS_MATCHED_ON "/batch", matching->batches.item, stamps->count);
    put_repeated(common, CP_UNS_MATCHED_ON "/column", column, stamps->count);
    if (label)
        put_repeated(common, CP_UNS_MATCHED_ON "/label", label, stamps->count);
    cp_put_text(common, CP_UNS_MATCHED_ON "/stamp", stamps->item, stamps->count);
}

cp_status cp_stack_clusters(cp_arena *arena, cp_block *common, cp_block *const *blocks,
                            int64_t count, cp_matching *matching, cp_stacked_clusters *cells)
{
    *matching = (cp_matching){0};
    *cells = (cp_stacked_clusters){0};
    for (int64_t b = 0; b < count; b++) {
        CP_TRY(refuse_merged(blocks[b]));
        cells->cells += blocks[b]->cells;
    }
    cells->batch = CP_RAW(arena, int32_t, cells->cells);
    cells->cluster = CP_RAW(arena, int32_t, cells->cells);
    cells->core = CP_RAW(arena, int32_t, cells->cells);

    cp_frame *matches, *batches;
    const char **batch, **column, **stamp, **label = NULL;
    CP_TRY(cp_block_need(common, CP_UNS_MATCHES "/batch_a", &matches));
    CP_TRY(cp_block_need(common, CP_UNS_MATCHED_ON "/batch", &batches));
    CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/batch", &batch));
    CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/column", &column));
    CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/stamp", &stamp));
    if (cp_block_find(common, CP_UNS_MATCHED_ON "/label"))
        CP_TRY(cp_get_text(common, CP_UNS_MATCHED_ON "/label", &label));
    const cp_words matched = {batch, batches->rows, 0};
    for (int64_t b = 0, cell = 0; b < count; b++) {
        const int64_t row = cp_words_find(&matched, blocks[b]->name);
        const int32_t first = (int32_t)matching->clusters;
        cp_batch_clusters own = {.stamp = ""};
        if (row >= 0)
            CP_TRY(cp_get_batch_clusters(blocks[b], column[row], label ? label[row] : NULL, &own));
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
