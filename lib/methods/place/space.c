#include "place/space.h"

#include "base/fastmath.h"
#include "base/order.h"
#include "graph/leiden.h"
#include "graph/snn.h"
#include "linalg/moments.h"
#include "linalg/pca.h"

#include <math.h>
#include <string.h>

enum {
    LEAST_SAMPLE = 3000,
    MOST_SAMPLE = 12000,
    GENES = 3000,
    COMPONENTS = 40,
    CLUSTER_COMPONENTS = 20,
    NEIGHBOURS = 9
};
static const float target = 1000;
/* Finer clusters part more related types, but each is judged on fewer cells. */
static const double resolution = 0.8;

CP_VECTORISED static void relog(float *value, int64_t count)
{
    float total = 1e-30f;
#pragma omp simd reduction(+ : total)
    for (int64_t i = 0; i < count; i++) {
        value[i] = cp_expf(CP_MIN(CP_MAX(value[i], 0), 60)) - 1;
        total += value[i];
    }
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        value[i] = cp_logf(1 + value[i] * (target / total));
}

CP_VECTORISED static void enter_space(cp_chunk *chunk, const void *context)
{
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        float *value = x->value + x->start[r];
        const int64_t count = x->start[r + 1] - x->start[r];
        if (*(const cp_value_scale *)context == CP_LOG1P_VALUES)
            relog(value, count);
        const float inverse = 1 / sqrtf(cp_dot(value, value, count) + 1e-30f);
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            value[i] *= inverse;
    }
}

const cp_rows *cp_rows_in_space(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                                const int32_t *gene, int64_t genes)
{
    return cp_rows_edit(arena, cp_rows_map_columns(arena, values, gene, genes), enter_space,
                        CP_COPY(arena, cp_value_scale, &scale, 1));
}

/* Genes are taken in turn from two rankings. Variance finds what large types differ in. A rare
 * type's marker has little of it, but is high in the few cells that have it. */
static cp_status choose_genes(cp_arena *arena, const cp_rows *sample, cp_gene_space *out)
{
    const int64_t all = sample->cols;
    double *mean, *variance, *key = CP_RAW(arena, double, all), sum = 1e-30, squares = 0;
    CP_TRY(cp_column_moments(arena, sample, &mean, &variance));
    for (int64_t g = 0; g < all; g++) {
        key[g] = -variance[g];
        sum += fabs(mean[g]);
        squares += variance[g] + mean[g] * mean[g];
    }
    const int32_t *by_variance = cp_order(arena, key, all);
    for (int64_t g = 0; g < all; g++)
        key[g] =
            mean[g] > 0 ? (squares / sum - variance[g] / mean[g] - mean[g]) * sqrt(mean[g]) : NAN;
    const int32_t *by_height = cp_order(arena, key, all);

    bool *chosen = CP_NEW(arena, bool, all);
    for (int64_t i = 0, count = 0; i < 2 * all && count < GENES; i++) {
        const int32_t g = (i % 2 ? by_height : by_variance)[i / 2];
        count += !chosen[g];
        chosen[g] = true;
    }
    *out = (cp_gene_space){.gene = CP_RAW(arena, int32_t, all)};
    for (int64_t g = 0; g < all; g++)
        out->gene[g] = chosen[g] ? (int32_t)out->genes++ : -1;
    return CP_OK;
}

static cp_status describe_space(cp_arena *arena, const cp_rows *sample, const cp_pca_result *pca,
                                cp_gene_space *space)
{
    double *mean, *variance;
    CP_TRY(cp_column_moments(arena, sample, &mean, &variance));
    space->mean = CP_RAW(arena, float, space->genes);
    space->variance = CP_RAW(arena, float, space->genes);
    space->factors = cp_dense_transpose(arena, &pca->loadings);
    for (int64_t g = 0; g < space->genes; g++) {
        space->mean[g] = (float)mean[g];
        space->variance[g] = (float)variance[g];
        for (int64_t c = 0; c < space->factors.rows; c++)
            cp_row(&space->factors, c)[g] *= (float)sqrt(fmax(0, pca->variance[c]));
    }
    return CP_OK;
}

static cp_dense first_columns(cp_arena *arena, const cp_dense *matrix, int64_t most)
{
    const cp_dense part = cp_dense_new(arena, matrix->rows, CP_MIN(matrix->cols, most));
    for (int64_t r = 0; r < part.rows; r++)
        memcpy(cp_row(&part, r), cp_row(matrix, r), (size_t)part.cols * sizeof(float));
    return part;
}

/* A cell outside the sample joins the cluster of the nearest one inside. */
static cp_status cluster_cells(cp_arena *arena, const cp_rows *all, const bool *sampled,
                               const cp_pca_result *pca, cp_random random, cp_place_survey *out)
{
    const cp_dense points = first_columns(arena, &pca->scores, CLUSTER_COMPONENTS);
    /* Among a handful of cells, full neighbourhoods would make all of them one cluster. */
    const int k = (int)CP_MIN(NEIGHBOURS, points.rows / 4);
    const cp_neighbours near = cp_knn(arena, &points, CP_MAX(1, k), CP_SEARCH_AUTO);
    const cp_sparse graph = cp_snn(arena, &near, 0);
    out->clusters = cp_leiden(arena, &graph, resolution, CP_LEIDEN_ITERATIONS, random);
    out->sample_cluster = out->clusters.code;
    if (all->rows == points.rows)
        return CP_OK;

    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense loadings = first_columns(scratch, &pca->loadings, CLUSTER_COMPONENTS);
    cp_dense scores;
    CP_TRY(cp_project(scratch, all, &pca->scaling, &loadings, &scores));
    const cp_inverted index = cp_inverted_new(scratch, &points);
    const cp_neighbours nearest = cp_knn_query(scratch, &index, &scores, 1, CP_SEARCH_AUTO);
    out->clusters.count = all->rows;
    out->clusters.code = CP_RAW(arena, int32_t, all->rows);
    for (int64_t i = 0, at = 0; i < all->rows; i++) {
        out->clusters.code[i] = out->sample_cluster[sampled[i] ? at++ : nearest.index[i]];
        out->clusters.size[out->clusters.code[i]] += !sampled[i];
    }
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_survey_cells(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                          cp_survey_aim aim, cp_random random, cp_place_survey *out)
{
    bool *sampled = CP_RAW(arena, bool, values->rows);
    const int64_t size = CP_MIN(MOST_SAMPLE, CP_MAX(LEAST_SAMPLE, values->rows / 3));
    for (int64_t i = 0, wanted = size; i < values->rows; i++)
        wanted -= sampled[i] = cp_random_below(&random, values->rows - i) < wanted;
    cp_runs *held = CP_NEW(arena, cp_runs, 1);
    CP_TRY(cp_rows_hold(
        arena, values->rows > size ? cp_rows_keep_rows(arena, values, sampled) : values, held));
    out->sample = cp_rows_of_runs(arena, held);

    cp_gene_space *space = &out->space;
    CP_TRY(choose_genes(arena, out->sample, space));
    const cp_rows *sample = cp_rows_in_space(arena, out->sample, scale, space->gene, space->genes);
    cp_pca_result pca;
    const cp_pca_options options = {
        .components = aim == CP_WHOLE_SPACE ? COMPONENTS : CLUSTER_COMPONENTS, .effort = 0.5};
    CP_TRY(cp_pca(arena, sample, &options, random, &pca));
    if (aim == CP_WHOLE_SPACE)
        CP_TRY(describe_space(arena, sample, &pca, space));
    return cluster_cells(arena, cp_rows_in_space(arena, values, scale, space->gene, space->genes),
                         sampled, &pca, random, out);
}
