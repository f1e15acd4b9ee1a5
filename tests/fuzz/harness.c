#include "fuzz/harness.h"

#include "base/log.h"
#include "stream/cells.h"

#include <stdlib.h>
#include <string.h>

const char *fuzz_next_file(cp_arena *arena, char **data, size_t *size)
{
    const char *end = memchr(*data, '\f', *size);
    const size_t length = end ? (size_t)(end - *data) : *size;
    const char *path = test_file(arena, *data, length);
    *data += length + (end != NULL);
    *size -= length + (end != NULL);
    return path;
}

/* What numerical code relies on: indices rise within a row and stay below the width. */
static cp_status check_rows(const cp_chunk *chunk, void *context)
{
    const cp_sparse *x = &chunk->x;
    const cp_frame *frame = context;
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t i = x->start[r], last = -1; i < x->start[r + 1]; last = x->index[i++])
            if (x->index[i] <= last || x->index[i] >= frame->cols)
                abort();
    return CP_OK;
}

static bool decode_frame(cp_block *block, cp_frame *frame)
{
    const cp_rows *rows;
    double *numbers;
    int32_t *wholes;
    bool *flags;
    cp_dense dense;
    cp_labels labels;
    int read = cp_get_rows(block, frame->name, &rows) == CP_OK &&
               cp_rows_scan(rows, check_rows, frame) == CP_OK;
    read += cp_get_doubles(block, frame->name, &numbers) == CP_OK;
    read += cp_get_ints(block, frame->name, &wholes) == CP_OK;
    read += cp_get_flags(block, frame->name, &flags) == CP_OK;
    read += cp_get_dense(block, frame->name, &dense) == CP_OK;
    read += cp_get_labels(block, frame->name, &labels) == CP_OK;
    return read > 0;
}

bool fuzz_decode(cp_block *block)
{
    bool sound = true;
    for (int64_t f = 0; f < block->frames; f++)
        sound &= decode_frame(block, block->frame[f]);
    return sound;
}

cp_status fuzz_require_sound(cp_block *block, void *context)
{
    (void)context;
    if (!fuzz_decode(block))
        abort();
    return CP_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cp_log_start("fuzz", true);
    cp_arena *arena = cp_arena_new(NULL);
    fuzz_one(arena, memcpy(CP_NEW(arena, char, size + 1), data, size), size);
    cp_arena_free(arena);
    return 0;
}
