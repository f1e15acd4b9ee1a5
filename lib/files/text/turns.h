/* Threads that work at once, but must do one step in the order of their tickets: 0, 1, 2 and so on.
 * The first failure in that order is the outcome of all. */
#ifndef CP_TEXT_TURNS_H
#define CP_TEXT_TURNS_H

#include "base/arena.h"
#include "base/status.h"

typedef struct cp_turns cp_turns;

cp_turns *cp_turns_new(cp_arena *arena);
/* Waits until all earlier turns have ended. Fails if one of them did. */
cp_status cp_await_turn(cp_turns *turns, int64_t ticket);
/* Every turn must end, failed or not. `cause` is copied if this is the first failure. */
void cp_end_turn(cp_turns *turns, cp_status status, const char *cause);
/* Once all threads have finished. Sets the error, if there was one. */
cp_status cp_turns_outcome(const cp_turns *turns);

#endif
