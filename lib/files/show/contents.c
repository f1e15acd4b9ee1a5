/* The view that lists what a stream holds. */
#include "show/show.h"

#include <string.h>

static void print_line(const cp_show_view *view, const cp_block *block, const char *name,
                       const char *shape, const cp_frame *frame, const char *detail)
{
    const char *field[] = {block->name ? block->name : "-",
                           name,
                           shape,
                           frame && *frame->role ? frame->role : "-",
                           frame && frame->by ? frame->by : "-",
                           *detail ? detail : "-"};
    cp_print_line(view->out, &(cp_words){field, CP_LENGTH(field), 0});
}

static cp_status list_block(const cp_show_view *view, cp_block *block)
{
    if (block->name)
        print_line(view, block, block->pooled ? "(merged batches)" : "(batch)",
                   CP_NAME(block, "%lld cells", (long long)block->cells), NULL, "");
    const cp_frame *history = cp_block_find(block, CP_UNS_HISTORY);
    for (int64_t f = 0; f < block->frames; f++) {
        const cp_frame *frame = block->frame[f];
        const char *shape =
            CP_NAME(block, "%lld x %lld %s", (long long)frame->rows, (long long)frame->cols,
                    frame->kind == CP_SPARSE ? "sparse" : cp_type_name(frame->type));
        const char *from = cp_words_summary(block->scratch, &frame->from, 6);
        if (frame != history)
            print_line(view, block, frame->name, shape, frame,
                       *from ? CP_NAME(block, "from %s", from) : "");
    }
    const char **line = NULL;
    if (history)
        CP_TRY(cp_get_text(block, history->name, &line));
    for (int64_t i = 0; history && i < history->rows; i++)
        print_line(view, block, "(history)", CP_NAME(block, "step %lld", (long long)i + 1), NULL,
                   line[i]);
    return CP_OK;
}

cp_status cp_show_contents(const cp_show_view *view)
{
    const cp_words header = cp_header(view->arena, "block,frame,shape,role,by,detail");
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++)
        CP_TRY(list_block(view, view->block[b]));
    return list_block(view, view->common);
}

cp_status cp_show_history(const cp_show_view *view)
{
    const cp_words header = cp_header(view->arena, "batch,stage");
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++) {
        cp_block *block = view->block[b];
        cp_show_sheet sheet = {0};
        cp_array lines;
        if (!cp_block_find(block, CP_UNS_HISTORY))
            continue;
        CP_TRY(cp_get_array(block, CP_UNS_HISTORY, &lines));
        cp_sheet_add_constant(block->scratch, &sheet, block->name);
        cp_sheet_add(block->scratch, &sheet, lines);
        cp_print_sheet(view->out, &sheet, lines.rows);
    }
    return CP_OK;
}

static const char *list_modalities(const cp_block *block, bool counts_only)
{
    const cp_words all = cp_block_list(block, "X/");
    const char *list = "";
    for (int64_t m = 0; m < all.count; m++) {
        const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", all.item[m]));
        if (!counts_only || !*matrix->role || cp_frame_has_role(matrix, CP_ROLE_COUNTS))
            list = CP_NAME(block, "%s%s%s", list, *list ? "," : "", all.item[m]);
    }
    return *list ? list : "NA";
}

cp_status cp_show_batches(const cp_show_view *view)
{
    const cp_words header = cp_header(view->arena, "batch,cells,modalities,raw_counts");
    cp_print_line(view->out, &header);
    for (int64_t b = 0; b < view->blocks; b++) {
        cp_block *block = view->block[b];
        cp_labels batches;
        CP_TRY(cp_get_batches(block, &batches));
        const char *all = list_modalities(block, false), *raw = list_modalities(block, true);
        for (int32_t level = 0; level < batches.levels; level++) {
            const char *field[] = {batches.name[level],
                                   CP_NAME(block, "%lld", (long long)batches.size[level]), all,
                                   raw};
            cp_print_line(view->out, &(cp_words){field, CP_LENGTH(field), 0});
        }
        cp_block_forget(block);
    }
    return CP_OK;
}
