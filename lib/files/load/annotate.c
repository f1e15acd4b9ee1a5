#include "load/annotate.h"

#include "base/log.h"
#include "formats/table.h"
#include "load/plan.h"
#include "load/revise.h"
#include "stream/cells.h"
#include "text/records.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_KEYS = 8 };

struct cp_annotation {
    cp_arena *arena;
    cp_table table;
    bool features, columns_named;
    int keys;
    const char *key_name[MOST_KEYS];   /* in the stream */
    const char **key_field[MOST_KEYS]; /* the table's columns */
    cp_index *index;                   /* of the rows' keys */
    int32_t *row;                      /* for each distinct key */
    int64_t *uses;                     /* for each row */
    cp_columns columns;
    bool *written; /* for each of those: it was new, or changed, in some block */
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

/* The cells.tsv of `save` also has each cell as BATCH_BARCODE. That name fits both the stream that
 * was saved and the folder, loaded again. */
static bool has_joined_names(const cp_table *table)
{
    const int64_t cell = cp_table_find(table, "cell"), batch = cp_table_find(table, "batch"),
                  barcode = cp_table_find(table, "barcode");
    return cell >= 0 && batch >= 0 && barcode >= 0 &&
           cp_are_joined_names(table->field[cell], table->field[batch], table->field[barcode],
                               table->rows);
}

static cp_status choose_keys(cp_annotation *self, const cp_words *on)
{
    const cp_table *table = &self->table;
    for (int64_t k = 0; k < on->count; k++)
        CP_TRY(add_key(self, on->item[k], cp_table_find(table, on->item[k])));
    if (on->count > 0)
        return CP_OK;
    if (!self->features && has_joined_names(table)) {
        table->name[cp_table_find(table, "batch")] = "batch"; /* whatever their letter case */
        table->name[cp_table_find(table, "barcode")] = "barcode";
        return add_key(self, "barcode", cp_table_find(table, "cell"));
    }
    if (cp_table_find(table, "batch") >= 0 &&
        (!self->features || cp_table_find(table, "modality") >= 0))
        CP_TRY(add_key(self, "batch", cp_table_find(table, "batch")));
    if (self->features) {
        if (self->keys > 0) /* the table of `show features` */
            CP_TRY(add_key(self, "modality", cp_table_find(table, "modality")));
        const int64_t id = CP_TABLE_FIND_ANY(table, "id", "gene_id", "gene_ids");
        return id >= 0 ? add_key(self, "id", id)
                       : add_key(self, "name", CP_TABLE_FIND_ANY(table, "name", "symbol", "gene"));
    }
    return add_key(self, "barcode",
                   CP_TABLE_FIND_ANY(table, "barcode", "barcodes", "cell_barcode", "cell_id",
                                     "cell", "cell_index", "bc_wells"));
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

static bool is_key(const cp_annotation *self, int64_t column)
{
    for (int k = 0; k < self->keys; k++)
        if (self->table.field[column] == self->key_field[k])
            return true;
    return false;
}

/* Those that the user named, in that order, or else all but the keys. */
static cp_status choose_columns(cp_annotation *self, const cp_annotate_options *options,
                                cp_words *out)
{
    const cp_table *table = &self->table;
    *out = (cp_words){0};
    for (int64_t i = 0; i < options->columns.count; i++) {
        const int64_t column = cp_table_find(table, options->columns.item[i]);
        if (column < 0)
            return cp_table_lacks(self->arena, table, options->columns.item[i]);
        if (cp_words_find(out, table->name[column]) < 0)
            cp_words_add(self->arena, out, table->name[column]);
    }
    for (int64_t c = 0; !self->columns_named && c < table->cols; c++) {
        if (!*table->name[c] || is_key(self, c))
            continue;
        /* A table of coordinates often carries labels too. */
        if (options->embedding && !cp_table_has_number(table, c))
            cp_note("%s: left out column \"%s\", which holds no number", table->path,
                    table->name[c]);
        else
            cp_words_add(self->arena, out, table->name[c]);
    }
    if (out->count == 0)
        return cp_fail("%s: has no column %s besides %s", table->path,
                       options->embedding ? "of numbers" : "to add",
                       self->key_name[self->keys - 1]);
    return CP_OK;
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
    cp_words chosen;
    self->columns_named = options->columns.count > 0;
    self->arena = arena;
    self->features = options->features;
    CP_TRY(cp_read_table(arena, path, &self->table));
    CP_TRY(choose_keys(self, &options->on));
    if (table->rows == 0)
        return cp_fail("%s: no rows follow the header", table->path);
    CP_TRY(index_rows(self));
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

static cp_status get_key(cp_block *block, const char *place, const char *name, int64_t count,
                         const char ***out)
{
    const bool batch = strcmp(name, "batch") == 0;
    if (cp_starts_with(place, "var/") && (batch || strcmp(name, "modality") == 0) &&
        !cp_block_find(block, CP_NAME(block, "%s/%s", place, name))) {
        *out = cp_repeat_text(block->scratch, batch ? block->name : place + strlen("var/"), count);
        return CP_OK;
    }
    if (strcmp(place, "obs") != 0 || !batch)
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
        CP_TRY(get_key(block, place, self->key_name[k], count, &part[k]));
    if (self->keys == 1 && strcmp(self->key_name[0], "barcode") == 0 && !self->features) {
        CP_TRY(get_key(block, place, "batch", count, &whole[0]));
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
    if (changed == 0 || (!old && self->features && is_blank(&column, row, count)))
        return CP_OK;
    for (int64_t i = 0; i < count; i++)
        listed += row[i] >= 0;
    if (old && cp_frame_has_role(old, CP_ROLE_CLUSTERS) && listed < count &&
        self->columns.item[c].number && self->columns.count > 1 && !self->columns_named)
        return cp_fail("%s: its numbers in \"%s\" are for only some cells, and would pass for the "
                       "clusters of the others; name the columns to add with --columns",
                       self->table.path, column.name);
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
    CP_TRY(find_rows(self, block, place, count, row));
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
    int64_t written = 0;
    for (int64_t c = 0; c < self->columns.count; c++)
        written += self->written[c];
    const int64_t same = self->columns.count - written;
    cp_note("added %" PRId64 " column%s to %" PRId64 " of %" PRId64 " %ss, from %" PRId64
            " of %" PRId64 " rows%s",
            written, cp_plural(written), self->matched, self->items, item, used, table->rows,
            same ? cp_format(self->arena, "; %" PRId64 " changed nothing", same) : "");
    if (shared > 0 && self->keys == 1 && strcmp(self->key_name[0], "barcode") == 0)
        cp_warn("%s: %" PRId64 " barcode%s matched cells in several batches; a column \"batch\" "
                "would tell them apart",
                table->path, shared, cp_plural(shared));
    return CP_OK;
}
