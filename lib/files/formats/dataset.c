#include "formats/dataset.h"

#include "base/limits.h"
#include "base/number.h"

#include <inttypes.h>
#include <math.h>

void cp_columns_add(cp_arena *arena, cp_columns *columns, cp_column column)
{
    columns->item =
        cp_reserve(arena, columns->item, &columns->capacity, columns->count + 1, sizeof column);
    columns->item[columns->count++] = column;
}

const char **cp_column_text(cp_arena *arena, const cp_column *column, int64_t count)
{
    if (column->text)
        return column->text;
    const char **text = CP_RAW(arena, const char *, count);
    char *digits = column->number ? cp_alloc(arena, count, CP_NUMBER_SIZE) : NULL;
    for (int64_t i = 0; i < count; i++) {
        text[i] = digits ? digits + i * CP_NUMBER_SIZE : column->flag[i] ? "true" : "false";
        if (digits && !isnan(column->number[i]))
            cp_print_double(digits + i * CP_NUMBER_SIZE, column->number[i]);
    }
    return text;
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
