#include "load/annotate.h"

#include "base/log.h"
#include "load/join.h"
#include "load/revise.h"
#include "stream/cells.h"
#include "text/records.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct cp_annotation {
    cp_table_join join;
    bool columns_named;
    cp_columns columns;
    bool *written; /* for each of those: it was new, or changed, in some block */
    cp_embedding embedding;
    uint32_t origin;
};

/* Those that the user named, in that order, or else all but the keys. */
static cp_status choose_columns(cp_annotation *self, const cp_annotate_options *options,
                                cp_words *out)
{
    const cp_table *table = &self->join.table;
    *out = (cp_words){0};
    for (int64_t i = 0; i < options->columns.count; i++) {
        const int64_t column = cp_table_find(table, options->columns.item[i]);
        if (column < 0)
            return cp_table_lacks(self->join.arena, table, options->columns.item[i]);
        if (cp_words_find(out, table->name[column]) < 0)
            cp_words_add(self->join.arena, out, table->name[column]);
    }
    for (int64_t c = 0; !self->columns_named && c < table->cols; c++) {
        if (!*table->name[c] || cp_join_has_key(&self->join, c))
            continue;
        /* A table of coordinates often carries labels too. */
        if (options->embedding && !cp_table_has_number(table, c))
            cp_note("%s: left out column \"%s\", which holds no number", table->path,
                    table->name[c]);
        else
            cp_words_add(self->join.arena, out, table->name[c]);
    }
    if (out->count == 0)
        return cp_fail("%s: has no column %s besides %s", table->path,
                       options->embedding ? "of numbers" : "to add",
                       self->join.key_name[self->join.keys - 1]);
    return CP_OK;
}

static void form_embedding(cp_annotation *self, const char *name)
{
    cp_dense x = cp_dense_new(self->join.arena, self->join.table.rows, self->columns.count);
    for (int64_t r = 0; r < x.rows; r++)
        for (int64_t c = 0; c < x.cols; c++)
            cp_row(&x, r)[c] = (float)self->columns.item[c].number[r];
    name = cp_starts_with(name, "X_") ? name : cp_format(self->join.arena, "X_%s", name);
    self->embedding = (cp_embedding){name, x};
    self->origin = cp_embedding_origin(&self->embedding);
}

cp_status cp_annotation_read(cp_arena *arena, const char *path, const cp_annotate_options *options,
                             cp_annotation **out)
{
    cp_annotation *self = *out = CP_NEW(arena, cp_annotation, 1);
    const cp_table *table = &self->join.table;
    cp_words chosen;
    self->columns_named = options->columns.count > 0;
    CP_TRY(cp_join_begin(arena, path, &options->on, options->features, &self->join));
    CP_TRY(choose_columns(self, options, &chosen));
    self->written = CP_NEW(arena, bool, chosen.count);
    for (int64_t i = 0; i < chosen.count; i++) {
        const int64_t c = cp_table_find(table, chosen.item[i]);
        cp_column column = {.name = chosen.item[i]};
        if (options->embedding)
            CP_TRY(cp_table_numbers(arena, table, c, &column.number));
        cp_columns_add(arena, &self->columns,
                       column.number ? column : cp_table_column(arena, table, c));
    }
    if (options->embedding)
        form_embedding(self, options->embedding);
    return CP_OK;
}

/* True if some item has a row, and none of those has a value. */
static bool is_blank(const cp_column *column, const int32_t *row, int64_t count)
{
    bool any = false;
    for (int64_t i = 0; i < count; i++) {
        if (row[i] >= 0 && (column->flag || (column->text ? !cp_is_missing(column->text[i])
                                                          : !isnan(column->number[i]))))
            return false;
        any |= row[i] >= 0;
    }
    return any;
}

static cp_status annotate_column(cp_annotation *self, cp_block *block, const char *place, int64_t c,
                                 const int32_t *row, int64_t count, cp_block *added)
{
    cp_column column = cp_column_take(block->scratch, &self->columns.item[c], row, count);
    const char *name = cp_column_frame(block->scratch, place, column.name);
    const cp_frame *old = cp_block_find(block, name);
    const cp_frame *reserved = cp_block_find(block, CP_NAME(block, "%s/%s", place, column.name));
    int64_t changed = count, listed = 0;
    if (reserved && reserved != old) { /* such as the names of features, which need no copy */
        cp_column trial = cp_column_take(block->scratch, &self->columns.item[c], row, count);
        CP_TRY(cp_revise_column(block, reserved, row, &trial, &changed));
    }
    if (!reserved && strcmp(place, "obs") == 0 && strcmp(column.name, "batch") == 0 &&
        column.text) {
        changed = 0; /* a block of one batch has only its name */
        for (int64_t i = 0; i < count; i++)
            changed += row[i] >= 0 && strcmp(column.text[i], block->name) != 0;
    }
    if (old && changed > 0)
        CP_TRY(cp_revise_column(block, old, row, &column, &changed));
    /* `show features` pads one modality with the columns of another. */
    if (changed == 0 || (!old && self->join.features && is_blank(&column, row, count)))
        return CP_OK;
    for (int64_t i = 0; i < count; i++)
        listed += row[i] >= 0;
    if (old && cp_frame_has_role(old, CP_ROLE_CLUSTERS) && listed < count &&
        self->columns.item[c].number && self->columns.count > 1 && !self->columns_named)
        return cp_fail("%s: its numbers in \"%s\" are for only some cells, and would pass for the "
                       "clusters of the others; name the columns to add with --columns",
                       self->join.table.path, column.name);
    cp_put_column(added, name, &column, count);
    self->written[c] = true;
    return CP_OK;
}

static cp_status annotate_embedding(cp_annotation *self, cp_block *block, const int32_t *row)
{
    const cp_frame *old =
        cp_block_find(block, cp_embedding_frame(block->scratch, &self->embedding));
    bool same = false;
    if (old)
        CP_TRY(cp_is_same_embedding(block, old, row, &self->embedding, &same));
    if (!same) {
        cp_put_embedding(block, &self->embedding, self->origin, row);
        memset(self->written, true, self->columns.count);
    }
    return CP_OK;
}

/* Every column is compared with the block as it came, since a change drops what was made from it.
 */
static cp_status annotate_place(cp_annotation *self, cp_block *block, const char *place,
                                int64_t count)
{
    int32_t *row = CP_RAW(block->scratch, int32_t, count);
    CP_TRY(cp_join_rows(&self->join, block, place, count, row));
    if (self->embedding.name)
        return annotate_embedding(self, block, row);
    cp_block *added = cp_block_new(block->arena, block->name, block->cells);
    for (int64_t c = 0; c < self->columns.count; c++)
        CP_TRY(annotate_column(self, block, place, c, row, count, added));
    for (int64_t f = 0; f < added->frames; f++)
        cp_block_add(block, added->frame[f]);
    return CP_OK;
}

cp_status cp_annotate(cp_annotation *annotation, cp_block *block)
{
    if (!annotation->join.features)
        return annotate_place(annotation, block, "obs", block->cells);
    const cp_words modalities = cp_block_list(block, "X/");
    for (int64_t m = 0; m < modalities.count; m++) {
        cp_frame *matrix;
        CP_TRY(cp_block_need(block, CP_NAME(block, "X/%s", modalities.item[m]), &matrix));
        CP_TRY(annotate_place(annotation, block, CP_NAME(block, "var/%s", modalities.item[m]),
                              matrix->cols));
    }
    return CP_OK;
}

cp_status cp_annotation_finish(cp_annotation *annotation)
{
    const int64_t columns = annotation->columns.count;
    cp_arena *arena = annotation->join.arena;
    int64_t written = 0;
    for (int64_t c = 0; c < columns; c++)
        written += annotation->written[c];
    if (annotation->embedding.name)
        return cp_join_report(&annotation->join,
                              cp_format(arena, "read an embedding of %" PRId64 " column%s for",
                                        columns, cp_plural(columns)),
                              written ? "" : "; it changed nothing");
    return cp_join_report(
        &annotation->join,
        cp_format(arena, "added %" PRId64 " column%s to", written, cp_plural(written)),
        written < columns ? cp_format(arena, "; %" PRId64 " changed nothing", columns - written)
                          : "");
}
