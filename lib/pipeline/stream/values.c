#include "stream/values.h"

#include "base/order.h"
#include "stream/sparse.h"

#include <math.h>
#include <string.h>

static cp_status use(cp_block *block, const char *name, cp_frame **out)
{
    CP_TRY(cp_block_need(block, name, out));
    (*out)->used = true;
    return CP_OK;
}

static cp_status refuse(const cp_block *block, const char *name, const char *fault)
{
    if (cp_starts_with(name, "obs/"))
        return cp_fail("cell column \"%s\" of %s %s", name + strlen("obs/"), cp_block_title(block),
                       fault);
    return cp_fail("frame %s of %s %s", name, cp_block_title(block), fault);
}

cp_status cp_get_array(cp_block *block, const char *name, cp_array *out)
{
    cp_frame *frame;
    CP_TRY(use(block, name, &frame));
    return cp_array_decode(block->scratch, frame, out);
}

static cp_status get_numbers(cp_block *block, const char *name, cp_type type, cp_array *out)
{
    cp_array stored;
    CP_TRY(cp_get_array(block, name, &stored));
    if (stored.type == CP_UTF8)
        return refuse(block, name, "holds text, not numbers");
    const bool check = type < CP_F32 && cp_common_type(type, stored.type) != type;
    for (int64_t i = 0; check && i < stored.rows * stored.cols; i++) {
        const double value = cp_array_number(&stored, i);
        if (!(fabs(value) <= INT32_MAX) || value != floor(value))
            return refuse(block, name, "has a value that is missing or not a whole number");
    }
    *out = cp_array_convert(block->scratch, &stored, type);
    if (out->data != stored.data)
        cp_release(stored.data);
    return CP_OK;
}

cp_status cp_get_doubles(cp_block *block, const char *name, double **out)
{
    cp_array array;
    CP_TRY(get_numbers(block, name, CP_F64, &array));
    *out = array.data;
    return CP_OK;
}

cp_status cp_get_ints(cp_block *block, const char *name, int32_t **out)
{
    cp_array array;
    CP_TRY(get_numbers(block, name, CP_I32, &array));
    *out = array.data;
    return CP_OK;
}

cp_status cp_get_flags(cp_block *block, const char *name, bool **out)
{
    cp_array array;
    CP_TRY(get_numbers(block, name, CP_BOOL, &array));
    *out = array.data;
    return CP_OK;
}

cp_status cp_get_dense(cp_block *block, const char *name, cp_dense *out)
{
    cp_array array;
    CP_TRY(get_numbers(block, name, CP_F32, &array));
    *out = (cp_dense){array.rows, array.cols, array.data};
    return CP_OK;
}

cp_status cp_get_text(cp_block *block, const char *name, const char ***out)
{
    cp_array stored;
    CP_TRY(cp_get_array(block, name, &stored));
    if (stored.cols != 1)
        return refuse(block, name, "is not a single column");
    *out = cp_array_convert(block->scratch, &stored, CP_UTF8).data;
    return CP_OK;
}

cp_labels cp_labels_in_order(cp_arena *arena, const char *const *text, int64_t count,
                             const cp_words *order)
{
    cp_labels labels = cp_labels_from_text(arena, text, count, CP_NATURAL_ORDER);
    if (cp_is_sorted(order, strverscmp))
        return labels;
    cp_arena *scratch = cp_arena_new(arena);
    cp_index *rank = cp_index_new(scratch);
    for (int64_t i = 0; i < order->count; i++)
        cp_index_add(rank, order->item[i]);
    double *key = CP_RAW(scratch, double, labels.levels);
    for (int32_t l = 0; l < labels.levels; l++)
        key[l] = cp_index_add(rank, labels.name[l]);
    const int32_t *old = cp_order(scratch, key, labels.levels);
    const char **name = CP_COPY(scratch, const char *, labels.name, labels.levels);
    const int64_t *size = CP_COPY(scratch, int64_t, labels.size, labels.levels);
    int32_t *level = CP_RAW(scratch, int32_t, labels.levels);
    for (int32_t l = 0; l < labels.levels; l++) {
        level[old[l]] = l;
        labels.name[l] = name[old[l]];
        labels.size[l] = size[old[l]];
    }
    for (int64_t i = 0; i < count; i++)
        labels.code[i] = labels.code[i] < 0 ? -1 : level[labels.code[i]];
    cp_arena_free(scratch);
    return labels;
}

cp_categories cp_get_categories(const cp_block *block, const char *column)
{
    const cp_frame *frame = cp_block_find(block, CP_NAME(block, "obs/%s", column));
    return frame ? frame->categories : (cp_categories){0};
}

cp_status cp_get_labels(cp_block *block, const char *name, cp_labels *out)
{
    const char **text;
    CP_TRY(cp_get_text(block, name, &text));
    const cp_frame *frame = cp_block_find(block, name);
    *out = cp_labels_in_order(block->scratch, text, frame->rows, &frame->categories.names);
    return CP_OK;
}

static cp_status use_sparse(cp_block *block, const char *name, cp_frame **out)
{
    CP_TRY(use(block, name, out));
    return (*out)->kind == CP_SPARSE ? CP_OK : refuse(block, name, "is not a sparse matrix");
}

cp_status cp_get_rows(cp_block *block, const char *name, const cp_rows **out)
{
    cp_frame *frame;
    CP_TRY(use_sparse(block, name, &frame));
    *out = cp_sparse_decode(block->scratch, frame);
    return CP_OK;
}

cp_status cp_get_sparse(cp_block *block, const char *name, cp_sparse *out)
{
    cp_frame *frame;
    CP_TRY(use_sparse(block, name, &frame));
    return cp_sparse_decode_all(block->scratch, frame, out);
}

cp_frame *cp_put_array(cp_block *block, const char *name, const cp_array *array)
{
    cp_frame *frame = cp_array_encode(block->arena, name, array);
    cp_block_add(block, frame);
    return frame;
}

cp_frame *cp_put_doubles(cp_block *block, const char *name, const double *values, int64_t rows,
                         int64_t cols)
{
    return cp_put_array(block, name, &(cp_array){CP_F64, rows, cols, (void *)values});
}

cp_frame *cp_put_ints(cp_block *block, const char *name, const int32_t *values, int64_t rows,
                      int64_t cols)
{
    int32_t least = 0, most = 0;
    for (int64_t i = 0; i < rows * cols; i++) {
        least = CP_MIN(least, values[i]);
        most = CP_MAX(most, values[i]);
    }
    const cp_array wide = {CP_I32, rows, cols, (void *)values};
    const cp_array narrow = cp_array_convert(block->scratch, &wide, cp_narrowest_type(least, most));
    return cp_put_array(block, name, &narrow);
}

cp_frame *cp_put_flags(cp_block *block, const char *name, const bool *values, int64_t rows)
{
    return cp_put_array(block, name, &(cp_array){CP_BOOL, rows, 1, (void *)values});
}

cp_frame *cp_put_dense(cp_block *block, const char *name, const cp_dense *matrix)
{
    return cp_put_array(block, name,
                        &(cp_array){CP_F32, matrix->rows, matrix->cols, matrix->value});
}

cp_frame *cp_put_text(cp_block *block, const char *name, const char *const *values, int64_t rows)
{
    return cp_put_array(block, name, &(cp_array){CP_UTF8, rows, 1, (void *)values});
}

cp_frame *cp_put_labels(cp_block *block, const char *name, const cp_labels *labels)
{
    const char **text = CP_RAW(block->scratch, const char *, labels->count);
    for (int64_t i = 0; i < labels->count; i++)
        text[i] = labels->code[i] < 0 ? "" : labels->name[labels->code[i]];
    cp_frame *frame = cp_put_text(block, name, text, labels->count);
    cp_release(text);
    const cp_labels distinct =
        cp_labels_from_text(block->scratch, labels->name, labels->levels, CP_FIRST_SEEN);
    const cp_categories order = {{distinct.name, distinct.levels, 0}, false};
    if (!cp_is_sorted(&order.names, strverscmp))
        cp_frame_set_categories(block->arena, frame, &order);
    return frame;
}
