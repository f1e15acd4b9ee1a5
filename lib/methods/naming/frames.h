/* The names of a block's clusters, as frames. */
#ifndef CP_NAMING_FRAMES_H
#define CP_NAMING_FRAMES_H

#include "naming/naming.h"
#include "stream/cells.h"

typedef struct {
    const char *by, *column;
    const char *modality; /* NULL for RNA, or without it the one in use */
    cp_gene_lists markers;
    cp_naming_options options;
} cp_naming_request;

/* Writes obs/COLUMN, obs/COLUMN_confidence and the table CP_UNS_LABELS, and says what it found. */
cp_status cp_put_cluster_names(cp_block *block, const cp_naming_request *request);

#endif
