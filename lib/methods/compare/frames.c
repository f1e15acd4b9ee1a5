#include "compare/frames.h"

#include "base/log.h"
#include "compare/pseudobulk.h"
#include "compare/tables.h"
#include "stream/features.h"
#include "stream/structs.h"

#include <math.h>
#include <string.h>

static const cp_field cluster_columns[] = {
    CP_FIELD(cp_cluster_change, cluster),
    CP_FIELD(cp_cluster_change, status),
    CP_FIELD(cp_cluster_change, specific_to),
    CP_FIELD(cp_cluster_change, reference),
    CP_FIELD(cp_cluster_change, condition),
    CP_FIELD(cp_cluster_change, cells_reference),
    CP_FIELD(cp_cluster_change, cells_condition),
    CP_FIELD(cp_cluster_change, share_reference),
    CP_FIELD(cp_cluster_change, share_condition),
    CP_FIELD(cp_cluster_change, log2_fold_change),
    CP_FIELD(cp_cluster_change, p),
    CP_FIELD(cp_cluster_change, p_adjusted),
    CP_FIELD(cp_cluster_change, genes_tested),
    CP_FIELD(cp_cluster_change, genes_up),
    CP_FIELD(cp_cluster_change, genes_down),
    CP_FIELD(cp_cluster_change, evidence),
    CP_FIELD(cp_cluster_change, group),
    CP_FIELD(cp_cluster_change, contrast),
    CP_FIELD(cp_cluster_change, residual_df),
    {0},
};

static const cp_field gene_columns[] = {
    CP_FIELD(cp_gene_change, cluster),
    CP_FIELD(cp_gene_change, id),
    CP_FIELD(cp_gene_change, name),
    CP_FIELD(cp_gene_change, reference),
    CP_FIELD(cp_gene_change, condition),
    CP_FIELD(cp_gene_change, log2_fold_change),
    CP_FIELD(cp_gene_change, cpm_reference),
    CP_FIELD(cp_gene_change, cpm_condition),
    CP_FIELD(cp_gene_change, statistic),
    CP_FIELD(cp_gene_change, p),
    CP_FIELD(cp_gene_change, p_adjusted),
    CP_FIELD(cp_gene_change, contrast),
    {0},
};

static const cp_field share_columns[] = {
    CP_FIELD(cp_sample_share, cluster), CP_FIELD(cp_sample_share, contrast),
    CP_FIELD(cp_sample_share, sample),  CP_FIELD(cp_sample_share, condition),
    CP_FIELD(cp_sample_share, value),   CP_FIELD(cp_sample_share, cells),
    CP_FIELD(cp_sample_share, share),   {0},
};

typedef struct {
    const char *by, *clusters, *sample, *pair, *adjust;
    double fdr;
} design_row;

static const cp_field design_columns[] = {CP_FIELD(design_row, by),
                                          CP_FIELD(design_row, clusters),
                                          CP_FIELD(design_row, sample),
                                          CP_FIELD(design_row, pair),
                                          CP_FIELD(design_row, adjust),
                                          CP_FIELD(design_row, fdr),
                                          {0}};

static cp_status get_values(cp_block *block, const char *wanted, cp_study *study)
{
    const char *modality;
    cp_features features;
    CP_TRY(cp_find_modality(block, wanted, &modality));
    CP_TRY(cp_get_common_features(block, modality, &features));
    study->counts = cp_get_counts(block, modality, &study->values) == CP_OK;
    if (!study->counts) {
        cp_warn("no genes are compared: %s", cp_error());
        CP_TRY(cp_get_expression(block, modality, NULL, &study->values));
    }
    study->values = cp_rows_keep_columns(block->scratch, study->values, features.keep);
    study->id = features.id;
    study->name = features.name;
    return CP_OK;
}

/* qc's table counts the cells that each batch lost. They go to its samples in proportion. */
static cp_status get_dropped(cp_block *block, cp_study *study)
{
    const cp_frame *table = cp_block_find(block, CP_UNS_QC "/few_features");
    if (!table)
        return CP_OK;
    const char **name;
    double *few, *low, *kept;
    cp_labels batches;
    CP_TRY(cp_get_batches(block, &batches));
    CP_TRY(cp_get_text(block, CP_UNS_QC "/batch", &name));
    CP_TRY(cp_get_doubles(block, CP_UNS_QC "/few_features", &few));
    CP_TRY(cp_get_doubles(block, CP_UNS_QC "/low_counts", &low));
    CP_TRY(cp_get_doubles(block, CP_UNS_QC "/cells_kept", &kept));
    double *per_cell = CP_NEW(block->scratch, double, batches.levels);
    for (int64_t r = 0; r < table->rows; r++) {
        const int64_t b = cp_words_find(&(cp_words){batches.name, batches.levels, 0}, name[r]);
        if (b >= 0)
            per_cell[b] = fmax(few[r] + low[r], 0) / fmax(kept[r], 1);
    }
    study->dropped = CP_NEW(block->scratch, double, study->samples.groups);
    for (int64_t i = 0; i < block->cells; i++)
        if (study->samples.code[i] >= 0)
            study->dropped[study->samples.code[i]] += per_cell[batches.code[i]];
    return CP_OK;
}

/* "; TITLE: 3, 7" for the clusters of that status and side, or "" if there are none. */
static const char *clause(cp_arena *arena, const cp_cluster_change *rows, int32_t clusters,
                          const char *status, const char *side)
{
    cp_words names = {0};
    for (int32_t k = 0; k < clusters; k++)
        if (!strcmp(rows[k].status, status) && !strcmp(rows[k].specific_to, side) &&
            cp_words_find(&names, rows[k].group) < 0)
            cp_words_add(arena, &names, rows[k].group);
    return names.count ? cp_format(arena, "; %s%s%s: %s", status, *side ? " to " : "", side,
                                   cp_words_summary(arena, &names, 12))
                       : "";
}

static const char *describe_design(cp_arena *arena, const cp_study *study,
                                   const cp_contrast *contrast, bool at_equal_depth)
{
    const char *text = cp_format(arena, "%s by %s", contrast->paired ? "paired" : "replicates",
                                 study->source.name);
    for (int64_t c = 0; c < study->covariates; c++)
        text = cp_format(arena, "%s,%s %s%s", text, c ? "" : " adjusted for",
                         study->covariate[c].name, study->covariate[c].number ? " as a slope" : "");
    return at_equal_depth ? cp_format(arena, "%s, checked at equal depth", text) : text;
}

static const char *describe_findings(cp_arena *arena, const cp_comparison *c, double fdr)
{
    int64_t shares = 0, genes = 0, tested = 0;
    for (int32_t g = 0; g < c->groups.levels; g++) {
        shares += c->share_adjusted[g] <= fdr;
        for (int64_t i = 0; i < c->genes[g].count; i++)
            genes += c->genes_adjusted[tested++] <= fdr;
    }
    if (isnan(c->share->p))
        return "too few samples for p-values, which take two a side";
    if (tested == 0)
        return cp_format(arena, "%lld share%s change at %g%% FDR, and no gene was tested",
                         (long long)shares, cp_plural(shares), 100 * fdr);
    return cp_format(arena, "%lld share%s and %lld gene%s change at %g%% FDR", (long long)shares,
                     cp_plural(shares), (long long)genes, cp_plural(genes), 100 * fdr);
}

static cp_status add_contrast(cp_block *block, const cp_study *study, const cp_contrast *contrast,
                              const cp_compare_options *options, cp_changes *changes)
{
    cp_arena *arena = cp_arena_new(block->scratch);
    cp_comparison comparison;
    CP_TRY(cp_compare(arena, study, contrast, options, &comparison));
    cp_add_changes(block->scratch, study, contrast, &comparison, options->fdr, changes);

    const int32_t clusters = study->clusters.levels;
    const cp_cluster_change *rows = changes->cluster + changes->clusters - clusters;
    int shared = 0;
    for (int32_t k = 0; k < clusters; k++)
        shared += comparison.verdict[k].standing == CP_SHARED;
    cp_note("%s (%s): %d of %d clusters shared%s%s%s%s; %s", contrast->name,
            describe_design(arena, study, contrast, comparison.at_equal_depth), shared, clusters,
            clause(arena, rows, clusters, "changed state", ""),
            clause(arena, rows, clusters, "specific", rows->reference),
            clause(arena, rows, clusters, "specific", rows->condition),
            clause(arena, rows, clusters, "undetermined", ""),
            describe_findings(arena, &comparison, options->fdr));
    cp_arena_free(arena);
    return CP_OK;
}

static void put_design(cp_block *block, const cp_comparison_plan *plan, double fdr)
{
    const cp_study *study = &plan->study;
    design_row row = {study->condition.name, plan->clusters, study->source.name, "", "", fdr};
    for (int32_t c = 0; c < plan->contrasts; c++)
        row.pair = plan->contrast[c].paired ? row.sample : row.pair;
    for (int64_t c = 0; c < study->covariates; c++)
        row.adjust = CP_NAME(block, "%s%s%s", row.adjust, c ? "," : "", study->covariate[c].name);
    cp_put_structs(block, CP_UNS_COMPARE_DESIGN, design_columns, &row, 1);
}

cp_status cp_put_comparison(cp_block *block, const cp_compare_request *request)
{
    cp_comparison_plan plan;
    const cp_status planned = cp_plan_comparison(block, request, &plan);
    if (planned != CP_OK && !request->automatic)
        return planned;
    if (planned != CP_OK)
        cp_warn("not compared: %s", cp_error());
    if (plan.contrasts == 0)
        return CP_OK;
    CP_TRY(get_values(block, request->modality, &plan.study));
    const int64_t samples = plan.study.samples.groups, clusters = plan.study.clusters.levels;
    if (request->automatic &&
        samples * clusters > CP_MOST_SUMS / CP_MAX(plan.study.values->cols, 1)) {
        cp_warn("not compared: %lld samples by %lld clusters are too many at once; pick some "
                "clusters, and compare those",
                (long long)samples, (long long)clusters);
        return CP_OK;
    }
    CP_TRY(get_dropped(block, &plan.study));
    CP_TRY(cp_sum_study(block->scratch, &plan.study));
    cp_changes changes = {0};
    for (int32_t c = 0; c < plan.contrasts; c++) {
        const int32_t own = cp_count_samples(&plan.study, &plan.contrast[c]);
        changes.residuals.cols = CP_MAX(changes.residuals.cols, CP_MIN(own, CP_MOST_RESIDUALS));
    }
    for (int32_t c = 0; c < plan.contrasts; c++)
        CP_TRY(add_contrast(block, &plan.study, &plan.contrast[c], &request->options, &changes));
    cp_put_structs(block, CP_UNS_COMPARE, cluster_columns, changes.cluster, changes.clusters);
    cp_put_structs(block, CP_UNS_COMPARE_GENES, gene_columns, changes.gene, changes.genes);
    cp_put_structs(block, CP_UNS_COMPARE_SHARES, share_columns, changes.share, changes.shares);
    put_design(block, &plan, request->options.fdr);
    if (changes.genes > 0)
        cp_put_dense(block, CP_UNS_COMPARE_RESIDUALS, &changes.residuals);
    return CP_OK;
}
