#include "compare/states.h"

#include "base/order.h"

#include <math.h>

/* Ratios of a cluster's two shares. Donors alone often give the first, and seldom the second. */
#define LEANING 1.5
#define STRONG 4.0
/* A cluster that only leans must have lost or gained a like number of cells as its partner: within
 * this factor. */
#define BALANCE 5.0

enum { LEAST_CELLS = 10 }; /* on a cluster's larger side */

/* The log ratio of each cluster's shares, with a cell added to each. That of the median shared
 * cluster is taken away, since when one type grows all the others' shares fall. */
static double *find_leans(cp_arena *arena, const cp_verdict *verdicts, int32_t clusters)
{
    double *lean = CP_NEW(arena, double, clusters), *shared = CP_NEW(arena, double, clusters);
    double cells[2] = {0};
    int32_t count = 0;
    for (int32_t k = 0; k < clusters; k++)
        for (int side = 0; side < 2; side++)
            cells[side] += verdicts[k].cells[side];
    const double one_cell = 1 / fmax(fmin(cells[0], cells[1]), 1);
    for (int32_t k = 0; k < clusters; k++) {
        lean[k] = log((verdicts[k].share[1] + one_cell) / (verdicts[k].share[0] + one_cell));
        if (verdicts[k].standing == CP_SHARED)
            shared[count++] = lean[k];
    }
    const double usual = count >= 3 ? cp_quantile(shared, count, 0.5) : 0;
    for (int32_t k = 0; k < clusters; k++)
        lean[k] -= usual;
    return lean;
}

/* Whether cells may have moved from the first cluster to the second. */
static bool are_opposed(const cp_verdict *from, double fall, const cp_verdict *to, double rise)
{
    const double lost = from->share[0] - from->share[1], gained = to->share[1] - to->share[0];
    const bool balanced = BALANCE * fmin(lost, gained) >= fmax(lost, gained);
    return lost > 0 && gained > 0 && CP_MIN(from->cells[0], to->cells[1]) >= LEAST_CELLS &&
           fmax(fall, rise) >= log(STRONG) && fmin(fall, rise) >= log(balanced ? LEANING : STRONG);
}

static cp_labels name_groups(cp_arena *arena, const cp_labels *clusters, const int32_t *first)
{
    cp_labels groups = {.count = clusters->levels,
                        .code = CP_NEW(arena, int32_t, clusters->levels),
                        .name = CP_NEW(arena, const char *, clusters->levels),
                        .size = CP_NEW(arena, int64_t, clusters->levels)};
    for (int32_t k = 0; k < clusters->levels; k++) {
        const int32_t g = groups.code[k] = first[k] == k ? groups.levels++ : groups.code[first[k]];
        groups.name[g] = groups.size[g]++
                             ? cp_format(arena, "%s+%s", groups.name[g], clusters->name[k])
                             : clusters->name[k];
    }
    cp_make_distinct(arena, groups.name, groups.levels);
    return groups;
}

cp_labels cp_join_states(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                         const cp_dense *same, double least_chance, cp_verdict *verdicts)
{
    const int32_t clusters = study->clusters.levels;
    const double *lean = find_leans(arena, verdicts, clusters);
    int32_t *first = CP_NEW(arena, int32_t, clusters); /* of the cluster's group */
    float *best = CP_NEW(arena, float, clusters);
    for (int32_t k = 0; k < clusters; k++)
        first[k] = k;
    for (int32_t k = 0; k < clusters; k++)
        for (int32_t j = 0; j < clusters; j++) {
            const float chance = cp_row(same, k)[j];
            if (chance < least_chance ||
                !are_opposed(&verdicts[k], -lean[k], &verdicts[j], lean[j]))
                continue;
            const int32_t pair[] = {k, j};
            const int32_t kept = CP_MIN(first[k], first[j]), gone = CP_MAX(first[k], first[j]);
            for (int32_t i = gone; i < clusters; i++)
                first[i] = first[i] == gone ? kept : first[i];
            for (int side = 0; side < 2; side++) {
                cp_verdict *v = &verdicts[pair[side]];
                if (chance < best[pair[side]])
                    continue;
                best[pair[side]] = chance;
                v->standing = CP_CHANGED_STATE;
                v->evidence = cp_format(arena, "one type with the %s cells of cluster %s (%.2f)",
                                        contrast->side_name[!side],
                                        study->clusters.name[pair[!side]], chance);
            }
        }
    return name_groups(arena, &study->clusters, first);
}
