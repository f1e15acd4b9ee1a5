#include "load/side_by_side.h"

#include "base/log.h"
#include "text/turns.h"

#include <omp.h>
#include <stdatomic.h>

enum { MOST_TEAMS = 4 }; /* each holds a batch */

typedef struct {
    cp_turns *turns;
    int ticket;
    cp_log_held said;
} waiter;

/* It may be called again. */
static cp_status pass_gate(void *context)
{
    waiter *own = context;
    CP_TRY(cp_await_turn(own->turns, own->ticket));
    cp_log_hold(NULL);
    cp_log_release(&own->said);
    own->said.lines.count = 0;
    return CP_OK;
}

static cp_status load_in_teams(cp_arena *arena, int first, int count, int teams,
                               cp_status (*load)(int number, cp_load_gate gate, void *context),
                               void *context)
{
    const int each = omp_get_max_threads() / teams;
    cp_turns *turns = cp_turns_new(arena);
    atomic_int tickets = 0;
    cp_store_set_budget((int64_t)teams * CP_MEMORY_BUDGET);
    omp_set_max_active_levels(each > 1 ? 2 : 1);
#pragma omp parallel num_threads(teams)
    for (int ticket; (ticket = tickets++) < count;) {
        waiter own = {turns, ticket, {.arena = arena}};
        char cause[CP_ERROR_SIZE] = "";
        omp_set_num_threads(each);
        cp_log_hold(&own.said);
        cp_hold_error(cause);
        const cp_status status = load(first + ticket, (cp_load_gate){pass_gate, &own}, context);
        const bool failed = pass_gate(&own) != CP_OK || status != CP_OK;
        cp_end_turn(turns, status, cp_error());
        cp_hold_error(NULL);
        cp_log_hold(NULL);
        cp_progress("reading", ticket + 1, count);
        if (failed)
            break;
    }
    omp_set_max_active_levels(1);
    cp_store_set_budget(CP_MEMORY_BUDGET);
    return cp_turns_outcome(turns);
}

cp_status cp_load_side_by_side(cp_arena *arena, int count,
                               cp_status (*load)(int number, cp_load_gate gate, void *context),
                               void *context)
{
    for (int first = 0, taken; first < count; first += taken) {
        const int teams = CP_MIN(CP_MIN(omp_get_max_threads(), MOST_TEAMS), count - first);
        taken = teams > 1 ? (count - first) / teams * teams : 1;
        CP_TRY(teams > 1 ? load_in_teams(arena, first, taken, teams, load, context)
                         : load(first, (cp_load_gate){0}, context));
    }
    return CP_OK;
}
