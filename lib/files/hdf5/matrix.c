#include "hdf5/matrix.h"

#include "hdf5/array.h"
#include "hdf5/transpose.h"
#include "hdf5/values.h"

#include <inttypes.h>
#include <math.h>

enum {
    CHUNK_VALUES = 1 << 16, /* a chunk stays in the cache while the loader works on it */
    ROOMY_CHUNK_VALUES = 1 << 21,
    BAND_VALUES = 1 << 18, /* of a dense matrix */
    ROOMY_BAND_VALUES = 1 << 24,
};

static const cp_rows *new_rows(cp_arena *arena, cp_rows rows)
{
    return CP_COPY(arena, cp_rows, &rows, 1);
}

cp_status cp_h5_fail_shape(cp_h5 node, int64_t rows, int64_t cols, int64_t cells, int64_t features)
{
    return cp_h5_fail(node,
                      "is %" PRId64 " by %" PRId64 ", but %" PRId64 " cells and %" PRId64
                      " features are named",
                      rows, cols, cells, features);
}

typedef struct {
    cp_h5_array data, indices;
    int64_t *start;
    int64_t *first_row; /* of each chunk, and one past the last */
} sparse_state;

static cp_status read_sparse(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const sparse_state *state = self->state;
    const int64_t first = state->first_row[number], rows = state->first_row[number + 1] - first;
    const int64_t *start = state->start + first;
    const cp_h5_box entries = {.row = start[0], .rows = start[rows] - start[0], .cols = 1};
    cp_chunk_reserve(chunk, rows, entries.rows);
    chunk->first = first;
    chunk->x.rows = rows;
    chunk->x.cols = self->cols;
    for (int64_t row = 0; row <= rows; row++)
        chunk->x.start[row] = start[row] - start[0];
    CP_TRY(cp_h5_array_indices(chunk->arena, &state->indices, entries, chunk->x.index));
    return cp_h5_array_floats(chunk->arena, &state->data, entries, chunk->x.value);
}

/* A tile that two chunks share is decoded twice, so a chunk spans many. */
static int64_t entries_per_chunk(const cp_h5_array *array)
{
    const int64_t tile = array->filtered ? array->tile_rows : 0;
    return CP_MAX(CP_MAX(CHUNK_VALUES, 2 * tile), CP_MIN(16 * tile, ROOMY_CHUNK_VALUES));
}

static cp_status read_starts(cp_arena *arena, cp_h5 group, int64_t rows, sparse_state *state)
{
    cp_h5_values starts;
    CP_TRY(cp_h5_open_values(arena, group, "indptr", &starts));
    CP_TRY(cp_h5_read_integers(arena, &starts, rows + 1, &state->start));
    bool rising = state->start[0] == 0;
    for (int64_t row = 0; row < rows; row++)
        rising &= state->start[row] <= state->start[row + 1];
    if (!rising)
        return cp_h5_fail(starts.node, "does not rise from 0");
    const int64_t values = state->data.layout.rows, indices = state->indices.layout.rows;
    if (state->start[rows] != values || indices != values)
        return cp_h5_fail(group,
                          "indptr promises %" PRId64 " entries, but there are %" PRId64
                          " values and %" PRId64 " indices",
                          state->start[rows], values, indices);
    return CP_OK;
}

static cp_status open_list(cp_arena *arena, cp_h5 group, const char *name, cp_h5_array *out)
{
    cp_h5 dataset;
    CP_TRY(cp_h5_open(arena, group, name, &dataset));
    return cp_h5_array_open(arena, dataset, 1, out);
}

cp_status cp_h5_open_sparse(cp_arena *arena, cp_h5 group, int64_t cells, int64_t features,
                            bool by_feature, cp_h5_matrix *out)
{
    const int64_t rows = by_feature ? features : cells, cols = by_feature ? cells : features;
    sparse_state *state = CP_NEW(arena, sparse_state, 1);
    CP_TRY(open_list(arena, group, "data", &state->data));
    CP_TRY(open_list(arena, group, "indices", &state->indices));
    CP_TRY(read_starts(arena, group, rows, state));

    const int64_t size =
        CP_MAX(entries_per_chunk(&state->data), entries_per_chunk(&state->indices));
    state->first_row = CP_NEW(arena, int64_t, CP_MIN(rows, state->start[rows] / size + 1) + 1);
    int64_t chunks = 0;
    for (int64_t row = 1; row <= rows; row++)
        if (row == rows || state->start[row] - state->start[state->first_row[chunks]] >= size)
            state->first_row[++chunks] = row;
    const cp_rows *stored = new_rows(arena, (cp_rows){rows, cols, chunks, read_sparse, state});
    *out = (cp_h5_matrix){group, stored, by_feature, arena};
    return CP_OK;
}

/* A chunk is a band of the dataset's rows or, if `upright`, of its columns. */
typedef struct {
    cp_h5_array array;
    int64_t band;
    bool upright;
} dense_state;

CP_VECTORISED static int64_t count_nonzero(const float *value, int64_t count)
{
    int64_t found = 0;
    for (int64_t i = 0; i < count; i++)
        found += value[i] != 0;
    return found;
}

static cp_status read_dense(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const dense_state *state = self->state;
    const int64_t first = number * state->band, cols = self->cols;
    const int64_t rows = CP_MIN(state->band, self->rows - first);
    const cp_h5_box box =
        state->upright ? (cp_h5_box){0, cols, first, rows} : (cp_h5_box){first, rows, 0, cols};
    chunk->bytes = cp_reserve(chunk->arena, chunk->bytes, &chunk->byte_capacity,
                              rows * cols * (int64_t)sizeof(float), 1);
    float *band = (void *)chunk->bytes;
    CP_TRY(cp_h5_array_floats(chunk->arena, &state->array, box, band));

    /* Each value is stored, then kept only if it is not zero: that needs no branch. */
    cp_chunk_reserve(chunk, rows, count_nonzero(band, rows * cols) + 1);
    cp_sparse *x = &chunk->x;
    const int64_t row_step = state->upright ? 1 : cols, col_step = state->upright ? rows : 1;
    int64_t entries = x->start[0] = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t col = 0; col < cols; col++) {
            const float value = band[row * row_step + col * col_step];
            x->index[entries] = (int32_t)col;
            x->value[entries] = value;
            entries += value != 0;
        }
        x->start[row + 1] = entries;
    }
    chunk->first = first;
    x->rows = rows;
    x->cols = cols;
    return CP_OK;
}

cp_status cp_h5_open_dense(cp_arena *arena, cp_h5 dataset, int64_t cells, int64_t features,
                           bool by_feature, cp_h5_matrix *out)
{
    dense_state *state = CP_NEW(arena, dense_state, 1);
    const cp_h5_array *array = &state->array;
    CP_TRY(cp_h5_array_open(arena, dataset, 2, &state->array));
    const int64_t height = array->layout.rows, width = array->layout.cols;
    if (height != (by_feature ? features : cells) || width != (by_feature ? cells : features))
        return cp_h5_fail_shape(dataset, height, width, cells, features);

    /* A band is whole tiles. Bands of cells need no transposing, so they are taken unless the
     * tiles make them too large, or, with no tiles, they would cut across the stored rows. */
    const int64_t flat_band = CP_MIN(array->tile_rows, height) * width;
    const int64_t upright_band = CP_MIN(array->tile_cols, width) * height;
    const bool tiled = array->tile_rows * array->tile_cols > 1;
    state->upright = by_feature ? tiled && upright_band <= CP_MAX(flat_band, ROOMY_BAND_VALUES)
                                : flat_band > CP_MAX(8 * upright_band, ROOMY_BAND_VALUES);
    const int64_t rows = state->upright ? width : height, cols = state->upright ? height : width;
    const int64_t tile = state->upright ? array->tile_cols : array->tile_rows;
    state->band = tile * CP_MAX(1, BAND_VALUES / CP_MAX(1, cols) / tile);
    const int64_t chunks = (rows + state->band - 1) / state->band;
    const cp_rows *stored = new_rows(arena, (cp_rows){rows, cols, chunks, read_dense, state});
    *out = (cp_h5_matrix){dataset, stored, by_feature != state->upright, arena};
    return CP_OK;
}

cp_status cp_h5_judge_values(const cp_h5_matrix *matrix, cp_h5_value_kind *out)
{
    const cp_rows *stored = matrix->stored;
    const int64_t samples = CP_MIN(stored->chunks, 8);
    cp_chunk chunk = {.arena = cp_arena_new(matrix->arena)};
    bool any = false, negative = false, fractions = false;
    for (int64_t sample = 0; sample < samples && !negative && !fractions; sample++) {
        CP_TRY(
            stored->read(stored, sample * (stored->chunks - 1) / CP_MAX(1, samples - 1), &chunk));
        for (int64_t i = 0; i < chunk.x.start[chunk.x.rows]; i++) {
            any |= chunk.x.value[i] != 0;
            negative |= !(chunk.x.value[i] >= 0);
            fractions |= chunk.x.value[i] != floorf(chunk.x.value[i]);
        }
    }
    cp_arena_free(chunk.arena);
    *out = negative    ? CP_H5_NEGATIVE
           : fractions ? CP_H5_FRACTIONS
           : any       ? CP_H5_WHOLE
                       : CP_H5_EMPTY;
    return CP_OK;
}

static cp_status scan(const cp_dataset *self, cp_row_sink sink, void *context)
{
    const cp_h5_matrix *matrix = self->state;
    cp_arena *scratch = cp_arena_new(matrix->arena);
    const cp_rows *cells = matrix->stored;
    if (matrix->by_feature)
        CP_TRY(cp_h5_transpose(scratch, matrix->node, matrix->stored, &cells));
    CP_TRY(cp_hand_over_rows(cells, sink, context));
    cp_arena_free(scratch);
    return CP_OK;
}

void cp_h5_attach_matrix(const cp_h5_matrix *matrix, cp_dataset *dataset)
{
    dataset->scan = scan;
    dataset->state = CP_COPY(matrix->arena, cp_h5_matrix, matrix, 1);
}
