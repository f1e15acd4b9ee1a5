#include "text/turns.h"

#include <pthread.h>

struct cp_turns {
    cp_arena *arena;
    pthread_mutex_t lock;
    pthread_cond_t ended;
    int64_t turn;
    cp_status status;
    const char *cause;
};

cp_turns *cp_turns_new(cp_arena *arena)
{
    cp_turns *turns = CP_NEW(arena, cp_turns, 1);
    *turns = (cp_turns){arena, PTHREAD_MUTEX_INITIALIZER, .ended = PTHREAD_COND_INITIALIZER};
    return turns;
}

cp_status cp_await_turn(cp_turns *turns, int64_t ticket)
{
    pthread_mutex_lock(&turns->lock);
    while (turns->turn != ticket)
        pthread_cond_wait(&turns->ended, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
    return turns->status;
}

void cp_end_turn(cp_turns *turns, cp_status status, const char *cause)
{
    if (turns->status == CP_OK && status != CP_OK) {
        turns->status = status;
        turns->cause = cp_format(turns->arena, "%s", cause);
    }
    pthread_mutex_lock(&turns->lock);
    turns->turn++;
    pthread_mutex_unlock(&turns->lock);
    pthread_cond_broadcast(&turns->ended);
}

cp_status cp_turns_outcome(const cp_turns *turns)
{
    if (turns->status != CP_OK)
        cp_set_error("%s", turns->cause);
    return turns->status;
}
