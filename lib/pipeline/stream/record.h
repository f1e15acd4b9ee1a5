/* The text lines of the stream, as cellpipe-stream(5) defines them. */
#ifndef CP_STREAM_RECORD_H
#define CP_STREAM_RECORD_H

#include "stream/block.h"

#define CP_MAGIC "cellpipe\t"
enum { CP_FORMAT_VERSION = 1, CP_MAX_LINE = 1 << 20, CP_MAX_PAYLOAD = 1 << 28 };

typedef enum { CP_OPENING, CP_BLOCK_START, CP_PIECE, CP_BLOCK_END, CP_CLOSING } cp_record_kind;

typedef struct {
    cp_record_kind kind;
    const char *name; /* of a block */
    int64_t cells;
    bool pooled;
    const cp_frame *frame; /* of a piece: only its header counts */
    cp_piece piece;
    int64_t blocks, pieces; /* at an end: how many came since the start */
} cp_record;

/* The line, with its checksum and line feed. */
const char *cp_record_format(cp_arena *arena, const cp_record *record);
/* Parses a line that has lost its line feed, and checks that its sizes agree. The record points
 * into the line, which is changed, and into `arena`. */
cp_status cp_record_parse(cp_arena *arena, char *line, cp_record *out);

#endif
