#include "genesets/enrich_frames.h"

#include "base/log.h"
#include "genesets/frames.h"
#include "stats/tails.h"
#include "stream/structs.h"

#include <math.h>
#include <string.h>

static const cp_field columns[] = {
    CP_FIELD(cp_enrichment, cluster),
    CP_FIELD(cp_enrichment, set),
    CP_FIELD(cp_enrichment, contrast),
    CP_FIELD(cp_enrichment, direction),
    CP_FIELD(cp_enrichment, genes),
    CP_FIELD(cp_enrichment, statistic),
    CP_FIELD(cp_enrichment, log2_fold_change),
    CP_FIELD(cp_enrichment, correlation),
    CP_FIELD(cp_enrichment, p),
    CP_FIELD(cp_enrichment, p_adjusted),
    CP_FIELD(cp_enrichment, top_genes),
    {0},
};

typedef struct {
    cp_block *block;
    const cp_enrich_request *request;
    const char *modality, **name; /* of every feature */
    int64_t features;
    cp_gene_sets sets;
    int32_t *row_of; /* room for cp_gene_results */
    cp_enrichments found;

    /* The table of markers or of compared genes. */
    int64_t rows;
    const char **cluster, **gene;
    int32_t *feature; /* -1 for one of another modality */
    double *fold, *statistic, *p, *p_adjusted;
} search;

static cp_status read_results(search *s, const char *table)
{
    cp_block *block = s->block;
    const char **id, **row_id;
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), s->modality), &id));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), s->modality), &s->name));
    CP_TRY(cp_get_text(block, CP_NAME(block, "%s/id", table), &row_id));
    CP_TRY(cp_get_text(block, CP_NAME(block, "%s/name", table), &s->gene));
    CP_TRY(cp_get_text(block, CP_NAME(block, "%s/cluster", table), &s->cluster));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/log2_fold_change", table), &s->fold));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/statistic", table), &s->statistic));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/p", table), &s->p));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/p_adjusted", table), &s->p_adjusted));
    s->features = cp_block_find(block, CP_NAME(block, CP_VAR_ID("%s"), s->modality))->rows;
    s->rows = cp_block_find(block, CP_NAME(block, "%s/id", table))->rows;
    s->row_of = CP_RAW(block->scratch, int32_t, s->features);

    cp_index *ids = cp_index_new(block->scratch);
    int32_t *feature_of = CP_RAW(block->scratch, int32_t, s->features);
    for (int32_t f = 0; f < s->features; f++)
        feature_of[cp_index_add(ids, id[f])] = f;
    s->feature = CP_RAW(block->scratch, int32_t, s->rows);
    for (int64_t r = 0; r < s->rows; r++) {
        const int32_t at = cp_index_find(ids, row_id[r]);
        s->feature[r] = at < 0 ? -1 : feature_of[at];
    }
    return cp_match_gene_lists(block->scratch, &s->request->lists, id, s->name, s->features,
                               &s->sets);
}

/* Over all the clusters of the contrast whose rows start at `first`, as compare does for genes. */
static void adjust_from(search *s, int64_t first)
{
    const int64_t count = s->found.count - first;
    double *p = CP_RAW(s->block->scratch, double, count);
    for (int64_t i = 0; i < count; i++)
        p[i] = s->found.item[first + i].p;
    const double *adjusted = cp_benjamini_hochberg(s->block->scratch, p, count);
    for (int64_t i = 0; i < count; i++)
        s->found.item[first + i].p_adjusted = adjusted[i];
}

/* The rows from `first` to `end` are one cluster's in one contrast. */
static void test_compared(search *s, int64_t first, int64_t end, const cp_dense *residuals,
                          double degrees, const char *contrast)
{
    double *score = CP_RAW(s->block->scratch, double, end - first);
    memset(s->row_of, -1, (size_t)s->features * sizeof *s->row_of);
    for (int64_t r = first; r < end; r++) {
        score[r - first] =
            degrees > 0 ? copysign(cp_normal_score(s->p[r]), s->statistic[r]) : s->fold[r];
        score[r - first] = isfinite(score[r - first]) ? score[r - first] : 0;
        if (s->feature[r] >= 0)
            s->row_of[s->feature[r]] = (int32_t)(r - first);
    }
    const cp_dense own = cp_row_range(residuals, first, end - first);
    const cp_gene_results genes = {end - first, s->row_of, s->gene + first, s->fold + first,
                                   score,       &own,      degrees};
    cp_test_shifts(s->block->scratch, &genes, &s->sets, s->request->least_genes,
                   (cp_enrichment){.cluster = s->cluster[first], .contrast = contrast}, &s->found);
    cp_release(score);
}

static cp_status search_comparison(search *s)
{
    cp_block *block = s->block;
    if (!cp_block_find(block, CP_UNS_COMPARE_RESIDUALS))
        return cp_fail("no compared genes in %s: run compare first, on raw counts",
                       cp_block_title(block));
    const char **contrast, **group, **group_contrast;
    double *degrees;
    cp_dense residuals;
    CP_TRY(read_results(s, CP_UNS_COMPARE_GENES));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE_GENES "/contrast", &contrast));
    CP_TRY(cp_get_dense(block, CP_UNS_COMPARE_RESIDUALS, &residuals));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/group", &group));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE "/contrast", &group_contrast));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE "/residual_df", &degrees));
    const int64_t groups = cp_block_find(block, CP_UNS_COMPARE "/group")->rows;
    for (int64_t first = 0, end = 0, g = 0, unadjusted = 0; first < s->rows; first = end) {
        while (end < s->rows && !strcmp(s->cluster[end], s->cluster[first]) &&
               !strcmp(contrast[end], contrast[first]))
            end++;
        while (g < groups && (strcmp(group[g], s->cluster[first]) != 0 ||
                              strcmp(group_contrast[g], contrast[first]) != 0))
            g++;
        if (g == groups || residuals.rows != s->rows)
            return cp_fail("the tables of the comparison do not agree: run compare again");
        test_compared(s, first, end, &residuals, degrees[g], contrast[first]);
        if (end == s->rows || strcmp(contrast[end], contrast[first]) != 0) {
            adjust_from(s, unadjusted);
            unadjusted = s->found.count;
        }
    }
    return CP_OK;
}

/* The background is the genes that could have been listed. */
static void test_markers(search *s, int64_t first, int64_t end, const bool *tested, int direction)
{
    cp_arena *scratch = cp_arena_new(s->block->scratch);
    const char **name = CP_RAW(scratch, const char *, s->features);
    double *score = CP_NEW(scratch, double, s->features),
           *fold = CP_NEW(scratch, double, s->features);
    int32_t count = 0, listed = 0;
    for (int64_t f = 0; f < s->features; f++) {
        name[count] = s->name[f];
        s->row_of[f] = tested[f] ? count++ : -1;
    }
    for (int64_t r = first; r < end; r++) {
        const int32_t row = s->feature[r] < 0 ? -1 : s->row_of[s->feature[r]];
        if (row >= 0 && direction * s->fold[r] > 0 && s->p_adjusted[r] <= s->request->fdr) {
            score[row] = (double)(end - r);
            fold[row] = s->fold[r];
            listed++;
        }
    }
    const cp_gene_results genes = {count, s->row_of, name, fold, score, NULL, 0};
    const cp_enrichment model = {.cluster = s->cluster[first],
                                 .contrast = "markers",
                                 .direction = direction > 0 ? "up" : "down"};
    if (listed > 0)
        cp_test_overlaps(s->block->scratch, &genes, &s->sets, s->request->least_genes, model,
                         &s->found);
    cp_arena_free(scratch);
}

static cp_status search_markers(search *s)
{
    cp_block *block = s->block;
    const char *flags = CP_NAME(block, CP_VAR_MARKER_TESTED("%s"), s->modality), **modality;
    bool *tested;
    CP_TRY(read_results(s, CP_UNS_MARKERS));
    CP_TRY(cp_get_text(block, CP_UNS_MARKERS "/modality", &modality));
    CP_TRY(cp_block_find(block, flags) ? cp_get_flags(block, flags, &tested)
                                       : cp_get_measured(block, s->modality, &tested));
    for (int64_t r = 0; r < s->rows; r++)
        s->feature[r] = strcmp(modality[r], s->modality) == 0 ? s->feature[r] : -1;
    for (int64_t first = 0, end = 0; first < s->rows; first = end) {
        while (end < s->rows && !strcmp(s->cluster[end], s->cluster[first]))
            end++;
        test_markers(s, first, end, tested, 1);
        test_markers(s, first, end, tested, -1);
    }
    adjust_from(s, 0);
    return CP_OK;
}

static void summarise(const search *s, bool compared)
{
    cp_index *tested = cp_index_new(s->block->scratch), *found = cp_index_new(s->block->scratch);
    bool any_p = false;
    for (int64_t i = 0; i < s->found.count; i++) {
        const cp_enrichment *row = &s->found.item[i];
        cp_index_add(tested, row->set);
        any_p |= !isnan(row->p);
        if (row->p_adjusted <= s->request->fdr)
            cp_index_add(found, row->set);
    }
    cp_note("tested %lld of %lld gene sets in the %s; %s; %s",
            (long long)cp_index_names(tested)->count, (long long)s->sets.count,
            compared ? "comparison" : "markers", s->sets.summary,
            any_p ? CP_NAME(s->block, "%lld stand out at %g%% FDR",
                            (long long)cp_index_names(found)->count, 100 * s->request->fdr)
                  : "no p-values");
}

cp_status cp_put_enrichment(cp_block *block, const cp_enrich_request *request)
{
    search s = {.block = block, .request = request};
    const cp_frame *genes = cp_block_find(block, CP_UNS_COMPARE_GENES "/id");
    const bool marked = cp_block_find(block, CP_UNS_MARKERS "/id");
    if (!genes && !marked && request->source == CP_ENRICH_EITHER)
        return cp_fail("no tested genes in %s: run compare or markers first",
                       cp_block_title(block));
    const bool compared = request->source == CP_ENRICH_EITHER
                              ? cp_block_find(block, CP_UNS_COMPARE_RESIDUALS) || !marked
                              : request->source == CP_ENRICH_COMPARISON;
    CP_TRY(cp_find_gene_modality(block, NULL, &s.modality));
    CP_TRY(compared ? search_comparison(&s) : search_markers(&s));
    cp_put_structs(block, CP_UNS_ENRICHMENT, columns, s.found.item, s.found.count);
    summarise(&s, compared);
    return CP_OK;
}
