#include "compare/verdict.h"

#include "compare/signature.h"
#include "stats/special.h"

#include <math.h>

enum { LEAST_SHARED = 3 }; /* fewer cells than this may be strays */

/* A side's few cells in a cluster are of another type if they are less like the rest than this. */
#define ONE_TYPE 0.55
/* The likeness to a stranger, over that to one's own cluster, that counts as about the same. */
#define RIVALRY 0.9

typedef struct {
    const cp_study *study;
    const cp_compare_options *options;
    const cp_contrast *contrast;
    int32_t samples[2];
    double cells[2];
    cp_verdict *verdicts;
    cp_dense signatures[2]; /* empty if no cluster is shared */
} census;

static double share_in(const cp_sample_sums *sums, int32_t cluster, int32_t sample)
{
    return cp_cells_in(sums, cluster, sample) / fmax(sums->size[sample], 1);
}

cp_verdict *cp_measure_clusters(cp_arena *arena, const cp_sample_sums *sums,
                                const cp_contrast *contrast)
{
    cp_verdict *verdicts = CP_NEW(arena, cp_verdict, sums->clusters);
    for (int32_t k = 0; k < sums->clusters; k++) {
        cp_verdict *v = &verdicts[k];
        int32_t samples[2] = {0};
        for (int32_t s = 0; s < sums->samples; s++) {
            const int side = contrast->side[s];
            if (side < 0)
                continue;
            v->cells[side] += (int32_t)cp_cells_in(sums, k, s);
            v->share[side] += share_in(sums, k, s);
            samples[side]++;
        }
        for (int side = 0; side < 2; side++)
            v->share[side] /= CP_MAX(samples[side], 1);
        v->side = v->share[1] > v->share[0];
        v->standing = CP_UNDETERMINED;
    }
    return verdicts;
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
        holders +=
            c->contrast->side[s] == side && share_in(&c->study->sums, cluster, s) >= least_share;
    return holders;
}

/* The smaller share at which a cluster is shared. */
static double enough(const census *c, const cp_verdict *v)
{
    return c->options->ratio * fmin(v->share[v->side], 0.5);
}

/* Of cluster `own` on its larger side, and cluster `other` on the other side. */
static double likeness(const census *c, int32_t own, int32_t other)
{
    const int side = c->verdicts[own].side;
    return cp_dot(cp_row(&c->signatures[side], own), cp_row(&c->signatures[!side], other),
                  c->signatures[side].cols);
}

static void find_shared(cp_arena *arena, census *c)
{
    const int32_t clusters = c->study->clusters.levels;
    double *anchorage = CP_NEW(arena, double, clusters);
    bool anchored = false;
    for (int32_t k = 0; k < clusters; k++) {
        const cp_verdict *v = &c->verdicts[k];
        const int32_t fewer = CP_MIN(v->cells[0], v->cells[1]);
        anchorage[k] = fewer >= LEAST_SHARED && v->share[!v->side] >= enough(c, v) ? fewer : 0;
        anchored |= anchorage[k] > 0;
    }
    for (int side = 0; side < 2 && anchored; side++)
        c->signatures[side] = cp_signatures(arena, c->study, c->contrast, side, anchorage);
    for (int32_t k = 0; k < clusters; k++) {
        cp_verdict *v = &c->verdicts[k];
        const bool in_doubt = !c->study->named && v->share[!v->side] < 2 * enough(c, v);
        if (anchorage[k] > 0 && (!in_doubt || likeness(c, k, k) >= ONE_TYPE)) {
            v->standing = CP_SHARED;
            v->evidence = "on both sides";
        }
    }
}

/* The likest cluster whose cells of the other side may be this one's type, or -1. */
static int32_t find_counterpart(const census *c, int32_t cluster)
{
    const int side = c->verdicts[cluster].side;
    double best = c->options->likeness;
    int32_t found = -1;
    for (int32_t k = 0; k < c->study->clusters.levels; k++) {
        const cp_verdict *v = &c->verdicts[k];
        const bool shared = v->standing == CP_SHARED;
        if (v->share[!side] < enough(c, &c->verdicts[cluster]) ||
            (shared ? c->study->named : v->side == side))
            continue;
        const double alike = likeness(c, cluster, k);
        if (alike >= best && (!shared || alike >= RIVALRY * likeness(c, k, k))) {
            best = alike;
            found = k;
        }
    }
    return found;
}

/* What else may explain a one-sided cluster, or NULL if nothing does. */
static const char *find_doubt(cp_arena *arena, const census *c, int32_t cluster)
{
    const cp_verdict *v = &c->verdicts[cluster];
    const double ratio = c->options->ratio;
    if (v->cells[v->side] == 0 || chance_of_absence(c, v, sqrt(ratio)) > 0.01)
        return "too few cells to tell";
    const int32_t holders = count_holders(c, cluster, v->side, ratio * v->share[v->side]);
    if (2 * holders <= c->samples[v->side])
        return cp_format(arena, "in only %d of %d samples", holders, c->samples[v->side]);
    if (c->signatures->rows == 0)
        return "no cluster is shared, so this may be a batch effect";
    const int32_t twin = find_counterpart(c, cluster);
    if (twin < 0)
        return NULL;
    return cp_format(arena, "resembles %s cells of cluster %s (likeness %.2f)",
                     c->contrast->side_name[!v->side], c->study->clusters.name[twin],
                     likeness(c, cluster, twin));
}

cp_verdict *cp_judge_clusters(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                              const cp_compare_options *options)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t clusters = study->clusters.levels;
    census c = {.study = study,
                .options = options,
                .contrast = contrast,
                .verdicts = cp_measure_clusters(arena, &study->sums, contrast)};
    for (int32_t s = 0; s < study->sums.samples; s++)
        if (contrast->side[s] >= 0) {
            c.samples[contrast->side[s]]++;
            c.cells[contrast->side[s]] += study->sums.size[s];
        }
    find_shared(scratch, &c);
    for (int32_t k = 0; k < clusters; k++) {
        cp_verdict *v = &c.verdicts[k];
        if (v->standing == CP_SHARED)
            continue;
        const char *doubt = find_doubt(arena, &c, k);
        v->standing = doubt ? CP_UNDETERMINED : CP_SPECIFIC;
        v->evidence = doubt ? doubt : "nothing like it on the other side";
    }
    cp_arena_free(scratch);
    return c.verdicts;
}
