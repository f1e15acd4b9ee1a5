#include "mixture/space.h"

#include "base/fastmath.h"
#include "linalg/pca.h"
#include "mixture/structure.h"
#include "stats/tails.h"

#include <math.h>

#define NORMAL_TOTAL 1e4f
/* As in eigcorrect. Scaling genes to unit variance gives the noise of rare ones too much say. */
#define GENE_POWER 0.5
/* Less than this is rounding error. */
#define LEAST_VARIANCE 1e-6f

typedef struct {
    const cp_mixture_source *source;
    const int32_t *batch;
    const double *factor; /* or NULL */
} source_view;

/* What a cell's counts are divided by. One bright antibody can make up most of a cell's total, so
 * a dense source takes the geometric mean. */
static float cell_size(const cp_mixture_source *source, const float *value, int64_t entries)
{
    float sum = 0;
    for (int64_t e = 0; e < entries; e++)
        sum += source->dense ? cp_logf(1 + value[e]) : value[e];
    return source->dense ? expf(sum / (float)source->x.cols) : sum / NORMAL_TOTAL;
}

CP_VECTORISED static void transform(cp_chunk *chunk, const void *context)
{
    const source_view *view = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        const int64_t first = x->start[r], entries = x->start[r + 1] - first;
        const int64_t own_factors = view->batch[chunk->first + r] * view->source->x.cols;
        float *value = x->value + first;
        for (int64_t e = 0; view->factor && e < entries; e++)
            value[e] /= (float)view->factor[own_factors + x->index[first + e]];
        const float size = cell_size(view->source, value, entries);
        for (int64_t e = 0; e < entries; e++)
            value[e] = cp_logf(1 + value[e] / size);
    }
}

static const cp_rows *first_rows(cp_arena *arena, const source_view *view, int64_t count)
{
    cp_sparse *x = CP_COPY(arena, cp_sparse, &view->source->x, 1);
    x->rows = count;
    return cp_rows_edit(arena, cp_rows_of(arena, x), transform, view);
}

static cp_status source_scores(cp_arena *arena, const source_view *view, int64_t cells, int dims,
                               int64_t sample, cp_random random, cp_dense *out)
{
    cp_pca_options options = CP_PCA_DEFAULTS;
    options.components = dims;
    options.power = GENE_POWER;
    if (view->source->dense) { /* its values share a scale, and one follows from the rest */
        options.components = (int)CP_MIN(dims, view->source->x.cols - 1);
        options.power = options.cap = 0;
    }
    cp_pca_result pca;
    CP_TRY(cp_pca(arena, first_rows(arena, view, CP_MIN(cells, sample)), &options, random, &pca));
    *out = pca.scores;
    if (sample < cells)
        CP_TRY(cp_project(arena, first_rows(arena, view, cells), &pca.scaling, &pca.loadings, out));
    return CP_OK;
}

static void put_source(const cp_space *space, int s, const cp_dense *scores, double variance,
                       const cp_dense *to)
{
    const float scale = (float)sqrt(variance);
    for (int64_t j = 0; j < scores->rows; j++)
        for (int64_t d = 0; d < scores->cols; d++)
            cp_row(to, j)[space->first[s] + d] = scale * cp_row(scores, j)[d];
}

cp_status cp_joint_space(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *model,
                         int dims, int64_t sample, cp_random random, cp_space *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_dense *scores = CP_NEW(scratch, cp_dense, data->sources);
    out->first = CP_NEW(arena, int64_t, data->sources + 1);
    out->share = CP_NEW(arena, double, data->sources);
    double structure = 0;
    for (int s = 0; s < data->sources; s++) {
        const source_view view = {&data->source[s], data->batch,
                                  model ? model->source[s].factor : data->source[s].first_factor};
        CP_TRY(source_scores(scratch, &view, data->cells, dims, sample, random, &scores[s]));
        cp_give_unit_variance(scratch, &scores[s]);
        const cp_dense first = cp_row_range(&scores[s], 0, CP_MIN(data->cells, sample));
        structure += out->share[s] = cp_structure(scratch, &first, random);
        out->first[s + 1] = out->first[s] + scores[s].cols;
    }
    out->points = cp_dense_new(arena, data->cells, out->first[data->sources]);
    out->unweighted = cp_dense_new(arena, data->cells, out->points.cols);
    for (int s = 0; s < data->sources; s++) {
        out->share[s] /= structure;
        put_source(out, s, &scores[s], 1, &out->unweighted);
        cp_even_lengths(scratch, &scores[s]);
        put_source(out, s, &scores[s], out->share[s] * data->sources, &out->points);
    }
    cp_arena_free(scratch);
    return CP_OK;
}

/* Takes from the rows after `row` their parts along it. */
static void project_out(const cp_dense *rows, int64_t row)
{
    const float *along = cp_row(rows, row);
    const float length = cp_dot(along, along, rows->cols);
    const cp_dense after = cp_row_range(rows, row + 1, rows->rows - row - 1);
    if (length > LEAST_VARIANCE * (float)rows->cols)
        cp_remove_direction(&after, along, length);
}

cp_dense cp_regress_out_depth(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points)
{
    /* A row for a constant, for each covariate, and for each dimension. */
    const int64_t covariates = 1 + 2 * (int64_t)data->sources, dims = points->cols;
    const cp_dense rows = cp_dense_new(arena, covariates + dims, data->cells);
    for (int64_t j = 0; j < data->cells; j++) {
        cp_row(&rows, 0)[j] = 1;
        for (int64_t s = 0; s < data->sources; s++) {
            const int64_t *start = data->source[s].x.start;
            cp_row(&rows, 1 + 2 * s)[j] = log1pf((float)data->source[s].total[j]);
            cp_row(&rows, 2 + 2 * s)[j] = log1pf((float)(start[j + 1] - start[j]));
        }
        for (int64_t d = 0; d < dims; d++)
            cp_row(&rows, covariates + d)[j] = cp_row(points, j)[d];
    }
    for (int64_t row = 0; row < covariates; row++)
        project_out(&rows, row);

    const cp_dense level = cp_dense_new(arena, data->cells, dims);
    for (int64_t j = 0; j < data->cells; j++) {
        float *point = cp_row(&level, j);
        for (int64_t d = 0; d < dims; d++)
            point[d] = cp_row(&rows, covariates + d)[j];
        const float length = sqrtf(cp_dot(point, point, dims) + LEAST_VARIANCE);
        for (int64_t d = 0; d < dims; d++)
            point[d] /= length;
    }
    cp_release(rows.value);
    return level;
}

cp_evidence cp_source_evidence(cp_arena *arena, const cp_space *space, int source,
                               const int32_t *cluster, int clusters)
{
    const cp_dense *points = &space->points;
    const cp_dense means = cp_group_means(arena, points, cluster, clusters);
    const double cells = (double)points->rows;
    double between = 0, total = 0, pillai = 0, dims = 0;
    for (int64_t d = space->first[source]; d < space->first[source + 1]; d++) {
        double sum = 0, squares = 0, mean_squares = 0;
        for (int64_t j = 0; j < points->rows; j++) {
            const double value = cp_row(points, j)[d], mean = cp_row(&means, cluster[j])[d];
            sum += value;
            squares += value * value;
            mean_squares += mean * mean;
        }
        const double centre = sum * sum / cells;
        if (squares > centre) {
            between += fmax(mean_squares - centre, 0);
            total += squares - centre;
            pillai += fmax(mean_squares - centre, 0) / (squares - centre);
            dims++;
        }
    }
    if (dims == 0 || clusters < 2)
        return (cp_evidence){0, 1};
    return (cp_evidence){between / total,
                         cp_chi_squared_tail((cells - 1) * pillai, dims * (clusters - 1))};
}
