#include "text/deflate.h"

#include <isa-l/igzip_lib.h>

size_t cp_deflate_room(size_t size)
{
    return size + size / 1024 + 1024;
}

/* ISA-L's first level is two to four times as quick as libdeflate's. A window of 32 bytes makes
 * it take its matches from the line before, which in a Matrix Market file saves a quarter. */
size_t cp_deflate(cp_deflate_form form, const void *bytes, size_t size, void *out, size_t room)
{
    struct isal_zstream *stream = CP_NEW(NULL, struct isal_zstream, 1);
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream->level_buf = CP_NEW(NULL, uint8_t, ISAL_DEF_LVL1_DEFAULT);
    stream->hist_bits = form == CP_GZIP_LINES ? 5 : 0;
    stream->gzip_flag = form == CP_ZLIB ? IGZIP_ZLIB : IGZIP_GZIP;
    stream->end_of_stream = 1;
    stream->next_in = (uint8_t *)bytes;
    stream->avail_in = (uint32_t)size;
    stream->next_out = out;
    stream->avail_out = (uint32_t)CP_MIN(room, UINT32_MAX);
    const size_t packed =
        size <= UINT32_MAX && isal_deflate_stateless(stream) == COMP_OK ? stream->total_out : 0;
    cp_release(stream->level_buf);
    cp_release(stream);
    return packed;
}
