#include "base/status.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = CP_ERROR_SIZE / 2 };

static char shared[CP_ERROR_SIZE];
static _Thread_local char *own;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The new text is made apart, so that the old cause may be among its arguments. */
static void record(const char *separator, const char *format, va_list arguments) CP_PRINTF(2, 0);

static void record(const char *separator, const char *format, va_list arguments)
{
    char text[LONGEST], old[LONGEST - 2] = "";
    vsnprintf(text, sizeof text, format, arguments);
    pthread_mutex_lock(&lock);
    if (*separator)
        memcpy(old, cp_error(), strnlen(cp_error(), sizeof old - 1));
    snprintf(own ? own : shared, CP_ERROR_SIZE, "%s%.2s%s", text, separator, old);
    pthread_mutex_unlock(&lock);
}

void cp_set_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record("", format, arguments);
    va_end(arguments);
}

void cp_prefix_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    record(": ", format, arguments);
    va_end(arguments);
}

const char *cp_error(void)
{
    return own && *own ? own : shared;
}

void cp_hold_error(char room[CP_ERROR_SIZE])
{
    own = room;
}
