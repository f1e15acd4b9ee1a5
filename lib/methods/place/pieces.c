#include "place/pieces.h"

#include "linalg/kmeans.h"
#include "markers/bimodal.h"

#include <math.h>

enum { CELLS_IN_PIECE = 30, MOST_PIECES = 300, COMPONENTS = 20, ROUNDS = 20, SAMPLE = 30000 };

static cp_status group_cells(cp_arena *arena, const cp_rows *scaled, cp_random random,
                             cp_labels *out)
{
    const cp_pca_options options = {.components = COMPONENTS, .effort = 0.5};
    const int64_t count = CP_MIN(
        MOST_PIECES, CP_MAX(CP_MIN(scaled->rows / 5 + 1, 10), scaled->rows / CELLS_IN_PIECE));
    cp_pca_result own;
    CP_TRY(cp_pca(arena, scaled, &options, random, &own));
    const cp_dense sample = cp_sample_rows(arena, &own.scores, SAMPLE, &random);
    const cp_dense centres = cp_kmeans(arena, &sample, (int)count, ROUNDS, random).centres;
    int32_t *nearest = CP_RAW(arena, int32_t, scaled->rows);
    cp_nearest_centre(&own.scores, &centres, nearest);
    *out = cp_labels_by_size(arena, nearest, scaled->rows);
    return CP_OK;
}

cp_status cp_cut_pieces(cp_arena *arena, const cp_rows *values, const cp_scaling *scaling,
                        cp_random random, cp_pieces *out)
{
    const cp_rows *scaled = cp_scale_rows(arena, values, scaling);
    cp_group_sums sums;
    CP_TRY(group_cells(arena, scaled, random, &out->of_cell));
    const int32_t count = out->of_cell.levels;
    CP_TRY(cp_sum_groups(arena, scaled, out->of_cell.code, count, CP_SIGNED_VALUES, &sums));

    out->genes = cp_dense_new(arena, count, values->cols);
    out->noise = CP_NEW(arena, double, count);
    double squares = 0;
    for (int32_t p = 0; p < count; p++) {
        const cp_sums *own = cp_sums_of(&sums, p);
        const double cells = (double)out->of_cell.size[p];
        for (int64_t g = 0; g < values->cols; g++) {
            const double mean = own[g].linear / cells;
            cp_row(&out->genes, p)[g] = (float)mean - scaling->centre[g];
            out->noise[p] += CP_MAX(0, own[g].squares - cells * mean * mean);
        }
        squares += out->noise[p];
    }
    /* The variance within all pieces counts as one more cell, for the sake of tiny ones. */
    const double pooled = squares / (double)CP_MAX(1, values->rows - count);
    for (int32_t p = 0; p < count; p++)
        out->noise[p] = (out->noise[p] + pooled) / pow((double)out->of_cell.size[p], 2);

    return CP_OK;
}
