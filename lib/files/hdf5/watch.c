#include "hdf5/watch.h"

static void ignore_file(cp_arena *arena, const char *path)
{
    (void)arena, (void)path;
}

static void ignore_time(int64_t seconds)
{
    (void)seconds;
}

cp_h5_watch cp_h5_watcher = {ignore_file, ignore_time};
