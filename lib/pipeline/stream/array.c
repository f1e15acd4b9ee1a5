#include "stream/array.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { PIECE_BYTES = 2 << 20 };

static int64_t row_bytes(const cp_array *array)
{
    return array->cols * cp_type_size(array->type);
}

static unsigned char *row_of(const cp_array *array, int64_t row)
{
    return (unsigned char *)array->data + row * row_bytes(array);
}

static bool split_strings(const char *text, int64_t size, const char **out, int64_t count)
{
    const char *end = text + size;
    for (int64_t i = 0; i < count; i++) {
        const char *stop = memchr(text, 0, (size_t)(end - text));
        if (!stop)
            return false;
        out[i] = text;
        text = stop + 1;
    }
    return text == end;
}

static bool are_flags(const unsigned char *bytes, int64_t size)
{
    unsigned char all = 0;
    for (int64_t i = 0; i < size; i++)
        all |= bytes[i];
    return all <= 1;
}

/* Numbers that wait in a file are read straight into their place. */
static cp_status decode_piece(cp_arena *arena, const cp_frame *frame, const cp_piece *piece,
                              const cp_array *out)
{
    const bool text = frame->kind == CP_STRINGS;
    int64_t size = piece->payload.bytes;
    unsigned char *place = text ? CP_RAW(arena, unsigned char, size) : row_of(out, piece->first);
    const unsigned char *bytes;
    CP_TRY(cp_piece_bytes(frame, piece, arena, &place, &size, &bytes));
    if (bytes != place)
        memcpy(place, bytes, (size_t)size);
    const bool sound = text ? split_strings((const char *)place, size,
                                            (const char **)out->data + piece->first, piece->count)
                            : frame->type != CP_BOOL || are_flags(place, size);
    return sound ? CP_OK : cp_fail("the stream is damaged: frame %s is malformed", frame->name);
}

cp_status cp_array_decode(cp_arena *arena, const cp_frame *frame, cp_array *out)
{
    if (frame->kind == CP_SPARSE)
        return cp_fail("frame %s is a sparse matrix, which cannot be used here", frame->name);
    *out = (cp_array){frame->type, frame->rows, frame->cols, NULL};
    out->data = cp_resize(arena, NULL, frame->rows, (size_t)row_bytes(out));
    bool failed = false;
#pragma omp parallel for schedule(dynamic) reduction(| : failed) if (frame->pieces > 1)
    for (int64_t p = 0; p < frame->pieces; p++)
        failed |= decode_piece(arena, frame, &frame->piece[p], out) != CP_OK;
    return failed ? CP_FAILED : CP_OK;
}

static void encode_strings(cp_arena *arena, cp_frame *frame, const char *const *text)
{
    char *bytes = NULL;
    int64_t capacity = 0, row = 0;
    do {
        cp_piece piece = {.type = CP_UTF8};
        int64_t size = 0;
        for (; row < frame->rows && size < PIECE_BYTES; row++, piece.count++) {
            const int64_t length = (int64_t)strlen(text[row]) + 1;
            bytes = cp_reserve(arena, bytes, &capacity, size + length, 1);
            memcpy(bytes + size, text[row], (size_t)length);
            size += length;
        }
        piece = cp_piece_store(arena, piece, bytes, size);
        cp_frame_append(arena, frame, &piece);
    } while (row < frame->rows);
    cp_release(bytes);
}

cp_frame *cp_array_encode(cp_arena *arena, const char *name, const cp_array *array)
{
    const cp_kind kind = array->type == CP_UTF8 ? CP_STRINGS : CP_DENSE;
    cp_frame *frame = cp_frame_new(arena, name, kind, array->rows, array->cols);
    if (kind == CP_STRINGS) {
        encode_strings(arena, frame, array->data);
        return frame;
    }
    const int64_t step = CP_MAX(1, PIECE_BYTES / CP_MAX(1, row_bytes(array)));
    const int64_t pieces = CP_MAX(1, (array->rows + step - 1) / step);
    cp_piece *piece = CP_RAW(arena, cp_piece, pieces);
#pragma omp parallel for schedule(dynamic) if (pieces > 1)
    for (int64_t p = 0; p < pieces; p++) {
        const int64_t count = CP_MIN(step, array->rows - p * step);
        piece[p] = cp_piece_store(arena, (cp_piece){.count = count, .type = array->type},
                                  count ? row_of(array, p * step) : NULL, count * row_bytes(array));
    }
    for (int64_t p = 0; p < pieces; p++)
        cp_frame_append(arena, frame, &piece[p]);
    cp_release(piece);
    return frame;
}

double cp_array_number(const cp_array *array, int64_t i)
{
    switch (array->type) {
    case CP_BOOL:
    case CP_U8:
        return ((const uint8_t *)array->data)[i];
    case CP_U16:
        return ((const uint16_t *)array->data)[i];
    case CP_U32:
        return ((const uint32_t *)array->data)[i];
    case CP_I32:
        return ((const int32_t *)array->data)[i];
    case CP_F32:
        return ((const float *)array->data)[i];
    case CP_F64:
        return ((const double *)array->data)[i];
    default:
        return NAN;
    }
}

static void set_number(cp_array *array, int64_t i, double value)
{
    switch (array->type) {
    case CP_BOOL:
        ((bool *)array->data)[i] = value != 0;
        break;
    case CP_U8:
        ((uint8_t *)array->data)[i] = (uint8_t)value;
        break;
    case CP_U16:
        ((uint16_t *)array->data)[i] = (uint16_t)value;
        break;
    case CP_U32:
        ((uint32_t *)array->data)[i] = (uint32_t)value;
        break;
    case CP_I32:
        ((int32_t *)array->data)[i] = (int32_t)value;
        break;
    case CP_F32:
        ((float *)array->data)[i] = (float)value;
        break;
    default:
        ((double *)array->data)[i] = value;
    }
}

const char *cp_array_text(const cp_array *array, int64_t i, char room[CP_NUMBER_SIZE])
{
    if (array->type == CP_UTF8)
        return ((const char **)array->data)[i];
    const double value = cp_array_number(array, i);
    if (array->type == CP_BOOL)
        return value ? "true" : "false";
    if (isnan(value))
        return "";
    if (array->type == CP_F32)
        cp_print_float(room, (float)value);
    else
        cp_print_double(room, value);
    return room;
}

cp_array cp_array_new(cp_arena *arena, cp_type type, int64_t rows, int64_t cols)
{
    cp_array array = {type, rows, cols, cp_alloc(arena, rows * cols, (size_t)cp_type_size(type))};
    for (int64_t i = 0; type >= CP_F32 && i < rows * cols; i++)
        if (type == CP_UTF8)
            ((const char **)array.data)[i] = "";
        else
            set_number(&array, i, NAN);
    return array;
}

cp_array cp_array_convert(cp_arena *arena, const cp_array *array, cp_type type)
{
    if (type == array->type)
        return *array;
    cp_array converted = cp_array_new(arena, type, array->rows, array->cols);
    cp_index *texts = type == CP_UTF8 ? cp_index_new(arena) : NULL;
    for (int64_t i = 0; i < array->rows * array->cols; i++) {
        char room[CP_NUMBER_SIZE];
        if (texts) {
            const int32_t place = cp_index_add(texts, cp_array_text(array, i, room));
            ((const char **)converted.data)[i] = cp_index_names(texts)->item[place];
        } else {
            set_number(&converted, i, cp_array_number(array, i));
        }
    }
    return converted;
}

cp_type cp_common_type(cp_type a, cp_type b)
{
    const cp_type lesser = CP_MIN(a, b), greater = CP_MAX(a, b);
    const bool holds = lesser == greater || lesser <= CP_U16 || greater >= CP_F64;
    return holds ? greater : CP_F64;
}

void cp_array_copy_row(cp_array *target, int64_t to, const cp_array *source, int64_t from)
{
    memcpy(row_of(target, to), row_of(source, from), (size_t)row_bytes(source));
}

cp_array cp_array_take(cp_arena *arena, const cp_array *array, const int32_t *rows, int64_t count)
{
    cp_array taken = {array->type, count, array->cols,
                      cp_resize(arena, NULL, count, (size_t)row_bytes(array))};
    for (int64_t r = 0; r < count; r++)
        cp_array_copy_row(&taken, r, array, rows[r]);
    return taken;
}
