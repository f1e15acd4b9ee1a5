#include "compare/states.h"

#include "base/order.h"
#include "integrate/same_type.h"

#include <math.h>

/* Ratios of a cluster's two shares. Donors alone often give the first, and seldom the second. */
#define LEANING 1.5
#define STRONG 4.0
/* A cluster that only leans must have lost or gained a like number of cells as its partner: within
 * this factor. */
#define BALANCE 5.0

/* Related types, one on each side, can reach a lower probability of being one. */
#define SURE 0.92f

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

static cp_status profile_side(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                              int side, cp_group_profiles *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_labels *clusters = &study->clusters;
    const int32_t *sample = study->samples.code;
    int32_t *group = CP_RAW(scratch, int32_t, clusters->count);
    for (int64_t i = 0; i < clusters->count; i++)
        group[i] = sample[i] >= 0 && contrast->side[sample[i]] == side ? clusters->code[i] : -1;
    const cp_rows *values = cp_study_values(scratch, study, group);
    CP_TRY(study->counts
               ? cp_profile_counts(arena, values, NULL, group, clusters->levels, out)
               : cp_profile_groups(arena, values, CP_SIGNED_VALUES, group, clusters->levels, out));
    cp_arena_free(scratch);
    return CP_OK;
}

/* The model weighs a group only against its nearest on the other side. So two types that both
 * sides have pair with themselves, however their shares change. */
static cp_status find_same_types(cp_arena *arena, const cp_study *study,
                                 const cp_contrast *contrast, cp_reference_profiles *reference,
                                 cp_dense *same)
{
    cp_group_profiles other;
    cp_status status = CP_OK;
#pragma omp critical(reference_profiles)
    if (!reference->profiles.cells)
        status = profile_side(reference->arena, study, contrast, 0, &reference->profiles);
    CP_TRY(status);
    CP_TRY(profile_side(arena, study, contrast, 1, &other));
    *same = cp_same_type(arena, &reference->profiles, &other, &CP_MATCH_MODEL);
    return CP_OK;
}

typedef struct {
    cp_arena *arena;
    const cp_study *study;
    const cp_contrast *contrast;
    cp_verdict *verdicts;
    int32_t *first; /* for each cluster, the first of its group */
    float *best;    /* for each cluster, the probability of its likeliest partner */
} joiner;

static void join(const joiner *j, const int32_t pair[2], float probability)
{
    const int32_t kept = CP_MIN(j->first[pair[0]], j->first[pair[1]]);
    const int32_t gone = CP_MAX(j->first[pair[0]], j->first[pair[1]]);
    for (int32_t k = gone; k < j->study->clusters.levels; k++)
        j->first[k] = j->first[k] == gone ? kept : j->first[k];
    for (int side = 0; side < 2; side++) {
        const int32_t k = pair[side];
        if (probability <= j->best[k])
            continue;
        j->best[k] = probability;
        j->verdicts[k].standing = probability >= SURE ? CP_CHANGED_STATE : CP_UNDETERMINED;
        j->verdicts[k].evidence =
            cp_format(j->arena, "%sone type with the %s cells of cluster %s (probability %.2f)",
                      probability >= SURE ? "" : "may be ", j->contrast->side_name[!side],
                      j->study->clusters.name[pair[!side]], probability);
    }
}

cp_status cp_join_states(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                         bool keep_apart, cp_reference_profiles *reference, cp_verdict *verdicts,
                         cp_labels *groups)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t clusters = study->clusters.levels;
    const double *lean = find_leans(scratch, verdicts, clusters);
    const joiner j = {arena,
                      study,
                      contrast,
                      verdicts,
                      CP_NEW(scratch, int32_t, clusters),
                      CP_NEW(scratch, float, clusters)};
    for (int32_t k = 0; k < clusters; k++)
        j.first[k] = k;
    cp_dense same = {0};
    for (int32_t from = 0; from < clusters && !keep_apart; from++)
        for (int32_t to = 0; to < clusters; to++) {
            if (!are_opposed(&verdicts[from], -lean[from], &verdicts[to], lean[to]))
                continue;
            if (!same.value)
                CP_TRY(find_same_types(scratch, study, contrast, reference, &same));
            if (cp_row(&same, from)[to] > 0.5)
                join(&j, (const int32_t[]){from, to}, cp_row(&same, from)[to]);
        }
    *groups = name_groups(arena, &study->clusters, j.first);
    cp_arena_free(scratch);
    return CP_OK;
}
