/* The stream as text. Each view prints a header, then the rows of every block. */
#ifndef CP_SHOW_SHOW_H
#define CP_SHOW_SHOW_H

#include "show/sheet.h"
#include "stream/cells.h"

typedef struct {
    FILE *out;
    cp_arena *arena;
    cp_block *const *block;
    int64_t blocks;
    cp_block *common;
    const char *name;     /* of the embedding, graph, loadings or table; may be NULL */
    const char *modality; /* NULL for all */
    bool counts;          /* the matrix as it is stored, without its transform */
} cp_show_view;

cp_status cp_show_contents(const cp_show_view *view);
cp_status cp_show_history(const cp_show_view *view);
cp_status cp_show_batches(const cp_show_view *view);
cp_status cp_show_cells(const cp_show_view *view);
cp_status cp_show_features(const cp_show_view *view);
cp_status cp_show_table(const cp_show_view *view);
cp_status cp_show_embedding(const cp_show_view *view);
cp_status cp_show_loadings(const cp_show_view *view);
cp_status cp_show_matrix(const cp_show_view *view);
cp_status cp_show_graph(const cp_show_view *view);

/* For the views. Adds the columns batch and barcode. */
cp_status cp_sheet_add_cell_keys(cp_block *block, cp_show_sheet *sheet);
/* The block's modalities that the view asks for. */
cp_words cp_view_modalities(const cp_show_view *view, const cp_block *block);
/* A header that starts with the comma-separated names. */
cp_words cp_header(cp_arena *arena, const char *names);

#endif
