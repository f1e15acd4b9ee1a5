/* The views with a row for each entry of a sparse frame. */
#include "show/show.h"

typedef struct {
    FILE *out;
    cp_arena *arena;
    cp_show_sheet rows, cols; /* the columns that name each row, and each column */
} entry_names;

static void add_taken(cp_arena *arena, cp_show_sheet *sheet, const cp_show_sheet *names,
                      const int32_t *row, int64_t count)
{
    for (int64_t a = 0; a < names->count; a++) {
        const cp_array *all = &names->array[a];
        cp_sheet_add(arena, sheet, all->rows == 1 ? *all : cp_array_take(arena, all, row, count));
    }
}

static cp_status print_entries(const entry_names *names, const cp_rows *matrix)
{
    cp_chunk chunk = {.arena = names->arena};
    for (int64_t c = 0; c < matrix->chunks; c++) {
        CP_TRY(matrix->read(matrix, c, &chunk));
        cp_sparse_tidy(&chunk.x);
        cp_arena *scratch = cp_arena_new(names->arena);
        const cp_sparse *x = &chunk.x;
        const int64_t count = x->start[x->rows];
        int32_t *row = CP_RAW(scratch, int32_t, count);
        for (int64_t r = 0; r < x->rows; r++)
            for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
                row[e] = (int32_t)(chunk.first + r);
        cp_show_sheet sheet = {0};
        add_taken(scratch, &sheet, &names->rows, row, count);
        add_taken(scratch, &sheet, &names->cols, x->index, count);
        cp_sheet_add(scratch, &sheet, (cp_array){CP_F32, count, 1, x->value});
        cp_print_sheet(names->out, &sheet, count);
        cp_arena_free(scratch);
    }
    return CP_OK;
}

static cp_status print_matrix(const cp_show_view *view, cp_block *block, const char *modality)
{
    const char *name = CP_NAME(block, "X/%s", modality);
    if (!cp_block_find(block, name))
        return CP_OK;
    entry_names names = {.out = view->out, .arena = block->scratch};
    const cp_rows *matrix;
    cp_array ids;
    CP_TRY(cp_sheet_add_cell_keys(block, &names.rows));
    CP_TRY(cp_get_array(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &ids));
    cp_sheet_add(block->scratch, &names.cols, ids);
    CP_TRY(view->counts || !cp_is_normalized(block, modality)
               ? cp_get_rows(block, name, &matrix)
               : cp_get_expression(block, modality, NULL, &matrix));
    return print_entries(&names, matrix);
}

cp_status cp_show_matrix(const cp_show_view *view)
{
    bool any = false;
    for (int64_t b = 0; b < view->blocks; b++)
        any |= cp_block_newest(view->block[b], "X/*", NULL) != NULL;
    if (!any)
        return cp_fail("no expression matrix in %s", cp_block_title(view->block[0]));
    const cp_words header = cp_header(view->arena, "batch,barcode,id,value");
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++) {
        const cp_words modalities = cp_view_modalities(view, view->block[b]);
        for (int64_t m = 0; m < modalities.count; m++)
            CP_TRY(print_matrix(view, view->block[b], modalities.item[m]));
        cp_block_forget(view->block[b]);
    }
    return CP_OK;
}

cp_status cp_show_graph(const cp_show_view *view)
{
    const char *name = cp_format(view->arena, "obsp/%s", view->name ? view->name : "snn");
    cp_frame *frame;
    for (int64_t b = 0; b < view->blocks; b++)
        CP_TRY(cp_block_need(view->block[b], name, &frame));
    const cp_words header =
        cp_header(view->arena, "batch,barcode,neighbour_batch,neighbour,weight");
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++) {
        cp_block *block = view->block[b];
        entry_names names = {.out = view->out, .arena = block->scratch};
        const cp_rows *graph;
        CP_TRY(cp_sheet_add_cell_keys(block, &names.rows));
        names.cols = names.rows;
        CP_TRY(cp_get_rows(block, name, &graph));
        CP_TRY(print_entries(&names, graph));
        cp_block_forget(block);
    }
    return CP_OK;
}
