#include "load/annotate.h"

#include "base/log.h"
#include "formats/table.h"
#include "load/columns.h"
#include "stream/cells.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_KEYS = 8 };

struct cp_annotation {
    cp_arena *arena;
    cp_table table;
    bool features;
    int keys;
    const char *key_name[MOST_KEYS];   /* in the stream */
    const char **key_field[MOST_KEYS]; /* the table's columns */
    cp_index *index;                   /* of the rows' keys */
    int32_t *row;                      /* for each distinct key */
    int64_t *uses;                     /* for each row */
    cp_columns columns;
    cp_embedding embedding;
    uint32_t origin;
    int64_t items, matched;
    const char *unmatched; /* the first key that found no row */
};

typedef struct {
    cp_arena *arena;
    char *text;
    int64_t capacity;
} key_buffer;

/* A row's parts, joined. The text lasts until the next call. */
static const char *make_key(key_buffer *key, const char **const *part, int parts, int64_t row,
                            char between)
{
    int64_t size = 0;
    for (int k = 0; k < parts; k++) {
        const int64_t length = (int64_t)strlen(part[k][row]);
        key->text = cp_reserve(key->arena, key->text, &key->capacity, size + length + 1, 1);
        memcpy(key->text + size, part[k][row], length);
        size += length;
        key->text[size++] = (char)(k + 1 < parts ? between : 0);
    }
    return key->text;
}

static cp_status add_key(cp_annotation *self, const char *name, int64_t column)
{
    if (column < 0 && !*self->table.name[0]) /* the row names of R or pandas */
        column = 0;
    if (column < 0)
        return cp_table_lacks(self->arena, &self->table, name);
    if (self->keys == MOST_KEYS)
        return cp_misuse("--on takes at most %d columns", MOST_KEYS);
    self->key_name[self->keys] = name;
    self->key_field[self->keys++] = self->table.field[column];
    return CP_OK;
}

static cp_status choose_keys(cp_annotation *self, const cp_words *on)
{
    const cp_table *table = &self->table;
    for (int64_t k = 0; k < on->count; k++)
        CP_TRY(add_key(self, on->item[k], cp_table_find(table, on->item[k])));
    if (on->count > 0)
        return CP_OK;
    if (self->features) {
        const int64_t id = CP_TABLE_FIND_ANY(table, "id", "gene_id", "gene_ids");
        return id >= 0 ? add_key(self, "id", id)
                       : add_key(self, "name", CP_TABLE_FIND_ANY(table, "name", "symbol", "gene"));
    }
    if (cp_table_find(table, "batch") >= 0)
        CP_TRY(add_key(self, "batch", cp_table_find(table, "batch")));
    return add_key(
        self, "barcode",
        CP_TABLE_FIND_ANY(table, "barcode", "barcodes", "cell_barcode", "cell_id", "cell"));
}

static bool rows_agree(const cp_table *table, int64_t a, int64_t b)
{
    for (int64_t c = 0; c < table->cols; c++)
        if (strcmp(table->field[c][a], table->field[c][b]) != 0)
            return false;
    return true;
}

static cp_status index_rows(cp_annotation *self)
{
    const cp_table *table = &self->table;
    const char **const *part = self->key_field;
    key_buffer key = {.arena = self->arena};
    self->index = cp_index_new(self->arena);
    self->row = CP_RAW(self->arena, int32_t, table->rows);
    self->uses = CP_NEW(self->arena, int64_t, table->rows);
    for (int32_t r = 0, distinct = 0; r < table->rows; r++) {
        for (int k = 0; k < self->keys; k++)
            if (!*part[k][r])
                return cp_fail("%s: line %" PRId64 ": the row has no %s", table->path,
                               table->line[r], self->key_name[k]);
        const int32_t code = cp_index_add(self->index, make_key(&key, part, self->keys, r, '\x1f'));
        if (code == distinct)
            self->row[distinct++] = r;
        else if (!rows_agree(table, self->row[code], r))
            return cp_fail("%s: lines %" PRId64 " and %" PRId64 " are both for %s \"%s\"",
                           table->path, table->line[self->row[code]], table->line[r],
                           self->key_name[self->keys - 1], part[self->keys - 1][r]);
    }
    return CP_OK;
}

static cp_status choose_columns(cp_annotation *self, const cp_words *wanted, bool **out)
{
    const cp_table *table = &self->table;
    bool *chosen = *out = CP_NEW(self->arena, bool, table->cols);
    for (int64_t c = 0; c < table->cols; c++) {
        chosen[c] = wanted->count == 0 && *table->name[c];
        for (int k = 0; k < self->keys; k++)
            chosen[c] &= table->field[c] != self->key_field[k];
    }
    for (int64_t i = 0; i < wanted->count; i++) {
        const int64_t column = cp_table_find(table, wanted->item[i]);
        if (column < 0)
            return cp_table_lacks(self->arena, table, wanted->item[i]);
        chosen[column] = true;
    }
    if (!memchr(chosen, 1, table->cols))
        return cp_fail("%s: has no column to add besides %s", table->path,
                       self->key_name[self->keys - 1]);
    return CP_OK;
}

/* A table of coordinates often carries labels too. */
static cp_status leave_out_text(const cp_table *table, bool *chosen)
{
    bool any = false;
    for (int64_t c = 0; c < table->cols; c++) {
        if (chosen[c] && !cp_table_has_number(table, c)) {
            cp_note("%s: left out column \"%s\", which holds no number", table->path,
                    table->name[c]);
            chosen[c] = false;
        }
        any |= chosen[c];
    }
    return any ? CP_OK : cp_fail("%s: has no column of numbers", table->path);
}

static void form_embedding(cp_annotation *self, const char *name)
{
    cp_dense x = cp_dense_new(self->arena, self->table.rows, self->columns.count);
    for (int64_t r = 0; r < x.rows; r++)
        for (int64_t c = 0; c < x.cols; c++)
            cp_row(&x, r)[c] = (float)self->columns.item[c].number[r];
    name = cp_starts_with(name, "X_") ? name : cp_format(self->arena, "X_%s", name);
    self->embedding = (cp_embedding){name, x};
    self->origin = cp_embedding_origin(&self->embedding);
}

cp_status cp_annotation_read(cp_arena *arena, const char *path, const cp_annotate_options *options,
                             cp_annotation **out)
{
    cp_annotation *self = *out = CP_NEW(arena, cp_annotation, 1);
    const cp_table *table = &self->table;
    bool *chosen;
    self->arena = arena;
    self->features = options->features;
    CP_TRY(cp_read_table(arena, path, &self->table));
    CP_TRY(choose_keys(self, &options->on));
    if (table->rows == 0)
        return cp_fail("%s: no rows follow the header", table->path);
    CP_TRY(index_rows(self));
    CP_TRY(choose_columns(self, &options->columns, &chosen));
    if (options->embedding && options->columns.count == 0)
        CP_TRY(leave_out_text(table, chosen));
    for (int64_t c = 0; c < table->cols; c++) {
        cp_column column = {.name = table->name[c]};
        if (chosen[c] && options->embedding)
            CP_TRY(cp_table_numbers(arena, table, c, &column.number));
        if (chosen[c])
            cp_columns_add(arena, &self->columns,
                           column.number ? column : cp_table_column(arena, table, c));
    }
    if (options->embedding)
        form_embedding(self, options->embedding);
    return CP_OK;
}

static cp_status get_key(cp_block *block, const char *place, const char *name, const char ***out)
{
    if (strcmp(place, "obs") != 0 || strcmp(name, "batch") != 0)
        return cp_get_text(block, CP_NAME(block, "%s/%s", place, name), out);
    cp_labels batches;
    CP_TRY(cp_get_batches(block, &batches));
    *out = cp_column_take(block->scratch, &(cp_column){.text = batches.name}, batches.code,
                          block->cells)
               .text;
    return CP_OK;
}

/* Finds each item's row, or -1. A barcode alone may also be written BATCH_BARCODE, as by `save`. */
static cp_status find_rows(cp_annotation *self, cp_block *block, const char *place, int64_t count,
                           int32_t *row)
{
    const char **part[MOST_KEYS], **whole[2] = {NULL, NULL};
    key_buffer key = {.arena = block->scratch};
    for (int k = 0; k < self->keys; k++)
        CP_TRY(get_key(block, place, self->key_name[k], &part[k]));
    if (self->keys == 1 && strcmp(self->key_name[0], "barcode") == 0 && !self->features) {
        CP_TRY(get_key(block, place, "batch", &whole[0]));
        whole[1] = part[0];
    }
    for (int64_t i = 0; i < count; i++) {
        int32_t code = whole[0] ? cp_index_find(self->index, make_key(&key, whole, 2, i, '_')) : -1;
        if (code < 0)
            code = cp_index_find(self->index, make_key(&key, part, self->keys, i, '\x1f'));
        row[i] = code < 0 ? -1 : self->row[code];
        if (code >= 0)
            self->uses[row[i]]++;
        else if (!self->unmatched)
            self->unmatched =
                cp_format(self->arena, "%s", make_key(&key, part, self->keys, i, ' '));
        self->matched += code >= 0;
    }
    self->items += count;
    return CP_OK;
}

static cp_status keep_earlier_values(cp_block *block, const cp_frame *old, const int32_t *row,
                                     cp_column *column)
{
    if (column->number && old->kind == CP_DENSE && old->type != CP_BOOL) {
        double *earlier;
        CP_TRY(cp_get_doubles(block, old->name, &earlier));
        for (int64_t i = 0; i < old->rows; i++)
            column->number[i] = row[i] < 0 ? earlier[i] : column->number[i];
    } else if (!column->flag) {
        const char **earlier, **text = cp_column_text(block->scratch, column, old->rows);
        CP_TRY(cp_get_text(block, old->name, &earlier));
        for (int64_t i = 0; i < old->rows; i++)
            text[i] = row[i] < 0 ? earlier[i] : text[i];
        *column = (cp_column){.text = text};
    }
    return CP_OK;
}

static cp_status annotate_place(cp_annotation *self, cp_block *block, const char *place,
                                int64_t count)
{
    int32_t *row = CP_RAW(block->scratch, int32_t, count);
    const int64_t missed = self->items - self->matched;
    CP_TRY(find_rows(self, block, place, count, row));
    if (self->embedding.name) {
        cp_put_embedding(block, &self->embedding, self->origin, row);
        return CP_OK;
    }
    for (int64_t c = 0; c < self->columns.count; c++) {
        cp_column column = cp_column_take(block->scratch, &self->columns.item[c], row, count);
        const char *frame = cp_column_frame(block->scratch, place, column.name);
        const cp_frame *old = cp_block_find(block, frame);
        if (old && old->user_supplied && self->items - self->matched > missed)
            CP_TRY(keep_earlier_values(block, old, row, &column));
        cp_put_column(block, frame, &column, count);
    }
    return CP_OK;
}

cp_status cp_annotate(cp_annotation *annotation, cp_block *block)
{
    if (!annotation->features)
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
    const cp_annotation *self = annotation;
    const cp_table *table = &self->table;
    const char *item = self->features ? "feature" : "cell";
    if (self->matched == 0)
        return cp_fail(
            "%s: no row matches a %s by %s: the table has \"%s\", the stream \"%s\"", table->path,
            item,
            cp_words_summary(self->arena, &(cp_words){annotation->key_name, self->keys, 0},
                             MOST_KEYS),
            make_key(&(key_buffer){.arena = self->arena}, self->key_field, self->keys, 0, ' '),
            self->unmatched ? self->unmatched : "");
    int64_t used = 0, shared = 0;
    for (int64_t r = 0; r < table->rows; r++) {
        used += self->uses[r] > 0;
        shared += self->uses[r] > 1;
    }
    cp_note("added %" PRId64 " column%s to %" PRId64 " of %" PRId64 " %ss, from %" PRId64
            " of %" PRId64 " rows",
            self->columns.count, cp_plural(self->columns.count), self->matched, self->items, item,
            used, table->rows);
    if (shared > 0 && self->keys == 1 && strcmp(self->key_name[0], "barcode") == 0)
        cp_warn("%s: %" PRId64 " barcode%s matched cells in several batches; a column \"batch\" "
                "would tell them apart",
                table->path, shared, cp_plural(shared));
    return CP_OK;
}
