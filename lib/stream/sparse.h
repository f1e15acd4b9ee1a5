/* The encoding of sparse frames: row lengths, then column numbers, then values. */
#ifndef CP_STREAM_SPARSE_H
#define CP_STREAM_SPARSE_H

#include "linalg/rows.h"
#include "stream/frame.h"

/* One chunk for each piece. A piece is checked each time that it is read. */
const cp_rows *cp_sparse_decode(cp_arena *arena, const cp_frame *frame);
/* Appends the rows to the frame as one piece, in the narrowest types that are exact. */
void cp_sparse_encode(cp_arena *arena, cp_frame *frame, const cp_sparse *rows);
/* The number of entries that a piece of this size holds, or -1 if the size is impossible. */
int64_t cp_sparse_entries(const cp_piece *piece);

#endif
