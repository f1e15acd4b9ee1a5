#include "stream/components.h"

#include <string.h>

cp_frame *cp_put_loadings(cp_block *block, const char *modality, const char *name,
                          const bool *flagged, const cp_dense *rows)
{
    const int64_t features = cp_block_find(block, CP_NAME(block, "var/%s/id", modality))->rows;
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
    cp_put_ints(block, CP_NAME(block, "uns/%s/component", table), number, count, 1);
    cp_put_doubles(block, CP_NAME(block, "uns/%s/variance", table), variance, count, 1);
    cp_put_doubles(block, CP_NAME(block, "uns/%s/variance_ratio", table), ratio, count, 1);
    return explained;
}
