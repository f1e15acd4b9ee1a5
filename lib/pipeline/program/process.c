#include "program/process.h"

#include "base/arena.h"
#include "base/log.h"
#include "base/output.h"
#include "program/quota.h"

#include <errno.h>
#include <malloc.h>
#include <omp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static cpu_set_t allowed;
static bool confined;

static bool places_threads(char *const *environment)
{
    static const char *const names[] = {"OMP_PROC_BIND=", "OMP_PLACES=", "GOMP_CPU_AFFINITY="};
    for (; *environment; environment++)
        for (int i = 0; i < CP_LENGTH(names); i++)
            if (!strncmp(*environment, names[i], strlen(names[i])))
                return true;
    return false;
}

/* Idle OpenMP and OpenBLAS threads spin, which starves the other stages of a pipeline. Both
 * libraries count the CPUs before main, and this has them find one. OpenBLAS then starts no
 * threads, and OpenMP's, being more than the CPUs that it knows of, sleep when they wait. Where the
 * user has OpenMP bind its threads to CPUs, it must see them all. */
static void confine_to_one_cpu(int argc, char **argv, char **environment)
{
    (void)argc, (void)argv;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    confined = !places_threads(environment) &&
               sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
               sched_setaffinity(0, sizeof one, &one) == 0;
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(
    int, char **, char **) = confine_to_one_cpu;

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
    if (confined)
        sched_setaffinity(0, sizeof allowed, &allowed);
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
    const char *asked = getenv("OMP_NUM_THREADS");
    if (!threads && !(asked && strtol(asked, NULL, 10) > 0))
        threads = CP_MIN(omp_get_num_procs(), cp_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
    if (threads)
        omp_set_num_threads(threads);
    /* With a heap for each thread, what one frees is of no use to the next. */
    mallopt(M_ARENA_MAX, (omp_get_max_threads() + 1) / 2);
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
