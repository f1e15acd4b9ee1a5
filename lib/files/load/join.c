#include "load/join.h"

#include "base/log.h"
#include "load/columns.h"
#include "load/plan.h"
#include "stream/cells.h"

#include <inttypes.h>
#include <string.h>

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

static cp_status add_key(cp_table_join *self, const char *name, int64_t column)
{
    if (column < 0 && !*self->table.name[0]) /* the row names of R or pandas */
        column = 0;
    if (column < 0)
        return cp_table_lacks(self->arena, &self->table, name);
    if (self->keys == CP_MOST_KEYS)
        return cp_misuse("--on takes at most %d columns", CP_MOST_KEYS);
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

static cp_status choose_keys(cp_table_join *self, const cp_words *on)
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

static cp_status index_rows(cp_table_join *self)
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

bool cp_join_has_key(const cp_table_join *self, int64_t column)
{
    for (int k = 0; k < self->keys; k++)
        if (self->table.field[column] == self->key_field[k])
            return true;
    return false;
}

cp_status cp_join_begin(cp_arena *arena, const char *path, const cp_words *on, bool features,
                        cp_table_join *out)
{
    *out = (cp_table_join){.arena = arena, .features = features};
    CP_TRY(cp_read_table(arena, path, &out->table));
    CP_TRY(choose_keys(out, on));
    if (out->table.rows == 0)
        return cp_fail("%s: no rows follow the header", out->table.path);
    return index_rows(out);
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

/* A barcode alone may also be written BATCH_BARCODE, as by `save`. */
cp_status cp_join_rows(cp_table_join *self, cp_block *block, const char *place, int64_t count,
                       int32_t *row)
{
    const char **part[CP_MOST_KEYS], **whole[2] = {NULL, NULL};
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

cp_status cp_join_report(cp_table_join *self, const char *deed, const char *remark)
{
    const cp_table *table = &self->table;
    const char *item = self->features ? "feature" : "cell";
    if (self->matched == 0)
        return cp_fail(
            "%s: no row matches a %s by %s: the table has \"%s\", the stream \"%s\"", table->path,
            item,
            cp_words_summary(self->arena, &(cp_words){self->key_name, self->keys, 0}, CP_MOST_KEYS),
            make_key(&(key_buffer){.arena = self->arena}, self->key_field, self->keys, 0, ' '),
            self->unmatched ? self->unmatched : "");
    int64_t used = 0, shared = 0;
    for (int64_t r = 0; r < table->rows; r++) {
        used += self->uses[r] > 0;
        shared += self->uses[r] > 1;
    }
    cp_note("%s %" PRId64 " of %" PRId64 " %ss, from %" PRId64 " of %" PRId64 " rows%s", deed,
            self->matched, self->items, item, used, table->rows, remark);
    if (shared > 0 && self->keys == 1 && strcmp(self->key_name[0], "barcode") == 0)
        cp_warn("%s: %" PRId64 " barcode%s matched cells in several batches; a column \"batch\" "
                "would tell them apart",
                table->path, shared, cp_plural(shared));
    return CP_OK;
}
