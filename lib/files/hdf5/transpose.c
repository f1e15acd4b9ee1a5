#include "hdf5/transpose.h"

#include "formats/bands.h"

#include <inttypes.h>

typedef struct {
    cp_arena *arena;
    cp_h5 node;
    cp_bands *bands;
    int32_t *feature;
    int64_t capacity;
} turning;

static cp_status add_features(const cp_chunk *chunk, void *context)
{
    turning *self = context;
    const cp_sparse *x = &chunk->x;
    const int64_t count = x->start[x->rows];
    self->feature = cp_reserve(self->arena, self->feature, &self->capacity, count, sizeof(int32_t));
    for (int64_t row = 0; row < x->rows; row++) {
        for (int64_t i = x->start[row]; i < x->start[row + 1]; i++) {
            if (x->index[i] < 0 || x->index[i] >= x->cols)
                return cp_h5_fail(self->node,
                                  "feature %" PRId64 " has an index outside the %" PRId64 " cells",
                                  chunk->first + row + 1, x->cols);
            self->feature[i] = (int32_t)(chunk->first + row);
        }
    }
    return cp_bands_add(self->bands,
                        &(cp_triples){x->index, self->feature, x->value, count, count});
}

cp_status cp_h5_transpose(cp_arena *arena, cp_h5 node, const cp_rows *source, const cp_rows **out)
{
    turning self = {arena, node, .bands = cp_bands_new(arena, source->cols, source->rows)};
    *out = cp_bands_rows(self.bands);
    return cp_rows_scan(source, add_features, &self);
}
