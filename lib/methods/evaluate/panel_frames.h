/* What `metrics` gathers from a block: the cells to judge, their truth, and the embeddings. */
#ifndef CP_EVALUATE_PANEL_FRAMES_H
#define CP_EVALUATE_PANEL_FRAMES_H

#include "evaluate/frames.h"

typedef struct {
    int64_t count;
    int32_t *cell;    /* those that have a batch, and a label and a cluster if these were named */
    cp_truth truth;   /* of those cells */
    cp_labels groups; /* of those cells, for LISI by cluster; may have no levels */
    cp_words embeddings; /* names under "obsm/" */
} cp_panel;

cp_status cp_get_panel(cp_block *block, const cp_metrics_request *request, cp_panel *out);
/* The panel's rows of an embedding. Other cells' values may be missing. */
cp_status cp_panel_points(cp_block *block, const cp_panel *panel, const char *embedding,
                          cp_dense *out);

#endif
