#include "load/load.h"

#include "base/log.h"
#include "load/blocks.h"
#include "load/input.h"
#include "load/libraries.h"
#include "load/modality.h"
#include "load/results.h"

#include <string.h>

static bool has_modality(cp_arena *arena, const cp_dataset *data, const char *modality)
{
    for (; data; data = data->next)
        for (int64_t f = 0; data->type && f < data->features; f++)
            if ((f == 0 || strcmp(data->type[f], data->type[f - 1]) != 0) &&
                strcmp(cp_modality_of(arena, data->type[f]), modality) == 0)
                return true;
    return false;
}

/* Without features of the kind that the user named, the file's antibodies are taken for them, as
 * Cell Ranger often has hashtags, or else all its features. */
static void call_features(cp_arena *arena, const cp_pairing *kind, cp_dataset *data)
{
    const bool antibodies = has_modality(arena, data, "protein");
    const char **type = cp_repeat_text(arena, kind->type, data->features);
    for (int64_t f = 0; f < data->features; f++) {
        if (strcmp(data->id[f], "unmapped") == 0)
            type[f] = CP_UNMAPPED;
        else if (antibodies && data->type &&
                 strcmp(cp_modality_of(arena, data->type[f]), "protein") != 0)
            type[f] = data->type[f];
    }
    data->type = type;
}

static cp_status add_paired(cp_arena *arena, int number, const char *path,
                            const cp_read_options *given, cp_dataset *data)
{
    const cp_pairing *kind = &cp_pairings[number];
    const cp_read_options options = {.rows = given->rows,
                                     .peaks = number == CP_ATAC_FILE ? given->peaks : NULL,
                                     .min_fragments = given->min_fragments,
                                     .barcodes = {data->barcode, data->cells, 0}};
    cp_inputs inputs;
    cp_dataset *added = CP_NEW(arena, cp_dataset, 1);
    if (has_modality(arena, data, kind->modality))
        return cp_fail("%s has %s counts of its own; leave out %s", data->path,
                       number == CP_PROTEIN_FILE ? "antibody" : kind->modality, path);
    CP_TRY(cp_find_inputs(arena, path, &options, &inputs));
    if (inputs.count > 1)
        return cp_fail("%s holds several samples; give the prefix of one's files", path);
    CP_TRY(cp_read_input(arena, inputs.item, &options, added));
    if (!has_modality(arena, added, kind->modality))
        call_features(arena, kind, added);
    for (cp_dataset *part = added; part && number != CP_PROTEIN_FILE; part = part->next) {
        part->modality = kind->modality;
        part->optional = number == CP_HASHTAG_FILE;
    }
    while (data->next)
        data = data->next;
    data->next = added;
    return CP_OK;
}

static bool varies(const cp_column *column, int64_t cells)
{
    for (int64_t i = 1; i < cells; i++)
        if (column->text     ? strcmp(column->text[i], column->text[0]) != 0
            : column->number ? column->number[i] != column->number[0]
                             : column->flag[i] != column->flag[0])
            return true;
    return false;
}

static bool is_paired(const cp_sample *sample)
{
    for (int k = 0; k < CP_PAIRED_FILES; k++)
        if (sample->paired[k])
            return true;
    return false;
}

/* With a file of ATAC beside the sample's own, --peaks is for that. */
static cp_read_options own_options(const cp_sample *sample, const cp_load_options *options)
{
    cp_read_options own = options->read;
    own.extras =
        options->batch || options->afresh || is_paired(sample) ? CP_EXTRAS_OF_PARTS : CP_ALL_EXTRAS;
    own.peaks = sample->paired[CP_ATAC_FILE] ? NULL : own.peaks;
    return own;
}

static void suggest_split(const cp_dataset *data)
{
    static const char *const usual[] = {"batch", CP_LIBRARY_COLUMN};
    for (int i = 0; i < CP_LENGTH(usual); i++) {
        const cp_column *column = cp_columns_find(&data->cell_columns, usual[i]);
        if (column && varies(column, data->cells)) {
            cp_note("%s was loaded as one batch; --batch %s would split it by its own column",
                    data->path, usual[i]);
            return;
        }
    }
}

static cp_status load_input(cp_loader *loader, const cp_sample *sample, const cp_input *input,
                            const cp_load_options *options, bool alone)
{
    cp_arena *arena = cp_arena_new(loader->arena);
    const cp_read_options own = own_options(sample, options);
    cp_dataset data;
    cp_plan plan;
    CP_TRY(cp_read_input(arena, input, &own, &data));
    if (data.saved && alone && !sample->name && !options->batch && !options->only &&
        !options->values && own.extras == CP_ALL_EXTRAS && cp_can_restore(&data)) {
        CP_TRY(cp_load_saved(arena, loader, &data));
        cp_arena_free(arena);
        return CP_OK;
    }
    if (data.saved)
        cp_forget_results(arena, options->afresh, &data);
    if (!input->table && (input->aggregation || data.libraries.count || !input->read))
        CP_TRY(cp_add_libraries(arena, input->aggregation, &data));
    for (int k = 0; k < CP_PAIRED_FILES; k++)
        if (sample->paired[k])
            CP_TRY(add_paired(arena, k, sample->paired[k], &options->read, &data));
    const char *column = options->batch;
    if (!column && !sample->name && data.libraries.count > 0)
        column = CP_LIBRARY_COLUMN;
    if (!column && !sample->name && options->afresh && data.saved && cp_can_restore(&data) &&
        varies(cp_columns_find(&data.cell_columns, "batch"), data.cells))
        column = "batch";
    const char *name = sample->name ? sample->name : input->sample;
    const bool whole = !options->batch && options->only && strcmp(options->only, name) == 0;
    if (options->only && !whole && !column)
        return cp_fail("no sample \"%s\" in %s", options->only, data.path);
    CP_TRY(cp_plan_cells(arena, &data, name, column, whole ? NULL : options->only, &plan));
    CP_TRY(cp_load_blocks(arena, loader, &plan, sample->row));
    if (!column)
        suggest_split(&data);
    cp_arena_free(arena);
    return CP_OK;
}

/* Adds the names of the sample's inputs to `names`. */
static cp_status load_sample(cp_loader *loader, const cp_sample *sample,
                             const cp_load_options *options, bool alone, cp_words *names)
{
    cp_arena *arena = cp_arena_new(loader->arena);
    cp_inputs inputs;
    const cp_read_options own = own_options(sample, options);
    CP_TRY(cp_find_inputs(arena, sample->path, &own, &inputs));
    const bool choosing = options->only && !options->batch;
    if (inputs.count > 1 && (sample->name || (is_paired(sample) && !choosing)))
        return cp_fail(
            "%s holds several samples, such as %s and %s; give the prefix of one's files",
            sample->path, inputs.item[0].sample, inputs.item[1].sample);
    for (const cp_input *input = inputs.item; input < inputs.item + inputs.count; input++) {
        const char *name = sample->name ? sample->name : input->sample;
        cp_words_add(loader->arena, names, cp_format(loader->arena, "%s", name));
        if (!choosing || strcmp(name, options->only) == 0 ||
            (input->aggregation && inputs.count == 1 && !sample->name))
            CP_TRY(load_input(loader, sample, input, options, alone));
    }
    cp_arena_free(arena);
    return CP_OK;
}

cp_status cp_load(cp_arena *arena, const cp_samples *samples, const cp_load_options *options,
                  cp_status (*emit)(cp_block *block, void *context), void *context)
{
    cp_loader loader = {.arena = arena,
                        .scale = options->values,
                        .emit = emit,
                        .context = context,
                        .sheet = &samples->columns};
    cp_words names = {0};
    for (int64_t i = 0; i < samples->count; i++)
        CP_TRY(load_sample(&loader, &samples->item[i], options,
                           samples->count == 1 && !samples->columns.count, &names));
    if (!loader.batches)
        return cp_fail("no sample \"%s\" among %s", options->only,
                       cp_words_summary(arena, &names, 12));
    return CP_OK;
}
