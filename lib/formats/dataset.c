#include "formats/dataset.h"

#include "base/limits.h"

#include <inttypes.h>

void cp_columns_add(cp_arena *arena, cp_columns *columns, cp_column column)
{
    columns->item =
        cp_reserve(arena, columns->item, &columns->capacity, columns->count + 1, sizeof column);
    columns->item[columns->count++] = column;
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
