#include "integrate/correction_frames.h"

#include "base/log.h"
#include "stream/components.h"

#include <math.h>

cp_status cp_get_integration_features(cp_block *block, const char *modality, int64_t most,
                                      bool **used)
{
    const char *name = CP_NAME(block, CP_VAR_RANK("%s"), modality);
    int32_t *rank;
    CP_TRY(cp_get_ints(block, name, &rank));
    CP_TRY(cp_get_flags(block, CP_NAME(block, CP_VAR_VARIABLE("%s"), modality), used));
    const int64_t features = cp_block_find(block, name)->rows;
    int64_t count = 0;
    for (int64_t i = 0; i < features; i++)
        count += (*used)[i] &= rank[i] < most;
    if (count)
        return CP_OK;
    /* As when each batch is one cell. The batches may still differ from each other. */
    CP_TRY(cp_get_measured(block, modality, used));
    for (int64_t i = 0; i < features; i++)
        count += (*used)[i] &= rank[i] < most;
    if (!count)
        return cp_fail("no %s feature was measured in every batch", modality);
    cp_warn("no feature that every batch measured is variable in one, so the first %lld are used",
            (long long)count);
    return CP_OK;
}

void cp_put_correction(cp_block *block, const char *modality, const bool *used,
                       const cp_correction *correction)
{
    const cp_scaling *scaling = &correction->scaling;
    const cp_dense table = cp_dense_new(block->scratch, correction->vectors.rows, 3);
    for (int64_t i = 0; i < table.rows; i++) {
        float *row = cp_row(&table, i);
        row[0] = scaling->scale[i];
        row[1] = scaling->ceiling[i];
        row[2] = scaling->centre[i];
    }
    cp_put_loadings(block, modality, "scaling", used, &table);
    cp_put_loadings(block, modality, "correction", used, &correction->vectors);

    if (correction->guide_weight.rows)
        cp_put_dense(block, CP_OBS_GUIDE_WEIGHT, &correction->guide_weight);
    const cp_dense *embedding = &correction->embedding;
    cp_put_dense(block, CP_OBSM_X_UNCORRECTED, &correction->uncorrected)->role = CP_ROLE_EMBEDDING;
    cp_put_dense(block, CP_OBSM_X_EIGCORRECT, embedding)->role = CP_ROLE_EMBEDDING;
    cp_put_variances(block, CP_UNS_CORRECTION, cp_dense_variances(block->scratch, embedding),
                     embedding->cols, correction->total_variance);
    cp_put_doubles(block, CP_UNS_CORRECTION "/technical_ratio", correction->technical_ratio,
                   embedding->cols, 1);
    if (correction->signal)
        cp_put_signal(block, CP_UNS_CORRECTION, correction->signal, embedding->cols);
}

void cp_put_rescale(cp_block *block, const cp_rescale *rescale)
{
    double *radius = CP_RAW(block->scratch, double, rescale->dims);
    for (int64_t d = 0; d < rescale->dims; d++)
        radius[d] = rescale->radius;
    cp_put_doubles(block, CP_UNS_LENS "/centre", rescale->centre, rescale->dims, 1)->role =
        CP_ROLE_MODEL;
    cp_put_doubles(block, CP_UNS_LENS "/weight", rescale->weight, rescale->dims, 1)->role =
        CP_ROLE_MODEL;
    cp_put_doubles(block, CP_UNS_LENS "/radius", radius, rescale->dims, 1)->role = CP_ROLE_MODEL;
}

cp_status cp_get_rescale(cp_block *block, int64_t dims, cp_rescale *out)
{
    double *radius;
    *out = (cp_rescale){.dims = dims};
    CP_TRY(cp_get_doubles(block, CP_UNS_LENS "/centre", &out->centre));
    CP_TRY(cp_get_doubles(block, CP_UNS_LENS "/weight", &out->weight));
    CP_TRY(cp_get_doubles(block, CP_UNS_LENS "/radius", &radius));
    bool sound = cp_block_find(block, CP_UNS_LENS "/radius")->rows == dims;
    for (int64_t d = 0; sound && d < dims; d++)
        sound = out->weight[d] > 0 && isfinite(out->weight[d] + out->centre[d] + radius[d]);
    if (!sound)
        return cp_fail("the table lens does not fit the embedding: run align again");
    out->radius = radius[0];
    return CP_OK;
}
