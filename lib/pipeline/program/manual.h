/* A program's description of itself, from its cp_filter and its full option table. */
#ifndef CP_PROGRAM_MANUAL_H
#define CP_PROGRAM_MANUAL_H

#include "program/filter.h"

/* Each must be called before parsing, while the options still hold their defaults. Options with
 * no help text are left out. */
const char *cp_help_text(cp_arena *arena, const cp_filter *filter, const cp_option *options);
const char *cp_man_page(cp_arena *arena, const cp_filter *filter, const cp_option *options);
/* A line for each option: "--name", then its choices if it has any, separated by spaces. */
const char *cp_completion_words(cp_arena *arena, const cp_option *options);

#endif
