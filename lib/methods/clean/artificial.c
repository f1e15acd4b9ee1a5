#include "clean/artificial.h"

#include "base/order.h"
#include "clean/thin.h"
#include "clean/whole_counts.h"
#include "graph/knn.h"
#include "linalg/across.h"
#include "linalg/pca.h"

#include <math.h>
#include <string.h>

enum {
    AXES = CP_SPAN,     /* one vector: the components, zeros, and last the mean profile */
    MOST_FITTED = 3000, /* cells that the components are found from */
    NEAR = 8,
    WIDE = 48,
    TILE = 40 * CP_STRIP
};

static void add_counts(const cp_chunk *chunk, const void *context, double *sums)
{
    (void)context;
    for (int64_t e = 0, end = chunk->x.start[chunk->x.rows]; e < end; e++)
        sums[chunk->x.index[e]] += chunk->x.value[e];
}

static cp_status most_counted(cp_arena *arena, const cp_rows *counts, int genes, cp_runs *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    double *total = CP_NEW(scratch, double, counts->cols);
    CP_TRY(cp_rows_sum(counts, add_counts, NULL, total, counts->cols));
    const int32_t *order = cp_order(scratch, total, counts->cols);
    bool *keep = CP_NEW(scratch, bool, counts->cols);
    for (int64_t i = CP_MAX(0, counts->cols - genes); i < counts->cols; i++)
        keep[order[i]] = true;
    CP_TRY(cp_rows_hold(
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

static cp_status fit_space(cp_arena *arena, const cp_runs *cells, cp_random random,
                           profile_space *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    bool *fitted = CP_NEW(scratch, bool, cells->rows);
    for (int64_t i = 0, n = CP_MIN(cells->rows, MOST_FITTED); i < n; i++)
        fitted[i * cells->rows / n] = true;
    const cp_rows *profiles =
        cp_rows_edit(scratch, cp_rows_keep_rows(scratch, cp_rows_of_runs(scratch, cells), fitted),
                     to_profiles, NULL);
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

/* A droplet is the sum of two dense rows of counts. Sets root[] and the features of its size, and
 * returns its total. */
CP_VECTORISED static float take_roots(const cp_dense *pair, float *restrict root, float *feature)
{
    const float *first = cp_row(pair, 0), *second = cp_row(pair, 1);
    float total = 0, detected = 0;
#pragma omp simd reduction(+ : total, detected)
    for (int64_t g = 0; g < pair->cols; g++) {
        const float count = first[g] + second[g];
        root[g] = sqrtf(count);
        total += count;
        detected += count > 0 ? 1.f : 0.f;
    }
    feature[CP_LOG_TOTAL] = log1pf(total);
    feature[CP_LOG_DETECTED] = log1pf(detected);
    return total;
}

/* `along` is the product of the roots with the axes. */
static void describe(const profile_space *space, const float *along, float total, float *feature)
{
    const float scale = 1 / sqrtf(total + 1);
    float residual = total / (total + 1) - 2 * scale * along[AXES - 1] + space->centre[AXES - 1];
    for (int a = 0; a < CP_PROFILE_COMPONENTS; a++) {
        feature[a] = scale * along[a] - space->centre[a];
        residual -= feature[a] * feature[a];
    }
    feature[CP_LOG_RESIDUAL] = logf(fmaxf(residual, 1e-4f));
}

typedef struct {
    const cp_sparse *cell; /* a matrix of one row for each */
    profile_space space;
    const cp_thinner *thinner;
    cp_random random;
    cp_artificial *out;
} workshop;

/* Overwrites a dense row with a cell's counts, which `random` thins unless it is NULL. */
static void spread(const workshop *shop, int64_t cell, cp_random *random, float *room, float *row)
{
    const cp_sparse *x = &shop->cell[cell];
    const int64_t entries = x->start[1] - x->start[0];
    const int32_t *gene = x->index + x->start[0];
    const float *count = x->value + x->start[0];
    if (random) {
        cp_thin(shop->thinner, random, count, entries, room);
        count = room;
    }
    memset(row, 0, (size_t)x->cols * sizeof *row);
    for (int64_t e = 0; e < entries; e++)
        row[gene[e]] = count[e];
}

/* Describes the points from `first` to `end`, which are all cells or all artificial doublets. The
 * latter form a chain, each sharing a thinned cell with the next, which halves the work. */
static void make_tile(const workshop *shop, int64_t first, int64_t end)
{
    cp_arena *scratch = cp_arena_new(NULL);
    const int64_t cells = shop->out->cells, genes = shop->space.axis.rows;
    const cp_dense pair = cp_aligned_dense(scratch, 2, genes);
    cp_dense roots = cp_aligned_dense(scratch, CP_STRIP, genes);
    float *room = CP_RAW(scratch, float, genes), total[CP_STRIP], along[CP_STRIP][AXES];
    cp_random random = cp_random_fork(&shop->random, (uint64_t)first);
    int32_t last = (int32_t)cp_random_below(&random, cells);
    if (first >= cells)
        spread(shop, last, &random, room, cp_row(&pair, (first + 1) % 2));
    for (int64_t top = first; top < end; top += CP_STRIP) {
        roots.rows = CP_MIN(CP_STRIP, end - top);
        for (int64_t r = 0, i = top; r < roots.rows; r++, i++) {
            if (i < cells) {
                spread(shop, i, NULL, room, pair.value);
            } else {
                int32_t *parent = shop->out->parent[i - cells];
                parent[0] = last;
                parent[1] = last =
                    (int32_t)((last + 1 + cp_random_below(&random, cells - 1)) % cells);
                spread(shop, last, &random, room, cp_row(&pair, i % 2));
            }
            total[r] = take_roots(&pair, cp_row(&roots, r), cp_row(&shop->out->features, i));
        }
        cp_products_across(&roots, &shop->space.axis, *along);
        for (int64_t r = 0; r < roots.rows; r++)
            describe(&shop->space, along[r], total[r], cp_row(&shop->out->features, top + r));
    }
    cp_arena_free(scratch);
}

static const cp_sparse *single_rows(cp_arena *arena, const cp_runs *cells)
{
    cp_sparse *cell = CP_RAW(arena, cp_sparse, cells->rows);
    for (int64_t run = 0; run < cells->count; run++)
        for (int64_t r = 0; r < cells->run[run].rows; r++)
            cell[cells->first[run] + r] = cp_sparse_range(&cells->run[run], r, 1);
    return cell;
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
    cp_runs cells;
    CP_TRY(most_counted(scratch, counts, genes, &cells));
    workshop shop = {.cell = single_rows(scratch, &cells),
                     .thinner = cp_thinner_new(scratch, cells.cols, cp_random_fork(&random, 2)),
                     .random = cp_random_fork(&random, 1),
                     .out = out};
    CP_TRY(fit_space(scratch, &cells, cp_random_fork(&random, 0), &shop.space));
    const int64_t points = cells.rows + doublets;
    *out = (cp_artificial){cells.rows, doublets, cp_dense_new(arena, points, CP_DOUBLET_FEATURES),
                           cp_alloc(arena, doublets, sizeof *out->parent)};
#pragma omp parallel
    {
#pragma omp for schedule(dynamic) nowait
        for (int64_t first = cells.rows; first < points; first += TILE)
            make_tile(&shop, first, CP_MIN(first + TILE, points));
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < cells.rows; first += TILE)
            make_tile(&shop, first, CP_MIN(first + TILE, cells.rows));
    }
    cp_arena_free(scratch);
    add_neighbour_shares(arena, out);
    return CP_OK;
}
