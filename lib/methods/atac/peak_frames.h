/* Peaks in the stream, and the matrices made from them. */
#ifndef CP_ATAC_PEAK_FRAMES_H
#define CP_ATAC_PEAK_FRAMES_H

#include "formats/regions.h"
#include "stream/cells.h"

/* The options of every program that reads peaks, as rows of its option table. */
/* clang-format off */
#define CP_PEAK_OPTIONS(modality, zero_based)                                                      \
    {"modality", 0, CP_TEXT(modality, "NAME"), "the modality that holds the peaks"},               \
    {"zero-based", 0, CP_FLAG(zero_based), "peak names count from 0, as BED files do"}
/* clang-format on */

/* Reads each peak's place from its id, or failing that from its name. */
cp_status cp_locate_peaks(cp_arena *arena, const char *const *id, const char *const *name,
                          int64_t count, bool zero_based, cp_regions *out);

/* Names the features of a new modality. `type` takes the place of the 10x feature type. */
void cp_name_features(cp_block *block, const char *modality, const cp_words *names,
                      const char *type);

/* True if the modality is raw counts of ATAC peaks, for which LSI takes the place of PCA. */
bool cp_holds_peak_counts(const cp_block *block, const char *modality);

#endif
