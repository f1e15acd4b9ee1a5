#include "load/restore.h"

#include "formats/saved.h"
#include "stream/subset.h"
#include "stream/values.h"

#include <math.h>
#include <string.h>

typedef struct {
    cp_block *loaded;
    const cp_block *saved;
    cp_block *restored; /* lends its list to `loaded` in the end */
    cp_words changed;
} restoration;

/* "markers", for "uns/markers/p" and for "uns/markers". */
static const char *table_of(cp_arena *arena, const char *name)
{
    name += strlen("uns/");
    return cp_format(arena, "%.*s", (int)strcspn(name, "/"), name);
}

/* Drops one key of a file's uns, with all under it. */
static void drop_entry(cp_block *block, const char *key)
{
    const char *name = CP_NAME(block, CP_UNS_INPUT "%s", key);
    for (int64_t f = block->frames - 1; f >= 0; f--) {
        const char *other = block->frame[f]->name;
        if (cp_starts_with(other, name) && (!other[strlen(name)] || other[strlen(name)] == '|'))
            cp_block_remove(block, block->frame[f]);
    }
}

/* These are scanpy's forms of the graph and the markers, unless scanpy has since written its own.
 */
static void drop_copies(cp_block *block)
{
    static const char *const copies[][2] = {{"neighbors", "snn"},
                                            {"rank_genes_groups", "cellpipe"}};
    for (int i = 0; i < CP_LENGTH(copies); i++) {
        const cp_frame *frame =
            cp_block_find(block, CP_NAME(block, CP_UNS_INPUT "%s|params|method", copies[i][0]));
        cp_array method;
        if (frame && frame->type == CP_UTF8 && frame->rows == 1 &&
            cp_array_decode(block->scratch, frame, &method) == CP_OK &&
            strcmp(*(const char **)method.data, copies[i][1]) == 0)
            drop_entry(block, copies[i][0]);
    }
}

bool cp_drop_saved_tables(cp_block *block, const cp_block *saved)
{
    bool any = false;
    drop_copies(block);
    for (int64_t f = 0; f < saved->frames; f++) {
        const char *name = saved->frame[f]->name;
        if (cp_starts_with(name, "uns/")) {
            drop_entry(block, table_of(block->scratch, name));
            any |= strcmp(name, CP_UNS_HISTORY) != 0;
        }
    }
    return any;
}

static bool can_hold(const cp_array *array, cp_type type)
{
    const double most = type == CP_BOOL  ? 1
                        : type == CP_U8  ? UINT8_MAX
                        : type == CP_U16 ? UINT16_MAX
                        : type == CP_U32 ? UINT32_MAX
                                         : INT32_MAX;
    if (array->type == CP_UTF8 || type == CP_UTF8)
        return array->type == type;
    for (int64_t i = 0; type < CP_F32 && i < array->rows * array->cols; i++) {
        const double value = cp_array_number(array, i);
        if (!(value <= most && value >= (type == CP_I32 ? INT32_MIN : 0)) || value != floor(value))
            return false;
    }
    return true;
}

/* The frame `old` from the columns of `parts`, or NULL if they do not fit. Loadings may be wider
 * than they were, since each modality's were padded to the widest. */
static cp_status rebuild(cp_block *block, const cp_frame *old, cp_frame *const *part, int64_t parts,
                         cp_frame **out)
{
    *out = NULL;
    cp_arena *scratch = cp_arena_new(block->scratch);
    cp_array whole = {0};
    const size_t size = (size_t)cp_type_size(old->type);
    const int64_t width = old->cols / parts;
    for (int64_t p = 0; p < parts; p++) {
        cp_array given;
        if (!part[p] || part[p]->kind == CP_SPARSE || part[p]->rows != old->rows ||
            part[p]->cols < width || (part[p]->cols > width && !cp_starts_with(old->name, "varm/")))
            return CP_OK;
        CP_TRY(cp_array_decode(scratch, part[p], &given));
        if (!can_hold(&given, old->type))
            return CP_OK;
        given = cp_array_convert(scratch, &given, old->type);
        if (p == 0)
            whole = cp_array_new(scratch, old->type, old->rows, old->cols);
        for (int64_t r = 0; r < old->rows; r++)
            memcpy((char *)whole.data + (r * old->cols + p * width) * size,
                   (const char *)given.data + r * given.cols * size, width * size);
    }
    *out = cp_array_encode(block->arena, old->name, &whole);
    cp_arena_free(scratch);
    return CP_OK;
}

/* The order in the file wins if it is not the one that was saved. */
static void restore_header(cp_block *block, cp_frame *frame, const cp_frame *old,
                           const cp_frame *loaded)
{
    const cp_categories given = loaded->categories;
    const cp_labels expected = cp_labels_in_order(block->scratch, given.names.item,
                                                  given.names.count, &old->categories.names);
    bool same = given.ordered == old->categories.ordered;
    for (int64_t i = 0; i < expected.count; i++)
        same &= expected.code[i] == i;
    cp_frame_inherit(block->arena, frame, old);
    if (!same)
        cp_frame_set_categories(block->arena, frame, &given);
}

/* For all but uns. */
static cp_status restore_frame(restoration *self, const cp_frame *old)
{
    cp_block *block = self->loaded;
    const bool graph = cp_starts_with(old->name, "obsp/");
    cp_frame *loaded =
        cp_block_find(block, strcmp(old->name, CP_OBSP_SNN) ? old->name : "obsp/connectivities");
    cp_frame *frame = loaded;
    if (loaded && old->kind != CP_SPARSE &&
        (loaded->type != old->type || loaded->cols != old->cols))
        CP_TRY(rebuild(block, old, &loaded, 1, &frame));
    /* A matrix is cut into pieces anew, so its digest tells nothing. */
    const bool matrix = loaded && old->kind == CP_SPARSE && !graph;
    if (loaded && frame && frame->kind == old->kind &&
        (matrix || cp_frame_digest(frame) == cp_saved_digest(old))) {
        const char *role = loaded->role;
        cp_block_remove(block, loaded);
        restore_header(block, frame, old, loaded);
        frame->name = old->name;
        frame->role = matrix ? role : frame->role;
        cp_block_add(self->restored, frame);
        return CP_OK;
    }
    cp_words_add(block->scratch, &self->changed, old->name);
    if (loaded && strcmp(loaded->name, old->name) == 0) {
        if (cp_starts_with(old->name, "obsm/") || cp_frame_has_role(old, CP_ROLE_CLUSTERS))
            loaded->role = old->role;
        cp_block_remove(block, loaded);
        cp_block_add(self->restored, loaded);
    }
    return CP_OK;
}

/* A table is saved as a data frame, in which a frame of several columns is NAME_1, NAME_2 and so
 * on. A lone column of text is saved as a list. */
static cp_status rebuild_column(cp_block *block, const cp_frame *old, cp_frame **out)
{
    const char *table = table_of(block->scratch, old->name), *column = strrchr(old->name, '/') + 1;
    const char *name = CP_NAME(block, CP_UNS_INPUT "%s|%s", table, column);
    *out = NULL;
    if (old->cols > block->frames)
        return CP_OK;
    cp_frame **part = CP_NEW(block->scratch, cp_frame *, old->cols);
    for (int64_t c = 0; c < old->cols; c++)
        part[c] = cp_block_find(
            block, old->cols > 1 ? CP_NAME(block, "%s_%lld", name, (long long)c + 1) : name);
    if (!part[0] && strcmp(table, column) == 0)
        part[0] = cp_block_find(block, CP_NAME(block, CP_UNS_INPUT "%s", table));
    CP_TRY(rebuild(block, old, part, old->cols, out));
    if (*out && part[0])
        restore_header(block, *out, old, part[0]);
    return CP_OK;
}

/* A table comes back whole or not at all. */
static cp_status restore_table(restoration *self, const char *table)
{
    cp_block *block = self->loaded;
    cp_frame **column = CP_NEW(block->scratch, cp_frame *, self->saved->frames);
    int64_t count = 0;
    for (int64_t f = 0; f < self->saved->frames; f++) {
        const cp_frame *old = self->saved->frame[f];
        if (!cp_starts_with(old->name, "uns/") || old->kind == CP_SPARSE ||
            strcmp(table_of(block->scratch, old->name), table) != 0)
            continue;
        if (!cp_frame_has_role(old, CP_ROLE_MODEL) && !cp_is_batch_table(old->name) &&
            cp_made_from_any(old, &self->changed))
            return CP_OK;
        CP_TRY(rebuild_column(block, old, &column[count]));
        if (!column[count++])
            return CP_OK;
    }
    for (int64_t c = 0; c < count; c++)
        cp_block_add(self->restored, column[c]);
    drop_entry(block, table);
    return CP_OK;
}

/* `save` gives each modality the columns of the others, and scanpy's name for the variable genes.
 */
static bool is_padding(const restoration *self, const cp_frame *frame)
{
    cp_arena *arena = self->loaded->scratch;
    const char *column = strrchr(frame->name, '/') + 1;
    const int place = (int)strcspn(frame->name, "/");
    const char *modality = cp_frame_modality(arena, frame);
    if (!*modality || cp_starts_with(frame->name, "X/") ||
        !cp_block_find(self->restored, cp_format(arena, "X/%s", modality)))
        return false;
    if (strcmp(column, "highly_variable") != 0)
        return cp_block_newest(self->saved,
                               cp_format(arena, "%.*s/*/%s", place, frame->name, column), NULL);
    const cp_frame *variable =
        cp_block_find(self->restored, cp_format(arena, CP_VAR_VARIABLE("%s"), modality));
    return variable ? cp_frame_digest(variable) == cp_frame_digest(frame)
                    : cp_block_newest(self->saved, CP_VAR_VARIABLE("*"), NULL) != NULL;
}

cp_status cp_restore_frames(cp_block *block, const cp_block *saved)
{
    restoration self = {block, saved, cp_block_new(block->arena, block->name, block->cells), {0}};
    cp_index *tables = cp_index_new(block->scratch);
    for (int64_t f = 0; f < saved->frames; f++) {
        const cp_frame *old = saved->frame[f];
        const int64_t known = cp_index_names(tables)->count;
        if (cp_frame_axis(old) != CP_NO_AXIS) {
            /* The user's own graph gave way to that of `snn`. */
            if (strcmp(old->name, "obsp/connectivities") != 0 || !cp_block_find(saved, CP_OBSP_SNN))
                CP_TRY(restore_frame(&self, old));
        } else if (cp_starts_with(old->name, "uns/") &&
                   cp_index_add(tables, table_of(block->scratch, old->name)) == known) {
            CP_TRY(restore_table(&self, cp_index_names(tables)->item[known]));
        }
    }
    drop_copies(block);
    for (int64_t f = 0; f < block->frames; f++)
        if (!is_padding(&self, block->frame[f]))
            cp_block_add(self.restored, block->frame[f]);
    block->frame = self.restored->frame;
    block->frames = self.restored->frames;
    block->frame_capacity = self.restored->frame_capacity;
    block->dropped = (cp_words){0};
    return CP_OK;
}
