#include "place/reference_frames.h"

#include "base/groups.h"
#include "stream/schema.h"

#include <math.h>
#include <string.h>

enum { MOST_LABELS = 2000, MOST_STORED_LABELS = 300 };
enum { GENE, RATE, SQUARE, FEATURE_FIELDS };
#define SIGNED_ROLE "signed"

cp_status cp_get_place_scale(cp_block *block, const char *modality, const cp_rows *values,
                             cp_value_scale *scale)
{
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    const bool centred =
        cp_frame_has_role(matrix, CP_ROLE_SCORES) ||
        cp_block_newest(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality), CP_ROLE_CLR);
    *scale = centred ? CP_SIGNED_VALUES : CP_LOG1P_VALUES;
    if (!cp_frame_has_role(matrix, CP_ROLE_GIVEN) || !values->chunks)
        return CP_OK;
    /* Scaled values have negative ones in every cell. */
    cp_chunk first = {.arena = block->scratch};
    CP_TRY(values->read(values, 0, &first));
    for (int64_t e = 0; e < first.x.start[first.x.rows]; e++)
        if (first.x.value[e] < 0)
            *scale = CP_SIGNED_VALUES;
    return CP_OK;
}

/* That of the correction, if there is one. */
static cp_status find_modality(cp_block *block, const char **modality)
{
    const cp_frame *frame = cp_block_newest(block, CP_VARM_CORRECTION("*"), NULL);
    frame = frame ? frame : cp_block_newest(block, CP_VARM_REFERENCE("*"), NULL);
    if (!frame && cp_block_newest(block, "X/*", NULL))
        return cp_find_modality(block, NULL, modality);
    *modality = frame ? cp_frame_modality(block->scratch, frame) : "rna";
    return CP_OK;
}

/* `keep` may be NULL. */
static cp_status survey_matrix(cp_stored_reference *out, const bool *keep)
{
    cp_block *block = out->block;
    cp_arena *arena = block->scratch;
    bool *measured;
    cp_value_scale scale;
    CP_TRY(cp_get_measured(block, out->modality, &measured));
    CP_TRY(cp_get_expression(block, out->modality, NULL, &out->values));
    CP_TRY(cp_get_place_scale(block, out->modality, out->values, &scale));
    int32_t *target = CP_RAW(arena, int32_t, out->values->cols);
    for (int32_t f = 0; f < out->values->cols; f++)
        target[f] = measured[f] ? f : -1;
    out->values = cp_rows_map_columns(arena, out->values, target, out->values->cols);
    if (keep)
        out->values = cp_rows_keep_rows(arena, out->values, keep);
    CP_TRY(cp_survey_cells(arena, out->values, scale, CP_WHOLE_SPACE, cp_random_seed(0, ""),
                           &out->survey));
    return cp_describe_genes(arena, &out->survey, scale, measured, &out->genes);
}

static cp_status damaged(void)
{
    return cp_fail(
        "its summary does not fit its genes: run pick --drop matrix on the whole reference again");
}

static cp_status read_genes(cp_block *block, const char *modality, cp_reference_genes *out)
{
    const char *name = CP_NAME(block, CP_VARM_REFERENCE("%s"), modality);
    if (!cp_block_find(block, name) || !cp_block_find(block, CP_UNS_REFERENCE_SPACE))
        return cp_fail(
            "it has neither its matrix nor the summary that pick now leaves in its place: "
            "give the whole reference, or run pick --drop matrix on that again");
    cp_dense features, space;
    CP_TRY(cp_get_dense(block, name, &features));
    CP_TRY(cp_get_dense(block, CP_UNS_REFERENCE_SPACE, &space));
    if (features.cols != FEATURE_FIELDS || space.rows < 3)
        return damaged();
    const cp_dense fields = cp_dense_transpose(block->scratch, &features);
    *out = (cp_reference_genes){
        features.rows,
        cp_frame_has_role(cp_block_find(block, name), SIGNED_ROLE) ? CP_SIGNED_VALUES
                                                                   : CP_LOG1P_VALUES,
        {space.cols, CP_RAW(block->scratch, int32_t, features.rows), cp_row(&space, 0),
         cp_row(&space, 1), cp_row_range(&space, 2, space.rows - 2)},
        cp_row(&fields, RATE),
        cp_row(&fields, SQUARE)};
    for (int64_t f = 0; f < features.rows; f++) {
        const float gene = cp_row(&fields, GENE)[f];
        if (!(gene >= -1 && gene < (float)space.cols))
            return damaged();
        out->space.gene[f] = (int32_t)gene;
    }
    return CP_OK;
}

static void put_model(cp_block *block, cp_frame *frame, const char *source)
{
    frame->role = CP_ROLE_MODEL;
    cp_words_add(block->arena, &frame->from, cp_format(block->arena, "%s", source));
}

static void put_genes(cp_block *block, const char *modality, const cp_reference_genes *genes)
{
    const cp_gene_space *space = &genes->space;
    const cp_dense features = cp_dense_new(block->scratch, genes->features, FEATURE_FIELDS);
    for (int64_t f = 0; f < features.rows; f++) {
        cp_row(&features, f)[GENE] = (float)space->gene[f];
        cp_row(&features, f)[RATE] = genes->rate[f];
        cp_row(&features, f)[SQUARE] = genes->square[f];
    }
    const cp_dense table = cp_dense_new(block->scratch, 2 + space->factors.rows, space->genes);
    const size_t row = (size_t)space->genes * sizeof(float);
    memcpy(cp_row(&table, 0), space->mean, row);
    memcpy(cp_row(&table, 1), space->variance, row);
    memcpy(cp_row(&table, 2), space->factors.value, (size_t)space->factors.rows * row);
    const char *ids = CP_NAME(block, CP_VAR_ID("%s"), modality);
    cp_frame *frame =
        cp_put_dense(block, CP_NAME(block, CP_VARM_REFERENCE("%s"), modality), &features);
    put_model(block, frame, ids);
    if (genes->scale == CP_SIGNED_VALUES)
        frame->role = SIGNED_ROLE;
    put_model(block, cp_put_dense(block, CP_UNS_REFERENCE_SPACE, &table), ids);
}

cp_status cp_get_reference(cp_block *block, cp_stored_reference *out)
{
    *out = (cp_stored_reference){.block = block};
    CP_TRY(find_modality(block, &out->modality));
    return cp_block_find(block, CP_NAME(block, "X/%s", out->modality))
               ? survey_matrix(out, NULL)
               : read_genes(block, out->modality, &out->genes);
}

static cp_status get_column(cp_block *block, const char *column, cp_labels *out)
{
    if (*column)
        return cp_get_groups(block, column, out);
    static const char *all[] = {"all"};
    *out = (cp_labels){block->cells, 1, CP_NEW(block->scratch, int32_t, block->cells), all,
                       CP_COPY(block->scratch, int64_t, &block->cells, 1)};
    return CP_OK;
}

static void put_groups(cp_block *block, const char *column, const cp_reference_groups *groups)
{
    const int64_t genes = groups->mean.cols;
    const cp_dense *part[] = {&groups->mean, &groups->profiles.sum, &groups->profiles.squares};
    const cp_dense table = cp_dense_new(block->scratch, groups->mean.rows, 1 + 3 * genes);
    for (int64_t p = 0; p < table.rows; p++) {
        cp_row(&table, p)[0] = (float)groups->profiles.cells[p];
        for (int n = 0; n < 3; n++)
            memcpy(cp_row(&table, p) + 1 + n * genes, cp_row(part[n], p),
                   (size_t)genes * sizeof(float));
    }
    const char *source = *column ? CP_NAME(block, "obs/%s", column) : CP_OBS_BARCODE;
    put_model(block,
              cp_put_dense(block, CP_NAME(block, CP_UNS_REFERENCE_GROUPS("%s"), column), &table),
              source);
    put_model(block,
              cp_put_labels(block, CP_NAME(block, CP_UNS_REFERENCE_LABELS("%s"), column),
                            &groups->labels),
              source);
}

static cp_status read_groups(cp_block *block, const char *column, int64_t genes,
                             cp_reference_groups *out)
{
    cp_arena *arena = block->scratch;
    cp_dense table;
    CP_TRY(cp_get_dense(block, CP_NAME(block, CP_UNS_REFERENCE_GROUPS("%s"), column), &table));
    CP_TRY(
        cp_get_labels(block, CP_NAME(block, CP_UNS_REFERENCE_LABELS("%s"), column), &out->labels));
    if (table.cols != 1 + 3 * genes || table.rows != out->labels.count)
        return damaged();
    cp_dense *part[] = {&out->mean, &out->profiles.sum, &out->profiles.squares};
    for (int n = 0; n < 3; n++) {
        *part[n] = cp_dense_new(arena, table.rows, genes);
        for (int64_t p = 0; p < table.rows; p++)
            memcpy(cp_row(part[n], p), cp_row(&table, p) + 1 + n * genes,
                   (size_t)genes * sizeof(float));
    }
    out->profiles.cells = CP_RAW(arena, double, table.rows);
    for (int64_t p = 0; p < table.rows; p++)
        if (!((out->profiles.cells[p] = cp_row(&table, p)[0]) >= 1))
            return damaged();
    return CP_OK;
}

/* The level of `wanted` that each level of `stored` has become, or -1. NULL if `wanted` is not a
 * function of `stored`, or labels cells that it does not. */
static int32_t *renaming(cp_arena *arena, const cp_labels *stored, const cp_labels *wanted)
{
    int32_t *level = CP_RAW(arena, int32_t, stored->levels);
    bool *seen = CP_NEW(arena, bool, stored->levels);
    memset(level, -1, (size_t)stored->levels * sizeof *level);
    for (int64_t i = 0; i < stored->count; i++) {
        const int32_t from = stored->code[i];
        if (from < 0 ? wanted->code[i] >= 0 : seen[from] && level[from] != wanted->code[i])
            return NULL;
        if (from >= 0) {
            seen[from] = true;
            level[from] = wanted->code[i];
        }
    }
    return level;
}

/* Gives the groups the levels of `wanted`, through those of `stored`, which they were made from. */
static cp_status relabel(cp_arena *arena, const cp_labels *stored, const int32_t *level,
                         const cp_labels *wanted, cp_labels *groups)
{
    const cp_words names = {stored->name, stored->levels, stored->levels};
    int64_t *size = CP_NEW(arena, int64_t, wanted->levels);
    for (int64_t p = 0; p < groups->count; p++) {
        const int64_t from =
            groups->code[p] < 0 ? -1 : cp_words_find(&names, groups->name[groups->code[p]]);
        if ((groups->code[p] = from < 0 ? -1 : level[from]) >= 0)
            size[groups->code[p]]++;
    }
    *groups = (cp_labels){groups->count, wanted->levels, groups->code, wanted->name, size};
    for (int32_t k = 0; k < wanted->levels; k++)
        if (!size[k])
            return cp_fail(
                "its summary lacks \"%s\": run pick --drop matrix on the whole reference again",
                wanted->name[k]);
    return CP_OK;
}

static cp_status find_stored_groups(const cp_stored_reference *reference, const char *column,
                                    const cp_labels *wanted, cp_reference_groups *out)
{
    cp_block *block = reference->block;
    const cp_words columns = cp_block_list(block, CP_UNS_REFERENCE_GROUPS(""));
    const int64_t own = CP_MAX(0, cp_words_find(&columns, column));
    for (int64_t i = 0; i < columns.count; i++) {
        const char *name = columns.item[(own + i) % columns.count];
        cp_labels stored;
        if (*name && !cp_block_find(block, CP_NAME(block, "obs/%s", name)))
            continue;
        CP_TRY(get_column(block, name, &stored));
        const int32_t *level = renaming(block->scratch, &stored, wanted);
        if (level) {
            CP_TRY(read_groups(block, name, reference->genes.space.genes, out));
            out->unnamed = !*column;
            return relabel(block->scratch, &stored, level, wanted, &out->labels);
        }
    }
    return cp_fail(
        "it has no matrix, and no summary of the column \"%s\": give the whole reference, or "
        "add the column before pick --drop matrix",
        column);
}

cp_status cp_get_reference_groups(const cp_stored_reference *reference, const char *column,
                                  cp_reference_groups *groups, cp_labels *of_cells)
{
    cp_block *block = reference->block;
    CP_TRY(get_column(block, column, of_cells));
    if (of_cells->levels < 1 || of_cells->levels > MOST_LABELS)
        return cp_fail("the column \"%s\" has %d values, and a label has 1 to %d", column,
                       of_cells->levels, MOST_LABELS);
    if (!reference->values)
        return find_stored_groups(reference, column, of_cells, groups);
    return cp_describe_groups(block->scratch, reference->values, reference->genes.scale,
                              &reference->survey, of_cells, !*column, groups);
}

/* Clusters, and text or the user's own columns, with few values. The clusters of single batches
 * name nothing. */
static cp_status list_label_columns(cp_block *block, cp_words *out)
{
    const cp_words all = cp_block_list(block, "obs/");
    *out = (cp_words){0};
    for (int64_t c = 0; c < all.count; c++) {
        const cp_frame *frame = cp_block_find(block, CP_NAME(block, "obs/%s", all.item[c]));
        if (frame->cols != 1 || !strcmp(frame->name, CP_OBS_BARCODE) ||
            !strcmp(frame->name, CP_OBS_BATCH) || !strcmp(frame->name, CP_OBS_BATCH_CLUSTER) ||
            !(frame->type == CP_UTF8 || frame->user_supplied ||
              cp_frame_has_role(frame, CP_ROLE_CLUSTERS)))
            continue;
        cp_labels labels;
        CP_TRY(cp_get_groups(block, all.item[c], &labels));
        if (labels.levels >= 2 && labels.levels <= MOST_STORED_LABELS &&
            labels.levels <= block->cells / 5)
            cp_words_add(block->scratch, out, all.item[c]);
    }
    return CP_OK;
}

cp_status cp_put_reference(cp_block *block, const bool *keep)
{
    cp_arena *arena = block->scratch;
    cp_stored_reference reference = {.block = block};
    int32_t *kept = CP_RAW(arena, int32_t, block->cells), count = 0;
    for (int32_t i = 0; i < block->cells; i++)
        if (keep[i])
            kept[count++] = i;
    if (!count || !cp_block_newest(block, "X/*", NULL))
        return CP_OK;
    cp_words columns;
    CP_TRY(find_modality(block, &reference.modality));
    if (!cp_block_find(block, CP_NAME(block, "X/%s", reference.modality)) ||
        !cp_is_normalized(block, reference.modality))
        return CP_OK;
    CP_TRY(list_label_columns(block, &columns));
    if (!columns.count && !cp_block_newest(block, CP_VARM_CORRECTION("*"), NULL))
        return CP_OK;
    cp_words_add(arena, &columns, "");
    CP_TRY(survey_matrix(&reference, keep));
    put_genes(block, reference.modality, &reference.genes);
    for (int64_t c = 0; c < columns.count; c++) {
        cp_labels labels;
        cp_reference_groups groups;
        CP_TRY(get_column(block, columns.item[c], &labels));
        labels = cp_labels_take(arena, &labels, kept, count);
        if (!labels.levels)
            continue;
        CP_TRY(cp_describe_groups(arena, reference.values, reference.genes.scale, &reference.survey,
                                  &labels, !*columns.item[c], &groups));
        put_groups(block, columns.item[c], &groups);
    }
    return CP_OK;
}
