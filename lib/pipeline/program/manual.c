#include "program/manual.h"

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 80, HELP_COLUMN = 28 };

static const char *usage(cp_arena *arena, const cp_filter *filter)
{
    const char *operands = filter->produce ? "" : "[FILE.cells...]";
    return cp_format(arena, "%s [OPTION...] %s", filter->name,
                     filter->operands ? filter->operands : operands);
}

static const char *spelling(cp_arena *arena, const cp_option *option)
{
    const char *hint = option->value.hint;
    return cp_format(arena, "%s--%s%s%s",
                     option->letter ? cp_format(arena, "-%c, ", option->letter) : "", option->name,
                     hint ? " " : "", hint ? hint : "");
}

static const char *meaning(cp_arena *arena, const cp_option *option)
{
    const char *initial = cp_option_text(arena, option);
    return initial ? cp_format(arena, "%s (default %s)", option->help, initial) : option->help;
}

/* Fills lines from `column`, indenting the later ones. */
static void print_wrapped(FILE *out, const char *text, int column, int indent)
{
    for (bool first = true; *text; first = false) {
        const int length = (int)strcspn(text, " ");
        if (!first && column + 1 + length > WIDTH)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        else if (!first)
            column += fprintf(out, " ");
        column += fprintf(out, "%.*s", length, text);
        text += length + (int)strspn(text + length, " ");
    }
    fputc('\n', out);
}

/* The text's lines, with those of each paragraph joined. Blank and indented ones stand alone. */
static cp_words paragraphs(cp_arena *arena, const char *text, bool join)
{
    cp_words lines = {0};
    bool open = false;
    for (char *rest = cp_format(arena, "%s", text ? text : ""); rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        const bool prose = join && *line && *line != ' ';
        if (prose && open)
            line = cp_format(arena, "%s %s", lines.item[--lines.count], line);
        cp_words_add(arena, &lines, line);
        open = prose;
    }
    return lines;
}

const char *cp_help_text(cp_arena *arena, const cp_filter *filter, const cp_option *options)
{
    cp_draft made;
    FILE *out = cp_draft_open(&made);
    fprintf(out, "%s: %s\n\nUsage: %s\n\n", filter->name, filter->summary, usage(arena, filter));
    const cp_words description = paragraphs(arena, filter->description, true);
    for (int64_t i = 0; i < description.count; i++)
        if (*description.item[i] == ' ')
            fprintf(out, "%s\n", description.item[i]);
        else
            print_wrapped(out, description.item[i], 0, 0);

    fprintf(out, "%sOptions:\n", description.count ? "\n" : "");
    for (const cp_option *option = options; option->name; option++) {
        if (!option->help)
            continue;
        int column = fprintf(out, "  %s%s", option->letter ? "" : "    ", spelling(arena, option));
        if (column > HELP_COLUMN - 2)
            column = fprintf(out, "\n") - 1;
        fprintf(out, "%*s", HELP_COLUMN - column, "");
        print_wrapped(out, meaning(arena, option), HELP_COLUMN, HELP_COLUMN);
    }
    const cp_words example = paragraphs(arena, filter->example, false);
    for (int64_t i = 0; i < example.count; i++)
        fprintf(out, "%s  %s\n", i ? "" : "\nExample:\n", example.item[i]);
    return cp_draft_close(arena, &made);
}

/* One line of roff in which every character stands for itself. */
static void print_roff(FILE *out, const char *request, const char *text)
{
    fprintf(out, "%s\\&", request);
    for (const char *c = text; *c; c++) {
        static const char special[] = "\\-'`^~\"";
        static const char *const escape[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                             "\\(ha", "\\(ti", "\\(dq"};
        const char *found = strchr(special, *c);
        if (found)
            fputs(escape[found - special], out);
        else
            fputc(*c, out);
    }
    fputc('\n', out);
}

const char *cp_man_page(cp_arena *arena, const cp_filter *filter, const cp_option *options)
{
    cp_draft made;
    FILE *out = cp_draft_open(&made);
    fprintf(out, ".TH cellpipe-%s 1 \"\" \"cellpipe " CP_VERSION "\" \"cellpipe manual\"\n",
            filter->name);
    print_roff(out, ".SH NAME\n",
               cp_format(arena, "cellpipe-%s - %s", filter->name, filter->summary));
    print_roff(out, ".SH SYNOPSIS\n.B cellpipe\n", usage(arena, filter));

    const cp_words description = paragraphs(arena, filter->description, true);
    fputs(description.count ? ".SH DESCRIPTION\n" : "", out);
    for (int64_t i = 0; i < description.count; i++)
        if (*description.item[i])
            print_roff(out, *description.item[i] == ' ' ? ".nf\n" : ".fi\n", description.item[i]);
        else
            fputs(".PP\n", out);

    fputs(".fi\n.SH OPTIONS\n", out);
    for (const cp_option *option = options; option->name; option++)
        if (option->help) {
            print_roff(out, ".TP\n.B ", spelling(arena, option));
            print_roff(out, "", meaning(arena, option));
        }
    const cp_words example = paragraphs(arena, filter->example, false);
    for (int64_t i = 0; i < example.count; i++)
        print_roff(out, i ? "" : ".SH EXAMPLE\n.nf\n", example.item[i]);
    fputs(".fi\n.SH \"SEE ALSO\"\n.BR cellpipe (7),\n.BR cellpipe\\-stream (5)\n", out);
    return cp_draft_close(arena, &made);
}

const char *cp_completion_words(cp_arena *arena, const cp_option *options)
{
    cp_draft made;
    FILE *out = cp_draft_open(&made);
    for (const cp_option *option = options; option->name; option++) {
        if (!option->help)
            continue;
        fprintf(out, "--%s", option->name);
        if (option->value.kind == CP_CHOICE_VALUE) {
            fputc(' ', out);
            for (const char *c = option->value.hint; *c; c++)
                fputc(*c == '|' ? ' ' : *c, out);
        }
        fputc('\n', out);
    }
    return cp_draft_close(arena, &made);
}
