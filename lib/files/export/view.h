/* A block as other tools want it: cells with unique names, and one matrix in which the features
 * of all modalities stand side by side. */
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

typedef struct {
    const cp_rows *values;
    const cp_frame *pattern; /* has the same entries, with a piece for each chunk */
} cp_export_matrix;

/* A sparse frame as it is stored. */
cp_status cp_get_export_matrix(cp_block *block, const char *name, cp_export_matrix *out);
/* The stored values or, with `normalized`, each modality's under its transform. */
cp_status cp_view_matrix(const cp_export_view *view, bool normalized, cp_export_matrix *out);
/* The names that any modality has under "varm/" or "layers/", such as "PCs". */
cp_words cp_view_names(const cp_export_view *view, const char *prefix);
/* A layer, or an array of loadings, with zeros for the modalities that lack it. */
cp_status cp_view_layer(const cp_export_view *view, const char *name, cp_export_matrix *out);
cp_status cp_view_get_loadings(const cp_export_view *view, const char *name, cp_dense *out);

#endif
