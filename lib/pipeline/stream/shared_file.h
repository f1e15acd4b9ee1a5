/* A file that the stages of one script share, so that large payloads need not cross its pipes.
 *
 * The script opens an empty file for reading and writing, and gives its descriptor in the
 * environment variable CELLPIPE_SHARED_FD. A stage that writes to standard output without -o then
 * puts each large payload in that file, once, and its header says where. With -o the stream is
 * written whole, as it must be to leave the script. */
#ifndef CP_STREAM_SHARED_FILE_H
#define CP_STREAM_SHARED_FILE_H

#include "stream/channel.h"

/* True if there is such a file, and a payload of this size belongs in it. */
bool cp_shared_file_takes(int64_t bytes);
/* Sets aside room for *payload and makes it refer to that. Its bytes must then go to *sink. */
cp_status cp_shared_file_reserve(cp_payload *payload, cp_sink *sink);
/* Completes a payload whose header gave an offset. */
cp_status cp_shared_file_find(cp_payload *payload);

#endif
