/* Tables of the stream as tables of the page. See parts.h. */
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_OPEN_ROWS = 30 };

void cp_report_open_table(const cp_report *report, const char *summary, int64_t rows,
                          const char *const *headings)
{
    const char *count = cp_counted(report->arena, rows, "row");
    if (rows > CP_MOST_TABLE_ROWS)
        count = cp_format(report->arena, "the first %d of %s", CP_MOST_TABLE_ROWS, count);
    if (rows > MOST_OPEN_ROWS)
        summary = cp_format(report->arena, "%s (%s)", summary ? summary : "Table", count);
    cp_html_open_table(report->page, summary, headings);
}

static const char *spaced(cp_arena *arena, const char *name)
{
    char *words = cp_format(arena, "%s", name);
    for (char *gap = words; (gap = strchr(gap, '_'));)
        *gap = ' ';
    return words;
}

/* One of `text` and `number` is set. */
typedef struct {
    const char **text;
    double *number;
    int64_t rows;
    bool whole, blank;
    cp_report_format format;
} column;

static cp_status get_column(cp_block *block, const cp_frame *frame, const bool *shown, column *out)
{
    *out = (column){.rows = frame->rows, .whole = true, .blank = true};
    if (frame->kind == CP_STRINGS || frame->type == CP_BOOL)
        CP_TRY(cp_get_text(block, frame->name, &out->text));
    else
        CP_TRY(cp_get_doubles(block, frame->name, &out->number));
    for (int64_t r = 0; r < out->rows; r++)
        if (!shown || shown[r]) {
            out->blank &= out->text ? !*out->text[r] : isnan(out->number[r]);
            out->whole &= !out->text && !(out->number[r] > floor(out->number[r]));
        }
    return CP_OK;
}

static const cp_report_column *list_columns(cp_block *block, const char *table)
{
    const cp_words names = cp_block_list(block, CP_NAME(block, "%s/", table));
    cp_report_column *all = CP_NEW(block->scratch, cp_report_column, names.count + 1);
    for (int64_t c = 0; c < names.count; c++)
        all[c].name = names.item[c];
    return all;
}

static void write_cell(const cp_report *report, const column *from, int64_t r)
{
    if (from->text)
        cp_html_cell(report->page, from->text[r]);
    else if (from->format == CP_AS_STORED || !isfinite(from->number[r]))
        cp_html_number(report->page, from->number[r], from->whole);
    else if (from->format == CP_AS_P)
        cp_html_figures(report->page, cp_p_text(report->arena, from->number[r]));
    else
        cp_html_percent(report->page, from->number[r]);
}

cp_status cp_report_table(const cp_report *report, cp_block *block, cp_report_listing table)
{
    const cp_report_column *wanted =
        table.columns ? table.columns : list_columns(block, table.frames);
    int most = 0, count = 0;
    while (wanted[most].name)
        most++;
    const char **heading = CP_NEW(report->arena, const char *, most + 1);
    column *shown = CP_NEW(report->arena, column, most);
    for (; wanted->name; wanted++) {
        const cp_frame *frame =
            cp_block_find(block, CP_NAME(block, "%s/%s", table.frames, wanted->name));
        if (!frame)
            continue;
        CP_TRY(get_column(block, frame, table.rows, &shown[count]));
        shown[count].format = wanted->format;
        if (!shown[count].blank)
            heading[count++] =
                wanted->heading ? wanted->heading : spaced(report->arena, wanted->name);
    }
    if (count == 0)
        return CP_OK;
    int64_t rows = 0;
    for (int64_t r = 0; r < shown->rows; r++)
        rows += !table.rows || table.rows[r];
    cp_report_open_table(report, table.summary, rows, heading);
    for (int64_t r = 0, written = 0; r < shown->rows && written < CP_MOST_TABLE_ROWS; r++) {
        if (table.rows && !table.rows[r])
            continue;
        cp_html_row(report->page);
        for (int c = 0; c < count; c++)
            write_cell(report, &shown[c], r);
        written++;
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

void cp_report_genes(const cp_report *report, const cp_members *rows, int32_t group,
                     const char *const *name, const double *change, int sign)
{
    cp_words names = {0};
    for (int64_t m = rows->start[group]; m < rows->start[group + 1]; m++)
        if (names.count < report->options->top && change[rows->item[m]] * sign > 0)
            cp_words_add(report->arena, &names, name[rows->item[m]]);
    cp_html_cell(report->page,
                 names.count ? cp_words_summary(report->arena, &names, (int)names.count) : "");
}
