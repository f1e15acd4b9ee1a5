/* A program's option table. It gives the parsing, --help, the man page, shell completion and
 * the history line. A target's value before parsing is the option's default. */
#ifndef CP_PROGRAM_OPTIONS_H
#define CP_PROGRAM_OPTIONS_H

#include "base/names.h"
#include "base/status.h"

typedef enum {
    CP_FLAG_VALUE,
    CP_INT_VALUE,
    CP_REAL_VALUE,
    CP_CHOICE_VALUE,
    CP_TEXT_VALUE,
    CP_COLUMN_VALUE,
    CP_PATH_VALUE,
    CP_LIST_VALUE,
    CP_PATHS_VALUE,
} cp_value_kind;

typedef struct {
    cp_value_kind kind;
    const char *hint; /* stands for the value in the help; for a choice, "a|b|c" */
    double least, most;
    union {
        bool *flag;
        int *whole;
        double *real;
        const char **text;
        cp_words *list;
    } to;
} cp_value;

typedef struct {
    const char *name; /* NULL ends the table */
    char letter;      /* or 0 */
    cp_value value;
    const char *help;
} cp_option;

/* A number that starts outside its range, or text that starts NULL, has no default: it is left
 * out of the help and the history until it is given. Paths never enter the history. */
/* clang-format off */
#define CP_FLAG(p)             {CP_FLAG_VALUE, NULL, 0, 0, {.flag = (p)}}
#define CP_INT(p, least, most) {CP_INT_VALUE, "N", least, most, {.whole = (p)}}
#define CP_COUNT(p)            CP_INT(p, 1, 2e9)
#define CP_WHOLE(p)            CP_INT(p, 0, 2e9)
#define CP_REAL(p, least, most) {CP_REAL_VALUE, "X", least, most, {.real = (p)}}
#define CP_AMOUNT(p)           CP_REAL(p, 0, 1e15)
#define CP_FRACTION(p)         CP_REAL(p, 0, 1)
/* Sets an int to the position of the word in "a|b|c". */
#define CP_CHOICE(p, words)    {CP_CHOICE_VALUE, words, 0, 0, {.whole = (p)}}
#define CP_TEXT(p, hint)       {CP_TEXT_VALUE, hint, 0, 0, {.text = (p)}}
/* The name of a cell column to write. */
#define CP_NEW_COLUMN(p)       {CP_COLUMN_VALUE, "COLUMN", 0, 0, {.text = (p)}}
#define CP_PATH(p, hint)       {CP_PATH_VALUE, hint, 0, 0, {.text = (p)}}
/* These two may be given several times. */
#define CP_LIST(p, hint)       {CP_LIST_VALUE, hint, 0, 0, {.list = (p)}}
#define CP_PATHS(p, hint)      {CP_PATHS_VALUE, hint, 0, 0, {.list = (p)}}
/* clang-format on */

/* Sets the targets, and collects the words that are not options. */
cp_status cp_parse_options(cp_arena *arena, const cp_option *options, int argc, char **argv,
                           cp_words *operands);
/* After that: sets the options in `preset`, except those that the command line has set. */
cp_status cp_parse_preset(cp_arena *arena, const cp_option *options, const char *preset, int argc,
                          char **argv);
/* The option's current value as text, or NULL if it has none. Not for lists. */
const char *cp_option_text(cp_arena *arena, const cp_option *option);
/* Every setting that has a value, as words that a shell would read back: " --name value ...". */
const char *cp_options_history(cp_arena *arena, const cp_option *options);

#endif
