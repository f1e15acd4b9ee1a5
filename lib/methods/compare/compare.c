#include "compare/compare.h"

#include "base/order.h"
#include "compare/pseudobulk.h"
#include "compare/verdict.h"
#include "stats/tails.h"

#include <math.h>

typedef struct {
    cp_arena *arena;
    const cp_study *study;
    cp_contrast contrast;
    const cp_compare_options *options;
} comparison;

/* A cluster's cells are counted in each sample as a gene's molecules are, and tested alike. */
static cp_status test_shares(const comparison *c, cp_cluster_change *rows)
{
    const cp_study *study = c->study;
    const int32_t clusters = study->clusters.levels;
    double *size = CP_RAW(c->arena, double, study->samples.groups);
    for (int32_t s = 0; s < study->samples.groups; s++)
        size[s] = (double)study->samples.size[s];
    int32_t *chosen;
    const cp_design design = cp_design_of(c->arena, study, c->contrast, size, &chosen);
    if (design.samples == 0)
        return cp_fail("nothing to pair: no donor has cells in both \"%s\" and \"%s\"",
                       rows->reference, rows->condition);
    double *counts = CP_RAW(c->arena, double, (int64_t)clusters *design.samples);
    for (int32_t k = 0; k < clusters; k++)
        for (int32_t s = 0; s < design.samples; s++)
            counts[k * design.samples + s] = (double)cp_cells_in(study, k, chosen[s]);
    cp_effect *effects;
    CP_TRY(cp_quasi_test(c->arena, counts, clusters, &design, &effects));
    double *p = CP_RAW(c->arena, double, clusters);
    for (int32_t k = 0; k < clusters; k++) {
        rows[k].log2_fold_change = effects[k].log2_fold_change;
        rows[k].p = p[k] = effects[k].p;
    }
    const double *adjusted = cp_benjamini_hochberg(c->arena, p, clusters);
    for (int32_t k = 0; k < clusters; k++)
        rows[k].p_adjusted = adjusted[k];
    return CP_OK;
}

/* One cluster's counts of the genes worth testing. */
typedef struct {
    cp_design design;
    int64_t genes;
    int32_t *feature;
    double *counts;
} count_table;

/* A gene must reach the least count, at the median depth, in as many samples as the smaller side
 * has, or in ten. The rule is blind to the sides, so it does not bias the test. */
static void choose_genes(cp_arena *arena, const comparison *c, const double *const *sums,
                         count_table *t)
{
    const int32_t samples = t->design.samples, needed = CP_MIN(cp_replicates(&t->design), 10);
    const int64_t features = needed > 0 ? c->study->values->cols : 0;
    t->feature = CP_RAW(arena, int32_t, features);
    t->counts = CP_RAW(arena, double, features *samples);
    if (needed == 0)
        return;
    const double depth = cp_quantile(CP_COPY(arena, double, t->design.size, samples), samples, 0.5);
    for (int32_t f = 0; f < features; f++) {
        double *y = t->counts + t->genes * samples;
        int32_t reached = 0;
        for (int32_t s = 0; s < samples; s++) {
            y[s] = sums[s][f];
            reached += y[s] > 0 && y[s] * depth >= c->options->least_count * t->design.size[s];
        }
        t->feature[t->genes] = f;
        t->genes += reached >= needed;
    }
}

static count_table tabulate(cp_arena *arena, const comparison *c, int32_t cluster)
{
    const cp_study *study = c->study;
    double *size = CP_NEW(arena, double, study->samples.groups);
    for (int32_t s = 0; s < study->samples.groups; s++)
        if (cp_cells_in(study, cluster, s) >= c->options->least_cells)
            size[s] = cp_total(cp_sums_in(study, cluster, s), study->values->cols);
    int32_t *chosen;
    count_table t = {.design = cp_design_of(arena, study, c->contrast, size, &chosen)};
    const double **sums = CP_NEW(arena, const double *, t.design.samples);
    for (int32_t s = 0; s < t.design.samples; s++)
        sums[s] = cp_sums_in(study, cluster, chosen[s]);
    choose_genes(arena, c, sums, &t);
    cp_balance_sizes(arena, t.counts, t.genes, &t.design);
    return t;
}

static double per_million(const count_table *t, int64_t gene, int side)
{
    double count = 0, size = 0;
    for (int32_t s = 0; s < t->design.samples; s++)
        if (t->design.side[s] == side) {
            count += t->counts[gene * t->design.samples + s];
            size += t->design.size[s];
        }
    return 1e6 * count / size;
}

static void count_discoveries(const cp_gene_change *genes, double fdr, cp_cluster_change *row)
{
    if (row->genes_tested == 0 || isnan(genes->p))
        return;
    row->genes_up = row->genes_down = 0;
    for (const cp_gene_change *g = genes; g < genes + row->genes_tested; g++) {
        row->genes_up += g->p_adjusted <= fdr && g->statistic > 0;
        row->genes_down += g->p_adjusted <= fdr && g->statistic < 0;
    }
}

static cp_status test_genes(const comparison *c, int32_t cluster, cp_cluster_change *row,
                            cp_gene_change **genes)
{
    cp_arena *scratch = cp_arena_new(c->arena);
    const count_table t = tabulate(scratch, c, cluster);
    cp_effect *effects;
    CP_TRY(cp_quasi_test(scratch, t.counts, t.genes, &t.design, &effects));
    double *key = CP_RAW(scratch, double, t.genes);
    for (int64_t g = 0; g < t.genes; g++)
        key[g] = isnan(effects[g].p) ? 2 + exp2(-fabs(effects[g].log2_fold_change)) : effects[g].p;
    const int32_t *order = cp_order(scratch, key, t.genes);
    *genes = CP_RAW(c->arena, cp_gene_change, t.genes);
    for (int64_t i = 0; i < t.genes; i++) {
        const int32_t g = order[i];
        (*genes)[i] = (cp_gene_change){.cluster = row->cluster,
                                       .id = c->study->id[t.feature[g]],
                                       .name = c->study->name[t.feature[g]],
                                       .reference = row->reference,
                                       .condition = row->condition,
                                       .log2_fold_change = effects[g].log2_fold_change,
                                       .cpm_reference = per_million(&t, g, 0),
                                       .cpm_condition = per_million(&t, g, 1),
                                       .statistic = effects[g].statistic,
                                       .p = effects[g].p};
    }
    row->genes_tested = (int32_t)t.genes;
    cp_arena_free(scratch);
    return CP_OK;
}

/* Over all clusters at once, since users read the table as one list of findings. */
static void adjust_genes(const comparison *c, cp_gene_change *genes, int64_t count,
                         cp_cluster_change *rows)
{
    double *p = CP_RAW(c->arena, double, count);
    for (int64_t g = 0; g < count; g++)
        p[g] = genes[g].p;
    const double *adjusted = cp_benjamini_hochberg(c->arena, p, count);
    for (int64_t g = 0; g < count; g++)
        genes[g].p_adjusted = adjusted[g];
    for (int32_t k = 0; k < c->study->clusters.levels; k++) {
        count_discoveries(genes, c->options->fdr, &rows[k]);
        genes += rows[k].genes_tested;
    }
}

static cp_status append_genes(cp_arena *arena, const comparison *c, cp_cluster_change *rows,
                              cp_changes *changes)
{
    const int32_t clusters = c->study->clusters.levels;
    cp_gene_change **genes = CP_NEW(c->arena, cp_gene_change *, clusters);
    int failures = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : failures)
    for (int32_t k = 0; k < clusters; k++)
        failures += test_genes(c, k, &rows[k], &genes[k]) != CP_OK;
    if (failures > 0)
        return cp_fail("the genes' variances could not be fitted");
    const int64_t first = changes->genes;
    for (int32_t k = 0; k < clusters; k++) {
        changes->gene = cp_reserve(arena, changes->gene, &changes->gene_capacity,
                                   changes->genes + rows[k].genes_tested, sizeof **genes);
        for (int32_t g = 0; g < rows[k].genes_tested; g++)
            changes->gene[changes->genes++] = genes[k][g];
    }
    if (changes->genes > first)
        adjust_genes(c, changes->gene + first, changes->genes - first, rows);
    return CP_OK;
}

static cp_cluster_change describe(const comparison *c, int32_t cluster, const cp_verdict *v)
{
    static const char *const status[] = {
        [CP_SHARED] = "shared", [CP_SPECIFIC] = "specific", [CP_UNDETERMINED] = "undetermined"};
    const char *side[] = {c->study->conditions.name[c->contrast.condition[0]],
                          c->study->conditions.name[c->contrast.condition[1]]};
    return (cp_cluster_change){.cluster = c->study->clusters.name[cluster],
                               .status = status[v->standing],
                               .specific_to = v->standing == CP_SPECIFIC ? side[v->side] : "",
                               .reference = side[0],
                               .condition = side[1],
                               .cells_reference = v->cells[0],
                               .cells_condition = v->cells[1],
                               .share_reference = v->share[0],
                               .share_condition = v->share[1],
                               .genes_up = NAN,
                               .genes_down = NAN,
                               .evidence = v->evidence};
}

cp_status cp_compare(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                     const cp_compare_options *options, cp_changes *changes)
{
    const comparison c = {cp_arena_new(arena), study, contrast, options};
    const int32_t clusters = study->clusters.levels;
    const cp_verdict *verdicts = cp_judge_clusters(arena, study, contrast, options);
    changes->cluster = cp_reserve(arena, changes->cluster, &changes->cluster_capacity,
                                  changes->clusters + clusters, sizeof *changes->cluster);
    cp_cluster_change *rows = changes->cluster + changes->clusters;
    changes->clusters += clusters;
    for (int32_t k = 0; k < clusters; k++)
        rows[k] = describe(&c, k, &verdicts[k]);
    CP_TRY(test_shares(&c, rows));
    if (study->counts)
        CP_TRY(append_genes(arena, &c, rows, changes));
    cp_arena_free(c.arena);
    return CP_OK;
}
