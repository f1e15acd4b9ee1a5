#include "clean/whole_counts.h"

#include "base/limits.h"

#include <math.h>

CP_VECTORISED static void round_chunk(cp_chunk *chunk, const void *context)
{
    (void)context;
    float *restrict value = chunk->x.value;
    for (int64_t e = 0, end = chunk->x.start[chunk->x.rows]; e < end; e++)
        value[e] = rintf(CP_MIN(CP_MAX(value[e], 0), (float)CP_MAX_COUNT));
}

const cp_rows *cp_whole_counts(cp_arena *arena, const cp_rows *counts)
{
    return cp_rows_edit(arena, counts, round_chunk, NULL);
}
