#include "load/columns.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static char *frame_name(cp_arena *arena, const char *place, const char *name, const char *ending)
{
    char *frame = cp_format(arena, "%s/%s%s", place, *name ? name : "unnamed", ending);
    for (char *at = frame + strlen(place) + 1; *at; at++)
        if (*at == '/' || iscntrl((unsigned char)*at))
            *at = '_';
    return frame;
}

const char *cp_column_frame(cp_arena *arena, const char *place, const char *name)
{
    const bool taken = strcmp(place, "obs") == 0
                           ? !strcmp(name, "batch") || !strcmp(name, "barcode")
                           : !strcmp(name, "id") || !strcmp(name, "name") || !strcmp(name, "type");
    return frame_name(arena, place, name, taken ? "_input" : "");
}

const char *cp_free_column_frame(cp_arena *arena, const char *place, const char *name,
                                 const cp_columns *others)
{
    const char *frame = cp_column_frame(arena, place, name);
    const size_t skip = strlen(place) + 1;
    while (strcmp(frame + skip, name) != 0 && cp_columns_find(others, frame + skip))
        frame = cp_format(arena, "%s_input", frame);
    return frame;
}

static const char *flag_text(bool flag)
{
    return flag ? "true" : "false";
}

cp_column cp_column_take(cp_arena *arena, const cp_column *column, const int32_t *row,
                         int64_t count)
{
    cp_column out = {.name = column->name, .categories = column->categories};
    bool gaps = false;
    for (int64_t i = 0; i < count; i++)
        gaps |= row[i] < 0;
    if (column->number) {
        out.number = CP_RAW(arena, double, count);
        for (int64_t i = 0; i < count; i++)
            out.number[i] = row[i] < 0 ? NAN : column->number[row[i]];
    } else if (column->flag && !gaps) {
        out.flag = CP_RAW(arena, bool, count);
        for (int64_t i = 0; i < count; i++)
            out.flag[i] = column->flag[row[i]];
    } else {
        out.text = CP_RAW(arena, const char *, count);
        for (int64_t i = 0; i < count; i++)
            out.text[i] = row[i] < 0     ? ""
                          : column->flag ? flag_text(column->flag[row[i]])
                                         : column->text[row[i]];
    }
    return out;
}

uint32_t cp_embedding_origin(const cp_embedding *embedding)
{
    const cp_dense *x = &embedding->values;
    return cp_crc(0, x->value, x->rows * x->cols * (int64_t)sizeof(float)) | 1;
}

const char *cp_embedding_frame(cp_arena *arena, const cp_embedding *embedding)
{
    return frame_name(arena, "obsm", embedding->name, "");
}

static bool is_layout(const char *name)
{
    static const char *const words[] = {"umap", "tsne", "draw_graph", "spatial", "phate", "mde"};
    for (int i = 0; i < CP_LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

void cp_put_embedding(cp_block *block, const cp_embedding *embedding, uint32_t origin,
                      const int32_t *row)
{
    cp_dense part = cp_dense_new(block->scratch, block->cells, embedding->values.cols);
    for (int64_t i = 0; i < part.rows; i++)
        for (int64_t j = 0; j < part.cols; j++)
            cp_row(&part, i)[j] = row[i] < 0 ? NAN : cp_row(&embedding->values, row[i])[j];
    cp_frame *frame = cp_put_dense(block, cp_embedding_frame(block->scratch, embedding), &part);
    frame->role = is_layout(embedding->name) ? CP_ROLE_LAYOUT : CP_ROLE_EMBEDDING;
    frame->origin = origin;
    cp_release(part.value);
}
