#include "text/bytes.h"

#include "base/overwrite.h"

#include <endian.h>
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
    LEAST_BLOCK = 28,        /* the sizes of a member of BGZF, the format of bgzip */
    LARGEST_BLOCK = 1 << 16,
};

struct cp_bytes {
    cp_file file; /* for a spooled file, what is left of it */
    int descriptor;
    bool drained;
    bool blocked;               /* the current gzip member is a block of BGZF */
    bool unbegun;               /* nothing of that member has been inflated */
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
    bytes->unbegun = true;
    return CP_OK;
}

static cp_status damaged(const cp_bytes *bytes)
{
    return cp_fail("%s: the gzip data is damaged", bytes->file.path);
}

/* With `to_block`, stops short where a block of BGZF begins. */
static cp_status read_inflated(cp_bytes *bytes, unsigned char *to, int64_t room, bool to_block,
                               int64_t *got)
{
    struct inflate_state *gzip = bytes->gzip;
    for (*got = 0; *got < room;) {
        if (gzip->block_state == ISAL_BLOCK_FINISH)
            CP_TRY(next_member(bytes));
        if (gzip->block_state == ISAL_BLOCK_FINISH ||
            (to_block && *got > 0 && bytes->unbegun && bytes->blocked))
            break;
        bytes->unbegun = false;
        CP_TRY(top_up(bytes, 1));
        const bool starved = gzip->avail_in == 0;
        gzip->next_out = to + *got;
        gzip->avail_out = (uint32_t)CP_MIN(room - *got, INT32_MAX);
        if (isal_inflate(gzip) != ISAL_DECOMP_OK)
            return damaged(bytes);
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
    return read_inflated(bytes, bytes->head, HEAD, false, &bytes->head_size);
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
    CP_TRY(bytes->gzip ? read_inflated(bytes, rest, room - held, false, got)
                       : read_stored(bytes, rest, room - held, got));
    *got += held;
    return CP_OK;
}

static uint32_t number_at(const unsigned char *bytes, int size)
{
    uint32_t number = 0;
    memcpy(&number, bytes, size);
    return le32toh(number);
}

/* A block has its own size, less one, in its header. It ends in the size of its data. */
static uint32_t block_size(const unsigned char *block)
{
    return number_at(block + 16, 2) + 1;
}

static uint32_t block_data_size(const unsigned char *block)
{
    return number_at(block + block_size(block) - 4, 4);
}

/* Adds the next member to the parcel if it is a whole block. */
static cp_status take_block(cp_bytes *bytes, cp_parcel *parcel, bool *taken)
{
    struct inflate_state *gzip = bytes->gzip;
    *taken = false;
    if (gzip->block_state == ISAL_BLOCK_FINISH)
        CP_TRY(next_member(bytes));
    if (!bytes->unbegun || !bytes->blocked || gzip->avail_in < LEAST_BLOCK)
        return CP_OK;
    const uint32_t size = block_size(gzip->next_in);
    CP_TRY(top_up(bytes, size));
    if (size < LEAST_BLOCK || size > gzip->avail_in ||
        block_data_size(gzip->next_in) > LARGEST_BLOCK)
        return CP_OK;
    parcel->members = cp_reserve(parcel->arena, parcel->members, &parcel->member_capacity,
                                 parcel->member_bytes + size, 1);
    memcpy(parcel->members + parcel->member_bytes, gzip->next_in, size);
    parcel->member_bytes += size;
    parcel->size += gzip->total_out = block_data_size(gzip->next_in);
    gzip->next_in += size;
    gzip->avail_in -= size;
    gzip->block_state = ISAL_BLOCK_FINISH;
    bytes->unbegun = false;
    *taken = true;
    return CP_OK;
}

cp_status cp_bytes_take(cp_bytes *bytes, int64_t wanted, cp_parcel *parcel)
{
    const bool inflating = bytes->gzip && bytes->head_used == bytes->head_size;
    parcel->data =
        cp_reserve(parcel->arena, parcel->data, &parcel->capacity, wanted + LARGEST_BLOCK, 1);
    parcel->size = parcel->member_bytes = 0;
    for (bool taken = inflating; taken && CP_MAX(parcel->size, parcel->member_bytes) < wanted;)
        CP_TRY(take_block(bytes, parcel, &taken));
    if (parcel->size > 0)
        return CP_OK;
    CP_TRY(cp_parcel_inflate(bytes, parcel)); /* checks any empty blocks */
    parcel->member_bytes = 0;
    return inflating ? read_inflated(bytes, parcel->data, wanted, true, &parcel->size)
                     : cp_bytes_read(bytes, parcel->data, wanted, &parcel->size);
}

cp_status cp_parcel_inflate(const cp_bytes *bytes, cp_parcel *parcel)
{
    if (!parcel->gzip && parcel->member_bytes > 0)
        parcel->gzip = CP_NEW(parcel->arena, struct inflate_state, 1);
    struct inflate_state *gzip = parcel->gzip;
    for (int64_t from = 0, to = 0; from < parcel->member_bytes; to += gzip->total_out) {
        isal_inflate_init(gzip);
        gzip->crc_flag = ISAL_GZIP;
        gzip->next_in = parcel->members + from;
        gzip->next_out = parcel->data + to;
        gzip->avail_out = block_data_size(gzip->next_in);
        from += gzip->avail_in = block_size(gzip->next_in);
        if (isal_inflate_stateless(gzip) != ISAL_DECOMP_OK || gzip->avail_in || gzip->avail_out)
            return damaged(bytes);
    }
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
