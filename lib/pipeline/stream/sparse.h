/* The encoding of sparse frames: row lengths, then column numbers, then values. */
#ifndef CP_STREAM_SPARSE_H
#define CP_STREAM_SPARSE_H

#include "linalg/rows.h"
#include "stream/frame.h"

/* One chunk for each piece. A piece is checked each time that it is read. */
const cp_rows *cp_sparse_decode(cp_arena *arena, const cp_frame *frame);
/* The whole matrix in memory. */
cp_status cp_sparse_decode_all(cp_arena *arena, const cp_frame *frame, cp_sparse *out);
/* The number of entries in each row, which takes far less than decoding them. */
cp_status cp_sparse_row_entries(cp_arena *arena, const cp_frame *frame, int32_t **out);
/* The rows as one piece of a frame of `cols` columns, in the narrowest types that are exact. */
cp_piece cp_sparse_encode(cp_arena *arena, int64_t cols, const cp_sparse *rows);
/* The number of entries that a piece of this size holds, or -1 if the size is impossible. */
int64_t cp_sparse_entries(const cp_piece *piece);

#endif
