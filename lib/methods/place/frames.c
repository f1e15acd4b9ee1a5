#include "place/frames.h"

#include "base/log.h"
#include "integrate/correction_frames.h"
#include "stream/catalogue.h"

#include <math.h>

static double weight_of(const cp_dense *vectors, int64_t gene)
{
    return cp_dot(cp_row(vectors, gene), cp_row(vectors, gene), vectors->cols) /
           (double)vectors->cols;
}

static cp_status get_vectors(const cp_stored_reference *reference, cp_stored_integration *out)
{
    cp_block *block = reference->block;
    cp_arena *arena = block->scratch;
    cp_dense scaling, vectors;
    CP_TRY(
        cp_get_dense(block, CP_NAME(block, CP_VARM_SCALING("%s"), reference->modality), &scaling));
    CP_TRY(cp_get_dense(block, CP_NAME(block, CP_VARM_CORRECTION("%s"), reference->modality),
                        &vectors));
    if (scaling.cols != 3 || vectors.cols != out->model.cells.cols)
        return cp_fail("its correction does not fit its embedding");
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

cp_status cp_get_integration(const cp_stored_reference *reference, cp_stored_integration *out)
{
    cp_block *block = reference->block;
    const cp_frame *vectors =
        cp_block_find(block, CP_NAME(block, CP_VARM_CORRECTION("%s"), reference->modality));
    const cp_frame *aligned = cp_block_find(block, CP_OBSM_X_ALIGN);
    *out = (cp_stored_integration){0};
    if (vectors && !vectors->user_supplied)
        out->embedding = aligned ? aligned : cp_block_find(block, CP_OBSM_X_EIGCORRECT);
    if (!out->embedding)
        return CP_OK;
    cp_dense *cells = &out->model.cells;
    CP_TRY(cp_get_embedding(block, aligned ? "X_align" : "X_eigcorrect", cells));
    if (aligned)
        CP_TRY(cp_get_rescale(block, cells->cols, &out->model.rescale));
    else
        out->model.rescale = cp_identity_rescale(block->scratch, cells->cols);
    return get_vectors(reference, out);
}

cp_status cp_get_query(const cp_stored_reference *reference, cp_block *block, cp_query *out)
{
    cp_arena *arena = block->scratch;
    const cp_rows *values;
    const int32_t *place;
    bool *measured;
    cp_value_scale scale;
    CP_TRY(cp_get_expression(block, reference->modality, NULL, &values));
    CP_TRY(cp_get_place_scale(block, reference->modality, values, &scale));
    if (scale != reference->genes.scale)
        return cp_fail("%s has scaled or centred values, and the other has not: give both as "
                       "counts or as log-normalised values",
                       scale == CP_SIGNED_VALUES ? cp_block_title(block) : "the reference");
    CP_TRY(cp_get_measured(block, reference->modality, &measured));
    cp_catalogue *catalogue = cp_catalogue_new(arena, reference->modality);
    CP_TRY(cp_catalogue_add(catalogue, reference->block, &place));
    CP_TRY(cp_catalogue_add(catalogue, block, &place));
    int32_t *feature = CP_RAW(arena, int32_t, values->cols);
    for (int64_t c = 0; c < values->cols; c++)
        feature[c] = measured[c] && place[c] < reference->genes.features ? place[c] : -1;
    *out = cp_match_query(arena, &reference->genes, values, feature);
    if (out->coverage < 0.5)
        return cp_fail(
            "%s has only %lld of the %lld genes of the reference, which hold %.0f%% of its "
            "variation. To use just those, pick them from the reference with --features",
            cp_block_title(block), (long long)out->features, (long long)reference->genes.features,
            100 * out->coverage);
    return CP_OK;
}

const cp_rows *cp_rows_for_integration(cp_arena *arena, const cp_stored_integration *integration,
                                       const cp_query *query, cp_integration *model)
{
    *model = integration->model;
    const int64_t genes = model->vectors.rows;
    int32_t *target = CP_RAW(arena, int32_t, query->values->cols);
    model->scaling.centre = CP_NEW(arena, float, genes);
    for (int64_t c = 0; c < query->values->cols; c++) {
        target[c] = query->column[c] < 0 ? -1 : integration->row[query->feature[query->column[c]]];
        if (target[c] >= 0)
            model->scaling.centre[target[c]] = integration->model.scaling.centre[target[c]];
    }
    return cp_rows_map_columns(arena, query->values, target, genes);
}
