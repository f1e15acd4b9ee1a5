#include "atac/peak_frames.h"

#include <string.h>

cp_status cp_locate_peaks(cp_arena *arena, const char *const *id, const char *const *name,
                          int64_t count, bool zero_based, cp_regions *out)
{
    *out = (cp_regions){CP_NEW(arena, cp_region, count), count, count};
    for (int64_t p = 0; p < count; p++)
        if (!cp_parse_region(arena, id[p], zero_based, &out->item[p]) &&
            !cp_parse_region(arena, name[p], zero_based, &out->item[p]))
            return cp_fail("the feature \"%s\" is not a peak: its name should be like "
                           "chr1:1000-1500",
                           id[p]);
    return CP_OK;
}

void cp_name_features(cp_block *block, const char *modality, const cp_words *names,
                      const char *type)
{
    const char **types = CP_NEW(block->scratch, const char *, names->count);
    for (int64_t f = 0; f < names->count; f++)
        types[f] = type;
    cp_put_text(block, CP_NAME(block, CP_VAR_ID("%s"), modality), names->item, names->count);
    cp_put_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), names->item, names->count);
    cp_put_text(block, CP_NAME(block, CP_VAR_TYPE("%s"), modality), types, names->count);
}

bool cp_holds_peak_counts(const cp_block *block, const char *modality)
{
    const cp_frame *matrix = cp_block_find(block, "X/peaks");
    return !strcmp(modality, "peaks") && matrix && cp_frame_has_role(matrix, CP_ROLE_COUNTS);
}
