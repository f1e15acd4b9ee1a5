/* The HDF5 library trusts a file's own records, so a damaged byte in them can crash it or send it
 * into an endless loop. The guard turns either into one line and exit status 1. */
#ifndef CP_HDF5_GUARD_H
#define CP_HDF5_GUARD_H

#include "base/arena.h"

/* Until `arena` is freed, a crash is blamed on `path`. */
void cp_h5_guard(cp_arena *arena, const char *path);
/* Counts it as a crash if the guarded process computes for this long. 0 lifts the limit. */
void cp_h5_limit_time(int64_t seconds);

#endif
