#include "formats/saved.h"

#include "base/limits.h"
#include "stream/record.h"
#include "stream/values.h"

#include <string.h>

static void add_line(cp_arena *arena, const cp_record *record, cp_words *lines)
{
    const char *line = cp_record_format(arena, record);
    cp_words_add(arena, lines, cp_format(arena, "%.*s", (int)strlen(line) - 1, line));
}

/* Embeddings and loadings are saved as floats. */
static cp_status as_saved(cp_block *block, const cp_frame *frame, const cp_frame **out)
{
    *out = frame;
    if (frame->type == CP_F32 ||
        !(cp_starts_with(frame->name, "obsm/") || cp_starts_with(frame->name, "varm/")))
        return CP_OK;
    cp_dense values;
    CP_TRY(cp_get_dense(block, frame->name, &values));
    cp_frame *floats = cp_array_encode(block->scratch, frame->name,
                                       &(cp_array){CP_F32, values.rows, values.cols, values.value});
    cp_frame_inherit(block->scratch, floats, frame);
    *out = floats;
    return CP_OK;
}

cp_status cp_describe_block(cp_block *block, bool pooled, cp_words *lines)
{
    *lines = (cp_words){0};
    add_line(block->scratch,
             &(cp_record){.kind = CP_BLOCK_START, block->name, block->cells, pooled}, lines);
    for (int64_t f = 0; f < block->frames; f++) {
        cp_record record = {.kind = CP_PIECE};
        if (cp_starts_with(block->frame[f]->name, CP_UNS_INPUT))
            continue;
        CP_TRY(as_saved(block, block->frame[f], &record.frame));
        record.piece = record.frame->piece[0];
        record.piece.payload = (cp_payload){.bytes = record.piece.payload.bytes};
        record.piece.crc = cp_frame_digest(record.frame);
        add_line(block->scratch, &record, lines);
    }
    return CP_OK;
}

const cp_block *cp_described_block(cp_arena *arena, const cp_words *lines)
{
    cp_block *block = NULL;
    for (int64_t i = 0; i < lines->count; i++) {
        cp_record record;
        char *line = cp_format(arena, "%s", lines->item[i]);
        if (i > CP_MAX_FRAMES || strchr(line, '\n') ||
            cp_record_parse(arena, line, &record) != CP_OK ||
            record.kind != (i == 0 ? CP_BLOCK_START : CP_PIECE))
            return NULL;
        if (i == 0) {
            block = cp_block_new(arena, record.name, record.cells);
            block->pooled = record.pooled;
            continue;
        }
        cp_frame *frame = cp_frame_share(arena, record.frame);
        cp_frame_append(arena, frame, &record.piece);
        cp_block_add(block, frame);
    }
    return block;
}

uint32_t cp_saved_digest(const cp_frame *frame)
{
    return frame->piece[0].crc;
}
