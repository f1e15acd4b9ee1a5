#include "export/matrix.h"

#include "stream/sparse.h"

#include <string.h>

/* Of entries and rows. The pieces at a chunk's ends are decoded twice, so it spans several. */
enum { JOINED_CHUNK = 1 << 18 };

/* One modality's share of a matrix. */
typedef struct {
    const cp_frame *frame; /* NULL if it has none */
    const cp_rows *values; /* with a chunk for each piece of the frame */
    bool dense;            /* its transform gives a value to every feature */
} modality_part;

typedef struct {
    const cp_export_view *view;
    const modality_part *part;
    int64_t *start;     /* the entries before each row */
    int64_t *first_row; /* of each chunk, and one past the last */
} joined_matrix;

static bool has_floats(const cp_frame *frame)
{
    for (int64_t p = 0; p < frame->pieces; p++)
        if (frame->piece[p].type == CP_F32)
            return true;
    return false;
}

static cp_export_matrix as_stored(cp_arena *arena, const modality_part *part)
{
    int64_t *before = CP_NEW(arena, int64_t, part->frame->pieces + 1);
    for (int64_t p = 0; p < part->frame->pieces; p++)
        before[p + 1] = before[p] + cp_sparse_entries(&part->frame->piece[p]);
    return (cp_export_matrix){part->values, before, has_floats(part->frame)};
}

static cp_status get_part(cp_block *block, const char *name, modality_part *out)
{
    out->frame = cp_block_find(block, name);
    return cp_get_rows(block, name, &out->values);
}

cp_status cp_get_export_matrix(cp_block *block, const char *name, cp_export_matrix *out)
{
    modality_part part;
    CP_TRY(get_part(block, name, &part));
    *out = as_stored(block->scratch, &part);
    return CP_OK;
}

static int64_t piece_with(const cp_frame *frame, int64_t row)
{
    int64_t low = 0;
    for (int64_t high = frame->pieces; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        if (frame->piece[middle].first <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Adds the rows that the chunks share, moved right by `shift`. `next` has each row's next place. */
static cp_status add_rows(const cp_chunk *from, int32_t shift, int64_t *next, cp_chunk *to)
{
    const int64_t end = CP_MIN(from->first + from->x.rows, to->first + to->x.rows);
    for (int64_t row = CP_MAX(from->first, to->first); row < end; row++) {
        const int64_t *start = from->x.start + (row - from->first), count = start[1] - start[0];
        const int64_t at = next[row - to->first];
        if ((next[row - to->first] += count) > to->x.start[row - to->first + 1])
            return cp_fail("a matrix has more entries than were counted");
        for (int64_t i = 0; i < count; i++)
            to->x.index[at + i] = from->x.index[*start + i] + shift;
        memcpy(to->x.value + at, from->x.value + *start, count * sizeof(float));
    }
    return CP_OK;
}

static cp_status read_joined(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const joined_matrix *all = self->state;
    const int64_t first = all->first_row[number], end = all->first_row[number + 1];
    cp_chunk_reserve(chunk, end - first, all->start[end] - all->start[first]);
    chunk->first = first;
    chunk->x.rows = end - first;
    chunk->x.cols = self->cols;
    for (int64_t row = first; row <= end; row++)
        chunk->x.start[row - first] = all->start[row] - all->start[first];
    cp_chunk piece = {.arena = cp_arena_new(chunk->arena)};
    int64_t *next = CP_COPY(piece.arena, int64_t, chunk->x.start, end - first);
    for (int64_t m = 0; m < all->view->modalities.count; m++) {
        const modality_part *part = &all->part[m];
        if (!part->frame)
            continue;
        const int64_t last = piece_with(part->frame, end - 1);
        for (int64_t p = piece_with(part->frame, first); p <= last; p++) {
            CP_TRY(part->values->read(part->values, p, &piece));
            CP_TRY(add_rows(&piece, (int32_t)all->view->first[m], next, chunk));
        }
    }
    cp_arena_free(piece.arena);
    return CP_OK;
}

/* Adds the entries of each row to `size`. */
static cp_status count_entries(cp_arena *arena, const modality_part *part, int64_t *size)
{
    int32_t *stored = NULL;
    if (!part->dense)
        CP_TRY(cp_sparse_row_entries(arena, part->frame, &stored));
    for (int64_t row = 0; row < part->frame->rows; row++)
        size[row] += stored ? (uint32_t)stored[row] : part->frame->cols;
    cp_release(stored);
    return CP_OK;
}

static cp_status join(const cp_export_view *view, const modality_part *part, cp_export_matrix *out)
{
    cp_arena *arena = view->arena;
    if (view->modalities.count == 1 && part->frame && !part->dense) {
        *out = as_stored(arena, part);
        return CP_OK;
    }
    const int64_t cells = view->block->cells;
    int64_t *start = CP_NEW(arena, int64_t, cells + 1);
    bool floats = false;
    for (const modality_part *next = part; next < part + view->modalities.count; next++) {
        if (next->frame)
            CP_TRY(count_entries(arena, next, start + 1));
        floats |= next->frame && has_floats(next->frame);
    }
    for (int64_t row = 0; row < cells; row++)
        start[row + 1] += start[row];
    const int64_t most = CP_MIN(cells, (start[cells] + cells) / JOINED_CHUNK + 1);
    const joined_matrix all = {view, part, start, CP_NEW(arena, int64_t, most + 1)};
    int64_t *before = CP_NEW(arena, int64_t, most + 1), chunks = 0;
    for (int64_t row = 1; row <= cells; row++) {
        if (row < cells && start[row] - before[chunks] + row - all.first_row[chunks] < JOINED_CHUNK)
            continue;
        all.first_row[++chunks] = row;
        before[chunks] = start[row];
    }
    const cp_rows rows = {cells, view->features, chunks, read_joined,
                          CP_COPY(arena, joined_matrix, &all, 1)};
    *out = (cp_export_matrix){CP_COPY(arena, cp_rows, &rows, 1), before, floats};
    return CP_OK;
}

static bool has_centred_logs(cp_block *block, const char *modality)
{
    const cp_frame *sizes = cp_block_find(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality));
    const cp_frame *centres =
        cp_block_find(block, CP_NAME(block, CP_VAR_CLR_CENTRE("%s"), modality));
    return (centres && !centres->user_supplied) || (sizes && cp_frame_has_role(sizes, CP_ROLE_CLR));
}

cp_status cp_view_matrix(const cp_export_view *view, bool normalized, cp_export_matrix *out)
{
    modality_part *part = CP_NEW(view->arena, modality_part, view->modalities.count);
    for (int64_t m = 0; m < view->modalities.count; m++) {
        const char *modality = view->modalities.item[m];
        CP_TRY(get_part(view->block, CP_NAME(view->block, "X/%s", modality), &part[m]));
        if (normalized && cp_view_is_transformed(view, m)) {
            CP_TRY(cp_get_expression(view->block, modality, NULL, &part[m].values));
            part[m].dense = has_centred_logs(view->block, modality);
        }
    }
    return join(view, part, out);
}

cp_status cp_view_layer(const cp_export_view *view, const char *name, cp_export_matrix *out)
{
    modality_part *part = CP_NEW(view->arena, modality_part, view->modalities.count);
    for (int64_t m = 0; m < view->modalities.count; m++) {
        const char *frame = CP_NAME(view->block, "layers/%s/%s", view->modalities.item[m], name);
        if (cp_block_find(view->block, frame))
            CP_TRY(get_part(view->block, frame, &part[m]));
    }
    return join(view, part, out);
}

/* A transform can only add entries, so their numbers decide. */
bool cp_share_entries(const cp_export_matrix *stored, const cp_export_matrix *normalized)
{
    const int64_t chunks = stored->values->chunks;
    return chunks == normalized->values->chunks &&
           memcmp(stored->before, normalized->before, (chunks + 1) * sizeof(int64_t)) == 0;
}
