#include "stream/shared_file.h"

#include <stdlib.h>
#include <unistd.h>

enum { LEAST_SHARED = 64 << 10 };

/* 0 if there is none. */
static int descriptor(void)
{
    const char *text = getenv("CELLPIPE_SHARED_FD");
    const long number = text ? strtol(text, NULL, 10) : 0;
    return number > STDERR_FILENO && number < 1024 ? (int)number : 0;
}

bool cp_shared_file_takes(int64_t bytes)
{
    return bytes >= LEAST_SHARED && descriptor();
}

/* The stages inherit one file position, which lseek moves atomically. */
cp_status cp_shared_file_reserve(cp_payload *payload, cp_sink *sink)
{
    const int64_t end = lseek(descriptor(), payload->bytes, SEEK_CUR);
    if (end < 0)
        return cp_temporary_file_failed();
    *payload =
        (cp_payload){.bytes = payload->bytes, .offset = end - payload->bytes, .shared = true};
    *sink = (cp_sink){descriptor(), payload->offset, NULL};
    return cp_shared_file_find(payload);
}

cp_status cp_shared_file_find(cp_payload *payload)
{
    payload->file = descriptor();
    payload->in_input = true;
    return payload->file ? CP_OK
                         : cp_fail("the stream refers to a file of the script that made it");
}
