#include "load/results.h"

#include "load/restore.h"
#include "stream/cells.h"
#include "stream/subset.h"

#include <string.h>

bool cp_can_restore(const cp_dataset *data)
{
    const cp_column *batch = cp_columns_find(&data->cell_columns, "batch");
    for (int64_t i = 0; batch && batch->text && i < data->cells; i++)
        if (!cp_is_valid_name(batch->text[i]))
            return false;
    return batch && batch->text && data->cells > 0;
}

typedef struct {
    const cp_loader *loader;
    const cp_block *saved;
    cp_labels batches;
    cp_categories order;  /* of the file's column of batches */
    const char **barcode; /* NULL if the cells keep their names in the file */
} result;

static cp_status emit_restored(cp_block *block, void *context)
{
    const result *self = context;
    const cp_loader *loader = self->loader;
    if (self->barcode)
        cp_put_text(block, CP_OBS_BARCODE, self->barcode, block->cells);
    block->pooled = self->saved->pooled || self->batches.levels > 1;
    cp_frame *batches = block->pooled ? cp_put_labels(block, CP_OBS_BATCH, &self->batches) : NULL;
    if (batches && self->order.ordered)
        cp_frame_set_categories(block->arena, batches, &self->order);
    CP_TRY(cp_restore_frames(block, self->saved));
    CP_TRY(cp_block_check(block));
    if (self->saved->pooled || !block->pooled)
        return loader->emit(block, loader->context);
    cp_block **part;
    CP_TRY(cp_split_block(block->arena, block, &self->batches, &part));
    for (int32_t b = 0; b < self->batches.levels; b++) {
        CP_TRY(loader->emit(part[b], loader->context));
        cp_block_free(part[b]);
    }
    return CP_OK;
}

cp_status cp_load_saved(cp_arena *arena, cp_loader *loader, cp_dataset *data)
{
    cp_column own = *cp_columns_find(&data->cell_columns, "batch");
    const char **batch = cp_columns_take(arena, &data->cell_columns, "batch", data->cells);
    own.name = "batch_input"; /* which keeps the order while the batches are apart */
    if (own.categories.ordered && !cp_columns_find(&data->cell_columns, own.name))
        cp_columns_add(arena, &data->cell_columns, own);
    const cp_column *barcode = cp_columns_find(&data->cell_columns, "barcode");
    result self = {loader, data->saved,
                   cp_labels_from_text(arena, batch, data->cells, CP_FIRST_SEEN), own.categories,
                   NULL};
    if (barcode && barcode->text &&
        cp_are_joined_names(data->barcode, batch, barcode->text, data->cells))
        self.barcode = cp_columns_take(arena, &data->cell_columns, "barcode", data->cells);

    const bool several = data->saved->pooled || self.batches.levels > 1;
    cp_loader restoring = *loader;
    restoring.emit = emit_restored;
    restoring.context = &self;
    cp_plan plan;
    data->source = "a saved result";
    CP_TRY(cp_plan_cells(arena, data, several ? data->saved->name : batch[0], NULL, NULL, &plan));
    CP_TRY(cp_load_blocks(arena, &restoring, &plan, 0, (cp_load_gate){0}));
    loader->batches = restoring.batches;
    return CP_OK;
}

static bool was_computed(const cp_block *saved, const char *pattern)
{
    const cp_frame *frame = cp_block_newest(saved, pattern, NULL);
    return frame && !frame->user_supplied;
}

static int64_t keep_own_arrays(cp_arena *arena, const cp_block *saved, const char *place,
                               cp_embedding *array, int64_t count)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (!was_computed(saved, cp_format(arena, "%s/%s", place, array[i].name)))
            array[kept++] = array[i];
    return kept;
}

void cp_forget_results(cp_arena *arena, bool all, cp_dataset *data)
{
    const cp_block *saved = data->saved;
    if (cp_drop_saved_tables(data->extras, saved) && !all)
        cp_words_add(arena, &data->left_out, "the saved tables");
    if (was_computed(saved, CP_OBSP_SNN) && cp_block_find(data->extras, "obsp/connectivities")) {
        cp_block_drop(data->extras, "obsp/connectivities");
        cp_block_drop(data->extras, CP_OBSP_DISTANCES);
        cp_words_add(arena, &data->left_out, "the saved graph");
    }
    data->loadings = keep_own_arrays(arena, saved, "varm/*", data->loading, data->loadings);
    if (!all)
        return;
    int64_t kept = 0;
    for (int64_t i = 0; i < data->left_out.count; i++)
        if (!cp_starts_with(data->left_out.item[i], "obsp/") || !was_computed(saved, CP_OBSP_SNN))
            data->left_out.item[kept++] = data->left_out.item[i];
    data->left_out.count = kept;
    data->embeddings = keep_own_arrays(arena, saved, "obsm", data->embedding, data->embeddings);
    cp_columns_take(arena, &data->feature_columns,
                    was_computed(saved, CP_VAR_VARIABLE("*")) ? "highly_variable" : "",
                    data->features);
    for (int64_t f = 0; f < saved->frames; f++) {
        const cp_frame *frame = saved->frame[f];
        const char *column = strrchr(frame->name, '/');
        if (frame->user_supplied || !column || cp_name_matches(CP_VAR_MEASURED("*"), frame->name))
            continue;
        if (cp_starts_with(frame->name, "var/"))
            cp_columns_take(arena, &data->feature_columns, column + 1, data->features);
        else if (cp_starts_with(frame->name, CP_OBS_SIZE("")))
            cp_columns_take(arena, &data->cell_columns, column + 1, data->cells);
    }
}
