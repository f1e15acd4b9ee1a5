/* A block as other tools want it: cells with unique names, and one list of the features of all
 * modalities. */
#ifndef CP_EXPORT_VIEW_H
#define CP_EXPORT_VIEW_H

#include "stream/cells.h"

typedef struct {
    cp_block *block;
    cp_block *common; /* tables that stand outside any block */
    bool came_pooled; /* the batches were merged before they were saved */
    cp_arena *arena;
    const char **cell; /* BATCH_BARCODE if there are several batches */
    cp_words modalities;
    int64_t *first; /* each modality's first feature, then the number of features */
    int64_t features;
    const char **id, **name, **type;
} cp_export_view;

/* The view lasts until the block is told to forget. */
cp_status cp_view_of(cp_arena *arena, cp_block *block, cp_block *common, cp_export_view *out);

/* True if `normalize` has given the modality values other than those stored. */
bool cp_view_is_transformed(const cp_export_view *view, int64_t modality);
/* The names that any modality has under "varm/" or "layers/", such as "PCs". */
cp_words cp_view_names(const cp_export_view *view, const char *prefix);
/* An array of loadings, with zeros for the modalities that lack it. */
cp_status cp_view_get_loadings(const cp_export_view *view, const char *name, cp_dense *out);

#endif
