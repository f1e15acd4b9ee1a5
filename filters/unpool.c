#include "base/limits.h"
#include "program/filter.h"
#include "stream/merge.h"
#include "stream/subset.h"

#include <string.h>

static cp_status check_groups(cp_block *block, const char *column, const cp_labels *groups)
{
    const char **barcode;
    CP_TRY(cp_get_text(block, CP_OBS_BARCODE, &barcode));
    for (int64_t i = 0; i < groups->count; i++)
        if (groups->code[i] < 0)
            return cp_fail("cell %s has no %s; drop such cells with pick --where '%s!='",
                           barcode[i], column, column);
    if (cp_too_many_batches(groups->levels, groups->count))
        return cp_fail("%s has %d values among %lld cells, too many to be batches", column,
                       groups->levels, (long long)groups->count);
    return CP_OK;
}

/* Cells of different batches may share a barcode, and must stay apart in their new one. */
static cp_status keep_identities(cp_block *block, const cp_labels *groups)
{
    const char **barcode;
    cp_labels old;
    CP_TRY(cp_get_text(block, CP_OBS_BARCODE, &barcode));
    CP_TRY(cp_get_batches(block, &old));
    cp_index *seen = cp_index_new(block->scratch);
    bool clash = false;
    for (int64_t i = 0; !clash && i < block->cells; i++) {
        char *key = CP_NAME(block, "%d %s", groups->code[i], barcode[i]);
        clash = cp_index_add(seen, key) < i;
        cp_release(key);
    }
    for (int64_t i = 0; clash && i < block->cells; i++)
        barcode[i] = CP_NAME(block, "%s_%s", old.name[old.code[i]], barcode[i]);
    if (clash) {
        cp_warn("some new batch would hold a barcode twice, so each is now OLDBATCH_BARCODE");
        const cp_array renamed = {CP_UTF8, block->cells, 1, barcode};
        cp_block_replace(block, cp_array_encode(block->arena, CP_OBS_BARCODE, &renamed));
    }
    const char *name = CP_OBS_OLD_BATCH;
    for (int n = 2; cp_block_find(block, name); n++)
        name = CP_NAME(block, CP_OBS_OLD_BATCH "%d", n);
    cp_put_labels(block, name, &old)->user_supplied = true;
    return CP_OK;
}

/* Adds the number of the new batches to *batches. */
static cp_status split(cp_job *job, cp_block *whole, const char *column, int32_t *batches)
{
    const bool by_batch = !strcmp(column, "batch");
    cp_block **part;
    cp_labels groups;
    if (by_batch && !whole->pooled) {
        ++*batches;
        return cp_job_emit(job, whole);
    }
    if (!by_batch && !cp_block_find(whole, CP_NAME(whole, "obs/%s", column)) &&
        cp_block_find(whole, CP_NAME(whole, "obs/batch_%s", column)))
        return cp_fail("%s was found within each batch: split by batch_%s", column, column);
    CP_TRY(cp_get_groups(whole, column, &groups));
    if (!by_batch) {
        CP_TRY(check_groups(whole, column, &groups));
        CP_TRY(keep_identities(whole, &groups));
    }
    cp_words dropped = {0};
    for (int64_t f = 0; f < whole->frames; f++)
        if (cp_summarises_cells(whole->frame[f]))
            cp_add_short_name(job->arena, &dropped, whole->frame[f]->name);
    if (dropped.count)
        cp_note("dropped what holds only for the cells together: %s",
                cp_words_summary(job->arena, &dropped, CP_MAX_FRAMES));
    CP_TRY(cp_split_block(job->arena, whole, &groups, &part));
    for (int32_t g = 0; g < groups.levels; g++) {
        CP_TRY(cp_job_emit(job, part[g]));
        cp_block_free(part[g]);
    }
    *batches += groups.levels;
    return CP_OK;
}

static cp_status unpool(cp_job *job, void *context)
{
    const char *column = *(const char **)context;
    cp_block **block = job->block, *merged;
    int64_t blocks = job->blocks, cells = 0;
    int32_t batches = 0;
    /* Only a new grouping can cut across blocks. */
    if (strcmp(column, "batch") != 0) {
        CP_TRY(cp_merge_blocks(job->arena, block, blocks, &merged));
        block = &merged;
        blocks = 1;
    }
    for (int64_t b = 0; b < blocks; b++) {
        cells += block[b]->cells;
        CP_TRY(split(job, block[b], column, &batches));
    }
    cp_note("split %lld cells by %s into %d batch%s", (long long)cells, column, batches,
            batches == 1 ? "" : "es");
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
            "old_batch. By batch, those that are already apart pass as they are.",
        .example = "pick --where 'type=T' joint.cells | unpool --by batch | hvg | pca",
        .options = options,
        .reads = CP_FRAMES("*"),
        .all_blocks = unpool,
        .context = &column,
    };
    return cp_filter_run(&filter, argc, argv);
}
