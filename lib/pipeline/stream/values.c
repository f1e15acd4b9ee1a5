#include "stream/values.h"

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

cp_status cp_get_labels(cp_block *block, const char *name, cp_labels *out)
{
    const char **text;
    CP_TRY(cp_get_text(block, name, &text));
    const int64_t rows = cp_block_find(block, name)->rows;
    *out = cp_labels_from_text(block->scratch, text, rows, CP_NATURAL_ORDER);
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
    return frame;
}
