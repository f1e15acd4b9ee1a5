#include "naming/frames.h"

#include "base/log.h"
#include "base/order.h"
#include "genesets/frames.h"
#include "graph/frames.h"
#include "markers/bimodal.h"
#include "stream/features.h"
#include "stream/schema.h"
#include "stream/structs.h"

#include <math.h>

enum { MOST_CLUSTERS = 1000, MOST_GENES_SHOWN = 8 };

typedef struct {
    const char *cluster, *type, *runner_up, *genes, *against;
    int32_t cells;
    double confidence, score, runner_up_score;
} label_row;

static const cp_field columns[] = {
    CP_FIELD(label_row, cluster),
    CP_FIELD(label_row, cells),
    CP_FIELD(label_row, type),
    CP_FIELD(label_row, confidence),
    CP_FIELD(label_row, score),
    CP_FIELD(label_row, runner_up),
    CP_FIELD(label_row, runner_up_score),
    CP_FIELD(label_row, genes),
    CP_FIELD(label_row, against),
    {0},
};

static cp_status get_rates(cp_block *block, const char *modality, const cp_features *features,
                           const cp_labels *clusters, cp_dense *out)
{
    const cp_rows *values;
    cp_group_sums sums;
    CP_TRY(cp_get_expression(block, modality, features->keep, &values));
    if (cp_frame_has_role(cp_block_find(block, CP_NAME(block, "X/%s", modality)), CP_ROLE_SCORES) ||
        cp_block_newest(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality), CP_ROLE_CLR))
        return cp_fail("markers are judged on log-normalised expression, and %s holds centred "
                       "values",
                       modality);
    CP_TRY(cp_sum_groups(block->scratch, values, clusters->code, clusters->levels, CP_LOG1P_VALUES,
                         &sums));
    *out = cp_dense_new(block->scratch, clusters->levels, values->cols);
    for (int32_t c = 0; c < clusters->levels; c++)
        cp_cluster_rates(cp_sums_of(&sums, c), values->cols, cp_row(out, c));
    return CP_OK;
}

/* The markers that speak for the type, or against it, the clearest first. One that is off has a
 * minus sign after it. */
static const char *evidence_text(cp_arena *arena, const cp_gene_set *type, const float *level,
                                 const cp_features *features, bool in_favour)
{
    double *key = CP_RAW(arena, double, type->count);
    for (int64_t i = 0; i < type->count; i++)
        key[i] = -level[type->member[i].feature];
    const int32_t *order = cp_order(arena, key, type->count);
    cp_words genes = {0};
    for (int64_t i = 0; i < type->count; i++) {
        const cp_set_member *m = &type->member[order[i]];
        const bool on = level[m->feature] >= 0.2f;
        if ((on != m->negative) == in_favour)
            cp_words_add(arena, &genes,
                         cp_format(arena, "%s%s", features->name[m->feature], on ? "" : "-"));
    }
    return genes.count ? cp_words_summary(arena, &genes, MOST_GENES_SHOWN) : NULL;
}

/* An unknown cluster has the type that came closest as its runner-up, with that type's genes. */
static label_row describe(cp_arena *arena, const cp_cluster_name *name, const cp_gene_sets *types,
                          const float *level, const cp_features *features)
{
    const int32_t next = name->known ? name->second : name->best;
    label_row row = {.type = name->known ? types->item[name->best].name : "unknown",
                     .confidence = name->confidence,
                     .score = name->known ? name->score : NAN,
                     .runner_up = next < 0 ? NULL : types->item[next].name,
                     .runner_up_score = next < 0      ? NAN
                                        : name->known ? name->second_score
                                                      : name->score};
    if (name->best >= 0) {
        row.genes = evidence_text(arena, &types->item[name->best], level, features, true);
        row.against = evidence_text(arena, &types->item[name->best], level, features, false);
    }
    return row;
}

static void put_columns(cp_block *block, const char *column, const cp_labels *clusters,
                        const label_row *rows)
{
    const char **type = CP_RAW(block->scratch, const char *, block->cells);
    double *confidence = CP_RAW(block->scratch, double, block->cells);
    for (int64_t i = 0; i < block->cells; i++) {
        const int32_t c = clusters->code[i];
        type[i] = c < 0 ? "" : rows[c].type;
        confidence[i] = c < 0 ? NAN : rows[c].confidence;
    }
    cp_put_text(block, CP_NAME(block, "obs/%s", column), type, block->cells);
    cp_put_doubles(block, CP_NAME(block, "obs/%s_confidence", column), confidence, block->cells, 1);
}

cp_status cp_put_cluster_names(cp_block *block, const cp_naming_request *request)
{
    cp_arena *arena = block->scratch;
    const char *by = cp_cluster_column(block, request->by), *modality;
    cp_labels clusters;
    CP_TRY(cp_get_groups(block, by, &clusters));
    if (clusters.levels > MOST_CLUSTERS)
        return cp_fail("the column \"%s\" has %d groups, and at most %d can be named", by,
                       clusters.levels, MOST_CLUSTERS);
    cp_features features;
    cp_gene_sets types;
    cp_dense rates;
    CP_TRY(cp_find_gene_modality(block, request->modality, &modality));
    CP_TRY(cp_get_common_features(block, modality, &features));
    CP_TRY(cp_match_gene_lists(arena, &request->markers, features.id, features.name, features.count,
                               &types));
    CP_TRY(get_rates(block, modality, &features, &clusters, &rates));
    const cp_dense levels = cp_marker_levels(arena, &rates, clusters.size);

    const cp_cluster_name *names =
        cp_name_clusters(arena, &levels, &request->markers, &types, &request->options);
    label_row *rows = CP_RAW(arena, label_row, clusters.levels);
    cp_index *given = cp_index_new(arena);
    int32_t named = 0, doubtful = 0;
    for (int32_t c = 0; c < clusters.levels; c++) {
        rows[c] = describe(arena, &names[c], &types, cp_row(&levels, c), &features);
        rows[c].cluster = clusters.name[c];
        rows[c].cells = (int32_t)clusters.size[c];
        named += names[c].known;
        doubtful += names[c].known && names[c].confidence < 0.5;
        if (names[c].known)
            cp_index_add(given, rows[c].type);
    }
    put_columns(block, request->column, &clusters, rows);
    cp_put_structs(block, CP_UNS_LABELS, columns, rows, clusters.levels);
    const int64_t kinds = cp_index_names(given)->count;
    cp_note("%s: named %d of %d cluster%s, as %lld type%s%s; %s", block->name, named,
            clusters.levels, cp_plural(clusters.levels), (long long)kinds, cp_plural(kinds),
            doubtful ? cp_format(arena, ", %d with a confidence below 0.5", doubtful) : "",
            types.summary);
    return CP_OK;
}
