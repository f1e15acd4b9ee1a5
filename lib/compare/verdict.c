#include "compare/verdict.h"

#include "compare/lookalike.h"
#include "stats/special.h"

#include <math.h>

enum { LEAST_SHARED = 3 }; /* fewer cells than this may be strays */

typedef struct {
    const cp_study *study;
    int *side; /* of each sample */
    int32_t samples[2];
    double cells[2];
} census;

static census take_census(cp_arena *arena, const cp_study *study, cp_contrast contrast)
{
    census c = {.study = study, .side = CP_NEW(arena, int, study->samples.groups)};
    for (int32_t s = 0; s < study->samples.groups; s++) {
        const int side = c.side[s] = cp_side_of(study, contrast, study->samples.first[s]);
        if (side >= 0) {
            c.samples[side]++;
            c.cells[side] += (double)study->samples.size[s];
        }
    }
    return c;
}

static double share_in(const census *c, int32_t cluster, int32_t sample)
{
    return (double)cp_cells_in(c->study, cluster, sample) / (double)c->study->samples.size[sample];
}

static cp_verdict measure(const census *c, int32_t cluster)
{
    cp_verdict v = {.standing = CP_UNDETERMINED};
    for (int32_t s = 0; s < c->study->samples.groups; s++)
        if (c->side[s] >= 0) {
            v.cells[c->side[s]] += (int32_t)cp_cells_in(c->study, cluster, s);
            v.share[c->side[s]] += share_in(c, cluster, s) / c->samples[c->side[s]];
        }
    v.side = v.share[1] > v.share[0];
    return v;
}

/* The chance of so few cells from the other side, were its share `ratio` of this side's. */
static double chance_of_absence(const census *c, const cp_verdict *v, double ratio)
{
    const double other = ratio * c->cells[!v->side];
    return cp_incomplete_beta(v->cells[v->side], v->cells[!v->side] + 1,
                              c->cells[v->side] / (c->cells[v->side] + other));
}

static int32_t count_holders(const census *c, int32_t cluster, int side, double least_share)
{
    int32_t holders = 0;
    for (int32_t s = 0; s < c->study->samples.groups; s++)
        holders += c->side[s] == side && share_in(c, cluster, s) >= least_share;
    return holders;
}

static cp_verdict judge_by_counts(cp_arena *arena, const census *c, int32_t cluster, double ratio)
{
    cp_verdict v = measure(c, cluster);
    const double least_share = ratio * v.share[v.side];
    const int32_t holders = count_holders(c, cluster, v.side, least_share);
    const bool balanced = v.share[!v.side] >= fmin(least_share, ratio / 2);
    if (balanced && CP_MIN(v.cells[0], v.cells[1]) >= LEAST_SHARED) {
        v.standing = CP_SHARED;
        v.evidence = "on both sides";
    } else if (balanced || chance_of_absence(c, &v, sqrt(ratio)) > 0.01) {
        v.evidence = "too few cells to tell";
    } else if (2 * holders <= c->samples[v.side]) {
        v.evidence = cp_format(arena, "in only %d of %d samples", holders, c->samples[v.side]);
    } else {
        v.standing = CP_SPECIFIC;
        v.evidence = "nothing like it on the other side";
    }
    return v;
}

cp_verdict *cp_judge_clusters(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                              const cp_compare_options *options)
{
    const census c = take_census(arena, study, contrast);
    cp_verdict *verdicts = CP_NEW(arena, cp_verdict, study->clusters.levels);
    for (int32_t k = 0; k < study->clusters.levels; k++)
        verdicts[k] = judge_by_counts(arena, &c, k, options->ratio);
    cp_seek_lookalikes(arena, study, contrast, options, verdicts);
    return verdicts;
}
