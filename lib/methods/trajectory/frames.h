/* A trajectory as frames of a block. */
#ifndef CP_TRAJECTORY_FRAMES_H
#define CP_TRAJECTORY_FRAMES_H

#include "stream/values.h"
#include "trajectory/lineages.h"

/* Writes obs/COLUMN, obs/COLUMN_1 and so on for the lineages, and the table uns/lineages. */
void cp_put_trajectory(cp_block *block, const char *column, const cp_trajectory *trajectory,
                       const cp_labels *clusters);

#endif
