#include "load/load.h"

#include "base/log.h"
#include "load/blocks.h"
#include "load/input.h"
#include "load/libraries.h"
#include "load/modality.h"
#include "load/results.h"
#include "load/side_by_side.h"

#include <string.h>

/* The file under TMPDIR may keep its size until all these have been loaded. */
enum { MOST_WAITING = 12 };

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

typedef struct {
    const cp_sample *sample;
    const cp_input *input;
} sample_input;

typedef struct {
    cp_loader loader;
    const cp_load_options *options;
    bool alone;     /* there is one path, and no sheet adds columns to it */
    cp_words names; /* of the inputs so far */
    /* Inputs that wait to be loaded side by side, and the arena that they are in. */
    sample_input waiting[MOST_WAITING];
    int waiting_count;
    cp_arena *found;
} load_job;

static cp_status load_input(load_job *job, sample_input next, cp_load_gate gate)
{
    cp_loader *loader = &job->loader;
    const cp_load_options *options = job->options;
    const cp_sample *sample = next.sample;
    const cp_input *input = next.input;
    cp_arena *arena = cp_arena_new(loader->arena);
    const cp_read_options own = own_options(sample, options);
    cp_dataset data;
    cp_plan plan;
    CP_TRY(cp_read_input(arena, input, &own, &data));
    if (data.saved && job->alone && !sample->name && !options->batch && !options->only &&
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
    CP_TRY(cp_load_blocks(arena, loader, &plan, sample->row, gate));
    if (!column)
        suggest_split(&data);
    cp_arena_free(arena);
    return CP_OK;
}

static cp_status load_one_waiting(int number, cp_load_gate gate, void *job)
{
    return load_input(job, ((load_job *)job)->waiting[number], gate);
}

static cp_status load_waiting(load_job *job)
{
    const int count = job->waiting_count;
    job->waiting_count = 0;
    return cp_load_side_by_side(job->loader.arena, count, load_one_waiting, job);
}

/* Only one thread can inflate a gzipped Matrix Market file, so several such files are read at once.
 * Any other input, and any paired file, may be HDF5, a pipe, or held whole. */
static cp_status take_input(load_job *job, sample_input next)
{
    if (next.input->read || next.input->table || is_paired(next.sample)) {
        CP_TRY(load_waiting(job));
        return load_input(job, next, (cp_load_gate){0});
    }
    job->waiting[job->waiting_count++] = next;
    return job->waiting_count < MOST_WAITING ? CP_OK : load_waiting(job);
}

static cp_status load_sample(load_job *job, const cp_sample *sample)
{
    const cp_load_options *options = job->options;
    cp_arena *arena = job->loader.arena;
    cp_inputs inputs;
    const cp_read_options own = own_options(sample, options);
    CP_TRY(cp_find_inputs(job->found, sample->path, &own, &inputs));
    const bool choosing = options->only && !options->batch;
    if (inputs.count > 1 && (sample->name || (is_paired(sample) && !choosing)))
        return cp_fail(
            "%s holds several samples, such as %s and %s; give the prefix of one's files",
            sample->path, inputs.item[0].sample, inputs.item[1].sample);
    for (const cp_input *input = inputs.item; input < inputs.item + inputs.count; input++) {
        const char *name = sample->name ? sample->name : input->sample;
        cp_words_add(arena, &job->names, cp_format(arena, "%s", name));
        if (!choosing || strcmp(name, options->only) == 0 ||
            (input->aggregation && inputs.count == 1 && !sample->name))
            CP_TRY(take_input(job, (sample_input){sample, input}));
    }
    /* An archive gives up its room under TMPDIR before the next is unpacked. */
    if (inputs.item->bundle.matrix && inputs.item->bundle.matrix->spooled)
        CP_TRY(load_waiting(job));
    if (job->waiting_count == 0) {
        cp_arena_free(job->found);
        job->found = cp_arena_new(arena);
    }
    return CP_OK;
}

cp_status cp_load(cp_arena *arena, const cp_samples *samples, const cp_load_options *options,
                  cp_status (*emit)(cp_block *block, void *context), void *context)
{
    load_job job = {.loader = {.arena = arena,
                               .scale = options->values,
                               .emit = emit,
                               .context = context,
                               .sheet = &samples->columns},
                    .options = options,
                    .alone = samples->count == 1 && !samples->columns.count,
                    .found = cp_arena_new(arena)};
    for (int64_t i = 0; i < samples->count; i++)
        CP_TRY(load_sample(&job, &samples->item[i]));
    CP_TRY(load_waiting(&job));
    if (!job.loader.batches)
        return cp_fail("no sample \"%s\" among %s", options->only,
                       cp_words_summary(arena, &job.names, 12));
    return CP_OK;
}
