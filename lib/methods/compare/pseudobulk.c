#include "compare/pseudobulk.h"

#include "base/log.h"

#include <omp.h>

/* The matrix is summed in at most this many runs of chunks, whatever the number of threads. */
enum { LANES = 32, LEAST_CHUNKS_IN_LANE = 16 };

/* row[group] is made when the group is first met. */
static void add_chunk(cp_arena *arena, const cp_chunk *chunk, const int32_t *code, double **row)
{
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        const int32_t group = code[chunk->first + r];
        if (group < 0)
            continue;
        double *sums = row[group] = row[group] ? row[group] : CP_NEW(arena, double, x->cols);
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
            sums[x->index[e]] += x->value[e];
    }
}

/* The first lane that has a group hands over its row. */
static void add_lane(double **sums, double *const *row, int32_t groups, int64_t features)
{
    for (int32_t g = 0; g < groups; g++)
        if (!sums[g]) {
            sums[g] = row[g];
        } else if (row[g]) {
            cp_add_row(sums[g], row[g], features);
            cp_release(row[g]);
        }
}

/* At worst, each thread holds a whole table. */
static int threads_for(int64_t width)
{
    return (int)CP_MIN(omp_get_max_threads(), CP_MOST_SUMS / CP_MAX(width, 1));
}

/* Unlike cp_rows_sum, it gives a lane only the rows of the table that its cells need. The table can
 * be large, and a sample's cells seldom lie in more than a lane or two. */
cp_status cp_pseudobulk(cp_arena *arena, const cp_rows *counts, const int32_t *code, int32_t groups,
                        double ***sums)
{
    const int64_t width = groups * counts->cols, chunks = counts->chunks;
    if (width > CP_MOST_SUMS)
        return cp_fail("%d groups by %lld features are too many to sum: use fewer groups", groups,
                       (long long)counts->cols);
    *sums = CP_NEW(arena, double *, groups);
    const int64_t lanes = CP_MIN(LANES, 1 + chunks / LEAST_CHUNKS_IN_LANE);
    bool failed = false;
#pragma omp parallel for schedule(dynamic) ordered num_threads(threads_for(width))                 \
    reduction(|                                                                                    \
              : failed)
    for (int64_t lane = 0; lane < lanes; lane++) {
        cp_chunk chunk = {.arena = cp_arena_new(arena)};
        double **row = CP_NEW(chunk.arena, double *, groups);
        for (int64_t c = lane * chunks / lanes; c < (lane + 1) * chunks / lanes && !failed; c++) {
            failed = counts->read(counts, c, &chunk) != CP_OK;
            if (!failed)
                add_chunk(arena, &chunk, code, row);
        }
#pragma omp ordered
        add_lane(*sums, row, groups, counts->cols);
        cp_progress("reading the matrix", lane + 1, lanes);
        cp_arena_free(chunk.arena);
    }
    return failed ? CP_FAILED : CP_OK;
}

void cp_add_row(double *total, const double *row, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        total[i] += row[i];
}

double cp_total(const double *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}
