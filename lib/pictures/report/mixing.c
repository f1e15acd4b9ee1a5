#include "report/mixing.h"

#include "base/names.h"

#include <math.h>

/* For each cluster, the share of the other cells of its set that are of another batch. */
static void add_ideals(cp_arena *arena, const cp_cell_origins *cells, const int32_t *batch,
                       cp_cluster_mixing *mixing)
{
    int32_t batches = 0;
    for (int32_t c = 0; c < cells->clusters; c++)
        batches = CP_MAX(batches, batch[c] + 1);
    const cp_members sets = cp_group_members(arena, cells->set, cells->clusters, cells->clusters);
    double *of_batch = CP_NEW(arena, double, batches);
    for (int32_t s = 0; s < cells->clusters; s++) {
        const int32_t *member = sets.item + sets.start[s];
        const int64_t members = sets.start[s + 1] - sets.start[s];
        double size = 0;
        for (int64_t m = 0; m < members; m++) {
            of_batch[batch[member[m]]] += mixing[member[m]].cells;
            size += mixing[member[m]].cells;
        }
        for (int64_t m = 0; size > 1 && m < members; m++)
            if (mixing[member[m]].cells > 0)
                mixing[member[m]].ideal = (size - of_batch[batch[member[m]]]) / (size - 1);
        for (int64_t m = 0; m < members; m++)
            of_batch[batch[member[m]]] = 0;
    }
}

cp_cluster_mixing *cp_mix_clusters(cp_arena *arena, const cp_neighbours *near,
                                   const cp_cell_origins *cells)
{
    cp_cluster_mixing *mixing = CP_NEW(arena, cp_cluster_mixing, cells->clusters);
    cp_arena *scratch = cp_arena_new(arena);
    int32_t *batch = CP_NEW(scratch, int32_t, cells->clusters);
    for (int64_t i = 0; i < near->rows; i++) {
        const int32_t c = cells->cluster[i];
        if (c < 0)
            continue;
        batch[c] = cells->batch[i];
        mixing[c].cells++;
        for (int n = 0; n < near->k; n++)
            mixing[c].foreign += cells->batch[near->index[i * near->k + n]] != cells->batch[i];
    }
    for (int32_t c = 0; c < cells->clusters; c++)
        mixing[c].foreign /= fmax(mixing[c].cells * near->k, 1);
    add_ideals(scratch, cells, batch, mixing);
    cp_arena_free(scratch);
    return mixing;
}

double cp_faithful_share(const cp_neighbours *near, const cp_cell_origins *cells)
{
    double native = 0, faithful = 0;
    for (int64_t i = 0; i < near->rows; i++)
        for (int n = 0; cells->cluster[i] >= 0 && n < near->k; n++) {
            const int32_t other = near->index[i * near->k + n];
            native += cells->batch[other] == cells->batch[i];
            faithful += cells->cluster[other] == cells->cluster[i];
        }
    return native > 0 ? faithful / native : NAN;
}
