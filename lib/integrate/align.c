#include "integrate/align.h"

#include "base/fastmath.h"
#include "linalg/blas.h"
#include "linalg/kmeans.h"

#include <math.h>

enum { TILE = 512, SAMPLE = 20000 };

static void make_unit(cp_dense *points)
{
    for (int64_t r = 0; r < points->rows; r++) {
        float *row = cp_row(points, r);
        const float scale = 1 / sqrtf(cp_dot(row, row, points->cols) + 1e-30f);
        for (int64_t d = 0; d < points->cols; d++)
            row[d] *= scale;
    }
}

CP_VECTORISED static void soften(cp_dense *weight, float sharpness)
{
    for (int64_t r = 0; r < weight->rows; r++) {
        float *w = cp_row(weight, r), sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int64_t c = 0; c < weight->cols; c++) {
            w[c] = cp_expf(sharpness * (w[c] - 1));
            sum += w[c];
        }
        for (int64_t c = 0; c < weight->cols; c++)
            w[c] /= sum;
    }
}

cp_dense cp_align(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                  const bool *matched, const cp_align_options *options, cp_random random)
{
    const int64_t n = points->rows, dims = points->cols, nb = batches->levels;
    const int k = (int)CP_MIN(n, CP_MAX(2, CP_MIN(options->centres, n / 30)));
    cp_dense current = {n, dims, CP_COPY(arena, float, points->value, n *dims)};
    const cp_members members = cp_group_members(arena, batches->code, n, batches->levels);
    cp_dense centres = {0};
    for (int round = 0; round < options->rounds; round++) {
        cp_arena *scratch = cp_arena_new(arena);
        cp_dense direction = {n, dims, CP_COPY(scratch, float, current.value, n *dims)};
        cp_dense_centre(&direction);
        make_unit(&direction);
        const cp_dense sample = cp_sample_rows(scratch, &direction, SAMPLE, &random);
        if (!round)
            centres = cp_kmeans(arena, &sample, k, 15, random).centres;
        for (int step = 0; step < 2; step++) {
            make_unit(&centres);
            cp_dense w = cp_multiply(scratch, CP_ABT, &sample, &centres);
            soften(&w, (float)options->sharpness);
            centres = cp_multiply(arena, CP_ATB, &w, &sample);
        }
        make_unit(&centres);
        cp_dense weight = cp_multiply(scratch, CP_ABT, &direction, &centres);
        soften(&weight, (float)options->sharpness);
        cp_dense *mean = CP_NEW(scratch, cp_dense, nb), target = cp_dense_new(scratch, k, dims);
        const cp_dense trust = cp_dense_new(scratch, nb + 1, k);
        for (int64_t b = 0; b < nb; b++) {
            int32_t *cell = CP_NEW(scratch, int32_t, batches->size[b]), count = 0;
            for (int64_t i = members.start[b]; i < members.start[b + 1]; i++)
                if (matched[members.item[i]])
                    cell[count++] = members.item[i];
            const cp_dense w = cp_dense_take(scratch, &weight, cell, count),
                           x = cp_dense_take(scratch, points, cell, count);
            mean[b] = cp_multiply(scratch, CP_ATB, &w, &x);
            const float *share = cp_group_means(scratch, &w, NULL, 1).value;
            for (int c = 0; c < k; c++) {
                const float mass = share[c] * (float)count,
                            t = mass / (mass + (float)options->shrinkage + 1e-9f);
                cp_row(&trust, b)[c] = t;
                cp_row(&trust, nb)[c] += t;
                for (int64_t d = 0; d < dims; d++)
                    cp_row(&target, c)[d] += t * (cp_row(&mean[b], c)[d] /= fmaxf(mass, 1e-9f));
            }
        }
        for (int64_t b = 0; b < nb; b++) {
            for (int c = 0; c < k; c++)
                for (int64_t d = 0; d < dims; d++)
                    cp_row(&mean[b], c)[d] =
                        cp_row(&trust, b)[c] *
                        (cp_row(&mean[b], c)[d] -
                         cp_row(&target, c)[d] / fmaxf(cp_row(&trust, nb)[c], 1e-9f));
            const int32_t *cell = members.item + members.start[b];
            const cp_dense w = cp_dense_take(scratch, &weight, cell, batches->size[b]);
            const cp_dense shift = cp_multiply(scratch, CP_AB, &w, &mean[b]);
            for (int64_t i = 0; i < shift.rows; i++)
                for (int64_t d = 0; d < dims; d++)
                    cp_row(&current, cell[i])[d] =
                        cp_row(points, cell[i])[d] - cp_row(&shift, i)[d];
        }
        cp_arena_free(scratch);
    }
    return current;
}
