#include "trajectory/trends.h"

#include "base/order.h"
#include "linalg/blas.h"
#include "stats/special.h"

#include <math.h>
#include <string.h>

enum { MOST_STAGES = 10, LEAST_IN_STAGE = 10 };

typedef struct {
    int stages;
    int32_t batches;
    const int32_t *batch;
    int32_t *stage; /* of each cell; -1 off the lineage */
    double time[MOST_STAGES], cells[MOST_STAGES];
    double *batch_cells, *crossed; /* the second by batch, then stage */
} design;

static design cut_stages(cp_arena *arena, const cp_labels *batches, const cp_lineage *lineage)
{
    design d = {.stages = (int)CP_MAX(2, CP_MIN(MOST_STAGES, lineage->cells / LEAST_IN_STAGE)),
                .batches = batches->levels,
                .batch = batches->code,
                .stage = CP_RAW(arena, int32_t, batches->count),
                .batch_cells = CP_NEW(arena, double, batches->levels),
                .crossed = CP_NEW(arena, double, (int64_t)batches->levels *MOST_STAGES)};
    memset(d.stage, -1, (size_t)batches->count * sizeof *d.stage);
    const int32_t *order = cp_order(arena, lineage->time, lineage->cells);
    for (int64_t i = 0; i < lineage->cells; i++) {
        const int32_t cell = lineage->cell[order[i]], s = (int32_t)(i * d.stages / lineage->cells);
        d.stage[cell] = s;
        d.time[s] += (lineage->time[order[i]] - d.time[s]) / ++d.cells[s];
        d.batch_cells[d.batch[cell]]++;
        d.crossed[d.batch[cell] * MOST_STAGES + s]++;
    }
    return d;
}

/* The sums have a row for each stage, one for each batch, and then one of squares. */
static void add_chunk(const cp_chunk *chunk, const void *context, double *sums)
{
    const design *d = context;
    const cp_sparse *x = &chunk->x;
    double *squares = sums + (d->stages + d->batches) * x->cols;
    for (int64_t r = 0; r < x->rows; r++) {
        const int64_t cell = chunk->first + r;
        if (d->stage[cell] < 0)
            continue;
        double *of_stage = sums + d->stage[cell] * x->cols;
        double *of_batch = sums + (d->stages + d->batch[cell]) * x->cols;
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            of_stage[x->index[e]] += x->value[e];
            of_batch[x->index[e]] += x->value[e];
            squares[x->index[e]] += (double)x->value[e] * x->value[e];
        }
    }
}

/* The normal equations of the stages, once the batches are eliminated. They are singular, since
 * the effects have no fixed zero; a slight ridge picks the solution that sums to 0. */
static cp_status solve_effects(const design *d, double *effect, int64_t genes)
{
    double normal[MOST_STAGES * MOST_STAGES] = {0};
    for (int s = 0; s < d->stages; s++) {
        normal[s * d->stages + s] = d->cells[s] * (1 + 1e-8) + 1e-8;
        for (int32_t b = 0; b < d->batches; b++)
            for (int t = 0; t < d->stages && d->batch_cells[b] > 0; t++)
                normal[s * d->stages + t] -= d->crossed[b * MOST_STAGES + s] *
                                             d->crossed[b * MOST_STAGES + t] / d->batch_cells[b];
    }
    return cp_solve(normal, effect, d->stages, genes);
}

/* A gene rises or falls if its ends differ by over half of its range. */
static void describe(const design *d, const double *effect, int64_t stride, cp_trend *trend)
{
    int top = 0;
    double low = effect[0];
    for (int s = 1; s < d->stages; s++) {
        top = effect[s * stride] > effect[top * stride] ? s : top;
        low = fmin(low, effect[s * stride]);
    }
    const double first = effect[0], last = effect[(d->stages - 1) * stride];
    const double high = effect[top * stride];
    trend->peak_time = d->time[top];
    trend->change = high - low;
    if (fabs(last - first) > trend->change / 2)
        trend->pattern = last > first ? "rises" : "falls";
    else
        trend->pattern = first + last < high + low ? "peaks" : "dips";
}

cp_status cp_find_trends(cp_arena *arena, const cp_rows *values, const cp_labels *batches,
                         const cp_lineage *lineage, cp_trend **out)
{
    const int64_t genes = values->cols;
    *out = CP_NEW(arena, cp_trend, genes);
    cp_arena *scratch = cp_arena_new(arena);
    const design d = cut_stages(scratch, batches, lineage);
    const int64_t width = (d.stages + d.batches + 1) * genes;
    double *sums = cp_new_sums(scratch, width), *squares = sums + width - genes;
    CP_TRY(cp_rows_sum(values, add_chunk, &d, sums, width));

    double *within = CP_COPY(scratch, double, squares, genes);
    double degrees = (double)(lineage->cells - (d.stages - 1));
    for (int32_t b = 0; b < d.batches; b++) {
        if (d.batch_cells[b] == 0)
            continue;
        degrees--;
        const double *total = sums + (d.stages + b) * genes;
        for (int64_t g = 0; g < genes; g++) {
            const double mean = total[g] / d.batch_cells[b];
            within[g] -= total[g] * mean;
            for (int s = 0; s < d.stages; s++)
                sums[s * genes + g] -= d.crossed[b * MOST_STAGES + s] * mean;
        }
    }
    double *effect = CP_COPY(scratch, double, sums, d.stages *genes);
    CP_TRY(solve_effects(&d, effect, genes));
    for (int64_t g = 0; g < genes; g++) {
        cp_trend *trend = &(*out)[g];
        describe(&d, effect + g, genes, trend);
        trend->p = NAN;
        if (degrees < 1 || !(within[g] > 1e-9 * squares[g]))
            continue;
        for (int s = 0; s < d.stages; s++)
            trend->explained += effect[s * genes + g] * sums[s * genes + g] / within[g];
        trend->explained = fmin(1, fmax(0, trend->explained));
        trend->p = cp_incomplete_beta(degrees / 2, (d.stages - 1) / 2.0, 1 - trend->explained);
    }
    cp_arena_free(scratch);
    return CP_OK;
}
