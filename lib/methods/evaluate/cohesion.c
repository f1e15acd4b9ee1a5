#include "evaluate/cohesion.h"

#include "base/order.h"
#include "graph/sets.h"

#include <math.h>
#include <string.h>

cp_neighbours cp_nearest_few(cp_arena *arena, const cp_neighbours *near, int k)
{
    k = CP_MIN(k, near->k);
    const cp_neighbours few = {near->rows, k, CP_RAW(arena, int32_t, near->rows * k),
                               CP_RAW(arena, float, near->rows *k)};
    for (int64_t i = 0; i < near->rows && k > 0; i++) {
        memcpy(few.index + i * k, near->index + i * near->k, k * sizeof *few.index);
        memcpy(few.distance + i * k, near->distance + i * near->k, k * sizeof *few.distance);
    }
    return few;
}

double cp_connectivity(cp_arena *arena, const cp_neighbours *near, const cp_labels *labels)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t n = (int32_t)near->rows;
    int32_t *parent = cp_identity(scratch, n), *size = CP_NEW(scratch, int32_t, n);
    for (int32_t i = 0; i < n; i++)
        for (int j = 0; j < near->k; j++) {
            const int32_t other = near->index[(int64_t)i * near->k + j];
            if (labels->code[other] == labels->code[i])
                cp_sets_join(parent, i, other);
        }
    double *largest = CP_NEW(scratch, double, labels->levels), sum = 0;
    for (int32_t i = 0; i < n; i++)
        largest[labels->code[i]] = fmax(largest[labels->code[i]], ++size[cp_set_of(parent, i)]);
    for (int32_t l = 0; l < labels->levels; l++)
        sum += largest[l] / (double)labels->size[l];
    cp_arena_free(scratch);
    return sum / labels->levels;
}

double cp_specificity(cp_arena *arena, const cp_neighbours *near, int k, const cp_labels *labels,
                      const bool *flagged)
{
    double *inside = CP_RAW(arena, double, near->rows);
    int64_t cells = 0;
    for (int64_t i = 0; i < near->rows; i++) {
        if (!flagged[labels->code[i]])
            continue;
        int count = 0;
        for (int j = 0; j < k; j++)
            count += flagged[labels->code[near->index[i * near->k + j]]];
        inside[cells++] = count;
    }
    const bool defined = cells > 0 && cells < near->rows;
    const double score = defined ? cp_quantile(inside, cells, 0.5) / k : NAN;
    cp_release(inside);
    return score;
}
