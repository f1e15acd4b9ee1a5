/* Markers of a block's cells, as the table "uns/markers". */
#ifndef CP_MARKERS_FRAMES_H
#define CP_MARKERS_FRAMES_H

#include "markers/markers.h"
#include "stream/block.h"

typedef struct {
    const char *by;      /* the cell column of the groups, or NULL for the clusters */
    cp_words groups;     /* to test; none means all */
    const char *against; /* a group, or NULL for the rest */
    cp_words modalities; /* none means all that are normalised, but for unmapped features */
    cp_marker_options options;
} cp_marker_request;

cp_status cp_put_markers(cp_block *block, const cp_marker_request *asked);

#endif
