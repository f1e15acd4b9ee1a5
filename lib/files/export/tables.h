/* The columns of a view, gathered into tables. */
#ifndef CP_EXPORT_TABLES_H
#define CP_EXPORT_TABLES_H

#include "export/view.h"

typedef enum {
    CP_AS_FLAGS,
    CP_AS_INTEGERS,
    CP_AS_FLOATS,
    CP_AS_DOUBLES,
    CP_AS_TEXT,
    CP_AS_GROUPS
} cp_form;

typedef struct {
    const char *name;
    cp_form form;
    const char **text; /* for text and groups; "" where missing */
    double *number;    /* for the rest; NaN where missing */
    cp_categories categories;
} cp_series;

typedef struct {
    const char *name;
    int64_t rows;
    cp_series *column;
    int64_t columns, capacity;
} cp_export_sheet;

/* Starts with batch and barcode. */
cp_status cp_cell_sheet(const cp_export_view *view, cp_export_sheet *out);
/* Every feature column but id, name and type. One that a modality lacks is missing there. */
cp_status cp_feature_sheet(const cp_export_view *view, cp_export_sheet *out);
/* A sheet for each "uns/TABLE/..." and one of a single column for each "uns/NAME", from the
 * block and then from outside it. */
cp_status cp_result_sheets(const cp_export_view *view, cp_export_sheet **out, int64_t *count);

cp_status cp_read_series(cp_block *block, const cp_frame *frame, const char *name, cp_series *out);
void cp_add_series(cp_arena *arena, cp_export_sheet *sheet, cp_series column);
/* NULL if absent. */
const cp_series *cp_sheet_find(const cp_export_sheet *sheet, const char *name);

#endif
