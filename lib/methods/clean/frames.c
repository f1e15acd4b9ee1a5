#include "clean/frames.h"

#include "base/log.h"
#include "clean/ranks.h"
#include "linalg/moments.h"
#include "stream/sparse.h"
#include "stream/structs.h"
#include "stream/subset.h"

/* Splits a block that holds the matrix alone, so that it is read once for all batches. */
static cp_status split_matrix(cp_block *block, const char *name, const cp_labels *batches,
                              cp_capture *captures)
{
    cp_block *whole = cp_block_new(block->scratch, block->name, block->cells), **part;
    cp_block_add(whole, cp_frame_share(whole->arena, cp_block_find(block, name)));
    CP_TRY(cp_split_block(block->scratch, whole, batches, &part));
    for (int32_t b = 0; b < batches->levels; b++)
        CP_TRY(cp_get_rows(part[b], name, &captures[b].counts));
    return CP_OK;
}

cp_status cp_get_captures(cp_block *block, const char *modality, cp_capture **out, int32_t *count)
{
    const char *name = CP_NAME(block, "X/%s", modality);
    const cp_rows *counts;
    cp_labels batches;
    CP_TRY(cp_get_rows(block, name, &counts));
    CP_TRY(cp_get_batches(block, &batches));
    const cp_members members =
        cp_group_members(block->scratch, batches.code, batches.count, batches.levels);
    *out = CP_NEW(block->scratch, cp_capture, *count = batches.levels);
    for (int32_t b = 0; b < batches.levels; b++)
        (*out)[b] = (cp_capture){batches.name[b], (int32_t)batches.size[b],
                                 members.item + members.start[b], counts};
    if (batches.levels > 1)
        CP_TRY(split_matrix(block, name, &batches, *out));
    cp_release(batches.code);
    return CP_OK;
}

const char *cp_counted_modality(const cp_block *block)
{
    static const char *const modalities[] = {"rna", "peaks"};
    for (int m = 0; m < CP_LENGTH(modalities); m++) {
        const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modalities[m]));
        if (matrix && !cp_frame_has_role(matrix, CP_ROLE_GIVEN))
            return modalities[m];
    }
    return NULL;
}

cp_status cp_is_plainly_filtered(cp_block *block, const char *modality, int limit, bool *plainly)
{
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    int32_t *entries;
    CP_TRY(cp_sparse_row_entries(block->scratch, matrix, &entries));
    int64_t doubtful = 0; /* a barcode's total is at least its number of entries, if whole */
    for (const cp_piece *piece = matrix->piece; piece < matrix->piece + matrix->pieces; piece++)
        for (int64_t i = piece->first; i < piece->first + piece->count; i++)
            doubtful += piece->type == CP_F32 || entries[i] <= limit;
    cp_release(entries);
    *plainly = doubtful < CP_LEAST_EMPTIES;
    return CP_OK;
}

cp_status cp_warn_of_empties(cp_block *block, const char *modality, const char *stage,
                             bool *unfiltered)
{
    bool plainly;
    cp_capture *captures;
    int32_t count = 0;
    CP_TRY(cp_is_plainly_filtered(block, modality, CP_AMBIENT_LIMIT, &plainly));
    if (!plainly)
        CP_TRY(cp_get_captures(block, modality, &captures, &count));
    for (int32_t b = 0; b < count; b++) {
        double *total;
        CP_TRY(cp_row_totals(block->scratch, captures[b].counts, &total, NULL));
        unfiltered[b] =
            cp_find_knee(block->scratch, total, captures[b].cells, CP_AMBIENT_LIMIT).unfiltered;
        if (unfiltered[b])
            cp_warn("%s: most barcodes are empty droplets; run droplets before %s",
                    captures[b].name, stage);
        cp_release(total);
    }
    return CP_OK;
}

typedef struct {
    const char *batch, *step;
    int32_t cells_in, cells_removed;
} removal;

static const cp_field removal_fields[] = {CP_FIELD(removal, batch),
                                          CP_FIELD(removal, step),
                                          CP_FIELD(removal, cells_in),
                                          CP_FIELD(removal, cells_removed),
                                          {0}};

/* With room for `more` rows. A table that has lost a column to `pick --drop` starts again. */
static cp_status get_removals(cp_block *block, int64_t more, removal **rows, int64_t *count)
{
    const cp_frame *key = cp_block_find(block, CP_UNS_REMOVED "/batch");
    *count = key ? key->rows : 0;
    for (const cp_field *field = removal_fields; field->name; field++) {
        const cp_frame *column =
            cp_block_find(block, CP_NAME(block, CP_UNS_REMOVED "/%s", field->name));
        *count = column && column->rows == *count ? *count : 0;
    }
    *rows = CP_NEW(block->scratch, removal, *count + more);
    if (!*count)
        return CP_OK;
    const char **batch, **step;
    int32_t *cells_in, *cells_removed;
    CP_TRY(cp_get_text(block, CP_UNS_REMOVED "/batch", &batch));
    CP_TRY(cp_get_text(block, CP_UNS_REMOVED "/step", &step));
    CP_TRY(cp_get_ints(block, CP_UNS_REMOVED "/cells_in", &cells_in));
    CP_TRY(cp_get_ints(block, CP_UNS_REMOVED "/cells_removed", &cells_removed));
    for (int64_t r = 0; r < *count; r++)
        (*rows)[r] = (removal){batch[r], step[r], cells_in[r], cells_removed[r]};
    return CP_OK;
}

cp_status cp_record_removal(cp_block *block, const char *step, const bool *keep)
{
    cp_labels batches;
    removal *rows;
    int64_t count;
    CP_TRY(cp_get_batches(block, &batches));
    CP_TRY(get_removals(block, batches.levels, &rows, &count));
    for (int32_t b = 0; b < batches.levels; b++)
        rows[count + b] = (removal){batches.name[b], step, (int32_t)batches.size[b], 0};
    for (int64_t i = 0; i < block->cells; i++)
        rows[count + batches.code[i]].cells_removed += !keep[i];
    cp_release(batches.code);

    /* Cells that have gone do not come back, so the record never goes stale. */
    const cp_words names = cp_block_list(block, CP_UNS_REMOVED "/");
    for (int64_t i = 0; i < names.count; i++)
        cp_block_remove(block,
                        cp_block_find(block, CP_NAME(block, CP_UNS_REMOVED "/%s", names.item[i])));
    block->dropped.count -= names.count;
    cp_put_structs(block, CP_UNS_REMOVED, removal_fields, rows, count + batches.levels);
    for (const cp_field *field = removal_fields; field->name; field++)
        cp_block_find(block, CP_NAME(block, CP_UNS_REMOVED "/%s", field->name))->user_supplied =
            true;
    return CP_OK;
}
