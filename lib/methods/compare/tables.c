#include "compare/tables.h"

#include "base/order.h"

#include <math.h>
#include <string.h>

typedef struct {
    cp_arena *arena;
    const cp_study *study;
    const cp_contrast *contrast;
    const cp_comparison *comparison;
    cp_changes *out;
} builder;

static const int32_t *order_genes(cp_arena *arena, const cp_gene_tests *tests)
{
    double *key = CP_RAW(arena, double, tests->count);
    for (int64_t g = 0; g < tests->count; g++) {
        const cp_effect *e = &tests->effect[g];
        key[g] = isnan(e->p) ? 2 + exp2(-fabs(e->log2_fold_change)) : e->p;
    }
    return cp_order(arena, key, tests->count);
}

/* Also counts the findings into `row`. */
static void add_genes(const builder *b, const cp_gene_tests *tests, const double *adjusted,
                      double fdr, cp_cluster_change *row)
{
    cp_changes *out = b->out;
    cp_arena *scratch = cp_arena_new(b->arena);
    const int32_t *order = order_genes(scratch, tests);
    for (int64_t i = 0; i < tests->count; i++, out->genes++) {
        const int32_t g = order[i];
        const cp_effect *e = &tests->effect[g];
        out->gene[out->genes] = (cp_gene_change){.cluster = row->group,
                                                 .id = b->study->id[tests->feature[g]],
                                                 .name = b->study->name[tests->feature[g]],
                                                 .reference = row->reference,
                                                 .condition = row->condition,
                                                 .log2_fold_change = e->log2_fold_change,
                                                 .cpm_reference = tests->per_million[0][g],
                                                 .cpm_condition = tests->per_million[1][g],
                                                 .statistic = e->statistic,
                                                 .p = e->p,
                                                 .p_adjusted = adjusted[g],
                                                 .contrast = row->contrast};
        memcpy(cp_row(&out->residuals, out->genes), cp_row(&tests->residuals, g),
               (size_t)tests->residuals.cols * sizeof(float));
        row->genes_up += adjusted[g] <= fdr && e->statistic > 0;
        row->genes_down += adjusted[g] <= fdr && e->statistic < 0;
    }
    cp_arena_free(scratch);
}

static void add_shares(const builder *b, int32_t group, const char *name)
{
    const cp_study *study = b->study;
    const cp_sample_sums *sums = &b->comparison->sums;
    for (int side = 0; side < 2; side++)
        for (int32_t s = 0; s < sums->samples; s++)
            if (b->contrast->side[s] == side)
                b->out->share[b->out->shares++] = (cp_sample_share){
                    name,
                    b->contrast->name,
                    study->source.labels.name[cp_level_in(study, &study->source, s)],
                    b->contrast->side_name[side],
                    study->condition.number ? b->contrast->value[s] : NAN,
                    (int32_t)cp_cells_in(sums, group, s),
                    cp_cells_in(sums, group, s) / sums->size[s]};
}

/* `row` is the group's. */
static void add_cluster(const builder *b, int32_t cluster, cp_cluster_change row)
{
    static const char *const status[] = {[CP_SHARED] = "shared",
                                         [CP_SPECIFIC] = "specific",
                                         [CP_UNDETERMINED] = "undetermined",
                                         [CP_CHANGED_STATE] = "changed state"};
    const cp_verdict *v = &b->comparison->verdict[cluster];
    row.cluster = b->study->clusters.name[cluster];
    row.status = status[v->standing];
    row.specific_to = v->standing == CP_SPECIFIC ? b->contrast->side_name[v->side] : "";
    row.cells_reference = v->cells[0];
    row.cells_condition = v->cells[1];
    row.share_reference = v->share[0];
    row.share_condition = v->share[1];
    row.evidence = cp_format(b->arena, "%s", v->evidence);
    b->out->cluster[b->out->clusters++] = row;
}

cp_changes cp_list_changes(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                           const cp_comparison *c, double fdr, int64_t width)
{
    const int64_t shares = (int64_t)c->groups.levels * cp_count_samples(study, contrast);
    cp_changes changes = {.cluster = CP_RAW(arena, cp_cluster_change, c->groups.count),
                          .gene = CP_RAW(arena, cp_gene_change, c->genes_tested),
                          .share = CP_RAW(arena, cp_sample_share, shares),
                          .residuals = cp_dense_new(arena, c->genes_tested, width)};
    const builder b = {arena, study, contrast, c, &changes};
    cp_cluster_change *rows = CP_NEW(arena, cp_cluster_change, c->groups.levels);
    const double *adjusted = c->genes_adjusted;
    for (int32_t g = 0; g < c->groups.levels; g++) {
        const cp_gene_tests *tests = &c->genes[g];
        const double none = tests->count > 0 && tests->degrees > 0 ? 0 : NAN;
        rows[g] = (cp_cluster_change){.reference = contrast->side_name[0],
                                      .condition = contrast->side_name[1],
                                      .log2_fold_change = c->share[g].log2_fold_change,
                                      .p = c->share[g].p,
                                      .p_adjusted = c->share_adjusted[g],
                                      .genes_tested = (int32_t)tests->count,
                                      .genes_up = none,
                                      .genes_down = none,
                                      .group = cp_format(arena, "%s", c->groups.name[g]),
                                      .contrast = contrast->name,
                                      .residual_df = tests->degrees};
        add_genes(&b, tests, adjusted, fdr, &rows[g]);
        add_shares(&b, g, rows[g].group);
        adjusted += tests->count;
    }
    for (int32_t k = 0; k < c->groups.count; k++)
        add_cluster(&b, k, rows[c->groups.code[k]]);
    return changes;
}
