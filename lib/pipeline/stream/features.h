/* The features that a table of results may speak of: those that every batch measured. */
#ifndef CP_STREAM_FEATURES_H
#define CP_STREAM_FEATURES_H

#include "stream/cells.h"

typedef struct {
    bool *keep; /* for each feature of the modality */
    int64_t count;
    const char **id, **name; /* of those kept */
} cp_features;

/* Says in a note how many were left out, if any. */
cp_status cp_get_common_features(cp_block *block, const char *modality, cp_features *out);

#endif
