#include "text/bytes.h"

#include "base/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <isa-l/igzip_lib.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    HEAD = 1024,
    INPUT = 1 << 17,
    MEMBER_HEADER = 1 << 12, /* ISA-L needs a gzip header in one piece; this holds a real one */
};

struct cp_bytes {
    cp_file file; /* for a spooled file, what is left of it */
    int descriptor;
    bool drained;
    bool blocked;               /* the current gzip member is a block of BGZF */
    struct inflate_state *gzip; /* NULL for plain data */
    unsigned char *input;
    unsigned char head[HEAD];
    int64_t head_size, head_used;
};

static cp_status read_stored(cp_bytes *bytes, unsigned char *to, int64_t room, int64_t *got)
{
    cp_file *file = &bytes->file;
    for (*got = 0; *got < room && !bytes->drained;) {
        const int64_t wanted = room - *got;
        const ssize_t size =
            file->spooled ? pread(file->spool, to + *got, CP_MIN(wanted, file->size), file->offset)
                          : read(bytes->descriptor, to + *got, wanted);
        if (size < 0 && errno == EINTR)
            continue;
        if (size < 0)
            return cp_fail("%s: %s", file->path, strerror(errno));
        bytes->drained = size == 0;
        file->offset += size;
        file->size -= size;
        *got += size;
    }
    return CP_OK;
}

/* Has `least` compressed bytes ready, or all that remain. */
static cp_status top_up(cp_bytes *bytes, uint32_t least)
{
    struct inflate_state *gzip = bytes->gzip;
    if (gzip->avail_in >= least)
        return CP_OK;
    int64_t got;
    gzip->next_in = memmove(bytes->input, gzip->next_in, gzip->avail_in);
    CP_TRY(read_stored(bytes, bytes->input + gzip->avail_in, INPUT - gzip->avail_in, &got));
    gzip->avail_in += (uint32_t)got;
    return CP_OK;
}

/* Starts the next gzip member, if there is one. Zeros may pad the file. BGZF ends in an empty
 * member, since a cut between two would otherwise go unseen. */
static cp_status next_member(cp_bytes *bytes)
{
    struct inflate_state *gzip = bytes->gzip;
    for (;; gzip->next_in++, gzip->avail_in--) {
        CP_TRY(top_up(bytes, MEMBER_HEADER));
        if (gzip->avail_in == 0 && bytes->blocked && gzip->total_out > 0)
            return cp_fail("%s: the file is cut off: it lacks the closing block of bgzip",
                           bytes->file.path);
        if (gzip->avail_in == 0)
            return CP_OK;
        if (*gzip->next_in != 0)
            break;
    }
    const unsigned char *header = gzip->next_in, has_extra_field = 4;
    bytes->blocked =
        gzip->avail_in >= 14 && header[3] & has_extra_field && !memcmp(header + 12, "BC", 2);
    isal_inflate_reset(gzip);
    gzip->crc_flag = ISAL_GZIP;
    return CP_OK;
}

static cp_status read_inflated(cp_bytes *bytes, unsigned char *to, int64_t room, int64_t *got)
{
    struct inflate_state *gzip = bytes->gzip;
    for (*got = 0; *got < room;) {
        if (gzip->block_state == ISAL_BLOCK_FINISH)
            CP_TRY(next_member(bytes));
        if (gzip->block_state == ISAL_BLOCK_FINISH)
            break;
        CP_TRY(top_up(bytes, 1));
        const bool starved = gzip->avail_in == 0;
        gzip->next_out = to + *got;
        gzip->avail_out = (uint32_t)CP_MIN(room - *got, INT32_MAX);
        if (isal_inflate(gzip) != ISAL_DECOMP_OK)
            return cp_fail("%s: the gzip data is damaged", bytes->file.path);
        if (starved && gzip->next_out == to + *got && gzip->block_state != ISAL_BLOCK_FINISH)
            return cp_fail("%s: the gzip data is cut off", bytes->file.path);
        *got = gzip->next_out - to;
    }
    return CP_OK;
}

static cp_status start_inflating(cp_arena *arena, cp_bytes *bytes)
{
    bytes->gzip = CP_NEW(arena, struct inflate_state, 1);
    bytes->input = CP_RAW(arena, unsigned char, INPUT);
    isal_inflate_init(bytes->gzip);
    bytes->gzip->next_in = memcpy(bytes->input, bytes->head, bytes->head_size);
    bytes->gzip->avail_in = (uint32_t)bytes->head_size;
    CP_TRY(next_member(bytes));
    return read_inflated(bytes, bytes->head, HEAD, &bytes->head_size);
}

static void close_file(void *bytes)
{
    close(((cp_bytes *)bytes)->descriptor);
}

cp_status cp_bytes_open(cp_arena *arena, const cp_file *file, cp_bytes **out)
{
    cp_bytes *bytes = *out = CP_NEW(arena, cp_bytes, 1);
    bytes->file = *file;
    if (strcmp(file->path, "-") == 0) {
        bytes->file.path = "standard input";
        bytes->descriptor = STDIN_FILENO;
    } else if (!file->spooled) {
        bytes->descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
        if (bytes->descriptor < 0)
            return cp_fail("%s: %s", file->path, strerror(errno));
        cp_arena_defer(arena, close_file, bytes);
    }
    if (!file->spooled)
        CP_TRY(cp_protect_open_input(bytes->descriptor, bytes->file.path));
    CP_TRY(read_stored(bytes, bytes->head, HEAD, &bytes->head_size));
    return cp_bytes_match(bytes, 0, "\x1f\x8b") ? start_inflating(arena, bytes) : CP_OK;
}

const char *cp_bytes_name(const cp_bytes *bytes)
{
    return bytes->file.path;
}

bool cp_bytes_match(const cp_bytes *bytes, int offset, const char *magic)
{
    const int64_t size = (int64_t)strlen(magic);
    return offset + size <= bytes->head_size && memcmp(bytes->head + offset, magic, size) == 0;
}

bool cp_bytes_is_text(const cp_bytes *bytes)
{
    return !memchr(bytes->head, 0, bytes->head_size);
}

cp_status cp_bytes_read(cp_bytes *bytes, void *to, int64_t room, int64_t *got)
{
    const int64_t held = CP_MIN(room, bytes->head_size - bytes->head_used);
    memcpy(to, bytes->head + bytes->head_used, held);
    bytes->head_used += held;
    unsigned char *rest = (unsigned char *)to + held;
    CP_TRY((bytes->gzip ? read_inflated : read_stored)(bytes, rest, room - held, got));
    *got += held;
    return CP_OK;
}

bool cp_stdin_has_data(void)
{
    if (isatty(STDIN_FILENO))
        return false;
    int waiting = 0;
    poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    return ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 && waiting != 0;
}
