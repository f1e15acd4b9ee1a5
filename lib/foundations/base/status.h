/* How library code reports failure: a status, and one line that says why. */
#ifndef CP_BASE_STATUS_H
#define CP_BASE_STATUS_H

#include "base/compiler.h"

/* The values are the programs' exit codes. */
typedef enum { CP_OK = 0, CP_FAILED = 1, CP_MISUSED = 2 } cp_status;

void cp_set_error(const char *format, ...) CP_PRINTF(1, 2);
/* Puts "<text>: " before the recorded cause. */
void cp_prefix_error(const char *format, ...) CP_PRINTF(1, 2);
const char *cp_error(void);

enum { CP_ERROR_SIZE = 8192 };
/* Until it is called with NULL, this thread records its causes in `room`, which starts empty. */
void cp_hold_error(char room[CP_ERROR_SIZE]);

/* Ends the cause of an error that may only follow from another program's. */
#define CP_EARLIER_FAILURE "an earlier stage failed"

/* Bad input, or a failed read or write. */
#define cp_fail(...) (cp_set_error(__VA_ARGS__), CP_FAILED)
/* A wrong call: the command line is at fault, whatever the data. */
#define cp_misuse(...) (cp_set_error(__VA_ARGS__), CP_MISUSED)

#define CP_TRY(call)                                                                               \
    do {                                                                                           \
        const cp_status tried = (call);                                                            \
        if (tried != CP_OK)                                                                        \
            return tried;                                                                          \
    } while (0)

#endif
