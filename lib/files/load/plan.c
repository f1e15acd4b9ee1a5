#include "load/plan.h"

#include "base/limits.h"
#include "base/log.h"
#include "load/columns.h"
#include "text/lines.h"

#include <inttypes.h>
#include <string.h>

static cp_status check_barcodes(const cp_dataset *data)
{
    if (data->cells == 0)
        return cp_fail("%s: holds no cells", data->path);
    for (int64_t i = 0; i < data->cells; i++)
        if (!*data->barcode[i] || !cp_is_utf8(data->barcode[i]))
            return cp_fail("%s: the barcode of cell %" PRId64 " is %s", data->path, i + 1,
                           *data->barcode[i] ? "not UTF-8 text" : "empty");
    return CP_OK;
}

/* CITE-seq-Count leaves out Cell Ranger's "-1", and R turns it into ".1". */
static const char **without_endings(cp_arena *arena, const cp_dataset *data)
{
    const char **bare = CP_COPY(arena, const char *, data->barcode, data->cells);
    for (int64_t i = 0; i < data->cells; i++) {
        const int length = (int)strlen(bare[i]) - 2;
        if (length > 0 && (!strcmp(bare[i] + length, "-1") || !strcmp(bare[i] + length, ".1")))
            bare[i] = cp_format(arena, "%.*s", length, bare[i]);
    }
    return bare;
}

static cp_status match(cp_arena *arena, const cp_dataset *first, const char *const *ours,
                       const char *const *theirs, cp_part *part, int64_t *found)
{
    const char *repeat = cp_first_repeat(ours, first->cells);
    const char *path = repeat ? first->path : part->data->path;
    if (repeat || (repeat = cp_first_repeat(theirs, part->data->cells)))
        return cp_fail("%s: barcode \"%s\" occurs twice, so cells cannot be paired", path, repeat);
    cp_index *index = cp_index_new(arena);
    for (int64_t i = 0; i < part->data->cells; i++)
        cp_index_add(index, theirs[i]);
    for (int64_t i = 0; i < first->cells; i++) {
        part->row[i] = cp_index_find(index, ours[i]);
        *found += part->row[i] >= 0;
    }
    return CP_OK;
}

static cp_status join(cp_arena *arena, const cp_dataset *first, cp_part *part)
{
    const cp_dataset *data = part->data;
    part->row = CP_RAW(arena, int32_t, first->cells);
    part->in_step = data->cells == first->cells;
    for (int32_t i = 0; i < first->cells && part->in_step; i++) {
        part->row[i] = i;
        part->in_step = data == first || strcmp(data->barcode[i], first->barcode[i]) == 0;
    }
    if (part->in_step)
        return CP_OK;
    cp_arena *scratch = cp_arena_new(arena);
    int64_t found = 0;
    CP_TRY(match(scratch, first, first->barcode, data->barcode, part, &found));
    if (found == 0)
        CP_TRY(match(scratch, first, without_endings(scratch, first),
                     without_endings(scratch, data), part, &found));
    cp_arena_free(scratch);
    if (data->features > 0 && found == 0)
        return cp_fail("%s and %s have no barcode in common: one has \"%s\", the other \"%s\"",
                       first->path, data->path, first->barcode[0], data->barcode[0]);
    if (data->optional && found < first->cells)
        cp_note("%s: lacks %" PRId64 " of the %" PRId64 " cells, which get counts of zero",
                data->path, first->cells - found, first->cells);
    if (data->features > 0 && !data->optional && found < CP_MAX(first->cells, data->cells))
        cp_warn("%s: paired %" PRId64 " cells by barcode; left out %" PRId64
                " that it lacks and %" PRId64 " that it alone has",
                data->path, found, first->cells - found, data->cells - found);
    return CP_OK;
}

/* The first cell column of that name; its text is NULL if there is none. Adds the names passed to
 * `others`. */
static cp_column find_column(cp_arena *arena, const cp_plan *plan, const char *name,
                             cp_words *others)
{
    for (const cp_part *part = plan->part; part < plan->part + plan->parts; part++) {
        for (int64_t c = 0; c < part->data->cell_columns.count; c++) {
            const cp_column *column = &part->data->cell_columns.item[c];
            if (strcmp(column->name, name) == 0) {
                const cp_column taken = cp_column_take(arena, column, part->row, plan->cells);
                return (cp_column){.text = cp_column_text(arena, &taken, plan->cells),
                                   .categories = taken.categories};
            }
            cp_words_add(arena, others, column->name);
        }
    }
    return (cp_column){0};
}

static bool is_paired(const cp_plan *plan, int64_t cell)
{
    for (int p = 1; p < plan->parts; p++)
        if (plan->part[p].data->features > 0 && !plan->part[p].data->optional &&
            plan->part[p].row[cell] < 0)
            return false;
    return true;
}

bool cp_are_joined_names(const char *const *name, const char *const *batch,
                         const char *const *barcode, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        const size_t length = strlen(batch[i]);
        if (!*barcode[i] || strncmp(name[i], batch[i], length) != 0 || name[i][length] != '_' ||
            strcmp(name[i] + length + 1, barcode[i]) != 0)
            return false;
    }
    return true;
}

static cp_status split(cp_arena *arena, const char *column, const char *only, cp_plan *plan)
{
    const char *path = plan->part->data->path;
    cp_words others = {0};
    const cp_column found = find_column(arena, plan, column, &others);
    const char **label = found.text;
    if (!label)
        return cp_fail("%s: no cell column \"%s\" to make batches of; it has %s", path, column,
                       others.count ? cp_words_summary(arena, &others, 12) : "none");
    const char **own = find_column(arena, plan, "barcode", &(cp_words){0}).text;
    if (own && cp_are_joined_names(plan->barcode, label, own, plan->cells))
        plan->barcode = own;
    for (int64_t i = 0; i < plan->cells; i++) {
        if (!is_paired(plan, i))
            label[i] = "";
        else if (!label[i][strspn(label[i], " \t")])
            return cp_fail("%s: cell \"%s\" has no value in column \"%s\", and so no batch", path,
                           plan->barcode[i], column);
    }
    plan->batches = cp_is_chosen_order(&found.categories)
                        ? cp_labels_in_order(arena, label, plan->cells, &found.categories.names)
                        : cp_labels_from_text(arena, label, plan->cells, CP_FIRST_SEEN);
    const int32_t levels = plan->batches.levels;
    if (levels > CP_MAX_BATCHES)
        return cp_fail("%s: column \"%s\" would make %d batches; the limit is %d", path, column,
                       levels, CP_MAX_BATCHES);
    if (cp_too_many_batches(levels, plan->cells))
        return cp_fail("%s: column \"%s\" would make %d batches of %" PRId64 " cells, fewer than "
                       "five cells a batch; name a column of samples",
                       path, column, levels, plan->cells);
    if (!only)
        return CP_OK;
    const cp_words names = {plan->batches.name, levels, 0};
    if (cp_words_find(&names, only) < 0)
        return cp_fail("%s: no batch \"%s\"; it has %s", path, only,
                       cp_words_summary(arena, &names, 12));
    for (int64_t i = 0; i < plan->cells; i++)
        label[i] = strcmp(label[i], only) == 0 ? only : "";
    plan->batches = cp_labels_from_text(arena, label, plan->cells, CP_FIRST_SEEN);
    return CP_OK;
}

static void keep_whole(cp_arena *arena, const char *name, cp_plan *plan)
{
    plan->batches = (cp_labels){plan->cells, 1, CP_RAW(arena, int32_t, plan->cells),
                                CP_COPY(arena, const char *, &name, 1), CP_NEW(arena, int64_t, 1)};
    for (int64_t i = 0; i < plan->cells; i++) {
        plan->batches.code[i] = is_paired(plan, i) ? 0 : -1;
        plan->batches.size[0] += plan->batches.code[i] == 0;
    }
}

cp_status cp_plan_cells(cp_arena *arena, const cp_dataset *data, const char *name,
                        const char *column, const char *only, cp_plan *out)
{
    *out = (cp_plan){.cells = data->cells, .barcode = data->barcode};
    for (const cp_dataset *next = data; next; next = next->next) {
        CP_TRY(cp_check_shape(next->path, next->cells, next->features));
        CP_TRY(check_barcodes(next));
        out->part = cp_resize(arena, out->part, out->parts + 1, sizeof(cp_part));
        out->part[out->parts] = (cp_part){.data = next};
        CP_TRY(join(arena, data, &out->part[out->parts++]));
    }
    if (column)
        CP_TRY(split(arena, column, only, out));
    else
        keep_whole(arena, name, out);
    if (out->batches.levels == 0 || out->batches.size[0] == 0)
        return cp_fail("%s: no cell is in every modality", data->path);
    out->members = cp_group_members(arena, out->batches.code, out->cells, out->batches.levels);
    return CP_OK;
}
