/* What sets a cluster's cells apart on one side of a contrast, in a form that compares across.
 *
 * A signature is how far each feature's uncorrected log value rises above a baseline: that side's
 * mean in the shared clusters. The baseline cancels what the condition or the batch does to every
 * cell. The dot product of two signatures is their likeness, from 0 to 1. */
#ifndef CP_COMPARE_SIGNATURE_H
#define CP_COMPARE_SIGNATURE_H

#include "compare/contrast.h"

/* A row of unit length for each cluster. `anchorage` is each cluster's weight in the baseline,
 * and is not all 0. */
cp_dense cp_signatures(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                       int side, const double *anchorage);

#endif
