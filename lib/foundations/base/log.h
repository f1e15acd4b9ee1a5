/* Lines for the user on stderr, each after the program's name. Control characters in them are
 * shown as '?', so that names from a file cannot drive the terminal. */
#ifndef CP_BASE_LOG_H
#define CP_BASE_LOG_H

#include "base/names.h"

#include <stdbool.h>
#include <stdint.h>

void cp_log_start(const char *program, bool quiet);

/* What a stage kept, dropped or found. Silenced by --quiet. */
void cp_note(const char *format, ...) CP_PRINTF(1, 2);
/* Always printed. */
void cp_warn(const char *format, ...) CP_PRINTF(1, 2);
/* The line that goes with a non-zero exit. */
void cp_log_error(const char *cause);
/* Drawn only on a terminal, and only once the work has taken a second. Any thread may call it. */
void cp_progress(const char *task, int64_t done, int64_t total);

typedef struct {
    cp_arena *arena;
    cp_words lines;
} cp_log_held;

/* Until it is called with NULL, this thread's lines go to `held`, and it draws no progress. */
void cp_log_hold(cp_log_held *held);
/* Prints what was held. */
void cp_log_release(const cp_log_held *held);

/* "s", or "" for one. */
const char *cp_plural(int64_t count);

#endif
