#include "formats/dataset.h"

#include "base/limits.h"
#include "base/log.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    cp_row_sink sink;
    void *context;
} receiver;

static cp_status hand_over(const cp_chunk *chunk, void *context)
{
    const receiver *to = context;
    cp_sparse rows = chunk->x;
    return to->sink(&rows, to->context);
}

cp_status cp_hand_over_rows(const cp_rows *matrix, cp_row_sink sink, void *context)
{
    return cp_rows_scan(matrix, hand_over, &(receiver){sink, context});
}

void cp_columns_add(cp_arena *arena, cp_columns *columns, cp_column column)
{
    columns->item =
        cp_reserve(arena, columns->item, &columns->capacity, columns->count + 1, sizeof column);
    columns->item[columns->count++] = column;
}

const cp_column *cp_columns_find(const cp_columns *columns, const char *name)
{
    for (int64_t c = 0; c < columns->count; c++)
        if (strcmp(columns->item[c].name, name) == 0)
            return &columns->item[c];
    return NULL;
}

const char **cp_repeat_text(cp_arena *arena, const char *text, int64_t count)
{
    const char **list = CP_RAW(arena, const char *, count);
    for (int64_t i = 0; i < count; i++)
        list[i] = text;
    return list;
}

const char **cp_column_text(cp_arena *arena, const cp_column *column, int64_t count)
{
    if (column->text)
        return column->text;
    const char **text = CP_RAW(arena, const char *, count);
    char *digits = column->number ? cp_alloc(arena, count, CP_NUMBER_SIZE) : NULL;
    for (int64_t i = 0; i < count; i++) {
        text[i] = digits ? digits + i * CP_NUMBER_SIZE : column->flag[i] ? "true" : "false";
        if (digits && !isnan(column->number[i]))
            cp_print_double(digits + i * CP_NUMBER_SIZE, column->number[i]);
    }
    return text;
}

bool *cp_text_as_flags(cp_arena *arena, const char *const *text, int64_t count)
{
    bool *flag = CP_RAW(arena, bool, count);
    for (int64_t i = 0; i < count; i++) {
        flag[i] = strcasecmp(text[i], "true") == 0;
        if (!flag[i] && strcasecmp(text[i], "false") != 0)
            return NULL;
    }
    return flag;
}

const char **cp_columns_take(cp_arena *arena, cp_columns *columns, const char *name, int64_t rows)
{
    for (int64_t i = 0; i < columns->count; i++) {
        cp_column *column = &columns->item[i];
        if (strcmp(column->name, name) != 0)
            continue;
        const char **text = cp_column_text(arena, column, rows);
        memmove(column, column + 1, (--columns->count - i) * sizeof *column);
        return text;
    }
    return NULL;
}

bool cp_is_chosen_order(const cp_categories *categories)
{
    return categories->ordered || (!cp_is_sorted(&categories->names, strverscmp) &&
                                   !cp_is_sorted(&categories->names, strcmp));
}

cp_frame *cp_put_column(cp_block *block, const char *frame, const cp_column *column, int64_t count)
{
    if (column->number)
        return cp_put_doubles(block, frame, column->number, count, 1);
    if (column->flag)
        return cp_put_flags(block, frame, column->flag, count);
    cp_frame *made = cp_put_text(block, frame, column->text, count);
    const cp_categories *order = &column->categories;
    if (!cp_frame_set_categories(block->arena, made, order) && cp_is_chosen_order(order))
        cp_note("%s: the order of \"%s\" is not kept: its categories are too many, or hold tabs",
                block->name, column->name);
    return made;
}

cp_dataset *cp_dataset_add_part(cp_arena *arena, cp_dataset *first)
{
    while (first->next)
        first = first->next;
    return first->next = CP_NEW(arena, cp_dataset, 1);
}

void cp_dataset_add_embedding(cp_arena *arena, cp_dataset *dataset, cp_embedding embedding)
{
    dataset->embedding = cp_reserve(arena, dataset->embedding, &dataset->embedding_capacity,
                                    dataset->embeddings + 1, sizeof embedding);
    dataset->embedding[dataset->embeddings++] = embedding;
}

cp_status cp_check_shape(const char *path, int64_t cells, int64_t features)
{
    if (cells < 0 || cells > CP_MAX_CELLS)
        return cp_fail("%s: %" PRId64 " cells; the limit is %d", path, cells, CP_MAX_CELLS);
    if (features < 0 || features > CP_MAX_FEATURES)
        return cp_fail("%s: %" PRId64 " features; the limit is %d", path, features,
                       CP_MAX_FEATURES);
    return CP_OK;
}
