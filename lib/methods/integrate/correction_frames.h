/* A correction as frames of the merged block. */
#ifndef CP_INTEGRATE_CORRECTION_FRAMES_H
#define CP_INTEGRATE_CORRECTION_FRAMES_H

#include "integrate/correction.h"
#include "integrate/rescale.h"
#include "stream/cells.h"

#define CP_CORRECTION_FRAMES                                                                       \
    CP_OBSM_X_UNCORRECTED, CP_OBSM_X_EIGCORRECT, CP_VARM_SCALING("*"), CP_VARM_CORRECTION("*"),    \
        CP_OBS_GUIDE_WEIGHT, CP_UNS_CORRECTION "/*"

/* Flags the `most` best-ranked of the variable features that every batch measured. If none is
 * variable, it warns and takes those that were measured. */
cp_status cp_get_integration_features(cp_block *block, const char *modality, int64_t most,
                                      bool **used);

void cp_put_correction(cp_block *block, const char *modality, const bool *used,
                       const cp_correction *correction);

/* The table "uns/lens". */
void cp_put_rescale(cp_block *block, const cp_rescale *rescale);
cp_status cp_get_rescale(cp_block *block, int64_t dims, cp_rescale *out);

#endif
