#include "clean/artificial.h"

#include "base/order.h"
#include "clean/whole_counts.h"
#include "graph/knn.h"
#include "linalg/moments.h"
#include "linalg/pca.h"

#include <math.h>
#include <string.h>

enum {
    AXES = 16,          /* one vector: the components, zeros, and last the mean profile */
    MOST_FITTED = 5000, /* cells that the components are found from */
    NEAR = 8,
    WIDE = 40,
    TILE = 256
};

static cp_status most_counted(cp_arena *arena, const cp_rows *counts, int genes, cp_sparse *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    double *mean, *variance;
    CP_TRY(cp_column_moments(scratch, counts, &mean, &variance));
    const int32_t *order = cp_order(scratch, mean, counts->cols);
    bool *keep = CP_NEW(scratch, bool, counts->cols);
    for (int64_t i = CP_MAX(0, counts->cols - genes); i < counts->cols; i++)
        keep[order[i]] = true;
    CP_TRY(cp_rows_gather(
        arena, cp_whole_counts(scratch, cp_rows_keep_columns(scratch, counts, keep)), out));
    cp_arena_free(scratch);
    return CP_OK;
}

CP_VECTORISED static void to_profiles(cp_chunk *chunk, const void *context)
{
    (void)context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        float *value = x->value + x->start[r], total = 0;
        const int64_t count = x->start[r + 1] - x->start[r];
#pragma omp simd reduction(+ : total)
        for (int64_t e = 0; e < count; e++)
            total += value[e];
        for (int64_t e = 0; e < count; e++)
            value[e] = sqrtf(value[e] / (total + 1));
    }
}

typedef struct {
    cp_dense axis;      /* a row for each gene */
    float centre[AXES]; /* the mean profile along each */
} profile_space;

static cp_status fit_space(cp_arena *arena, const cp_sparse *cells, cp_random random,
                           profile_space *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    bool *fitted = CP_NEW(scratch, bool, cells->rows);
    for (int64_t i = 0, n = CP_MIN(cells->rows, MOST_FITTED); i < n; i++)
        fitted[i * cells->rows / n] = true;
    const cp_rows *profiles = cp_rows_edit(
        scratch, cp_rows_keep_rows(scratch, cp_rows_of(scratch, cells), fitted), to_profiles, NULL);
    const cp_pca_options options = {.components = CP_PROFILE_COMPONENTS, .effort = 0.6};
    cp_pca_result pca;
    CP_TRY(cp_pca(scratch, profiles, &options, random, &pca));
    *out = (profile_space){.axis = cp_aligned_dense(arena, cells->cols, AXES)};
    for (int64_t g = 0; g < cells->cols; g++) {
        float *axis = cp_row(&out->axis, g);
        memcpy(axis, cp_row(&pca.loadings, g), (size_t)pca.loadings.cols * sizeof *axis);
        axis[AXES - 1] = pca.scaling.centre[g];
        for (int a = 0; a < AXES; a++)
            out->centre[a] += axis[a] * pca.scaling.centre[g];
    }
    cp_arena_free(scratch);
    return CP_OK;
}

CP_VECTORISED static void describe(const profile_space *space, const int32_t *gene,
                                   const float *count, int64_t entries, float *feature)
{
    float along[AXES] = {0}, total = 0, detected = 0;
    for (int64_t e = 0; e < entries; e++) {
        const float root = sqrtf(count[e]), *axis = space->axis.value + (int64_t)gene[e] * AXES;
#pragma omp simd
        for (int a = 0; a < AXES; a++)
            along[a] += root * axis[a];
        total += count[e];
        detected += count[e] > 0;
    }
    const float scale = 1 / sqrtf(total + 1);
    float residual = total / (total + 1) - 2 * scale * along[AXES - 1] + space->centre[AXES - 1];
    for (int a = 0; a < CP_PROFILE_COMPONENTS; a++) {
        feature[a] = scale * along[a] - space->centre[a];
        residual -= feature[a] * feature[a];
    }
    feature[CP_LOG_RESIDUAL] = logf(fmaxf(residual, 1e-4f));
    feature[CP_LOG_TOTAL] = log1pf(total);
    feature[CP_LOG_DETECTED] = log1pf(detected);
}

/* Bits that are each set with a chance of `eighths` / 8, from 4 to 8. */
static uint64_t biased_bits(cp_random *random, int eighths)
{
    if (eighths == 8)
        return UINT64_MAX;
    uint64_t bits = 0;
    for (int digit = __builtin_ctz((unsigned)eighths); digit < 3; digit++)
        bits = eighths >> digit & 1 ? bits | cp_random_bits(random) : bits & cp_random_bits(random);
    return bits;
}

/* Adds a binomial sample of the cell's molecules to sum[]: a bit decides on each. */
CP_VECTORISED static void add_thinned(const cp_sparse *cells, int64_t cell, cp_random *random,
                                      float *restrict sum)
{
    const int eighths = 4 + (int)cp_random_below(random, 5);
    const float chance = (float)eighths / 8;
    uint64_t bits = 0;
    int left = 0;
    for (int64_t e = cells->start[cell]; e < cells->start[cell + 1]; e++) {
        const int count = (int)cells->value[e];
        if (count >= 64) {
            const float mean = chance * (float)count, z = (float)cp_random_normal(random);
            sum[cells->index[e]] += fmaxf(0, rintf(mean + z * sqrtf(mean * (1 - chance))));
            continue;
        }
        if (count > left) {
            bits = biased_bits(random, eighths);
            left = 64;
        }
        sum[cells->index[e]] += (float)__builtin_popcountll(bits & ((UINT64_C(1) << count) - 1));
        bits >>= count;
        left -= count;
    }
}

static void make_tile(const cp_sparse *cells, const profile_space *space, const cp_random *random,
                      int64_t first, const cp_artificial *out)
{
    cp_arena *scratch = cp_arena_new(NULL);
    float *sum = CP_NEW(scratch, float, cells->cols), *count = CP_RAW(scratch, float, cells->cols);
    int32_t *gene = CP_RAW(scratch, int32_t, cells->cols);
    for (int64_t d = first; d < CP_MIN(first + TILE, out->doublets); d++) {
        cp_random own = cp_random_fork(random, (uint64_t)d);
        int32_t *parent = out->parent[d], entries = 0;
        parent[0] = (int32_t)cp_random_below(&own, out->cells);
        parent[1] = (int32_t)((parent[0] + 1 + cp_random_below(&own, out->cells - 1)) % out->cells);
        add_thinned(cells, parent[0], &own, sum);
        add_thinned(cells, parent[1], &own, sum);
        for (int32_t g = 0; g < cells->cols; g++) {
            gene[entries] = g;
            count[entries] = sum[g];
            entries += sum[g] > 0;
            sum[g] = 0;
        }
        describe(space, gene, count, entries, cp_row(&out->features, out->cells + d));
    }
    cp_arena_free(scratch);
}

static void add_neighbour_shares(cp_arena *arena, const cp_artificial *all)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_dense points = cp_dense_new(scratch, all->features.rows, CP_PROFILE_COMPONENTS);
    for (int64_t i = 0; i < points.rows; i++)
        memcpy(cp_row(&points, i), cp_row(&all->features, i), (size_t)points.cols * sizeof(float));
    const cp_neighbours nearest = cp_knn(scratch, &points, WIDE, CP_SEARCH_AUTO);
    for (int64_t i = 0; i < points.rows; i++) {
        float *feature = cp_row(&all->features, i);
        for (int n = 0; n < nearest.k; n++) {
            const float artificial = nearest.index[i * nearest.k + n] >= all->cells;
            feature[CP_NEAR_SHARE] += n < NEAR ? artificial / NEAR : 0;
            feature[CP_WIDE_SHARE] += artificial;
        }
        feature[CP_WIDE_SHARE] /= (float)nearest.k;
    }
    cp_arena_free(scratch);
}

cp_status cp_make_artificial(cp_arena *arena, const cp_rows *counts, int genes, int64_t doublets,
                             cp_random random, cp_artificial *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_sparse cells;
    profile_space space;
    CP_TRY(most_counted(scratch, counts, genes, &cells));
    CP_TRY(fit_space(scratch, &cells, cp_random_fork(&random, 0), &space));
    *out = (cp_artificial){cells.rows, doublets,
                           cp_dense_new(arena, cells.rows + doublets, CP_DOUBLET_FEATURES),
                           cp_alloc(arena, doublets, sizeof *out->parent)};
    const cp_random pairs = cp_random_fork(&random, 1);
#pragma omp parallel
    {
#pragma omp for schedule(dynamic, TILE) nowait
        for (int64_t i = 0; i < cells.rows; i++)
            describe(&space, cells.index + cells.start[i], cells.value + cells.start[i],
                     cells.start[i + 1] - cells.start[i], cp_row(&out->features, i));
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < doublets; first += TILE)
            make_tile(&cells, &space, &pairs, first, out);
    }
    cp_arena_free(scratch);
    add_neighbour_shares(arena, out);
    return CP_OK;
}
