/* Turns a crash or an endless loop, while a damaged file is read, into one line and status 1. */
#ifndef CP_PROGRAM_CRASH_GUARD_H
#define CP_PROGRAM_CRASH_GUARD_H

#include "base/arena.h"

/* Until `arena` is freed, a crash is blamed on `path`. */
void cp_crash_guard(cp_arena *arena, const char *path);
/* Counts it as a crash if the guarded process computes for this long. 0 lifts the limit. */
void cp_limit_cpu_time(int64_t seconds);

#endif
