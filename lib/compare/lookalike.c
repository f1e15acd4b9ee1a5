#include "compare/lookalike.h"

#include "compare/pseudobulk.h"

#include <math.h>

/* A smaller rise in a log value is taken for noise. */
#define LEAST_RISE 0.25
/* Every signature also has one feature raised by this much. So two that hardly leave the baseline
 * are alike, and neither is like one that does. */
#define COMMON_RISE 1.5
/* The likeness to a stranger, over that to one's own cluster, that counts as about the same. */
#define RIVALRY 0.9

/* The log values of the cluster's cells on one side, taken together. */
static void fill_profile(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                         int32_t cluster, int side, float *profile)
{
    const int64_t features = study->values->cols;
    double *sums = CP_NEW(arena, double, features), cells = 0;
    for (int32_t s = 0; s < study->samples.groups; s++) {
        const double *part = cp_sums_in(study, cluster, s);
        if (!part || cp_side_of(study, contrast, study->samples.first[s]) != side)
            continue;
        cells += (double)cp_cells_in(study, cluster, s);
        for (int64_t f = 0; f < features; f++)
            sums[f] += part[f];
    }
    const double total = fmax(cp_total(sums, features), 1);
    for (int64_t f = 0; f < features; f++)
        profile[f] =
            (float)(study->counts ? log1p(1e4 * sums[f] / total) : sums[f] / fmax(cells, 1));
    cp_release(sums);
}

/* A shared cluster's weight in the baseline, which is the same on both sides. */
static int32_t anchorage(const cp_verdict *v)
{
    return v->standing == CP_SHARED ? CP_MIN(v->cells[0], v->cells[1]) : 0;
}

/* A row of unit length for each cluster. */
static cp_dense find_signatures(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                                const cp_verdict *verdicts, int side)
{
    const int64_t features = study->values->cols;
    const cp_dense signatures = cp_dense_new(arena, study->clusters.levels, features + 1);
    double *baseline = CP_NEW(arena, double, features), weight = 0;
    for (int32_t k = 0; k < signatures.rows; k++) {
        float *row = cp_row(&signatures, k);
        fill_profile(arena, study, contrast, k, side, row);
        weight += anchorage(&verdicts[k]);
        for (int64_t f = 0; f < features; f++)
            baseline[f] += (double)row[f] * anchorage(&verdicts[k]);
    }
    for (int32_t k = 0; k < signatures.rows; k++) {
        float *row = cp_row(&signatures, k);
        for (int64_t f = 0; f < features; f++)
            row[f] = (float)fmax(row[f] - baseline[f] / weight - LEAST_RISE, 0);
        row[features] = COMMON_RISE;
        const float length = sqrtf(cp_dot(row, row, signatures.cols));
        for (int64_t f = 0; f < signatures.cols; f++)
            row[f] /= length;
    }
    return signatures;
}

typedef struct {
    const cp_study *study;
    const cp_compare_options *options;
    const cp_verdict *verdicts;
    cp_dense signatures[2];
} search;

/* Of cluster `own` on the given side, and cluster `other` on the other. */
static double likeness(const search *s, int side, int32_t own, int32_t other)
{
    return cp_dot(cp_row(&s->signatures[side], own), cp_row(&s->signatures[!side], other),
                  s->signatures[side].cols);
}

/* The likest counterpart of a one-sided cluster, or -1. */
static int32_t find_counterpart(const search *s, int32_t cluster)
{
    const int side = s->verdicts[cluster].side;
    const double least_share = s->options->ratio * s->verdicts[cluster].share[side];
    double best = s->options->likeness;
    int32_t found = -1;
    for (int32_t k = 0; k < s->study->clusters.levels; k++) {
        const cp_verdict *v = &s->verdicts[k];
        const bool shared = v->standing == CP_SHARED;
        if (v->share[!side] < least_share || (shared ? s->study->named : v->side == side))
            continue;
        const double alike = likeness(s, side, cluster, k);
        if (alike >= best && (!shared || alike >= RIVALRY * likeness(s, side, k, k))) {
            best = alike;
            found = k;
        }
    }
    return found;
}

void cp_seek_lookalikes(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                        const cp_compare_options *options, cp_verdict *verdicts)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t clusters = study->clusters.levels;
    search s = {.study = study, .options = options, .verdicts = verdicts};
    bool anchored = false;
    for (int32_t k = 0; k < clusters; k++)
        anchored |= anchorage(&verdicts[k]) > 0;
    for (int side = 0; side < 2 && anchored; side++)
        s.signatures[side] = find_signatures(scratch, study, contrast, verdicts, side);

    for (int32_t k = 0; k < clusters; k++) {
        cp_verdict *v = &verdicts[k];
        if (v->standing != CP_SPECIFIC)
            continue;
        const int32_t twin = anchored ? find_counterpart(&s, k) : -1;
        if (!anchored || twin >= 0)
            v->standing = CP_UNDETERMINED;
        if (!anchored)
            v->evidence = "no cluster is shared, so this may be a batch effect";
        else if (twin >= 0)
            v->evidence = cp_format(arena, "resembles %s cells of cluster %s (likeness %.2f)",
                                    study->conditions.name[contrast.condition[!v->side]],
                                    study->clusters.name[twin], likeness(&s, v->side, k, twin));
    }
    cp_arena_free(scratch);
}
