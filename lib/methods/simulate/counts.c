#include "simulate/counts.h"

#include "base/limits.h"
#include "simulate/draw.h"

#include <math.h>

enum { CHUNK_ENTRIES = 1 << 18 };

static int64_t cells_in_chunk(const cp_count_source *source)
{
    return 1 + CHUNK_ENTRIES / (int64_t)CP_MIN((double)source->profiles.cols, source->depth);
}

static const float *expected_shares(const cp_count_source *source, int64_t cell, float *blend)
{
    const cp_dense *profiles = &source->profiles;
    if (!source->cells->time)
        return cp_row(profiles, source->cells->type[cell]);
    const double place = source->cells->time[cell] * (double)(profiles->rows - 1);
    const int64_t step = CP_MIN((int64_t)place, profiles->rows - 2);
    const float *before = cp_row(profiles, step), *after = cp_row(profiles, step + 1);
    const float weight = (float)(place - (double)step);
    for (int64_t f = 0; f < profiles->cols; f++)
        blend[f] = (1 - weight) * before[f] + weight * after[f];
    return blend;
}

static int64_t truncated_normal_depth(double depth, double spread, cp_random *random)
{
    double total;
    do
        total = depth * (1 + spread * cp_random_normal(random));
    while (total < 1);
    return llround(CP_MIN(total, CP_MAX_COUNT));
}

static int64_t draw_cell(cp_arena *arena, const cp_count_source *source, int64_t cell,
                         const float *share, int32_t *index, float *value)
{
    const cp_simulation *settings = source->settings;
    const int64_t features = source->profiles.cols;
    cp_random random = cp_random_fork(&source->random, cell);
    if (settings->model == CP_GAMMA_POISSON) {
        const double depth =
            source->depth * exp(settings->depth_spread * cp_random_normal(&random));
        return cp_draw_gamma_poisson(share, features, depth, settings->bcv, settings->bcv_trend,
                                     &random, index, value);
    }
    const int64_t total = truncated_normal_depth(source->depth, settings->depth_spread, &random);
    const double concentration = source->random_effect[cell] * source->assay->concentration;
    return cp_draw_dirichlet_multinomial(arena, share, features, total, concentration, &random,
                                         index, value);
}

static cp_status read_chunk(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const cp_count_source *source = self->state;
    chunk->first = number * cells_in_chunk(source);
    const int64_t rows = CP_MIN(cells_in_chunk(source), self->rows - chunk->first);
    cp_arena *scratch = cp_arena_new(chunk->arena);
    float *blend = CP_RAW(scratch, float, self->cols);

    cp_sparse *x = &chunk->x;
    int64_t entries = 0;
    for (int64_t r = 0; r < rows; r++) {
        cp_chunk_reserve(chunk, rows, entries + self->cols);
        const int64_t cell = chunk->first + r;
        x->start[r] = entries;
        entries += draw_cell(scratch, source, cell, expected_shares(source, cell, blend),
                             x->index + entries, x->value + entries);
    }
    x->start[rows] = entries;
    x->rows = rows;
    x->cols = self->cols;
    cp_arena_free(scratch);
    return CP_OK;
}

const cp_rows *cp_simulated_counts(cp_arena *arena, const cp_count_source *source)
{
    const int64_t cells = source->cells->count, step = cells_in_chunk(source);
    const cp_rows rows = {cells, source->profiles.cols, (cells + step - 1) / step, read_chunk,
                          source};
    return CP_COPY(arena, cp_rows, &rows, 1);
}
