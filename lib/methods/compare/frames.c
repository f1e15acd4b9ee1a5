#include "compare/frames.h"

#include "base/log.h"
#include "stream/features.h"
#include "stream/structs.h"

#include <math.h>
#include <string.h>

enum { MOST_CONDITIONS = 200 };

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
    {0},
};

static const cp_field gene_columns[] = {
    CP_FIELD(cp_gene_change, cluster),       CP_FIELD(cp_gene_change, id),
    CP_FIELD(cp_gene_change, name),          CP_FIELD(cp_gene_change, reference),
    CP_FIELD(cp_gene_change, condition),     CP_FIELD(cp_gene_change, log2_fold_change),
    CP_FIELD(cp_gene_change, cpm_reference), CP_FIELD(cp_gene_change, cpm_condition),
    CP_FIELD(cp_gene_change, statistic),     CP_FIELD(cp_gene_change, p),
    CP_FIELD(cp_gene_change, p_adjusted),    {0},
};

static cp_status get_groupings(cp_block *block, const cp_compare_request *request, cp_study *study)
{
    CP_TRY(cp_get_groups(block, request->by, &study->conditions));
    if (study->conditions.levels < 2)
        return cp_fail("column \"%s\" of %s has fewer than two values%s", request->by,
                       cp_block_title(block),
                       block->pooled ? "" : ": integrate or pool the batches first");
    if (study->conditions.levels > MOST_CONDITIONS)
        return cp_fail("column \"%s\" has %d values: the limit for conditions is %d", request->by,
                       study->conditions.levels, MOST_CONDITIONS);
    study->paired = request->pair;
    CP_TRY(cp_get_groups(block, request->clusters, &study->clusters));
    const cp_frame *column = cp_block_find(block, CP_NAME(block, "obs/%s", request->clusters));
    study->named = column && column->user_supplied;
    return cp_get_groups(block, request->pair ? request->pair : request->sample, &study->sources);
}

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

static cp_status get_study(cp_block *block, const cp_compare_request *request, cp_study *study)
{
    *study = (cp_study){0};
    CP_TRY(get_groupings(block, request, study));
    CP_TRY(get_values(block, request->modality, study));
    CP_TRY(cp_index_study(block->scratch, study));

    int64_t *cells = CP_NEW(block->scratch, int64_t, study->conditions.levels), lost = block->cells;
    for (int32_t s = 0; s < study->samples.groups; s++)
        cells[study->conditions.code[study->samples.first[s]]] += study->samples.size[s];
    for (int32_t c = 0; c < study->conditions.levels; c++) {
        if (cells[c] == 0)
            return cp_fail("no cell of \"%s\" has both a cluster and a sample",
                           study->conditions.name[c]);
        lost -= cells[c];
    }
    if (lost > 0)
        cp_warn("left out %lld cell%s with no cluster, condition or sample", (long long)lost,
                cp_plural(lost));
    return CP_OK;
}

/* "; TITLE: 3, 7" for the clusters of that status and side, or "" if there are none. */
static const char *clause(cp_arena *arena, const cp_cluster_change *rows, int32_t clusters,
                          const char *status, const char *side)
{
    cp_words names = {0};
    for (int32_t k = 0; k < clusters; k++)
        if (!strcmp(rows[k].status, status) && !strcmp(rows[k].specific_to, side))
            cp_words_add(arena, &names, rows[k].cluster);
    return names.count ? cp_format(arena, "; %s%s%s: %s", status, *side ? " to " : "", side,
                                   cp_words_summary(arena, &names, 12))
                       : "";
}

static void summarise(cp_arena *arena, const cp_cluster_change *rows, int32_t clusters, double fdr)
{
    int shared = 0;
    double found = 0;
    bool tested = false;
    for (const cp_cluster_change *row = rows; row < rows + clusters; row++) {
        shared += !strcmp(row->status, "shared");
        tested |= !isnan(row->genes_up);
        found += isnan(row->genes_up) ? 0 : row->genes_up + row->genes_down;
    }
    cp_note("%s against %s: %d of %d clusters shared%s%s%s; %s", rows->condition, rows->reference,
            shared, clusters, clause(arena, rows, clusters, "specific", rows->reference),
            clause(arena, rows, clusters, "specific", rows->condition),
            clause(arena, rows, clusters, "undetermined", ""),
            tested           ? cp_format(arena, "%.0f gene changes at %g%% FDR", found, 100 * fdr)
            : isnan(rows->p) ? "no p-values without two samples a side"
                             : "no genes tested");
}

cp_status cp_put_comparison(cp_block *block, const cp_compare_request *request)
{
    cp_study study;
    CP_TRY(get_study(block, request, &study));
    int32_t reference = 0;
    if (request->reference)
        CP_TRY(cp_find_level(&study.conditions, request->by, request->reference, &reference));
    cp_changes changes = {0};
    for (int32_t c = 0; c < study.conditions.levels; c++) {
        if (c == reference)
            continue;
        const int64_t first = changes.clusters;
        CP_TRY(cp_compare(block->scratch, &study, (cp_contrast){{reference, c}}, &request->options,
                          &changes));
        summarise(block->scratch, changes.cluster + first, study.clusters.levels,
                  request->options.fdr);
    }
    cp_put_structs(block, CP_UNS_COMPARE, cluster_columns, changes.cluster, changes.clusters);
    cp_put_structs(block, CP_UNS_COMPARE_GENES, gene_columns, changes.gene, changes.genes);
    return CP_OK;
}
