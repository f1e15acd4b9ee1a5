/* The HDF5 library trusts a file's own records, so a damaged byte in them can crash it or send it
 * into an endless loop. What to do then is up to the program, which may set these callbacks. */
#ifndef CP_HDF5_WATCH_H
#define CP_HDF5_WATCH_H

#include "base/arena.h"

typedef struct {
    /* `path` is being read until `arena` is freed. */
    void (*begin_file)(cp_arena *arena, const char *path);
    /* The next call should take no more CPU time than this. 0 follows when it has returned. */
    void (*limit_time)(int64_t seconds);
} cp_h5_watch;

/* By default they do nothing. */
extern cp_h5_watch cp_h5_watcher;

#endif
