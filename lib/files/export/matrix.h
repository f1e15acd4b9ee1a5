/* The matrices of a view, with the features of all modalities side by side. */
#ifndef CP_EXPORT_MATRIX_H
#define CP_EXPORT_MATRIX_H

#include "export/view.h"

typedef struct {
    const cp_rows *values;
    const int64_t *before; /* the entries before each chunk, and then their number */
    bool floats;           /* some stored values may be fractions */
} cp_export_matrix;

/* A sparse frame as it is stored. */
cp_status cp_get_export_matrix(cp_block *block, const char *name, cp_export_matrix *out);
/* The stored values or, with `normalized`, each modality's under its transform. */
cp_status cp_view_matrix(const cp_export_view *view, bool normalized, cp_export_matrix *out);
/* A layer, with zeros for the modalities that lack it. */
cp_status cp_view_layer(const cp_export_view *view, const char *name, cp_export_matrix *out);
/* For a view's stored and normalised values: true if they have the same entries and chunks. */
bool cp_share_entries(const cp_export_matrix *stored, const cp_export_matrix *normalized);

#endif
