#include "stream/writer.h"

#include "stream/values.h"
#include "support/suite.h"

#include <fcntl.h>
#include <unistd.h>

enum { PIECE = 20 << 20, MOST_PIECES = 56 };

/* A matrix of one row to a piece, all under TMPDIR. Each is a hole but for a last byte of 1. */
static cp_frame *add_hollow_matrix(cp_block *block)
{
    const char *text[MOST_PIECES];
    for (int i = 0; i < MOST_PIECES; i++)
        text[i] = cp_format(block->arena, "%d", i);
    cp_put_text(block, "obs/barcode", text, block->cells);
    cp_put_text(block, "var/rna/id", text, 1);
    cp_put_text(block, "var/rna/name", text, 1);
    cp_frame *matrix = cp_frame_new(block->arena, "X/rna", CP_SPARSE, block->cells, 1);
    cp_piece piece = {.count = 1, .type = CP_U8, .index = CP_U8};
    while (matrix->pieces < block->cells) {
        ck_assert_ok(cp_store_reserve(block->arena, PIECE, &piece.payload));
        ck_assert_ok(cp_store_write(&piece.payload, PIECE - 1, "\1", 1));
        if (!piece.payload.memory)
            cp_frame_append(block->arena, matrix, &piece);
    }
    cp_block_add(block, matrix);
    return matrix;
}

START_TEST(only_a_large_matrix_gives_up_its_room_and_never_what_a_pipe_may_hold)
{
    const bool large = _i;
    cp_block *block = cp_block_new(test_arena, "b", large ? MOST_PIECES : 16);
    const cp_frame *matrix = add_hollow_matrix(block);
    const int sink = open("/dev/null", O_WRONLY);
    ck_assert_ok(cp_writer_block(cp_writer_new(test_arena, sink, "null"), block));
    close(sink);
    for (int64_t p = 0; p < matrix->pieces; p++) {
        const cp_payload *payload = &matrix->piece[p].payload;
        const int64_t megabytes_after = (matrix->pieces - 1 - p) * PIECE >> 20;
        char last;
        ck_assert_int_eq(pread(payload->file, &last, 1, payload->offset + PIECE - 1), 1);
        if (!large || megabytes_after < 32)
            ck_assert_int_eq(last, 1);
        else if (megabytes_after > 64)
            ck_assert_int_eq(last, 0);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_a_large_matrix_gives_up_its_room_and_never_what_a_pipe_may_hold,
                        0, 2);
}
