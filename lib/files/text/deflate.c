#include "text/deflate.h"

#include <isa-l/igzip_lib.h>
#include <stdbool.h>

size_t cp_deflate_room(size_t size)
{
    return size + size / 256 + 1024;
}

/* ISA-L's first level is two to four times as quick as libdeflate's. Its main loop, in
 * version 2.30, hashes the address of the stream in place of the third byte, and the output may
 * then differ from run to run. So the first bytes go by themselves: they are too few for that loop.
 */
size_t cp_deflate(cp_deflate_form form, const void *bytes, size_t size, void *out, size_t room)
{
    if (size > UINT32_MAX)
        return 0;
    struct isal_zstream *stream = CP_NEW(NULL, struct isal_zstream, 1);
    isal_deflate_init(stream);
    stream->level = 1;
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->level_buf = CP_NEW(NULL, uint8_t, ISAL_DEF_LVL1_DEFAULT);
    /* With a window of 32 bytes, matches come from the line before. That saves a quarter. */
    stream->hist_bits = form == CP_GZIP_LINES ? 5 : 0;
    stream->gzip_flag = form == CP_ZLIB ? IGZIP_ZLIB : IGZIP_GZIP;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)CP_MIN(size, 16);
    stream->next_out = out;
    stream->avail_out = (uint32_t)CP_MIN(room, UINT32_MAX);
    stream->flush = SYNC_FLUSH;
    bool sound = isal_deflate(stream) == COMP_OK;
    stream->avail_in = (uint32_t)size - stream->total_in;
    stream->flush = NO_FLUSH;
    stream->end_of_stream = 1;
    sound = sound && isal_deflate(stream) == COMP_OK && stream->internal_state.state == ZSTATE_END;
    const size_t packed = sound ? stream->total_out : 0;
    cp_release(stream->level_buf);
    cp_release(stream);
    return packed;
}
