#include "place/place.h"

#include "place/discriminant.h"
#include "place/likeness.h"

#include <math.h>

cp_query cp_match_query(cp_arena *arena, const cp_reference_genes *reference, const cp_rows *values,
                        const int32_t *feature)
{
    const cp_gene_space *space = &reference->space;
    cp_query query = {.reference = reference,
                      .values = values,
                      .gene = CP_RAW(arena, int32_t, values->cols),
                      .shared = CP_NEW(arena, bool, space->genes),
                      .feature = CP_RAW(arena, int32_t, values->cols),
                      .column = CP_RAW(arena, int32_t, values->cols)};
    for (int64_t c = 0; c < values->cols; c++) {
        const bool common = feature[c] >= 0 && isfinite(reference->rate[feature[c]]);
        query.gene[c] = common ? space->gene[feature[c]] : -1;
        query.column[c] = common ? (int32_t)query.features : -1;
        if (query.gene[c] >= 0)
            query.shared[query.gene[c]] = true;
        if (common)
            query.feature[query.features++] = feature[c];
    }
    double all = 0, lacking = 0;
    for (int64_t g = 0; g < space->genes; g++) {
        double held = 0;
        for (int64_t c = 0; c < space->factors.rows; c++)
            held += pow(cp_row(&space->factors, c)[g], 2);
        all += held;
        lacking += query.shared[g] ? 0 : held;
    }
    query.coverage = all > 0 ? 1 - lacking / all : 1;
    return query;
}

cp_status cp_survey_query(cp_arena *arena, cp_random random, cp_query *query)
{
    const cp_place_survey *survey = &query->survey;
    const cp_value_scale scale = query->reference->scale;
    CP_TRY(cp_survey_cells(arena, query->values, scale, CP_CLUSTERS_ONLY, random, &query->survey));
    return cp_profile_groups(
        arena, cp_rows_map_columns(arena, survey->sample, query->column, query->features), scale,
        survey->sample_cluster, survey->clusters.levels, &query->profiles);
}

/* The groups' profiles over the query's features. A group with no label is given no cells. */
static cp_group_profiles spread_profiles(cp_arena *arena, const cp_query *query,
                                         const cp_reference_groups *groups)
{
    const cp_reference_genes *reference = query->reference;
    const cp_group_profiles *own = &groups->profiles;
    const int64_t count = groups->labels.count;
    const cp_group_profiles wide = {.sum = cp_dense_new(arena, count, query->features),
                                    .squares = cp_dense_new(arena, count, query->features),
                                    .cells = CP_NEW(arena, double, count)};
    for (int64_t p = 0; p < count; p++) {
        if (groups->labels.code[p] < 0)
            continue;
        const float cells = (float)(wide.cells[p] = own->cells[p]);
        for (int64_t c = 0; c < query->features; c++) {
            const int32_t f = query->feature[c], g = reference->space.gene[f];
            cp_row(&wide.sum, p)[c] = g < 0 ? cells * reference->rate[f] : cp_row(&own->sum, p)[g];
            cp_row(&wide.squares, p)[c] =
                g < 0 ? cells * reference->square[f] : cp_row(&own->squares, p)[g];
        }
    }
    return wide;
}

static float *likeness_of_clusters(cp_arena *arena, const cp_query *query,
                                   const cp_reference_groups *groups, const cp_dense *shares)
{
    const cp_group_profiles reference = spread_profiles(arena, query, groups);
    const cp_dense of_clusters =
        cp_group_means(arena, shares, query->survey.sample_cluster, query->survey.clusters.levels);
    cp_labels types = groups->labels;
    if (groups->unnamed) {
        types.levels = (int32_t)types.count;
        types.code = CP_RAW(arena, int32_t, types.count);
        for (int32_t p = 0; p < types.count; p++)
            types.code[p] = groups->labels.code[p] < 0 ? -1 : p;
    }
    return cp_cluster_likeness(arena, &query->profiles, &reference, &types, &of_clusters);
}

typedef struct {
    const cp_discriminant *model;
    const cp_transfer *out;
} classifying;

/* A chunk at a time, since the scores of all cells for all groups may be large. */
static void classify_chunk(const cp_chunk *chunk, void *context)
{
    const classifying *job = context;
    cp_arena *scratch = cp_arena_new(chunk->arena);
    cp_dense scores;
    /* Rows in memory cannot fail to be read. */
    if (cp_score_cells(scratch, job->model, cp_rows_of(scratch, &chunk->x), &scores) == CP_OK)
        cp_classify(scratch, job->model, &scores, job->out->label + chunk->first,
                    job->out->confidence + chunk->first);
    cp_arena_free(scratch);
}

cp_status cp_transfer_labels(cp_arena *arena, const cp_query *query,
                             const cp_reference_groups *groups, double least_likeness,
                             cp_transfer *out)
{
    const cp_gene_space *space = &query->reference->space;
    const cp_value_scale scale = query->reference->scale;
    const cp_place_survey *survey = &query->survey;
    const int64_t cells = query->values->rows;
    *out = (cp_transfer){CP_RAW(arena, int32_t, cells), CP_RAW(arena, double, cells),
                         CP_RAW(arena, double, cells)};
    cp_arena *scratch = cp_arena_new(arena);
    cp_discriminant model;
    cp_dense scores;
    CP_TRY(cp_fit_discriminant(scratch, space, groups, query->shared, &model));
    CP_TRY(cp_score_cells(
        scratch, &model,
        cp_rows_in_space(scratch, survey->sample, scale, query->gene, space->genes), &scores));

    /* The shift is found again once it is known which cells should have no say in it. */
    float *known = CP_RAW(scratch, float, scores.rows);
    for (int64_t i = 0; i < scores.rows; i++)
        known[i] = 1;
    const cp_dense shares = cp_follow_shift(scratch, &model, &scores, known);
    const float *likeness = likeness_of_clusters(scratch, query, groups, &shares);
    for (int64_t i = 0; i < scores.rows; i++)
        known[i] = likeness[survey->sample_cluster[i]];
    cp_follow_shift(scratch, &model, &scores, known);
    if (scores.rows == cells)
        cp_classify(scratch, &model, &scores, out->label, out->confidence);
    else
        CP_TRY(
            cp_rows_each(cp_rows_in_space(scratch, query->values, scale, query->gene, space->genes),
                         classify_chunk, &(classifying){&model, out}));
    for (int64_t i = 0; i < cells; i++) {
        out->likeness[i] = likeness[survey->clusters.code[i]];
        out->confidence[i] *= out->likeness[i];
        if (out->likeness[i] < least_likeness) {
            out->label[i] = -1;
            out->confidence[i] = 0;
        }
    }
    cp_arena_free(scratch);
    return CP_OK;
}
