#include "base/log.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static const char *name = "cellpipe";
static bool silent, on_terminal, shows_progress;
static double next_drawing;
static _Thread_local cp_log_held *holder;

void cp_log_start(const char *program, bool quiet)
{
    name = program;
    silent = quiet;
    on_terminal = isatty(STDERR_FILENO);
    shows_progress = on_terminal && (!quiet || getenv("CELLPIPE_PROGRESS"));
    next_drawing = omp_get_wtime() + 1;
}

/* One write for each line, since the stages of a pipeline share stderr. */
static void print_line(const char *label, char *text, const char *ending)
{
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    dprintf(STDERR_FILENO, "%s%s: %s%s%s", on_terminal ? ERASE_LINE : "", name, label, text,
            ending);
}

static void print_formatted(const char *label, const char *format, va_list arguments)
    CP_PRINTF(2, 0);

static void print_formatted(const char *label, const char *format, va_list arguments)
{
    char text[2048];
    vsnprintf(text, sizeof text, format, arguments);
    if (holder)
        cp_words_add(holder->arena, &holder->lines, cp_format(holder->arena, "%s%s", label, text));
    else
        print_line(label, text, "\n");
}

void cp_log_hold(cp_log_held *held)
{
    holder = held;
}

void cp_log_release(const cp_log_held *held)
{
    for (int64_t i = 0; i < held->lines.count; i++)
        print_line("", cp_format(held->arena, "%s", held->lines.item[i]), "\n");
}

void cp_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!silent)
        print_formatted("", format, arguments);
    va_end(arguments);
}

void cp_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_formatted("warning: ", format, arguments);
    va_end(arguments);
}

void cp_log_error(const char *cause)
{
    char text[4096];
    snprintf(text, sizeof text, "%s", cause);
    print_line("", text, "\n");
}

void cp_progress(const char *task, int64_t done, int64_t total)
{
    static bool drawn;
    if (!shows_progress || holder)
        return;
#pragma omp critical(cp_progress)
    if (done >= total) {
        if (drawn)
            dprintf(STDERR_FILENO, ERASE_LINE);
        drawn = false;
    } else if (omp_get_wtime() >= next_drawing) {
        char text[72];
        snprintf(text, sizeof text, "%.50s %d%%", task, (int)(100 * done / total));
        print_line("", text, "");
        next_drawing = omp_get_wtime() + 0.2;
        drawn = true;
    }
}

const char *cp_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}
