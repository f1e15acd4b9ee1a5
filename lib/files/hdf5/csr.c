/* Writing a sparse matrix of any size. Whole tiles go to the file directly, past the library's
 * cache and filters, and are compressed on all threads. */
#include "hdf5/write.h"

#include "base/log.h"
#include "text/deflate.h"

#include <string.h>

enum {
    TILE_VALUES = 1 << 16,
    VALUE_SIZE = 4,  /* of an index, and of a value */
    GZIP_TILES = 32, /* compressed at once */
    GZIP_LEVEL = 1,  /* for whoever appends */
};

/* A dataset that grows at its end. */
typedef struct {
    cp_h5_writer *writer;
    hid_t group, type, dataset; /* the dataset is made when the first tile is ready */
    const char *name;
    char *waiting, *packed; /* room for `capacity` values in each */
    int64_t count, capacity, written;
} growing_list;

static growing_list begin_list(cp_h5_writer *writer, hid_t group, const char *name, hid_t type)
{
    const int64_t capacity = (int64_t)TILE_VALUES * (writer->gzip ? GZIP_TILES : 1);
    return (growing_list){.writer = writer,
                          .group = group,
                          .type = type,
                          .name = name,
                          .waiting = cp_resize(writer->arena, NULL, capacity, VALUE_SIZE),
                          .packed = cp_resize(writer->arena, NULL, capacity, VALUE_SIZE),
                          .capacity = capacity};
}

/* Indices shrink by half once their bytes are sorted by place. Values repeat whole, and would not.
 */
static bool is_shuffled(hid_t type)
{
    return type == H5T_NATIVE_INT32;
}

/* Every part of a matrix can grow, so that anndata can append cells to it. */
static hid_t create_list(cp_h5_writer *writer, hid_t group, const char *name, hid_t type,
                         hsize_t tile, bool gzip)
{
    const hid_t space = H5Screate_simple(1, &(hsize_t){0}, &(hsize_t){H5S_UNLIMITED});
    const hid_t creation = cp_h5_timeless_dataset();
    H5Pset_chunk(creation, 1, &tile);
    if (gzip && is_shuffled(type))
        H5Pset_shuffle(creation);
    if (gzip)
        H5Pset_deflate(creation, GZIP_LEVEL);
    const hid_t dataset = cp_h5_wrote(
        writer, H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Pclose(creation);
    H5Sclose(space);
    return dataset;
}

static void put_starts(cp_h5_writer *writer, hid_t group, const int64_t *start, hsize_t count)
{
    if (writer->status != CP_OK)
        return;
    const hid_t stored = start[count - 1] > INT32_MAX ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
    const hid_t dataset =
        create_list(writer, group, "indptr", stored, CP_MIN(count, TILE_VALUES), false);
    cp_h5_wrote(writer, H5Dset_extent(dataset, &count));
    cp_h5_wrote(writer, H5Dwrite(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, start));
    cp_h5_wrote(writer, H5Dclose(dataset));
}

CP_VECTORISED static void shuffle(const char *restrict from, int64_t count, char *restrict to)
{
    for (int64_t i = 0; i < count; i++)
        for (int byte = 0; byte < VALUE_SIZE; byte++)
            to[byte * count + i] = from[i * VALUE_SIZE + byte];
}

/* The compressed size, or 0 if that would be no smaller. */
static size_t pack_tile(cp_arena *arena, bool shuffled, const char *plain, int64_t bytes,
                        char *packed)
{
    char *sorted = shuffled ? CP_RAW(arena, char, bytes) : NULL;
    if (sorted)
        shuffle(plain, bytes / VALUE_SIZE, sorted);
    const size_t size = cp_deflate(CP_ZLIB, sorted ? sorted : plain, bytes, packed, bytes);
    cp_release(sorted);
    return size;
}

static void write_waiting(growing_list *list)
{
    cp_h5_writer *writer = list->writer;
    const int64_t tile =
        list->written > 0 ? TILE_VALUES : CP_MIN(TILE_VALUES, CP_MAX(list->count, 1));
    const int64_t tiles = (list->count + tile - 1) / tile, bytes = tile * VALUE_SIZE;
    memset(list->waiting + list->count * VALUE_SIZE, 0, (tiles * tile - list->count) * VALUE_SIZE);
    size_t packed_size[GZIP_TILES] = {0};
    if (writer->gzip) {
        const bool shuffled = is_shuffled(list->type);
#pragma omp parallel for schedule(dynamic)
        for (int64_t t = 0; t < tiles; t++)
            packed_size[t] = pack_tile(writer->arena, shuffled, list->waiting + t * bytes, bytes,
                                       list->packed + t * bytes);
    }

    cp_h5_start();
    if (list->written == 0)
        list->dataset =
            create_list(writer, list->group, list->name, list->type, tile, writer->gzip);
    cp_h5_reserve(writer);
    const hsize_t length = list->written + list->count;
    cp_h5_wrote(writer, H5Dset_extent(list->dataset, &length));
    for (int64_t t = 0; t < tiles && writer->status == CP_OK; t++) {
        const hsize_t corner = list->written + t * tile;
        const bool packed = packed_size[t] > 0;
        const uint32_t skipped_filters =
            writer->gzip && !packed ? (is_shuffled(list->type) ? 3 : 1) : 0;
        cp_h5_wrote(writer, H5Dwrite_chunk(list->dataset, H5P_DEFAULT, skipped_filters, &corner,
                                           packed ? packed_size[t] : (size_t)bytes,
                                           (packed ? list->packed : list->waiting) + t * bytes));
    }
    list->written += list->count;
    list->count = 0;
}

static void append(growing_list *list, const void *values, int64_t count)
{
    for (int64_t done = 0; done < count && list->writer->status == CP_OK;) {
        const int64_t taken = CP_MIN(count - done, list->capacity - list->count);
        memcpy(list->waiting + list->count * VALUE_SIZE, (const char *)values + done * VALUE_SIZE,
               taken * VALUE_SIZE);
        done += taken;
        list->count += taken;
        if (list->count == list->capacity)
            write_waiting(list);
    }
}

static void end_list(growing_list *list)
{
    if (list->writer->status == CP_OK)
        write_waiting(list);
    if (list->writer->status == CP_OK)
        cp_h5_wrote(list->writer, H5Dclose(list->dataset));
    cp_release(list->waiting);
    cp_release(list->packed);
}

/* One pass over the matrix writes either list, or both. */
typedef struct {
    cp_h5_writer *writer;
    growing_list *data, *indices;
    int64_t *start, rows;
} pass;

static cp_status write_chunk(const cp_chunk *chunk, void *context)
{
    const pass *p = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t row = 1; row <= x->rows; row++)
        p->start[chunk->first + row] = p->start[chunk->first] + x->start[row];
    if (p->data)
        append(p->data, x->value, x->start[x->rows]);
    if (p->indices)
        append(p->indices, x->index, x->start[x->rows]);
    cp_progress("writing", chunk->first + x->rows, p->rows);
    return p->writer->status;
}

/* Compression needs the threads more than reading ahead does. */
static cp_status visit_chunks(const cp_rows *matrix, pass *p)
{
    if (!p->writer->gzip)
        return cp_rows_scan(matrix, write_chunk, p);
    cp_chunk chunk = {.arena = cp_arena_new(p->writer->arena)};
    for (int64_t number = 0; number < matrix->chunks; number++) {
        CP_TRY(matrix->read(matrix, number, &chunk));
        CP_TRY(write_chunk(&chunk, p));
    }
    cp_arena_free(chunk.arena);
    return CP_OK;
}

static void run_pass(const cp_rows *matrix, pass p)
{
    if (p.writer->status == CP_OK)
        p.writer->status = visit_chunks(matrix, &p);
    if (p.data)
        end_list(p.data);
    if (p.indices)
        end_list(p.indices);
}

cp_h5_csr cp_h5_put_csr(cp_h5_writer *writer, hid_t parent, const char *name, const cp_rows *matrix,
                        const cp_h5_csr *kin)
{
    const hid_t group = cp_h5_put_group(writer, parent, name, "csr_matrix", "0.1.0");
    const hid_t wide = H5T_NATIVE_INT64, narrow = H5T_NATIVE_INT32;
    const int64_t rows = matrix->rows, shape[] = {rows, matrix->cols};
    cp_h5_put_attribute(writer, group, "shape", (cp_h5_data){shape, wide, wide, 2, CP_H5_NONE});

    int64_t *start = CP_NEW(writer->arena, int64_t, rows + 1);
    growing_list data = begin_list(writer, group, "data", H5T_NATIVE_FLOAT);
    growing_list indices = begin_list(writer, group, "indices", narrow);
    /* Compressed indices are quicker to copy than to make again. */
    kin = writer->gzip ? kin : NULL;
    run_pass(matrix, (pass){writer, &data, kin ? NULL : &indices, start, rows});
    if (kin && memcmp(start, kin->start, (rows + 1) * sizeof *start) == 0)
        cp_h5_wrote(writer,
                    H5Ocopy(kin->group, "indices", group, "indices", H5P_DEFAULT, H5P_DEFAULT));
    else if (kin)
        run_pass(matrix, (pass){writer, NULL, &indices, start, rows});
    put_starts(writer, group, start, rows + 1);
    return (cp_h5_csr){group, start};
}
