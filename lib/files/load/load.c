#include "load/load.h"

#include "base/log.h"
#include "load/blocks.h"
#include "load/input.h"
#include "load/modality.h"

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

/* A file that has no feature types of its own holds antibodies, if the user says so. */
static void call_antibodies(cp_arena *arena, cp_dataset *data)
{
    const char **type = CP_RAW(arena, const char *, data->features);
    for (int64_t f = 0; f < data->features; f++)
        type[f] = strcmp(data->id[f], "unmapped") == 0 ? CP_UNMAPPED : CP_ANTIBODIES;
    data->type = type;
}

static cp_status add_proteins(cp_arena *arena, const char *path, const cp_read_options *given,
                              cp_dataset *data)
{
    const cp_read_options options = {.rows = given->rows,
                                     .barcodes = {data->barcode, data->cells, 0}};
    cp_inputs inputs;
    cp_dataset *proteins = CP_NEW(arena, cp_dataset, 1);
    if (has_modality(arena, data, "protein"))
        return cp_fail("%s has antibody counts of its own; leave out %s", data->path, path);
    CP_TRY(cp_find_inputs(arena, path, &options, &inputs));
    if (inputs.count > 1)
        return cp_fail("%s holds several samples; give the prefix of one's files", path);
    CP_TRY(cp_read_input(arena, inputs.item, &options, proteins));
    if (!has_modality(arena, proteins, "protein"))
        call_antibodies(arena, proteins);
    while (data->next)
        data = data->next;
    data->next = proteins;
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

static cp_status load_input(cp_loader *loader, const cp_sample *sample, const cp_input *input,
                            const cp_load_options *options)
{
    cp_arena *arena = cp_arena_new(loader->arena);
    cp_dataset data;
    cp_plan plan;
    CP_TRY(cp_read_input(arena, input, &options->read, &data));
    if (sample->protein)
        CP_TRY(add_proteins(arena, sample->protein, &options->read, &data));
    CP_TRY(cp_plan_cells(arena, &data, sample->name ? sample->name : input->sample, options->batch,
                         options->only, &plan));
    CP_TRY(cp_load_blocks(arena, loader, &plan, sample->row));
    for (int64_t c = 0; !options->batch && c < data.cell_columns.count; c++)
        if (strcmp(data.cell_columns.item[c].name, "batch") == 0 &&
            varies(&data.cell_columns.item[c], data.cells))
            cp_note("%s was loaded as one batch; --batch batch would split it by its own column",
                    data.path);
    cp_arena_free(arena);
    return CP_OK;
}

/* Adds the names of the sample's inputs to `names`. */
static cp_status load_sample(cp_loader *loader, const cp_sample *sample,
                             const cp_load_options *options, cp_words *names)
{
    cp_arena *arena = cp_arena_new(loader->arena);
    cp_inputs inputs;
    CP_TRY(cp_find_inputs(arena, sample->path, &options->read, &inputs));
    const bool choosing = options->only && !options->batch;
    if (inputs.count > 1 && (sample->name || (sample->protein && !choosing)))
        return cp_fail(
            "%s holds several samples, such as %s and %s; give the prefix of one's files",
            sample->path, inputs.item[0].sample, inputs.item[1].sample);
    for (const cp_input *input = inputs.item; input < inputs.item + inputs.count; input++) {
        const char *name = sample->name ? sample->name : input->sample;
        cp_words_add(loader->arena, names, cp_format(loader->arena, "%s", name));
        if (!choosing || strcmp(name, options->only) == 0)
            CP_TRY(load_input(loader, sample, input, options));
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
        CP_TRY(load_sample(&loader, &samples->item[i], options, &names));
    if (!loader.batches)
        return cp_fail("no sample \"%s\" among %s", options->only,
                       cp_words_summary(arena, &names, 12));
    return CP_OK;
}
