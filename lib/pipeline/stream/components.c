#include "stream/components.h"

#include <string.h>

cp_frame *cp_put_loadings(cp_block *block, const char *modality, const char *name,
                          const bool *flagged, const cp_dense *rows)
{
    const int64_t features = cp_block_find(block, CP_NAME(block, CP_VAR_ID("%s"), modality))->rows;
    const cp_dense all = cp_dense_new(block->scratch, features, rows->cols);
    for (int64_t i = 0, r = 0; i < features; i++)
        if (flagged[i])
            memcpy(cp_row(&all, i), cp_row(rows, r++), (size_t)rows->cols * sizeof(float));
    cp_frame *frame = cp_put_dense(block, CP_NAME(block, "varm/%s/%s", modality, name), &all);
    cp_release(all.value);
    return frame;
}

double cp_put_variances(cp_block *block, const char *table, const double *variance, int64_t count,
                        double total)
{
    int32_t *number = CP_NEW(block->scratch, int32_t, count);
    double *ratio = CP_NEW(block->scratch, double, count), explained = 0;
    for (int32_t c = 0; c < count; c++) {
        number[c] = c + 1;
        ratio[c] = total > 0 ? variance[c] / total : 0;
        explained += ratio[c];
    }
    cp_put_ints(block, CP_NAME(block, "%s/component", table), number, count, 1);
    cp_put_doubles(block, CP_NAME(block, "%s/variance", table), variance, count, 1);
    cp_put_doubles(block, CP_NAME(block, "%s/variance_ratio", table), ratio, count, 1);
    return explained;
}

void cp_put_signal(cp_block *block, const char *table, const double *share, int64_t count)
{
    cp_put_doubles(block, CP_NAME(block, "%s/signal", table), share, count, 1)->role =
        CP_ROLE_MODEL;
}

cp_status cp_get_signal(cp_block *block, const char *name, double **share)
{
    static const char *const tables[][2] = {{CP_OBSM_X_PCA, CP_UNS_PCA "/signal"},
                                            {CP_OBSM_X_EIGCORRECT, CP_UNS_CORRECTION "/signal"}};
    const cp_frame *embedding = cp_block_find(block, name);
    *share = NULL;
    for (int t = 0; t < CP_LENGTH(tables); t++) {
        const cp_frame *column = cp_block_find(block, tables[t][1]);
        if (strcmp(name, tables[t][0]) != 0 || embedding->user_supplied || !column ||
            column->rows != embedding->cols)
            continue;
        CP_TRY(cp_get_doubles(block, column->name, share));
        for (int64_t d = 0; d < column->rows; d++)
            if (!((*share)[d] > 0 && (*share)[d] <= 1))
                return cp_fail("frame %s holds a share that is not above 0 and at most 1",
                               column->name);
    }
    return CP_OK;
}
