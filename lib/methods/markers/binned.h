/* Ranks from counts of values, in two passes and with no memory for each cell. */
#ifndef CP_MARKERS_BINNED_H
#define CP_MARKERS_BINNED_H

#include "markers/wilcoxon.h"

/* As cp_sum_groups and then cp_rank_exactly, but values in one bin count as tied. A bin spans at
 * most 1/32 of 1 + |value|, and 0 is a bin of its own. The last bins hold all that is past 15 for
 * log counts, or past 255 either way for signed values. */
cp_status cp_rank_in_bins(cp_arena *arena, const cp_rows *values, const int32_t *group,
                          int32_t groups, cp_value_scale scale, cp_group_sums *sums,
                          cp_ranking *out);

#endif
