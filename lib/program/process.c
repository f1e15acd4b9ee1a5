#include "program/process.h"

#include "base/arena.h"
#include "base/log.h"
#include "program/output.h"
#include "program/quota.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <omp.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool is_set(char *const *environment, const char *prefix)
{
    while (*environment && strncmp(*environment, prefix, strlen(prefix)) != 0)
        environment++;
    return *environment;
}

/* Idle OpenMP and OpenBLAS threads spin, which starves the other stages of a pipeline. Both
 * libraries read their settings before main, so the program starts over with them in place.
 * This runs before the libraries do, and so before OpenBLAS has made a thread for each CPU. */
static void restart_with_settings(int argc, char **argv, char **environment)
{
    static char passive[] = "OMP_WAIT_POLICY=passive", serial[] = "OPENBLAS_NUM_THREADS=1";
    (void)argc;
    const bool waits = is_set(environment, "OMP_WAIT_POLICY=");
    if (waits && is_set(environment, serial))
        return;
    size_t count = 0, kept = 0;
    while (environment[count])
        count++;
    char path[PATH_MAX] = "", **changed = calloc(count + 3, sizeof *changed);
    if (changed && readlink("/proc/self/exe", path, sizeof path - 1) > 0) {
        changed[kept++] = serial;
        if (!waits)
            changed[kept++] = passive;
        for (size_t i = 0; i < count; i++)
            if (strncmp(environment[i], serial, strlen(serial) - 1) != 0)
                changed[kept++] = environment[i];
        execve(path, argv, changed);
    }
    free(changed);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(
    int, char **, char **) = restart_with_settings;

static void die_cleanly(int number)
{
    cp_output_abandon(); /* NOLINT(bugprone-signal-handler): it calls only unlinkat */
    signal(number, SIG_DFL);
    raise(number);
}

static void give_up(void)
{
    cp_log_error("out of memory");
    cp_output_abandon();
    _exit(1);
}

void cp_process_start(void)
{
    static const int requests[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                   SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    for (int i = 0; i < CP_LENGTH(requests); i++)
        if (signal(requests[i], die_cleanly) == SIG_IGN)
            signal(requests[i], SIG_IGN); /* as under nohup */
    signal(SIGPIPE, die_cleanly);
    signal(SIGABRT, die_cleanly);
#ifndef __SANITIZE_ADDRESS__
    signal(SIGSEGV, die_cleanly);
    signal(SIGBUS, die_cleanly);
#endif
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, with a message */
    atexit(cp_output_abandon);
    cp_on_exhaustion(give_up);

    /* One batch's memory serves the next, and is not faulted in afresh. */
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 96 << 20);
    mallopt(M_TOP_PAD, 1 << 20);
}

void cp_process_threads(int threads)
{
    if (!threads && !getenv("OMP_NUM_THREADS"))
        threads = CP_MIN(omp_get_num_procs(), cp_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
    if (threads)
        omp_set_num_threads(threads);
}

static volatile sig_atomic_t followed;

static void check_reader(int number)
{
    (void)number;
    const int before = errno;
    struct pollfd end = {.fd = followed};
    if (poll(&end, 1, 0) > 0 && end.revents & POLLERR)
        raise(SIGPIPE);
    errno = before;
}

void cp_process_follow_reader(int file)
{
    static const struct itimerspec ticks = {.it_value.tv_sec = 1, .it_interval.tv_nsec = 200000000};
    static timer_t timer;
    followed = file;
    sigaction(SIGURG, &(struct sigaction){.sa_handler = check_reader, .sa_flags = SA_RESTART}, 0);
    struct sigevent tick = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    if (timer_create(CLOCK_MONOTONIC, &tick, &timer) == 0)
        timer_settime(timer, 0, &ticks, NULL);
}
