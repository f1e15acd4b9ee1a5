#include "compare/frames.h"

#include "base/log.h"
#include "compare/pseudobulk.h"
#include "compare/summary.h"
#include "stream/features.h"
#include "stream/structs.h"

#include <math.h>
#include <omp.h>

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

/* What is kept of a contrast. Its genes, which may be many, wait as frames and not as rows. */
typedef struct {
    cp_changes changes;
    cp_block *genes;
    const char *summary;
} outcome;

static cp_status test_contrast(cp_block *block, const cp_study *study, const cp_contrast *contrast,
                               const cp_compare_options *options, cp_reference_profiles *reference,
                               int64_t residuals, outcome *out)
{
    cp_arena *arena = cp_arena_new(block->scratch);
    cp_comparison comparison;
    CP_TRY(cp_compare(arena, study, contrast, options, reference, &comparison));
    out->changes =
        cp_list_changes(block->scratch, study, contrast, &comparison, options->fdr, residuals);
    out->summary = cp_summarise_comparison(block->scratch, study, contrast, &comparison,
                                           out->changes.cluster, options->fdr);
    cp_arena_free(arena);
    out->genes = cp_block_new(block->arena, NULL, 0);
    cp_put_structs(out->genes, CP_UNS_COMPARE_GENES, gene_columns, out->changes.gene,
                   out->changes.genes);
    cp_put_dense(out->genes, CP_UNS_COMPARE_RESIDUALS, &out->changes.residuals);
    cp_release(out->changes.gene);
    cp_release(out->changes.residuals.value);
    return CP_OK;
}

/* Many contrasts get a thread each. A few take turns, and the threads share their clusters. */
static cp_status test_contrasts(cp_block *block, const cp_comparison_plan *plan,
                                const cp_compare_options *options, outcome *outcomes)
{
    cp_reference_profiles reference = {.arena = block->scratch};
    int32_t samples = 0;
    for (int32_t c = 0; c < plan->contrasts; c++)
        samples = CP_MAX(samples, cp_count_samples(&plan->study, &plan->contrast[c]));
    bool failed = false;
#pragma omp parallel for schedule(dynamic)                                                         \
    reduction(|                                                                                    \
              : failed) if (plan->contrasts >= 2 * omp_get_max_threads())
    for (int32_t c = 0; c < plan->contrasts; c++) {
        failed =
            failed || test_contrast(block, &plan->study, &plan->contrast[c], options, &reference,
                                    CP_MIN(samples, CP_MOST_RESIDUALS), &outcomes[c]) != CP_OK;
        cp_progress("comparing", c + 1, plan->contrasts);
    }
    return failed ? CP_FAILED : CP_OK;
}

/* Joins the contrasts' frames of one name, without copying their values. */
static void stack_frames(cp_block *block, const char *name, const outcome *outcomes, int32_t count)
{
    cp_frame *whole = cp_block_find(outcomes->genes, name);
    for (const outcome *o = outcomes + 1; o < outcomes + count; o++) {
        cp_frame *part = cp_block_find(o->genes, name);
        if (whole->rows == 0)
            whole = part;
        else if (part->rows > 0)
            for (int64_t p = 0; p < part->pieces; p++)
                cp_frame_append(block->arena, whole, &part->piece[p]);
        whole->rows = cp_frame_filled(whole);
    }
    cp_block_add(block, whole);
}

/* Returns the number of rows of genes. */
static int64_t put_tables(cp_block *block, const outcome *outcomes, int32_t count)
{
    int64_t clusters = 0, shares = 0, genes = 0;
    for (int32_t c = 0; c < count; c++)
        shares += outcomes[c].changes.shares;
    cp_cluster_change *cluster =
        CP_RAW(block->scratch, cp_cluster_change, (count * outcomes->changes.clusters));
    cp_sample_share *share = CP_RAW(block->scratch, cp_sample_share, shares), *next = share;
    for (int32_t c = 0; c < count; c++) {
        const cp_changes *own = &outcomes[c].changes;
        for (int64_t k = 0; k < own->clusters; k++)
            cluster[clusters++] = own->cluster[k];
        for (int64_t s = 0; s < own->shares; s++)
            *next++ = own->share[s];
        genes += own->genes;
    }
    cp_put_structs(block, CP_UNS_COMPARE, cluster_columns, cluster, clusters);
    for (const cp_field *field = gene_columns; field->name; field++)
        stack_frames(block, CP_NAME(block, CP_UNS_COMPARE_GENES "/%s", field->name), outcomes,
                     count);
    cp_put_structs(block, CP_UNS_COMPARE_SHARES, share_columns, share, shares);
    return genes;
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
    outcome *outcomes = CP_NEW(block->scratch, outcome, plan.contrasts);
    CP_TRY(test_contrasts(block, &plan, &request->options, outcomes));
    for (int32_t c = 0; c < plan.contrasts; c++)
        cp_note("%s", outcomes[c].summary);
    const int64_t genes = put_tables(block, outcomes, plan.contrasts);
    put_design(block, &plan, request->options.fdr);
    if (genes > 0)
        stack_frames(block, CP_UNS_COMPARE_RESIDUALS, outcomes, plan.contrasts);
    return CP_OK;
}
