#include "place/frames.h"

#include "base/log.h"
#include "integrate/correction_frames.h"

#include <math.h>

static double weight_of(const cp_dense *vectors, int64_t gene)
{
    return cp_dot(cp_row(vectors, gene), cp_row(vectors, gene), vectors->cols) /
           (double)vectors->cols;
}

static cp_status get_vectors(cp_stored_reference *out)
{
    cp_block *block = out->block;
    cp_arena *arena = block->scratch;
    cp_dense scaling, vectors;
    CP_TRY(cp_get_dense(block, CP_NAME(block, CP_VARM_SCALING("%s"), out->modality), &scaling));
    CP_TRY(cp_get_dense(block, CP_NAME(block, CP_VARM_CORRECTION("%s"), out->modality), &vectors));
    if (scaling.cols != 3 || vectors.cols != out->model.cells.cols)
        return cp_fail("its correction does not fit its embedding");
    out->features = scaling.rows;
    out->row = CP_RAW(arena, int32_t, scaling.rows);
    int32_t *used = CP_RAW(arena, int32_t, scaling.rows), count = 0;
    double weight = 0;
    for (int32_t g = 0; g < scaling.rows; g++) {
        const float *row = cp_row(&scaling, g);
        out->row[g] = row[0] > 0 && isfinite(row[0] + row[2]) && row[1] >= 0 ? count : -1;
        if (out->row[g] >= 0) {
            used[count++] = g;
            weight += weight_of(&vectors, g);
        }
    }
    if (!(fabs(weight - 1) < 0.01))
        return cp_fail("it has lost genes that its correction uses");
    out->model.vectors = cp_dense_take(arena, &vectors, used, count);
    const cp_dense taken = cp_dense_take(arena, &scaling, used, count);
    const cp_dense parts = cp_dense_transpose(arena, &taken);
    out->model.scaling = (cp_scaling){cp_row(&parts, 0), cp_row(&parts, 1), cp_row(&parts, 2)};
    return CP_OK;
}

cp_status cp_get_reference(cp_block *block, cp_stored_reference *out)
{
    const cp_frame *vectors = cp_block_newest(block, CP_VARM_CORRECTION("*"), NULL);
    if (!vectors || vectors->user_supplied)
        return cp_fail("it has no correction vectors: give a stream from eigcorrect or later");
    const cp_frame *aligned = cp_block_find(block, CP_OBSM_X_ALIGN);
    *out = (cp_stored_reference){.block = block,
                                 .modality = cp_frame_modality(block->scratch, vectors)};
    cp_dense *cells = &out->model.cells;
    CP_TRY(cp_get_embedding(block, aligned ? "X_align" : "X_eigcorrect", cells));
    out->embedding = aligned ? aligned : cp_block_find(block, CP_OBSM_X_EIGCORRECT);
    if (aligned)
        CP_TRY(cp_get_rescale(block, cells->cols, &out->model.rescale));
    else
        out->model.rescale = cp_identity_rescale(block->scratch, cells->cols);
    return get_vectors(out);
}

cp_status cp_get_query(const cp_stored_reference *reference, cp_block *block,
                       const cp_rows **values, cp_reference *model)
{
    cp_arena *arena = block->scratch;
    const int32_t *place;
    bool *measured;
    CP_TRY(cp_get_expression(block, reference->modality, NULL, values));
    CP_TRY(cp_get_measured(block, reference->modality, &measured));
    cp_catalogue *catalogue = cp_catalogue_new(arena, reference->modality);
    CP_TRY(cp_catalogue_add(catalogue, reference->block, &place));
    CP_TRY(cp_catalogue_add(catalogue, block, &place));

    *model = reference->model;
    const int64_t genes = model->vectors.rows;
    int32_t *target = CP_RAW(arena, int32_t, (*values)->cols);
    int64_t found = 0;
    double weight = 0;
    model->scaling.centre = CP_NEW(arena, float, genes);
    for (int64_t i = 0; i < (*values)->cols; i++) {
        target[i] = measured[i] && place[i] < reference->features ? reference->row[place[i]] : -1;
        if (target[i] < 0)
            continue;
        model->scaling.centre[target[i]] = reference->model.scaling.centre[target[i]];
        weight += weight_of(&model->vectors, target[i]);
        found++;
    }
    if (weight < 0.5)
        return cp_fail("%s has only %lld of the %lld genes that the reference's correction uses",
                       cp_block_title(block), (long long)found, (long long)genes);
    if (found < genes)
        (weight < 0.9 ? cp_warn : cp_note)(
            "%s lacks %lld of the reference's %lld genes, which bear %.0f%% of its correction",
            block->name, (long long)(genes - found), (long long)genes, 100 * (1 - weight));
    *values = cp_rows_map_columns(arena, *values, target, genes);
    return CP_OK;
}
