#include "hdf5/array.h"

#include <libdeflate.h>
#include <lzf.h>

enum { I8, U8, I16, U16, I32, U32, I64, F32, F64, FORMATS };

static const int format_size[FORMATS] = {1, 1, 2, 2, 4, 4, 8, 4, 8};

static hid_t format_type(int format)
{
    const hid_t type[FORMATS] = {H5T_NATIVE_INT8,   H5T_NATIVE_UINT8, H5T_NATIVE_INT16,
                                 H5T_NATIVE_UINT16, H5T_NATIVE_INT32, H5T_NATIVE_UINT32,
                                 H5T_NATIVE_INT64,  H5T_NATIVE_FLOAT, H5T_NATIVE_DOUBLE};
    return type[format];
}

/* Lists the filters if all can be undone here. */
static void find_filters(cp_h5_array *array)
{
    const hid_t creation = array->layout.creation;
    const int count = H5Pget_nfilters(creation);
    unsigned unfiltered_edges = 0;
    H5Pget_chunk_opts(creation, &unfiltered_edges);
    if (count > CP_H5_MOST_FILTERS || unfiltered_edges)
        return;
    for (int i = 0; i < count; i++) {
        const H5Z_filter_t id = H5Pget_filter2(creation, i, NULL, NULL, NULL, 0, NULL, NULL);
        if (id != H5Z_FILTER_DEFLATE && id != CP_H5_LZF && id != H5Z_FILTER_SHUFFLE)
            return;
        array->filter[i] = id;
    }
    array->filters = count;
}

cp_status cp_h5_array_open(cp_arena *arena, cp_h5 dataset, int rank, cp_h5_array *out)
{
    *out = (cp_h5_array){.node = dataset};
    CP_TRY(cp_h5_describe(arena, dataset, &out->layout));
    const hid_t type = out->layout.type;
    const H5T_class_t class = H5Tget_class(type);
    if (out->layout.rank != rank ||
        (class != H5T_INTEGER && class != H5T_FLOAT && class != H5T_ENUM))
        return cp_h5_fail(dataset, "is not a %s of numbers", rank == 1 ? "list" : "matrix");

    hsize_t tile[2] = {1, 1};
    if (H5Pget_layout(out->layout.creation) == H5D_CHUNKED) {
        CP_TRY(cp_h5_check(dataset, H5Pget_chunk(out->layout.creation, rank, tile)));
        out->filtered = H5Pget_nfilters(out->layout.creation) > 0;
    }
    if (tile[0] == 0 || tile[1] == 0 || (double)tile[0] * (double)tile[1] > UINT32_MAX)
        return cp_h5_fail(dataset, "has chunks of an impossible size");
    out->tile_rows = (int64_t)tile[0];
    out->tile_cols = (int64_t)tile[1];

    while (out->format < FORMATS && H5Tequal(type, format_type(out->format)) <= 0)
        out->format++;
    if (out->format == FORMATS)
        out->format = class == H5T_FLOAT ? F64 : I64;
    else if (out->filtered)
        find_filters(out);
    return CP_OK;
}

#define CONVERT(format, type, result)                                                              \
    case format:                                                                                   \
        for (int64_t i = 0; i < count; i++) {                                                      \
            const type x = ((const type *)from)[i];                                                \
            to[i] = (result);                                                                      \
        }                                                                                          \
        break

CP_VECTORISED static void to_floats(int format, const void *restrict from, int64_t count, void *out)
{
    float *restrict to = out;
    switch (format) {
        CONVERT(I8, int8_t, x);
        CONVERT(U8, uint8_t, x);
        CONVERT(I16, int16_t, x);
        CONVERT(U16, uint16_t, x);
        CONVERT(I32, int32_t, (float)x);
        CONVERT(U32, uint32_t, (float)x);
        CONVERT(I64, int64_t, (float)x);
        CONVERT(F32, float, x);
        CONVERT(F64, double, (float)x);
    }
}

CP_VECTORISED static void to_indices(int format, const void *restrict from, int64_t count,
                                     void *out)
{
    int32_t *restrict to = out;
    switch (format) {
        CONVERT(I8, int8_t, (int32_t)x);
        CONVERT(U8, uint8_t, x);
        CONVERT(I16, int16_t, x);
        CONVERT(U16, uint16_t, x);
        CONVERT(I32, int32_t, x);
        CONVERT(U32, uint32_t, x > INT32_MAX ? -1 : (int32_t)x);
        CONVERT(I64, int64_t, (uint64_t)x > INT32_MAX ? -1 : (int32_t)x);
    }
}

CP_INLINE void interleave(const unsigned char *restrict from, int64_t count, int size,
                          unsigned char *restrict to)
{
    for (int64_t i = 0; i < count; i++)
        for (int byte = 0; byte < size; byte++)
            to[i * size + byte] = from[byte * count + i];
}

/* The shuffle filter stores every element's first byte, then every second byte, and so on. */
CP_VECTORISED static void unshuffle(const unsigned char *from, int64_t count, int size,
                                    unsigned char *to)
{
    if (size == 8)
        interleave(from, count, 8, to);
    else if (size == 4)
        interleave(from, count, 4, to);
    else
        interleave(from, count, size, to);
}

/* One call's working state. Both results, floats and indices, take four bytes. */
typedef struct {
    const cp_h5_array *array;
    void (*convert)(int format, const void *from, int64_t count, void *to);
    int format; /* of the result */
    cp_arena *scratch;
    unsigned char *buffer[2];
    size_t room; /* in each buffer */
    struct libdeflate_decompressor *inflater;
} reading;

enum { RESULT_SIZE = 4 };

static cp_status library_read(const cp_h5_array *array, cp_h5_box box, void *out)
{
    cp_status status;
#pragma omp critical(hdf5)
    {
        cp_h5_start();
        const hsize_t first[] = {box.row, box.col}, extent[] = {box.rows, box.cols};
        const hid_t wanted = H5Dget_space(array->node.id);
        const hid_t memory = H5Screate_simple(array->layout.rank, extent, NULL);
        H5Sselect_hyperslab(wanted, H5S_SELECT_SET, first, NULL, extent, NULL);
        status = cp_h5_check(array->node, H5Dread(array->node.id, format_type(array->format),
                                                  memory, wanted, H5P_DEFAULT, out));
        H5Sclose(memory);
        H5Sclose(wanted);
    }
    return status;
}

/* Puts a tile's stored bytes in the first buffer, and returns how many; 0 if that failed. */
static size_t fetch_tile(const reading *r, int64_t row, int64_t col, uint32_t *skipped_filters)
{
    const hsize_t corner[] = {row, col};
    const hid_t id = r->array->node.id;
    hsize_t size = 0;
#pragma omp critical(hdf5)
    {
        cp_h5_start();
        if (H5Dget_chunk_storage_size(id, corner, &size) < 0 || size == 0 || size > r->room ||
            H5Dread_chunk(id, H5P_DEFAULT, corner, skipped_filters, r->buffer[0]) < 0)
            size = 0;
    }
    return size;
}

/* Decodes from the first buffer into the second, and returns the new size; 0 if that failed. */
static size_t undo_filter(const reading *r, H5Z_filter_t filter, size_t size)
{
    const int element = format_size[r->array->format];
    if (filter == CP_H5_LZF)
        return lzf_decompress(r->buffer[0], size, r->buffer[1], CP_MIN(r->room, UINT32_MAX));
    if (filter == H5Z_FILTER_SHUFFLE) {
        unshuffle(r->buffer[0], (int64_t)size / element, element, r->buffer[1]);
        return size % element ? 0 : size;
    }
    size_t inflated = 0;
    const enum libdeflate_result result = libdeflate_zlib_decompress(
        r->inflater, r->buffer[0], size, r->buffer[1], r->room, &inflated);
    return result == LIBDEFLATE_SUCCESS ? inflated : 0;
}

static size_t tile_bytes(const cp_h5_array *array)
{
    return (size_t)(array->tile_rows * array->tile_cols * format_size[array->format]);
}

/* Leaves a tile's numbers in the first buffer. */
static cp_status decode_tile(reading *r, int64_t row, int64_t col, bool *stored)
{
    uint32_t skipped = 0;
    size_t size = fetch_tile(r, row, col, &skipped);
    *stored = size > 0;
    for (int i = r->array->filters - 1; i >= 0 && size > 0; i--) {
        if (skipped >> i & 1)
            continue;
        size = undo_filter(r, r->array->filter[i], size);
        unsigned char *const decoded = r->buffer[1];
        r->buffer[1] = r->buffer[0];
        r->buffer[0] = decoded;
    }
    if (*stored && size != tile_bytes(r->array))
        return cp_h5_fail(r->array->node, "the compressed data is damaged");
    return CP_OK;
}

/* Reads the part of `box` that lies in the tile with the given corner. */
static cp_status read_tile(reading *r, int64_t row, int64_t col, cp_h5_box box, char *out)
{
    const cp_h5_array *array = r->array;
    cp_h5_box part = {.row = CP_MAX(row, box.row), .col = CP_MAX(col, box.col)};
    part.rows = CP_MIN(row + array->tile_rows, box.row + box.rows) - part.row;
    part.cols = CP_MIN(col + array->tile_cols, box.col + box.cols) - part.col;

    bool stored;
    CP_TRY(decode_tile(r, row, col, &stored));
    /* The library knows what a tile that was never written stands for. */
    if (!stored)
        CP_TRY(library_read(array, part, r->buffer[0]));
    const int64_t size = format_size[array->format];
    const int64_t stride = stored ? array->tile_cols : part.cols;
    const unsigned char *from =
        r->buffer[0] + (stored ? (part.row - row) * stride + part.col - col : 0) * size;
    out += ((part.row - box.row) * box.cols + part.col - box.col) * RESULT_SIZE;

    if (part.cols == stride && part.cols == box.cols)
        r->convert(array->format, from, part.rows * part.cols, out);
    else
        for (int64_t i = 0; i < part.rows; i++)
            r->convert(array->format, from + i * stride * size, part.cols,
                       out + i * box.cols * RESULT_SIZE);
    return CP_OK;
}

static void free_inflater(void *inflater)
{
    libdeflate_free_decompressor(inflater);
}

static cp_status read_tiles(reading *r, cp_h5_box box, void *out)
{
    const cp_h5_array *array = r->array;
    r->room = tile_bytes(array) + tile_bytes(array) / 16 + 1024; /* compression can expand */
    for (int i = 0; i < 2; i++)
        r->buffer[i] = CP_RAW(r->scratch, unsigned char, (int64_t)r->room);
    r->inflater = libdeflate_alloc_decompressor();
    if (!r->inflater)
        return cp_h5_fail(array->node, "out of memory");
    cp_arena_defer(r->scratch, free_inflater, r->inflater);

    const int64_t down = array->tile_rows, across = array->tile_cols;
    for (int64_t row = box.row / down * down; row < box.row + box.rows; row += down)
        for (int64_t col = box.col / across * across; col < box.col + box.cols; col += across)
            CP_TRY(read_tile(r, row, col, box, out));
    return CP_OK;
}

static cp_status read_box(cp_arena *arena, reading r, cp_h5_box box, void *out)
{
    const cp_h5_array *array = r.array;
    const int64_t count = box.rows * box.cols;
    if (count == 0)
        return CP_OK;
    if (array->filters == 0 && array->format == r.format)
        return library_read(array, box, out);
    r.scratch = cp_arena_new(arena);
    if (array->filters > 0) {
        CP_TRY(read_tiles(&r, box, out));
    } else {
        void *numbers = cp_resize(r.scratch, NULL, count, format_size[array->format]);
        CP_TRY(library_read(array, box, numbers));
        r.convert(array->format, numbers, count, out);
    }
    cp_arena_free(r.scratch);
    return CP_OK;
}

cp_status cp_h5_array_floats(cp_arena *arena, const cp_h5_array *array, cp_h5_box box, float *out)
{
    return read_box(arena, (reading){.array = array, .convert = to_floats, .format = F32}, box,
                    out);
}

cp_status cp_h5_array_indices(cp_arena *arena, const cp_h5_array *array, cp_h5_box box,
                              int32_t *out)
{
    if (array->format >= F32)
        return cp_h5_fail(array->node, "indices must be integers");
    return read_box(arena, (reading){.array = array, .convert = to_indices, .format = I32}, box,
                    out);
}
