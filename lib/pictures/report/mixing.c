#include "report/mixing.h"

#include "base/names.h"

#include <math.h>

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* The sum, over the cells in sets, of the share of a cell's fellows that are of another batch. */
static double sum_ideal(cp_arena *arena, const cp_cell_origins *cells, int64_t count)
{
    int32_t sets = 0, batches = 0;
    for (int64_t i = 0; i < count; i++) {
        sets = CP_MAX(sets, cells->set[i] + 1);
        batches = CP_MAX(batches, cells->batch[i] + 1);
    }
    cp_arena *scratch = cp_arena_new(arena);
    const cp_members members = cp_group_members(scratch, cells->set, count, sets);
    int64_t *of_batch = CP_NEW(scratch, int64_t, batches);
    double sum = 0;
    for (int32_t s = 0; s < sets; s++) {
        const int32_t *member = members.item + members.start[s];
        const int64_t size = members.start[s + 1] - members.start[s];
        for (int64_t m = 0; m < size; m++)
            of_batch[cells->batch[member[m]]]++;
        for (int64_t m = 0; size > 1 && m < size; m++)
            sum += (double)(size - of_batch[cells->batch[member[m]]]) / (double)(size - 1);
        for (int64_t m = 0; m < size; m++)
            of_batch[cells->batch[member[m]]] = 0;
    }
    cp_arena_free(scratch);
    return sum;
}

cp_neighbour_shares cp_share_neighbours(cp_arena *arena, const cp_neighbours *near,
                                        const cp_cell_origins *cells)
{
    double matched = 0, foreign = 0, native = 0, faithful = 0;
    for (int64_t i = 0; i < near->rows; i++) {
        matched += cells->set[i] >= 0;
        for (int n = 0; n < near->k; n++) {
            const int32_t other = near->index[i * near->k + n];
            if (cells->batch[other] != cells->batch[i]) {
                foreign += cells->set[i] >= 0;
            } else if (cells->cluster[i] >= 0) {
                native++;
                faithful += cells->cluster[other] == cells->cluster[i];
            }
        }
    }
    return (cp_neighbour_shares){ratio(foreign, matched * near->k),
                                 ratio(sum_ideal(arena, cells, near->rows), matched),
                                 ratio(faithful, native)};
}
