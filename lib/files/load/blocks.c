#include "load/blocks.h"

#include "base/limits.h"
#include "base/log.h"
#include "load/columns.h"
#include "load/split_batches.h"
#include "text/lines.h"

#include <inttypes.h>
#include <string.h>

/* The batches of one file wait under TMPDIR rather than in memory. That takes no longer, since a
 * pipe takes a file's pages without a copy. */
enum { SPLITTING_BUDGET = 2 << 20 };

typedef struct {
    cp_loader *loader;
    const cp_plan *plan;
    const char *path;
    int32_t sheet_row;
    cp_load_gate gate;
    cp_modalities modalities;
    uint32_t **origin; /* for each part's embeddings */
} loading;

/* The batch recorded for a modality, or NULL. */
static const char *witness(const cp_words *seen, const char *modality)
{
    const size_t length = strlen(modality);
    for (int64_t i = 0; i < seen->count; i++)
        if (cp_starts_with(seen->item[i], modality) && seen->item[i][length] == '/')
            return seen->item[i] + length + 1;
    return NULL;
}

static cp_status judge_scale(cp_loader *loader, const char *batch, const cp_modality *modality,
                             const cp_survey *survey, cp_scale *scale)
{
    const char *name = modality->name, *path = modality->data->path;
    if (loader->scale == CP_COUNT_SCALE && survey->negative)
        return cp_fail("%s: batch \"%s\" has negative values, which cannot be counts", path, batch);
    *scale = loader->scale ? loader->scale : cp_survey_scale(survey);
    if (*scale == CP_UNKNOWN_SCALE) {
        *scale = witness(&loader->logged, name) ? CP_LOG_SCALE : CP_COUNT_SCALE;
        return CP_OK;
    }
    cp_words *seen = *scale == CP_LOG_SCALE ? &loader->logged : &loader->counted;
    if (witness(seen, name))
        return CP_OK;
    cp_words_add(loader->arena, seen, cp_format(loader->arena, "%s/%s", name, batch));
    if (witness(&loader->logged, name) && witness(&loader->counted, name))
        return cp_fail(
            "batch \"%s\" has log values of %s but batch \"%s\" has counts; load the same "
            "kind for all, or state it with --values",
            witness(&loader->logged, name), name, witness(&loader->counted, name));
    if (*scale == CP_LOG_SCALE && !loader->scale)
        cp_warn("%s: the %s values are %s, so they are taken as given, already on a log scale; "
                "--values overrides this",
                path, name, survey->negative ? "partly negative" : "small fractions");
    return CP_OK;
}

static cp_status claim_name(cp_loader *loader, const char *path, const char *name)
{
    if (!loader->batches)
        loader->batches = cp_index_new(loader->arena);
    if (strlen(name) > CP_MAX_NAME || !cp_is_utf8(name))
        return cp_fail("%s: a batch's name must be UTF-8 text of at most %d bytes", path,
                       CP_MAX_NAME);
    if (cp_index_find(loader->batches, name) >= 0)
        return cp_fail("%s: two batches are named \"%s\"; give one as NAME=PATH", path, name);
    if (cp_index_add(loader->batches, name) >= CP_MAX_BATCHES)
        return cp_fail("%s: more batches than the limit of %d", path, CP_MAX_BATCHES);
    return CP_OK;
}

/* True for a column "batch" or "barcode" that says only what the block says already. A block
 * cannot say that the batches are ordered, so a column that does is kept, once. */
static bool is_redundant(cp_block *block, const cp_column *column, const cp_columns *all,
                         const char *const *barcode)
{
    if (column->categories.ordered && !cp_columns_find(all, "batch_input"))
        return false;
    const bool batch = strcmp(column->name, "batch") == 0;
    if (!batch && strcmp(column->name, "barcode") != 0)
        return false;
    const char **text = cp_column_text(block->scratch, column, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        if (strcmp(text[i], batch ? block->name : barcode[i]) != 0)
            return false;
    return true;
}

/* Of two columns with one name, the first stays. */
static void put_cell_columns(cp_block *block, const cp_columns *columns, const int32_t *row,
                             const char *const *barcode)
{
    for (int64_t c = 0; c < columns->count; c++) {
        cp_arena *scratch = cp_arena_new(block->scratch);
        const cp_column part = cp_column_take(scratch, &columns->item[c], row, block->cells);
        const char *frame = cp_free_column_frame(block->scratch, "obs", part.name, columns);
        if (!cp_block_find(block, frame) && !is_redundant(block, &part, columns, barcode))
            cp_put_column(block, frame, &part, block->cells);
        cp_arena_free(scratch);
    }
}

static cp_status put_cells(const loading *load, cp_block *block, const int32_t *cell)
{
    const cp_plan *plan = load->plan;
    const char **barcode =
        cp_column_take(block->scratch, &(cp_column){.text = plan->barcode}, cell, block->cells)
            .text;
    const char *repeat = cp_first_repeat(barcode, block->cells);
    if (repeat)
        return cp_fail("%s: barcode \"%s\" occurs twice in batch \"%s\"", load->path, repeat,
                       block->name);
    cp_put_text(block, CP_OBS_BARCODE, barcode, block->cells);

    int32_t *row = CP_RAW(block->scratch, int32_t, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        row[i] = load->sheet_row;
    put_cell_columns(block, load->loader->sheet, row, barcode);
    for (int p = 0; p < plan->parts; p++) {
        const cp_dataset *data = plan->part[p].data;
        for (int64_t i = 0; i < block->cells; i++)
            row[i] = plan->part[p].row[cell[i]];
        put_cell_columns(block, &data->cell_columns, row, barcode);
        for (int64_t e = 0; e < data->embeddings; e++)
            if (!cp_block_find(block, cp_embedding_frame(block->scratch, &data->embedding[e])))
                cp_put_embedding(block, &data->embedding[e], load->origin[p][e], row);
    }
    return CP_OK;
}

/* The batches of one file get one origin for its uns, and so keep that in a merge. */
static void put_extras(cp_block *block, const cp_block *extras)
{
    for (int64_t f = 0; extras && f < extras->frames; f++)
        cp_block_add(block, cp_frame_share(block->arena, extras->frame[f]));
    for (int64_t f = 0; extras && f < block->frames; f++)
        if (cp_frame_axis(block->frame[f]) == CP_NO_AXIS)
            block->frame[f]->origin = cp_frame_digest(block->frame[f]) | 1;
}

static cp_status begin_output(const loading *load)
{
    const cp_labels *batches = &load->plan->batches;
    if (load->gate.pass)
        CP_TRY(load->gate.pass(load->gate.context));
    for (int32_t b = 0; b < batches->levels; b++)
        CP_TRY(claim_name(load->loader, load->path, batches->name[b]));
    return CP_OK;
}

static cp_status finish_block(cp_block *block, int32_t batch, const cp_survey *surveys,
                              void *context)
{
    const loading *load = context;
    const cp_members *members = &load->plan->members;
    const cp_dataset *data = load->plan->part->data;
    if (batch == 0)
        CP_TRY(begin_output(load));
    CP_TRY(put_cells(load, block, members->item + members->start[batch]));
    for (int m = 0; m < load->modalities.count; m++) {
        const cp_modality *modality = &load->modalities.item[m];
        cp_frame *matrix;
        CP_TRY(cp_block_need(block, modality->frame, &matrix));
        matrix->role = CP_ROLE_COUNTS;
        if (modality->data->layer)
            continue;
        const cp_frame *saved = data->saved ? cp_block_find(data->saved, matrix->name) : NULL;
        if (saved && !cp_frame_has_role(saved, CP_ROLE_COUNTS) && !load->loader->scale) {
            matrix->role = saved->role;
        } else {
            cp_scale scale;
            CP_TRY(judge_scale(load->loader, block->name, modality, &surveys[m], &scale));
            matrix->role = scale == CP_LOG_SCALE ? CP_ROLE_GIVEN : CP_ROLE_COUNTS;
        }
        cp_put_features(block, modality);
        const char *ids = CP_NAME(block, CP_VAR_ID("%s"), modality->name);
        const cp_frame *old =
            data->saved ? cp_block_newest(data->saved, ids, CP_ROLE_DETECTED) : NULL;
        if (old && old->rows == modality->count)
            cp_block_find(block, ids)->role = CP_ROLE_DETECTED;
    }
    put_extras(block, data->extras);
    if (cp_block_check(block) != CP_OK) /* too many columns, or too long a name for one */
        return cp_fail("%s: %s", load->path, cp_error());
    return load->loader->emit(block, load->loader->context);
}

static void summarise(cp_arena *arena, const loading *load)
{
    const cp_labels *batches = &load->plan->batches;
    const char *sizes = "";
    for (int m = 0; m < load->modalities.count; m++)
        if (!load->modalities.item[m].data->layer)
            sizes = cp_format(arena, "%s%s%" PRId64 " %s", sizes, m ? " + " : "",
                              load->modalities.item[m].count, load->modalities.item[m].name);
    const int64_t cells = load->plan->members.start[batches->levels];
    const char *source = load->plan->part->data->source;
    cp_note("%s: %" PRId64 " cell%s, %s features (%s)",
            cp_words_summary(arena, &(cp_words){batches->name, batches->levels, 0}, 4), cells,
            cp_plural(cells), sizes, source ? source : load->path);
    cp_words left_out = {0};
    for (const cp_dataset *data = load->plan->part->data; data; data = data->next)
        for (int64_t i = 0; i < data->left_out.count; i++)
            cp_words_add(arena, &left_out, data->left_out.item[i]);
    if (left_out.count > 0)
        cp_note("%s: not loaded: %s", load->path, cp_words_summary(arena, &left_out, 30));
}

cp_status cp_load_blocks(cp_arena *arena, cp_loader *loader, const cp_plan *plan, int32_t sheet_row,
                         cp_load_gate gate)
{
    loading load = {.loader = loader,
                    .plan = plan,
                    .path = plan->part->data->path,
                    .sheet_row = sheet_row,
                    .gate = gate,
                    .origin = CP_NEW(arena, uint32_t *, plan->parts)};
    if (plan->part->data->features == 0)
        return cp_fail("%s: holds no features", load.path);
    for (int p = 0; p < plan->parts; p++) {
        const cp_dataset *data = plan->part[p].data;
        if (data->features > 0)
            CP_TRY(cp_add_modalities(arena, data, &load.modalities));
        load.origin[p] = CP_NEW(arena, uint32_t, data->embeddings);
        for (int64_t e = 0; e < data->embeddings; e++)
            load.origin[p][e] = cp_embedding_origin(&data->embedding[e]);
    }
    const bool spilling = plan->batches.levels > 1 && !gate.pass;
    if (spilling)
        cp_store_set_budget(SPLITTING_BUDGET);
    CP_TRY(cp_split_batches(arena, plan, &load.modalities, loader->scale != CP_LOG_SCALE,
                            finish_block, &load));
    if (spilling)
        cp_store_set_budget(CP_MEMORY_BUDGET);
    summarise(arena, &load);
    return CP_OK;
}
