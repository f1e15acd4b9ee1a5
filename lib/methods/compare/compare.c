#include "compare/compare.h"

#include "compare/depth.h"
#include "stats/tails.h"

#include <math.h>

/* If one side lost this many times as many cells for their depth, the few that are left no longer
 * show how shallow it was. */
#define HEAVY_LOSS 2.0
/* A share keeps its own p-value if it has this one at equal depth. The classifier blurs clusters,
 * and depth moves only a few of them, so that test need not also bear the adjustment. */
#define CONFIRMING_P 0.025

typedef struct {
    cp_arena *arena;
    const cp_study *study;
    const cp_contrast *contrast;
    const cp_compare_options *options;
} task;

/* A cluster's cells are counted in each sample as a gene's molecules are, and tested alike. */
static cp_status test_shares(const task *t, const cp_sample_sums *sums, cp_effect **effects)
{
    double *size = CP_RAW(t->arena, double, sums->samples);
    for (int32_t s = 0; s < sums->samples; s++)
        size[s] = fmax(sums->size[s], 1); /* thinning may leave a sample no cell */
    int32_t *chosen;
    const cp_design design = cp_design_of(t->arena, t->study, t->contrast, size, &chosen);
    double *counts = CP_RAW(t->arena, double, (int64_t)sums->clusters *design.samples);
    for (int32_t k = 0; k < sums->clusters; k++)
        for (int32_t s = 0; s < design.samples; s++)
            counts[k * design.samples + s] = cp_cells_in(sums, k, chosen[s]);
    return cp_quasi_test(t->arena, counts, sums->clusters, &design, effects, NULL);
}

/* `like` is NULL, or has the genes to test in each group. */
static cp_status test_genes(const task *t, const cp_sample_sums *sums, const cp_gene_tests *like,
                            cp_gene_tests **out)
{
    cp_gene_tests *tests = *out = CP_NEW(t->arena, cp_gene_tests, sums->clusters);
    int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
    for (int32_t g = 0; g < sums->clusters; g++)
        if (t->study->counts && (!like || like[g].degrees > 0))
            failures += cp_test_genes(t->arena, t->study, t->contrast, t->options, sums, g,
                                      like ? &like[g] : NULL, &tests[g]) != CP_OK;
    return failures > 0 ? cp_fail("the genes' variances could not be fitted") : CP_OK;
}

static void adjust(const task *t, cp_comparison *c)
{
    const int64_t count = c->genes_tested;
    double *p = CP_RAW(t->arena, double, CP_MAX(count, c->groups.levels)), *next = p;
    for (int32_t g = 0; g < c->groups.levels; g++)
        for (int64_t i = 0; i < c->genes[g].count; i++)
            *next++ = c->genes[g].effect[i].p;
    c->genes_adjusted = cp_benjamini_hochberg(t->arena, p, count);
    for (int32_t g = 0; g < c->groups.levels; g++)
        p[g] = c->share[g].p;
    c->share_adjusted = cp_benjamini_hochberg(t->arena, p, c->groups.levels);
    cp_release(p);
}

/* An effect is only as sure as the weaker of its two tests. `again` may be NULL. */
static void take_weaker(cp_effect *effect, const cp_effect *again)
{
    if (isnan(effect->p))
        return;
    if (!again || !(again->statistic * effect->statistic > 0)) {
        effect->statistic = 0;
        effect->p = 1;
    } else if (again->p > effect->p) {
        effect->statistic = again->statistic;
        effect->p = again->p;
    }
}

/* Whether a cluster still leans as it did: by half the log ratio that it had, or that made it
 * specific. A classifier blurs clusters, so the whole cannot be asked for. */
static bool still_leans(const cp_verdict *before, const cp_verdict *after, double ratio)
{
    const int side = before->side;
    const double limit = sqrt(fmax(before->share[!side] / before->share[side], ratio));
    return after->cells[side] >= 3 && after->share[!side] <= limit * after->share[side];
}

static bool is_finding(const cp_verdict *v)
{
    return v->standing == CP_SPECIFIC || v->standing == CP_CHANGED_STATE;
}

/* Flags the groups whose verdict is a finding that does not hold at equal depth. */
static bool *find_lost_verdicts(const task *t, const cp_comparison *c, const cp_sample_sums *even)
{
    const cp_verdict *after = cp_measure_clusters(t->arena, even, t->contrast);
    bool *lost = CP_NEW(t->arena, bool, c->groups.levels);
    bool(*leans)[2] = cp_alloc(t->arena, c->groups.levels, sizeof *leans);
    for (int32_t k = 0; k < c->groups.count; k++) {
        const cp_verdict *v = &c->verdict[k];
        if (!is_finding(v))
            continue;
        bool *seen = leans[c->groups.code[k]];
        seen[v->side] |= still_leans(v, &after[k], t->options->ratio);
        lost[c->groups.code[k]] =
            v->standing == CP_SPECIFIC ? !seen[v->side] : !(seen[0] && seen[1]);
    }
    return lost;
}

static const char *blame_depth(const task *t, cp_depth_gap gap, bool heavy_loss)
{
    const double ratio = heavy_loss || gap.counts == 1 ? gap.survival : gap.counts;
    const char *deep = t->contrast->side_name[ratio > 1];
    return cp_format(t->arena, "may be due to depth: %s %.1f times %s in %s%s",
                     ratio == gap.survival ? "qc kept" : "cells have", fmax(ratio, 1 / ratio),
                     ratio == gap.survival ? "the share of cells" : "the counts", deep,
                     heavy_loss ? "" : ", and at equal depth the difference is not clear");
}

static cp_status hold_to_equal_depth(const task *t, cp_depth_gap gap, cp_comparison *c)
{
    const bool heavy_loss = fabs(log(gap.survival)) > log(HEAVY_LOSS);
    cp_sample_sums even;
    cp_effect *shares;
    cp_gene_tests *genes;
    CP_TRY(cp_sum_at_equal_depth(t->arena, t->study, t->contrast, &even));
    const cp_sample_sums joined = cp_join_sums(t->arena, &even, c->groups.code, c->groups.levels);
    CP_TRY(test_shares(t, &joined, &shares));
    CP_TRY(test_genes(t, &joined, c->genes, &genes));
    for (int32_t g = 0; g < c->groups.levels; g++) {
        const bool confirmed =
            shares[g].p <= CONFIRMING_P && shares[g].statistic * c->share[g].statistic > 0;
        if (heavy_loss || !confirmed)
            take_weaker(&c->share[g], heavy_loss ? NULL : &shares[g]);
        for (int64_t i = 0; i < c->genes[g].count; i++)
            take_weaker(&c->genes[g].effect[i], genes[g].count ? &genes[g].effect[i] : NULL);
    }
    const double *before = c->share_adjusted, fdr = t->options->fdr;
    adjust(t, c);

    const bool *lost = find_lost_verdicts(t, c, &even);
    for (int32_t k = 0; k < c->groups.count; k++) {
        const int32_t g = c->groups.code[k];
        cp_verdict *v = &c->verdict[k];
        const bool gone = is_finding(v) ? lost[g] : before[g] <= fdr && c->share_adjusted[g] > fdr;
        if (gone || (heavy_loss && v->standing != CP_SHARED)) {
            v->standing = CP_UNDETERMINED;
            v->evidence = blame_depth(t, gap, heavy_loss);
        }
    }
    return CP_OK;
}

static bool may_have_findings(const cp_comparison *c)
{
    bool any = !isnan(c->share->p);
    for (int32_t k = 0; k < c->groups.count; k++)
        any |= is_finding(&c->verdict[k]);
    return any;
}

cp_status cp_compare(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                     const cp_compare_options *options, cp_reference_profiles *reference,
                     cp_comparison *out)
{
    const task t = {arena, study, contrast, options};
    *out = (cp_comparison){.verdict = cp_judge_clusters(arena, study, contrast, options)};
    CP_TRY(cp_join_states(arena, study, contrast, options->keep_apart, reference, out->verdict,
                          &out->groups));
    out->sums = cp_join_sums(arena, &study->sums, out->groups.code, out->groups.levels);
    CP_TRY(test_shares(&t, &out->sums, &out->share));
    CP_TRY(test_genes(&t, &out->sums, NULL, &out->genes));
    for (int32_t g = 0; g < out->groups.levels; g++)
        out->genes_tested += out->genes[g].count;
    adjust(&t, out);
    if (!study->counts || !may_have_findings(out))
        return CP_OK;
    const cp_depth_gap gap = cp_find_depth_gap(arena, study, contrast);
    out->at_equal_depth = gap.counts != 1 || gap.survival != 1;
    return out->at_equal_depth ? hold_to_equal_depth(&t, gap, out) : CP_OK;
}
