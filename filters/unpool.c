#include "base/limits.h"
#include "program/filter.h"
#include "stream/merge.h"
#include "stream/subset.h"

#include <string.h>

static cp_status check_groups(cp_block *block, const char *column, const cp_labels *groups)
{
    const char **barcode;
    CP_TRY(cp_get_text(block, "obs/barcode", &barcode));
    for (int64_t i = 0; i < groups->count; i++)
        if (groups->code[i] < 0)
            return cp_fail("cell %s has no %s; drop such cells with pick --where '%s!='",
                           barcode[i], column, column);
    if (groups->levels > CP_MAX_BATCHES ||
        (groups->levels > 20 && 2 * (int64_t)groups->levels > groups->count))
        return cp_fail("%s has %d values among %lld cells, too many to be batches", column,
                       groups->levels, (long long)groups->count);
    return CP_OK;
}

/* Cells of different batches may share a barcode, and must stay apart in their new one. */
static cp_status keep_identities(cp_block *block, const cp_labels *groups)
{
    const char **barcode, **batch;
    CP_TRY(cp_get_text(block, "obs/barcode", &barcode));
    CP_TRY(cp_get_text(block, "obs/batch", &batch));
    cp_index *seen = cp_index_new(block->scratch);
    bool clash = false;
    for (int64_t i = 0; !clash && i < block->cells; i++) {
        char *key = CP_NAME(block, "%d %s", groups->code[i], barcode[i]);
        clash = cp_index_add(seen, key) < i;
        cp_release(key);
    }
    for (int64_t i = 0; clash && i < block->cells; i++)
        barcode[i] = CP_NAME(block, "%s_%s", batch[i], barcode[i]);
    if (clash) {
        cp_warn("some new batch would hold a barcode twice, so each is now OLDBATCH_BARCODE");
        const cp_array renamed = {CP_UTF8, block->cells, 1, barcode};
        cp_block_replace(block, cp_array_encode(block->arena, "obs/barcode", &renamed));
    }
    const char *name = "obs/old_batch";
    for (int n = 2; cp_block_find(block, name); n++)
        name = CP_NAME(block, "obs/old_batch%d", n);
    cp_put_text(block, name, batch, block->cells)->brought = true;
    return CP_OK;
}

static cp_status unpool(cp_job *job, void *context)
{
    const char *column = *(const char **)context;
    cp_block *whole, **part;
    cp_labels groups;
    CP_TRY(cp_merge_blocks(job->arena, job->block, job->blocks, &whole));
    CP_TRY(cp_get_groups(whole, column, &groups));
    CP_TRY(check_groups(whole, column, &groups));
    if (whole->pooled && strcmp(column, "batch") != 0)
        CP_TRY(keep_identities(whole, &groups));
    CP_TRY(cp_split_block(job->arena, whole, &groups, &part));
    cp_note("split %lld cells by %s into %d batch%s", (long long)whole->cells, column,
            groups.levels, groups.levels == 1 ? "" : "es");
    for (int32_t g = 0; g < groups.levels; g++) {
        CP_TRY(cp_job_emit(job, part[g]));
        cp_block_free(part[g]);
    }
    return CP_OK;
}

int main(int argc, char **argv)
{
    const char *column = "batch";
    const cp_option options[] = {
        {"by", 0, CP_TEXT(&column, "COLUMN"), "the cell column whose values become the batches"},
        {0},
    };
    const cp_filter filter = {
        .name = "unpool",
        .summary = "split cells into batches by a column",
        .description =
            "The inverse of pool, and the way to make donors or chemistries the batches, or to "
            "integrate a subset again. Cell columns and joint embeddings are kept; graphs and "
            "tables are dropped. When the batches change, the former ones stay in the column "
            "old_batch.",
        .example = "pick --where 'type=T' joint.cells | unpool --by batch | hvg | pca",
        .options = options,
        .reads = CP_FRAMES("*"),
        .all_blocks = unpool,
        .context = &column,
    };
    return cp_filter_run(&filter, argc, argv);
}
