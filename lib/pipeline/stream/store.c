#include "stream/store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ALWAYS_IN_MEMORY = 16 << 10, PAGE = 4096 };

static struct {
    pthread_mutex_t lock;
    int64_t budget, in_memory, most_in_memory;
    cp_arena *owner; /* of the file, which is closed when its last payload is freed */
    int file;
    int64_t file_size, in_file;
    int failure; /* the errno of the first failed write */
} store = {.lock = PTHREAD_MUTEX_INITIALIZER, .budget = CP_MEMORY_BUDGET};

void cp_store_set_budget(int64_t bytes)
{
    store.budget = bytes;
}

static const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static cp_status last_failure(void)
{
    return cp_fail("cannot write a temporary file in %s: %s; set TMPDIR to a folder with room",
                   temporary_folder(), strerror(store.failure));
}

cp_status cp_temporary_file_failed(void)
{
    store.failure = errno;
    return last_failure();
}

static void close_file(void *file)
{
    close(*(int *)file);
}

cp_status cp_temporary_file(cp_arena *arena, int *file)
{
    char *path = cp_format(arena, "%s/cellpipe-XXXXXX", temporary_folder());
    *file = mkostemp(path, O_CLOEXEC);
    if (*file < 0)
        return cp_temporary_file_failed();
    unlink(path);
    cp_arena_defer(arena, close_file, CP_COPY(arena, int, file, 1));
    return CP_OK;
}

static void give_back(void *object)
{
    const cp_payload *payload = object;
    pthread_mutex_lock(&store.lock);
    if (payload->memory) {
        store.in_memory -= payload->bytes;
    } else if (--store.in_file == 0) {
        cp_arena_free(store.owner);
        store.owner = NULL;
    }
    pthread_mutex_unlock(&store.lock);
}

static int64_t end_of(const cp_payload *payload)
{
    return payload->offset + (payload->bytes + PAGE - 1) / PAGE * PAGE;
}

static bool is_temporary(const cp_payload *payload)
{
    return !payload->memory && !payload->in_input && payload->file >= 0;
}

bool cp_store_adjoins(const cp_payload *first, const cp_payload *second)
{
    return is_temporary(first) && is_temporary(second) && end_of(first) == second->offset;
}

void cp_store_discard(const cp_payload *first, const cp_payload *last)
{
    if (is_temporary(first)) /* where the file system cannot, the space goes with the file */
        (void)fallocate(first->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, first->offset,
                        end_of(last) - first->offset);
}

/* Space in the file is never used twice: a pipe may still refer to its pages. */
static cp_status reserve_in_file(cp_payload *out)
{
    if (!store.owner) {
        cp_arena *owner = cp_arena_new(NULL);
        if (cp_temporary_file(owner, &store.file) != CP_OK) {
            cp_arena_free(owner);
            return CP_FAILED;
        }
        store.owner = owner;
        store.file_size = 0;
    }
    out->file = store.file;
    out->offset = store.file_size;
    store.file_size = end_of(out);
    store.in_file++;
    return CP_OK;
}

cp_status cp_store_reserve(cp_arena *arena, int64_t bytes, cp_payload *out)
{
    *out = (cp_payload){.bytes = bytes, .file = -1};
    pthread_mutex_lock(&store.lock);
    const int fits = bytes <= ALWAYS_IN_MEMORY || store.in_memory + bytes <= store.budget;
    store.in_memory += fits ? bytes : 0;
    const bool fresh = store.in_memory > store.most_in_memory; /* else the pages are used again */
    store.most_in_memory = CP_MAX(store.most_in_memory, store.in_memory);
    const cp_status status = fits ? CP_OK : reserve_in_file(out);
    pthread_mutex_unlock(&store.lock);
    CP_TRY(status);
    if (fits)
        out->memory = cp_make_ready(CP_RAW(arena, unsigned char, bytes), fresh ? bytes : 0);
    cp_arena_defer(arena, give_back, CP_COPY(arena, cp_payload, out, 1));
    return CP_OK;
}

cp_status cp_store_write(const cp_payload *payload, int64_t at, const void *bytes, int64_t size)
{
    if (payload->memory && size)
        memcpy(payload->memory + at, bytes, (size_t)size);
    for (int64_t done = 0; !payload->memory && done < size;) {
        const ssize_t step = pwrite(payload->file, (const char *)bytes + done,
                                    (size_t)(size - done), payload->offset + at + done);
        if (step < 0)
            return cp_temporary_file_failed();
        done += step;
    }
    return CP_OK;
}

cp_status cp_store_read(const cp_payload *payload, void *bytes)
{
    if (payload->memory) {
        memcpy(bytes, payload->memory, (size_t)payload->bytes);
        return CP_OK;
    }
    if (payload->file < 0)
        return last_failure();
    for (int64_t done = 0; done < payload->bytes;) {
        const ssize_t step = pread(payload->file, (char *)bytes + done,
                                   (size_t)(payload->bytes - done), payload->offset + done);
        if (step <= 0 && payload->in_input)
            return cp_fail("cannot read the stream again: %s",
                           step ? strerror(errno) : "its file has been cut short");
        if (step <= 0)
            return cp_fail("cannot read back a temporary file in %s: %s", temporary_folder(),
                           step ? strerror(errno) : "it is too short");
        done += step;
    }
    return CP_OK;
}
