#include "stream/features.h"

#include "base/log.h"

cp_status cp_get_common_features(cp_block *block, const char *modality, cp_features *out)
{
    const char *ids = CP_NAME(block, CP_VAR_ID("%s"), modality);
    CP_TRY(cp_get_measured(block, modality, &out->keep));
    CP_TRY(cp_get_text(block, ids, &out->id));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &out->name));
    const int64_t all = cp_block_find(block, ids)->rows;
    out->count = 0;
    for (int64_t f = 0; f < all; f++) {
        out->id[out->count] = out->id[f];
        out->name[out->count] = out->name[f];
        out->count += out->keep[f];
    }
    if (out->count < all)
        cp_note("left out %lld of %lld %s features, which were not measured in every batch",
                (long long)(all - out->count), (long long)all, modality);
    return CP_OK;
}
