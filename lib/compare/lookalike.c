#include "compare/lookalike.h"

#include "compare/pseudobulk.h"
#include "graph/knn.h"

#include <math.h>

enum { MOST_POLLED = 50000 };

/* A smaller rise in a log value is taken for noise. */
#define LEAST_RISE 0.25

typedef struct {
    cp_arena *arena;
    const cp_study *study;
    const cp_verdict *verdicts;
    int32_t *side; /* of each cell */
    int32_t *vote; /* for each cell, a specific cluster of the other side, or -1 */
    double polled[2];
} poll;

static void hold_vote(poll *p, const cp_members *sides, int side)
{
    cp_arena *scratch = cp_arena_new(p->arena);
    const int32_t *own = sides->item + sides->start[side];
    const int64_t others = sides->start[!side + 1] - sides->start[!side];
    const int64_t polled = CP_MIN(others, MOST_POLLED);
    int32_t *voter = CP_RAW(scratch, int32_t, polled);
    for (int64_t i = 0; i < polled; i++)
        voter[i] = sides->item[sides->start[!side] + i * others / polled];
    const cp_dense *points = p->study->embedding;
    const cp_dense references =
        cp_dense_take(scratch, points, own, sides->start[side + 1] - sides->start[side]);
    const cp_dense queries = cp_dense_take(scratch, points, voter, polled);
    const cp_neighbours near = cp_knn_query(scratch, &references, &queries, 1, CP_SEARCH_AUTO);
    for (int64_t i = 0; i < polled; i++) {
        const int32_t cluster = p->study->clusters.code[own[near.index[i]]];
        if (p->verdicts[cluster].standing == CP_SPECIFIC && p->verdicts[cluster].side == side)
            p->vote[voter[i]] = cluster;
    }
    p->polled[!side] = (double)polled;
    cp_arena_free(scratch);
}

/* Turns the sums over some cells into log values. */
static double *to_profile(const cp_study *study, double *sums, double cells)
{
    const int64_t features = study->values->cols;
    const double total = fmax(cp_total(sums, features), 1);
    for (int64_t f = 0; f < features; f++)
        sums[f] = study->counts ? log1p(1e4 * sums[f] / total) : sums[f] / cells;
    return sums;
}

static double *profile_of(const poll *p, int32_t cluster, int side)
{
    const cp_study *study = p->study;
    double *sums = CP_NEW(p->arena, double, study->values->cols);
    for (int32_t s = 0; s < study->samples.groups; s++) {
        const double *part = cp_sums_in(study, cluster, s);
        if (part && p->side[study->samples.first[s]] == side)
            for (int64_t f = 0; f < study->values->cols; f++)
                sums[f] += part[f];
    }
    return to_profile(study, sums, p->verdicts[cluster].cells[side]);
}

/* The mean profile of one side's cells in the shared clusters, or if none is shared in all. */
static double *baseline_of(const poll *p, int side)
{
    const int32_t clusters = p->study->clusters.levels;
    const int64_t features = p->study->values->cols;
    bool any_shared = false;
    for (int32_t k = 0; k < clusters; k++)
        any_shared |= p->verdicts[k].standing == CP_SHARED;
    double *mean = CP_NEW(p->arena, double, features), weights = 0;
    for (int32_t k = 0; k < clusters; k++) {
        const cp_verdict *v = &p->verdicts[k];
        const double weight = !any_shared                ? v->cells[side]
                              : v->standing == CP_SHARED ? CP_MIN(v->cells[0], v->cells[1])
                                                         : 0;
        if (weight == 0)
            continue;
        double *profile = profile_of(p, k, side);
        weights += weight;
        for (int64_t f = 0; f < features; f++)
            mean[f] += (profile[f] - mean[f]) * weight / weights;
        cp_release(profile);
    }
    return mean;
}

/* 1 if either has nothing raised, since then nothing tells them apart. */
static double likeness(const double *a, const double *base_a, const double *b, const double *base_b,
                       int64_t features)
{
    double aa = 0, bb = 0, ab = 0;
    for (int64_t f = 0; f < features; f++) {
        const double x = fmax(a[f] - base_a[f] - LEAST_RISE, 0);
        const double y = fmax(b[f] - base_b[f] - LEAST_RISE, 0);
        aa += x * x;
        bb += y * y;
        ab += x * y;
    }
    return aa > 0 && bb > 0 ? ab / sqrt(aa * bb) : 1;
}

static poll take_poll(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                      const cp_verdict *verdicts)
{
    const int64_t cells = study->clusters.count;
    poll p = {arena, study, verdicts, CP_RAW(arena, int32_t, cells), CP_RAW(arena, int32_t, cells),
              {0}};
    for (int64_t i = 0; i < cells; i++) {
        p.side[i] = cp_side_of(study, contrast, i);
        p.vote[i] = -1;
    }
    const cp_members sides = cp_group_members(arena, p.side, cells, 2);
    hold_vote(&p, &sides, 0);
    hold_vote(&p, &sides, 1);
    return p;
}

cp_status cp_seek_lookalikes(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                             const cp_compare_options *options, cp_verdict *verdicts)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t clusters = study->clusters.levels;
    const int64_t features = study->values->cols;
    const poll p = take_poll(scratch, study, contrast, verdicts);
    const cp_members voters = cp_group_members(scratch, p.vote, study->clusters.count, clusters);
    const double *baseline[] = {baseline_of(&p, 0), baseline_of(&p, 1)};
    double *sums;
    CP_TRY(cp_pseudobulk(scratch, study->values, p.vote, clusters, &sums));
    for (int32_t k = 0; k < clusters; k++) {
        cp_verdict *v = &verdicts[k];
        if (v->standing != CP_SPECIFIC)
            continue;
        const double votes = (double)(voters.start[k + 1] - voters.start[k]);
        v->evidence = "nothing like it on the other side";
        if (votes / p.polled[!v->side] < options->ratio * v->share[v->side])
            continue;
        const double alike =
            likeness(profile_of(&p, k, v->side), baseline[v->side],
                     to_profile(study, sums + k * features, votes), baseline[!v->side], features);
        if (alike >= options->likeness)
            v->standing = CP_UNDETERMINED;
        v->evidence =
            cp_format(arena, "the other side's nearest cells have %s markers (likeness %.2f)",
                      alike >= options->likeness ? "its" : "other", alike);
    }
    cp_arena_free(scratch);
    return CP_OK;
}
