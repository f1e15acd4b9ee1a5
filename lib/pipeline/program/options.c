#include "program/options.h"

#include "base/number.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_LONG_CODE = 256 };

static cp_status set_number(const cp_option *option, const char *text)
{
    const cp_value *value = &option->value;
    const bool whole = value->kind == CP_INT_VALUE;
    double number;
    if (!cp_parse_number(text, &number) || (whole && number != floor(number)))
        return cp_misuse("--%s needs a %snumber, not \"%s\"", option->name, whole ? "whole " : "",
                         text);
    if (number < value->least)
        return cp_misuse("--%s must be at least %.10g, not %s", option->name, value->least, text);
    if (number > value->most)
        return cp_misuse("--%s must be at most %.10g, not %s", option->name, value->most, text);
    if (whole)
        *value->to.whole = (int)number;
    else
        *value->to.real = number;
    return CP_OK;
}

static cp_status set_choice(cp_arena *arena, const cp_option *option, const char *text)
{
    const cp_words choices = cp_split_text(arena, (cp_words){0}, option->value.hint, "|");
    *option->value.to.whole = (int)cp_words_find(&choices, text);
    if (*option->value.to.whole < 0)
        return cp_misuse("--%s must be one of %s, not \"%s\"", option->name,
                         cp_words_summary(arena, &choices, 99), text);
    return CP_OK;
}

static bool can_name_column(const char *text)
{
    return *text && !strpbrk(text, "*/\t\r\n") && strcmp(text, "batch") != 0 &&
           strcmp(text, "barcode") != 0 && strncmp(text, "size_", strlen("size_")) != 0;
}

static cp_status set_value(cp_arena *arena, const cp_option *option, const char *text)
{
    const cp_value *value = &option->value;
    switch (value->kind) {
    case CP_FLAG_VALUE:
        *value->to.flag = true;
        return CP_OK;
    case CP_INT_VALUE:
    case CP_REAL_VALUE:
        return set_number(option, text);
    case CP_CHOICE_VALUE:
        return set_choice(arena, option, text);
    case CP_LIST_VALUE:
    case CP_PATHS_VALUE:
        cp_words_add(arena, value->to.list, text);
        return CP_OK;
    default:
        if (!*text || (value->kind == CP_COLUMN_VALUE && !can_name_column(text)))
            return cp_misuse("--%s cannot be \"%s\"", option->name, text);
        *value->to.text = text;
        return CP_OK;
    }
}

/* Any beginning of an option's name serves, if no other option shares it. */
static cp_status refuse_word(cp_arena *arena, const cp_option *options, const char *word)
{
    const int length = (int)strcspn(word, "=");
    cp_words meant = {0};
    for (; length > 2 && options->name; options++) {
        const char *name = cp_format(arena, "--%s", options->name);
        if (options->help && !strncmp(name, word, (size_t)length))
            cp_words_add(arena, &meant, name);
    }
    if (meant.count > 1)
        return cp_misuse("%.*s could be %s", length, word, cp_words_summary(arena, &meant, 9));
    if (meant.count)
        return cp_misuse("%s takes no value", meant.item[0]);
    return cp_misuse("unknown option %s; --help lists the options", word);
}

cp_status cp_parse_options(cp_arena *arena, const cp_option *options, int argc, char **argv,
                           cp_words *operands)
{
    int count = 0;
    while (options[count].name)
        count++;
    struct option *longs = CP_NEW(arena, struct option, count + 1);
    const char *shorts = "-:"; /* operands come in order, and we word the errors */
    for (int i = 0; i < count; i++) {
        const char letter = options[i].letter;
        const bool valued = options[i].value.kind != CP_FLAG_VALUE;
        longs[i] = (struct option){options[i].name, valued ? required_argument : no_argument, NULL,
                                   letter ? letter : FIRST_LONG_CODE + i};
        if (letter)
            shorts = cp_format(arena, "%s%c%s", shorts, letter, valued ? ":" : "");
    }

    optind = 0;
    for (int code, word = 1; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;
         word = optind) {
        if (code == ':')
            return cp_misuse("%s needs a value", argv[word]);
        if (code == '?')
            return refuse_word(arena, options, argv[word]);
        if (code == 1)
            cp_words_add(arena, operands, optarg);
        for (int i = 0; i < count; i++)
            if (longs[i].val == code)
                CP_TRY(set_value(arena, &options[i], optarg));
    }
    for (int i = optind; i < argc; i++)
        cp_words_add(arena, operands, argv[i]);
    return CP_OK;
}

cp_status cp_parse_preset(cp_arena *arena, const cp_option *options, const char *preset, int argc,
                          char **argv)
{
    cp_words words = {0}, operands = {0};
    cp_words_add(arena, &words, argv[0]);
    words = cp_split_text(arena, words, preset, " ");
    for (int i = 1; i < argc; i++)
        cp_words_add(arena, &words, argv[i]);
    for (const cp_option *option = options; option->name; option++)
        if (option->value.kind == CP_LIST_VALUE || option->value.kind == CP_PATHS_VALUE)
            option->value.to.list->count = 0;
    return cp_parse_options(arena, options, (int)words.count, (char **)words.item, &operands);
}

const char *cp_option_text(cp_arena *arena, const cp_option *option)
{
    const cp_value *value = &option->value;
    switch (value->kind) {
    case CP_INT_VALUE:
    case CP_REAL_VALUE: {
        const double number = value->kind == CP_INT_VALUE ? *value->to.whole : *value->to.real;
        const bool set = number >= value->least && number <= value->most;
        return set ? cp_format(arena, "%.10g", number) : NULL;
    }
    case CP_CHOICE_VALUE: {
        const cp_words choices = cp_split_text(arena, (cp_words){0}, value->hint, "|");
        const int chosen = *value->to.whole;
        return chosen >= 0 && chosen < choices.count ? choices.item[chosen] : NULL;
    }
    case CP_TEXT_VALUE:
    case CP_COLUMN_VALUE:
    case CP_PATH_VALUE:
        return *value->to.text;
    default:
        return NULL;
    }
}

static void print_quoted(FILE *out, const char *text)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,:/=";
    if (*text && !text[strspn(text, plain)]) {
        fputs(text, out);
        return;
    }
    fputc('\'', out);
    for (const char *c = text; *c; c++)
        if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc(*c, out);
    fputc('\'', out);
}

const char *cp_options_history(cp_arena *arena, const cp_option *options)
{
    cp_draft line;
    FILE *out = cp_draft_open(&line);
    for (const cp_option *option = options; option && option->name; option++) {
        const cp_value *value = &option->value;
        const char *text = value->kind == CP_PATH_VALUE ? NULL : cp_option_text(arena, option);
        const cp_words given =
            value->kind == CP_LIST_VALUE ? *value->to.list : (cp_words){&text, text != NULL, 0};
        if (value->kind == CP_FLAG_VALUE && *value->to.flag)
            fprintf(out, " --%s", option->name);
        for (int64_t i = 0; i < given.count; i++) {
            fprintf(out, " --%s ", option->name);
            print_quoted(out, given.item[i]);
        }
    }
    return cp_draft_close(arena, &line);
}
