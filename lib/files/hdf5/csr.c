/* Each thread gathers a stretch of the entries, and makes it into tiles, as HDF5's chunks are
 * called here. Those go to the file past the library's cache and filters. The tiles of a large
 * matrix that is not compressed have their places from the start, and so pass the library
 * altogether. */
#include "hdf5/csr.h"

#include "base/log.h"
#include "text/deflate.h"

#include <errno.h>
#include <omp.h>
#include <stdatomic.h>
#include <string.h>

/* These four count entries. */
enum {
    STRETCH = 1 << 20,
    TILE = 1 << 16,
    PLACED_TILE = 1 << 18,
    LEAST_PLACED = 1 << 22,
};

enum {
    MOST_PLACED_TILES = 4096, /* the library searches all tiles for each one's place */
    VALUE_SIZE = 4,           /* of an index, and of a value */
    GZIP_LEVEL = 1,           /* for whoever appends */
    MOST_THREADS = 8,
};

/* The values of matrix m are list m, and the indices that all have are the last list. */
enum { MOST_LISTS = CP_H5_MOST_MATRICES + 1, MOST_DATASETS = 2 * CP_H5_MOST_MATRICES };

typedef struct {
    hid_t id;
    int list;
    haddr_t *place; /* of each tile, if they are placed */
} csr_dataset;

typedef struct {
    cp_h5_writer *writer;
    const cp_h5_csr *matrix;
    int matrices;
    int64_t chunks, entries, stretches, tile;
    const int64_t *before; /* the entries before each chunk */
    int64_t *start;        /* and before each row */
    csr_dataset dataset[MOST_DATASETS];
    cp_direct_file *direct; /* NULL unless the tiles are placed */
} csr_writer;

/* One thread's entries, from `first` on, filled up with zeros to whole tiles. */
typedef struct {
    int64_t first, count, tiles;
    cp_chunk chunk;
    char *plain[MOST_LISTS], *packed[MOST_LISTS];
    size_t packed_size[MOST_LISTS][STRETCH / TILE]; /* 0 where a tile stays plain */
} stretch;

/* Every part of a matrix can grow, so that anndata can append cells to it. Closes `creation`. */
static hid_t create_list(cp_h5_writer *writer, hid_t group, const char *name, hid_t type,
                         hsize_t length, hid_t creation)
{
    const hid_t space = H5Screate_simple(1, &length, &(hsize_t){H5S_UNLIMITED});
    const hid_t dataset = cp_h5_wrote(
        writer, H5Dcreate2(group, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    H5Pclose(creation);
    H5Sclose(space);
    return dataset;
}

static hid_t in_tiles(hsize_t tile)
{
    const hid_t creation = cp_h5_timeless_dataset();
    H5Pset_chunk(creation, 1, &tile);
    return creation;
}

/* Indices shrink by half once their bytes are sorted by place. Values repeat whole, and do not. */
static bool is_shuffled(const csr_writer *self, int list)
{
    return self->writer->gzip && list == self->matrices;
}

static csr_dataset create_entries(const csr_writer *self, hid_t group, int list, bool placed)
{
    cp_h5_writer *writer = self->writer;
    const hid_t creation = in_tiles(self->tile);
    const bool indices = list == self->matrices;
    if (is_shuffled(self, list))
        H5Pset_shuffle(creation);
    if (writer->gzip)
        H5Pset_deflate(creation, GZIP_LEVEL);
    if (placed) {
        H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
        H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    }
    const hid_t id =
        create_list(writer, group, indices ? "indices" : "data",
                    indices ? H5T_NATIVE_INT32 : H5T_NATIVE_FLOAT, self->entries, creation);
    const hsize_t tiles = placed ? (self->entries + self->tile - 1) / self->tile : 0;
    haddr_t *place = CP_NEW(writer->arena, haddr_t, (int64_t)tiles);
    for (hsize_t t = 0, first = 0; t < tiles && writer->status == CP_OK; t++, first += self->tile)
        cp_h5_wrote(writer, H5Dget_chunk_info_by_coord(id, &first, NULL, &place[t], NULL));
    return (csr_dataset){id, list, place};
}

static void put_starts(cp_h5_writer *writer, hid_t group, const int64_t *start, hsize_t count)
{
    if (writer->status != CP_OK)
        return;
    const hid_t stored = start[count - 1] > INT32_MAX ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
    const hid_t dataset =
        create_list(writer, group, "indptr", stored, count, in_tiles(CP_MIN(count, TILE)));
    cp_h5_wrote(writer, H5Dwrite(dataset, H5T_NATIVE_INT64, H5S_ALL, H5S_ALL, H5P_DEFAULT, start));
    cp_h5_wrote(writer, H5Dclose(dataset));
}

/* Copies the part of chunk `c` that lies in the stretch. */
static cp_status take_chunk(const csr_writer *self, int64_t c, stretch *own)
{
    const int64_t before = self->before[c], after = self->before[c + 1];
    const int64_t from = CP_MAX(before, own->first), to = CP_MIN(after, own->first + own->count);
    const int64_t at = (from - own->first) * VALUE_SIZE, size = (to - from) * VALUE_SIZE;
    const cp_sparse *x = &own->chunk.x;
    for (int m = 0; m < self->matrices; m++) {
        const cp_rows *values = self->matrix[m].values;
        CP_TRY(values->read(values, c, &own->chunk));
        if (x->start[x->rows] != after - before)
            return cp_fail("the matrix %s does not have the entries that were counted",
                           self->matrix[m].name);
        memcpy(own->plain[m] + at, x->value + (from - before), size);
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): there is at least one matrix */
    memcpy(own->plain[self->matrices] + at, x->index + (from - before), size);
    for (int64_t row = 1; from == before && row <= x->rows; row++)
        self->start[own->chunk.first + row] = before + x->start[row];
    return CP_OK;
}

/* Chunks that lie past the last entry go with the last stretch. */
static cp_status gather(const csr_writer *self, int64_t first, stretch *own)
{
    const int64_t end = first + STRETCH < self->entries ? first + STRETCH : INT64_MAX;
    own->first = first;
    own->count = CP_MIN(STRETCH, self->entries - first);
    own->tiles = (own->count + self->tile - 1) / self->tile;
    for (int64_t c = 0; c < self->chunks && self->before[c] < end; c++)
        if (self->before[c] >= first || self->before[c + 1] > first)
            CP_TRY(take_chunk(self, c, own));
    for (int list = 0; list <= self->matrices; list++)
        memset(own->plain[list] + own->count * VALUE_SIZE, 0,
               (own->tiles * self->tile - own->count) * VALUE_SIZE);
    return CP_OK;
}

CP_VECTORISED static void shuffle(const char *restrict from, int64_t count, char *restrict to)
{
    for (int64_t i = 0; i < count; i++)
        for (int byte = 0; byte < VALUE_SIZE; byte++)
            to[byte * count + i] = from[i * VALUE_SIZE + byte];
}

static void pack(const csr_writer *self, stretch *own)
{
    const int64_t bytes = self->tile * VALUE_SIZE;
    char *sorted = CP_RAW(own->chunk.arena, char, bytes);
    for (int list = 0; list <= self->matrices; list++) {
        for (int64_t t = 0; t < own->tiles; t++) {
            const char *plain = own->plain[list] + t * bytes;
            if (is_shuffled(self, list))
                shuffle(plain, self->tile, sorted);
            own->packed_size[list][t] =
                cp_deflate(CP_ZLIB, is_shuffled(self, list) ? sorted : plain, bytes,
                           own->packed[list] + t * bytes, bytes);
        }
    }
    cp_release(sorted);
}

/* Tiles that adjoin go in one write. */
static cp_status write_in_place(const csr_writer *self, const stretch *own)
{
    const int64_t bytes = self->tile * VALUE_SIZE;
    for (const csr_dataset *to = self->dataset; to < self->dataset + 2L * self->matrices; to++) {
        const haddr_t *place = to->place + own->first / self->tile;
        for (int64_t t = 0, end = 1; t < own->tiles; t = end++) {
            while (end < own->tiles && place[end] == place[end - 1] + bytes)
                end++;
            if (!cp_direct_write(self->direct, own->plain[to->list] + t * bytes, (end - t) * bytes,
                                 (int64_t)place[t]))
                return cp_h5_fail(self->writer->file, "%s", strerror(errno));
        }
    }
    return CP_OK;
}

/* One thread at a time, and in order, since that decides the places. */
static cp_status hand_to_library(const csr_writer *self, const stretch *own)
{
    cp_h5_writer *writer = self->writer;
    const size_t bytes = self->tile * VALUE_SIZE;
    cp_h5_start();
    for (const csr_dataset *to = self->dataset; to < self->dataset + 2L * self->matrices; to++) {
        const uint32_t all_filters = writer->gzip + 2 * is_shuffled(self, to->list);
        cp_file_grew(&writer->disk, cp_h5_size(writer));
        for (int64_t t = 0; t < own->tiles && writer->status == CP_OK; t++) {
            const hsize_t first = own->first + t * self->tile;
            const size_t packed = own->packed_size[to->list][t];
            const char *tile = (packed ? own->packed : own->plain)[to->list] + t * bytes;
            cp_h5_wrote(writer, H5Dwrite_chunk(to->id, H5P_DEFAULT, packed ? 0 : all_filters,
                                               &first, packed ? packed : bytes, tile));
        }
    }
    return writer->status;
}

static stretch new_stretch(const csr_writer *self)
{
    stretch own = {.chunk.arena = cp_arena_new(self->writer->arena)};
    const int64_t lists = self->matrices + 1;
    const int64_t bytes = (self->entries > TILE ? STRETCH : self->tile) * VALUE_SIZE;
    char *room = CP_RAW(own.chunk.arena, char, lists *bytes + CP_DISK_BLOCK);
    char *packed = CP_RAW(own.chunk.arena, char, lists *bytes * self->writer->gzip);
    room += -(uintptr_t)room % CP_DISK_BLOCK;
    for (int list = 0; list < lists; list++) {
        own.plain[list] = room + list * bytes;
        own.packed[list] = self->writer->gzip ? packed + list * bytes : NULL;
    }
    return own;
}

/* Every thread of a team calls one of these two. */
static void write_in_any_order(const csr_writer *self, stretch *own, atomic_bool *failed)
{
#pragma omp for schedule(dynamic) nowait
    for (int64_t s = 0; s < self->stretches; s++) {
        if (!*failed && (gather(self, s * STRETCH, own) || write_in_place(self, own)))
            *failed = true;
        cp_progress("writing", s + 1, self->stretches);
    }
}

static void write_in_order(const csr_writer *self, stretch *own, atomic_bool *failed)
{
#pragma omp for schedule(dynamic) ordered nowait
    for (int64_t s = 0; s < self->stretches; s++) {
        if (!*failed && gather(self, s * STRETCH, own))
            *failed = true;
        if (!*failed && self->writer->gzip)
            pack(self, own);
#pragma omp ordered
        if (!*failed && hand_to_library(self, own))
            *failed = true;
        cp_progress("writing", s + 1, self->stretches);
    }
}

static cp_status write_entries(const csr_writer *self)
{
    atomic_bool failed = false;
#pragma omp parallel num_threads(                                                                  \
    CP_MIN(omp_get_max_threads(), CP_MIN(self->stretches, MOST_THREADS)))
    {
        stretch own = new_stretch(self);
        (self->direct ? write_in_any_order : write_in_order)(self, &own, &failed);
        cp_arena_free(own.chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}

static int64_t tile_for(int64_t entries, bool placed)
{
    if (placed)
        return entries / PLACED_TILE < MOST_PLACED_TILES ? PLACED_TILE : STRETCH;
    return CP_MAX(1, CP_MIN(entries, TILE));
}

const int64_t *cp_h5_put_csr(cp_h5_writer *writer, const int64_t *before, const cp_h5_csr *matrix,
                             int count)
{
    const int64_t shape[] = {matrix->values->rows, matrix->values->cols};
    const int64_t chunks = matrix->values->chunks;
    csr_writer self = {writer,
                       matrix,
                       count,
                       chunks,
                       before[chunks],
                       .before = before,
                       .start = CP_NEW(writer->arena, int64_t, shape[0] + 1)};
    const bool placed = !writer->gzip && writer->regular && self.entries >= LEAST_PLACED;
    self.stretches = CP_MAX(1, (self.entries + STRETCH - 1) / STRETCH);
    self.tile = tile_for(self.entries, placed);

    hid_t group[CP_H5_MOST_MATRICES];
    for (int m = 0; m < count; m++) {
        group[m] = cp_h5_put_group(writer, matrix[m].parent, matrix[m].name, "csr_matrix", "0.1.0");
        cp_h5_put_attribute(writer, group[m], "shape",
                            (cp_h5_data){shape, H5T_NATIVE_INT64, H5T_NATIVE_INT64, 2, CP_H5_NONE});
        self.dataset[m] = create_entries(&self, group[m], m, placed);
        self.dataset[count + m] = create_entries(&self, group[m], count, placed);
    }
    if (placed)
        self.direct = cp_direct_open(writer->arena, writer->actual, writer->disk.descriptor,
                                     cp_h5_size(writer));
    if (writer->status == CP_OK)
        writer->status = write_entries(&self);
    for (int d = 0; d < 2 * count && writer->status == CP_OK; d++)
        cp_h5_wrote(writer, H5Dclose(self.dataset[d].id));
    for (int m = 0; m < count; m++)
        put_starts(writer, group[m], self.start, shape[0] + 1);
    return self.start;
}
