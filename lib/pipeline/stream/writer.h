/* Writing one segment. It is whole only after cp_writer_finish, so a program that fails leaves a
 * stream that no reader accepts. */
#ifndef CP_STREAM_WRITER_H
#define CP_STREAM_WRITER_H

#include "stream/block.h"
#include "stream/channel.h"

typedef struct cp_writer cp_writer;

/* `name` is for messages. */
cp_writer *cp_writer_new(cp_arena *arena, int file, const char *name);
/* Has large payloads go by reference, if there is a file for them: see stream/shared_file.h. */
void cp_writer_use_references(cp_writer *writer);
bool cp_writer_refers_to(const cp_writer *writer, const cp_payload *payload);
/* Writes the opening line now, not with the first block. An empty file would vanish in `cat`. */
cp_status cp_writer_open(cp_writer *writer);
/* Starts to pass on one piece of the block that is being read. Its payload must go to *sink. */
cp_status cp_writer_pass(cp_writer *writer, const cp_block *block, const cp_frame *frame,
                         const cp_piece *piece, cp_sink **sink);
/* Passes on a piece whose payload is at hand. */
cp_status cp_writer_pass_held(cp_writer *writer, const cp_block *block, const cp_frame *frame,
                              const cp_piece *piece);
/* Writes the frames that were not passed on, and ends the block. Its matrices must not be read
 * afterwards. */
cp_status cp_writer_block(cp_writer *writer, const cp_block *block);
/* Writes the frames that stand outside any block, and ends the segment. */
cp_status cp_writer_finish(cp_writer *writer, const cp_block *common);

#endif
