#include "text/disk.h"

#include <fcntl.h>
#include <omp.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STEP = 16 << 20,
    LEFT_IN_CACHE = 4 * STEP, /* so that a small file never waits for the disk */
    LOOKED_BACK = 16 * STEP,
};

void cp_file_grew(cp_growing_file *file, int64_t end)
{
    if (end < STEP / 4 || end + STEP / 4 < file->reserved)
        return;
    /* If this fails, the writes find room themselves or report that there is none. */
    (void)fallocate(file->descriptor, FALLOC_FL_KEEP_SIZE, end, STEP);
    file->reserved = end + STEP;
    /* This sends the newest pages to the disk, and frees those that have arrived. */
    const int64_t from = CP_MAX(LEFT_IN_CACHE, end - LOOKED_BACK);
    if (end > from)
        (void)posix_fadvise(file->descriptor, from, end - from, POSIX_FADV_DONTNEED);
}

/* Cutting a file at its own end gives back the disk beyond. */
bool cp_file_stopped_growing(const cp_growing_file *file)
{
    struct stat about;
    return file->reserved == 0 ||
           (fstat(file->descriptor, &about) == 0 &&
            (!S_ISREG(about.st_mode) || ftruncate(file->descriptor, about.st_size) == 0));
}

/* A disk keeps up if it takes a byte a nanosecond, which is about the speed of the cache. It may
 * fall this many nanoseconds behind. */
enum { GRACE = 250000000 };

struct cp_direct_file {
    int cached, direct;
    _Atomic int64_t lead; /* in nanoseconds; negative once direct writing has ended */
};

static void close_direct(void *file)
{
    close(((cp_direct_file *)file)->direct);
}

cp_direct_file *cp_direct_open(cp_arena *arena, const char *path, int descriptor, int64_t size)
{
    cp_direct_file *file = CP_NEW(arena, cp_direct_file, 1);
    (void)fallocate(descriptor, 0, 0, size); /* writes that extend a file take turns */
    file->cached = descriptor;
    file->direct = open(path, O_WRONLY | O_DIRECT | O_CLOEXEC);
    file->lead = file->direct < 0 ? -1 : GRACE;
    if (file->direct >= 0)
        cp_arena_defer(arena, close_direct, file);
    return file;
}

bool cp_direct_write(cp_direct_file *file, const char *bytes, int64_t size, int64_t offset)
{
    if (file->lead >= 0) {
        const double began = omp_get_wtime();
        if (pwrite(file->direct, bytes, (size_t)size, offset) == size) {
            file->lead += size - (int64_t)(1e9 * (omp_get_wtime() - began) / omp_get_num_threads());
            return true;
        }
        file->lead = INT64_MIN / 2; /* an ordinary write succeeds, or finds the cause */
    }
    for (int64_t done = 0; done < size;) {
        const ssize_t step =
            pwrite(file->cached, bytes + done, (size_t)(size - done), offset + done);
        if (step < 0)
            return false;
        done += step;
    }
    return true;
}
