#include "program/crash_guard.h"

#include "base/output.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF};

/* Made ahead and kept off the heap, which the crash may have ruined. */
static struct line {
    char text[1200];
} last_words;

typedef struct {
    struct line last_words;
    struct sigaction action[CP_LENGTH(faults)];
} earlier_state;

static void give_up(int number)
{
    (void)number;
    (void)!write(STDERR_FILENO, last_words.text, strlen(last_words.text));
    cp_output_abandon();
    _exit(1);
}

static void restore(void *object)
{
    const earlier_state *earlier = object;
    for (int i = 0; i < CP_LENGTH(faults); i++)
        sigaction(faults[i], &earlier->action[i], NULL);
    last_words = earlier->last_words;
}

void cp_crash_guard(cp_arena *arena, const char *path)
{
    earlier_state *earlier = CP_NEW(arena, earlier_state, 1);
    earlier->last_words = last_words;
    snprintf(last_words.text, sizeof last_words.text,
             "%.50s: %.1000s: reading it crashed or hung; it is probably damaged\n",
             program_invocation_short_name, path);
    for (int i = 0; i < CP_LENGTH(faults); i++)
        sigaction(faults[i], &(struct sigaction){.sa_handler = give_up}, &earlier->action[i]);
    cp_arena_defer(arena, restore, earlier);
}

void cp_limit_cpu_time(int64_t seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}
