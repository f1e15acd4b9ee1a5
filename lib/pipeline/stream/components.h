/* Writing the parts of a linear embedding. */
#ifndef CP_STREAM_COMPONENTS_H
#define CP_STREAM_COMPONENTS_H

#include "stream/values.h"

/* Puts "varm/MODALITY/NAME" from a row for each flagged feature. The others get zeros. */
cp_frame *cp_put_loadings(cp_block *block, const char *modality, const char *name,
                          const bool *flagged, const cp_dense *rows);

/* Puts `table` with the columns component, variance and variance_ratio. Returns
 * the sum of the ratios. */
double cp_put_variances(cp_block *block, const char *table, const double *variance, int64_t count,
                        double total);

/* Adds the column "signal" to such a table: see linalg/signal.h. */
void cp_put_signal(cp_block *block, const char *table, const double *share, int64_t count);
/* That column for the embedding in the frame `name`, or NULL if there is none. Reads
 * CP_SIGNAL_FRAMES. */
cp_status cp_get_signal(cp_block *block, const char *name, double **share);

#define CP_SIGNAL_FRAMES CP_UNS_PCA "/signal", CP_UNS_CORRECTION "/signal"

#endif
