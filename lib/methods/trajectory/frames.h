/* A trajectory as frames of a block. */
#ifndef CP_TRAJECTORY_FRAMES_H
#define CP_TRAJECTORY_FRAMES_H

#include "stream/values.h"
#include "trajectory/lineages.h"

/* Writes obs/COLUMN, obs/COLUMN_1 and so on for the lineages, and the table uns/lineages. */
void cp_put_trajectory(cp_block *block, const char *column, const cp_trajectory *trajectory,
                       const cp_labels *clusters);

/* Writes the table CP_UNS_TRENDS of the features whose adjusted p-value is at most `most_p`, and
 * gives its rows. A block with no normalised matrix gets none, and -1. Reads CP_EXPRESSION_FRAMES
 * and CP_OBS_BATCH. */
cp_status cp_put_trends(cp_block *block, const cp_trajectory *trajectory, const cp_labels *clusters,
                        double most_p, int64_t *count);

#endif
