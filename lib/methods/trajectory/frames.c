#include "trajectory/frames.h"

#include <math.h>

static void put_times(cp_block *block, const char *column, const cp_lineage *lineage)
{
    double *time = CP_RAW(block->scratch, double, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        time[i] = NAN;
    for (int64_t i = 0; i < lineage->cells; i++)
        time[lineage->cell[i]] = lineage->time[i];
    cp_put_doubles(block, CP_NAME(block, "obs/%s", column), time, block->cells, 1);
    cp_release(time);
}

static const char *path_text(cp_arena *arena, const cp_lineage *lineage, const cp_labels *clusters)
{
    const char *text = clusters->name[lineage->cluster[0]];
    for (int32_t step = 1; step < lineage->steps; step++)
        text = cp_format(arena, "%s > %s", text, clusters->name[lineage->cluster[step]]);
    return text;
}

void cp_put_trajectory(cp_block *block, const char *column, const cp_trajectory *trajectory,
                       const cp_labels *clusters)
{
    cp_arena *arena = block->scratch;
    const int32_t count = trajectory->count;
    int32_t *number = CP_RAW(arena, int32_t, count), *cells = CP_RAW(arena, int32_t, count);
    double *length = CP_RAW(arena, double, count);
    cp_words columns = {0}, ends = {0}, paths = {0};
    cp_put_doubles(block, CP_NAME(block, "obs/%s", column), trajectory->time, block->cells, 1);
    for (int32_t i = 0; i < count; i++) {
        const cp_lineage *lineage = &trajectory->lineage[i];
        number[i] = i + 1;
        cells[i] = (int32_t)lineage->cells;
        length[i] = lineage->length;
        cp_words_add(arena, &columns, cp_format(arena, "%s_%d", column, number[i]));
        cp_words_add(arena, &ends, clusters->name[lineage->cluster[lineage->steps - 1]]);
        cp_words_add(arena, &paths, path_text(arena, lineage, clusters));
        put_times(block, columns.item[i], lineage);
    }
    cp_put_ints(block, CP_UNS_LINEAGES "/lineage", number, count, 1);
    cp_put_text(block, CP_UNS_LINEAGES "/column", columns.item, count);
    cp_put_text(block, CP_UNS_LINEAGES "/end", ends.item, count);
    cp_put_ints(block, CP_UNS_LINEAGES "/cells", cells, count, 1);
    cp_put_doubles(block, CP_UNS_LINEAGES "/length", length, count, 1);
    cp_put_text(block, CP_UNS_LINEAGES "/path", paths.item, count);
}
