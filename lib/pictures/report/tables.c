/* The report's tables. See parts.h. */
#include "base/groups.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_OPEN_ROWS = 25, MOST_ROWS = 1000 };

#define HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The line under which a table is folded, or NULL if it is short. */
static const char *fold(const cp_report *report, const char *table, int64_t rows)
{
    if (rows > MOST_ROWS)
        return cp_format(report->arena, "The first %d of %s; “show %s” prints all", MOST_ROWS,
                         cp_counted(report->arena, rows, "row"), table);
    return rows > MOST_OPEN_ROWS
               ? cp_format(report->arena, "Table of %s", cp_counted(report->arena, rows, "row"))
               : NULL;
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
} column;

static cp_status get_column(cp_block *block, const char *name, column *out)
{
    cp_frame *frame;
    CP_TRY(cp_block_need(block, name, &frame));
    *out = (column){.rows = frame->rows, .whole = true, .blank = true};
    if (frame->kind == CP_STRINGS || frame->type == CP_BOOL)
        CP_TRY(cp_get_text(block, name, &out->text));
    else
        CP_TRY(cp_get_doubles(block, name, &out->number));
    for (int64_t r = 0; r < out->rows; r++) {
        out->blank &= out->text ? !*out->text[r] : isnan(out->number[r]);
        out->whole &= !out->text && !(out->number[r] > floor(out->number[r]));
    }
    return CP_OK;
}

cp_status cp_report_table(const cp_report *report, cp_block *block, const char *table,
                          const char *const *columns)
{
    cp_words names = {0};
    if (!columns)
        names = cp_block_list(block, CP_NAME(block, "uns/%s/", table));
    for (; columns && *columns; columns++)
        cp_words_add(report->arena, &names, *columns);
    const char **heading = CP_NEW(report->arena, const char *, names.count + 1);
    column *shown = CP_NEW(report->arena, column, names.count);
    int count = 0;
    for (int64_t c = 0; c < names.count; c++) {
        CP_TRY(get_column(block, CP_NAME(block, "uns/%s/%s", table, names.item[c]), &shown[count]));
        if (!shown[count].blank)
            heading[count++] = spaced(report->arena, names.item[c]);
    }
    if (count == 0)
        return CP_OK;
    cp_html_open_table(report->page, fold(report, table, shown->rows), heading);
    for (int64_t r = 0; r < CP_MIN(shown->rows, MOST_ROWS); r++) {
        cp_html_row(report->page);
        for (int c = 0; c < count; c++)
            if (shown[c].text)
                cp_html_cell(report->page, shown[c].text[r]);
            else
                cp_html_number(report->page, shown[c].number[r], shown[c].whole);
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

/* A cell with the first names of a group whose `change` has the given sign. */
static void list_names(const cp_report *report, const cp_members *rows, int32_t group,
                       const char *const *name, const double *change, int sign)
{
    cp_words names = {0};
    for (int64_t m = rows->start[group]; m < rows->start[group + 1]; m++)
        if (names.count < report->options->top && change[rows->item[m]] * sign > 0)
            cp_words_add(report->arena, &names, name[rows->item[m]]);
    cp_html_cell(report->page,
                 names.count ? cp_words_summary(report->arena, &names, (int)names.count) : "");
}

/* The rows of a table, grouped by two of its columns. */
typedef struct {
    cp_labels key[2];
    cp_crossing cross;
    cp_members rows;
} grouped_table;

static cp_status group_table(cp_block *block, const char *outer, const char *inner,
                             grouped_table *out)
{
    CP_TRY(cp_get_labels(block, outer, &out->key[0]));
    CP_TRY(cp_get_labels(block, inner, &out->key[1]));
    out->cross = cp_cross(block->scratch, out->key, 2);
    out->rows =
        cp_group_members(block->scratch, out->cross.code, out->key[0].count, out->cross.groups);
    return CP_OK;
}

static void start_group(const cp_report *report, const grouped_table *table, int32_t group)
{
    cp_html_row(report->page);
    for (int k = 0; k < 2; k++)
        cp_html_cell(report->page,
                     table->key[k].name[table->key[k].code[table->cross.first[group]]]);
}

cp_status cp_report_markers(const cp_report *report, cp_block *block)
{
    grouped_table table;
    const char **name;
    double *change;
    CP_TRY(group_table(block, CP_UNS_MARKERS "/cluster", CP_UNS_MARKERS "/modality", &table));
    CP_TRY(cp_get_text(block, CP_UNS_MARKERS "/name", &name));
    CP_TRY(cp_get_doubles(block, CP_UNS_MARKERS "/log2_fold_change", &change));
    cp_html_open_table(report->page, fold(report, "markers", table.cross.groups),
                       HEADINGS("cluster", "modality", "strongest markers"));
    for (int32_t g = 0; g < CP_MIN(table.cross.groups, MOST_ROWS); g++) {
        start_group(report, &table, g);
        list_names(report, &table.rows, g, name, change, 1);
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

cp_status cp_report_changed_genes(const cp_report *report, cp_block *block)
{
    grouped_table table;
    const char **name;
    double *change, *p;
    CP_TRY(group_table(block, CP_UNS_COMPARE_GENES "/condition", CP_UNS_COMPARE_GENES "/cluster",
                       &table));
    CP_TRY(cp_get_text(block, CP_UNS_COMPARE_GENES "/name", &name));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_GENES "/log2_fold_change", &change));
    CP_TRY(cp_get_doubles(block, CP_UNS_COMPARE_GENES "/p_adjusted", &p));
    if (table.cross.groups == 0)
        return CP_OK;
    for (int64_t row = 0; row < table.key[0].count; row++)
        if (p[row] > 0.05)
            change[row] = 0;
    cp_html_element(report->page, "h3", "Genes that differ within a cluster");
    cp_html_open_table(
        report->page, fold(report, "compare_genes", table.cross.groups),
        HEADINGS("condition", "cluster", "higher than in the reference", "lower", "chosen by"));
    for (int32_t g = 0; g < CP_MIN(table.cross.groups, MOST_ROWS); g++) {
        start_group(report, &table, g);
        list_names(report, &table.rows, g, name, change, 1);
        list_names(report, &table.rows, g, name, change, -1);
        cp_html_cell(report->page, isnan(p[table.cross.first[g]])
                                       ? "fold change alone: too few samples to test"
                                       : "adjusted p ≤ 0.05");
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

cp_status cp_report_metrics(const cp_report *report, cp_block *block)
{
    cp_arena *arena = report->arena;
    const char **metric, **embedding;
    double *value;
    CP_TRY(cp_get_text(block, CP_UNS_METRICS "/metric", &metric));
    CP_TRY(cp_get_text(block, CP_UNS_METRICS "/embedding", &embedding));
    CP_TRY(cp_get_doubles(block, CP_UNS_METRICS "/value", &value));
    const int64_t count = cp_block_find(block, CP_UNS_METRICS "/value")->rows;
    for (int64_t i = 0; i < count; i++)
        embedding[i] = *embedding[i] ? embedding[i] : "value";
    const cp_labels rows = cp_labels_from_text(arena, metric, count, CP_FIRST_SEEN);
    const cp_labels cols = cp_labels_from_text(arena, embedding, count, CP_FIRST_SEEN);
    const cp_members entries = cp_group_members(arena, rows.code, count, rows.levels);

    const char **heading = CP_NEW(arena, const char *, cols.levels + 2);
    heading[0] = "metric";
    for (int32_t c = 0; c < cols.levels; c++)
        heading[c + 1] = cols.name[c];
    cp_html_open_table(report->page, NULL, heading);
    for (int32_t r = 0; r < rows.levels; r++) {
        cp_html_row(report->page);
        cp_html_cell(report->page, rows.name[r]);
        for (int32_t c = 0; c < cols.levels; c++) {
            double found = NAN;
            for (int64_t m = entries.start[r]; m < entries.start[r + 1]; m++)
                found = cols.code[entries.item[m]] == c ? value[entries.item[m]] : found;
            cp_html_number(report->page, found, false);
        }
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

cp_status cp_report_history(const cp_report *report, cp_block *block)
{
    const char **line;
    CP_TRY(cp_get_text(block, CP_UNS_HISTORY, &line));
    cp_html_open_table(report->page, NULL, HEADINGS("stage", "settings"));
    for (int64_t i = 0; i < cp_block_find(block, CP_UNS_HISTORY)->rows; i++) {
        const char *end = strchrnul(line[i], ' ');
        cp_html_row(report->page);
        cp_html_element(report->page, "td", "%.*s", (int)(end - line[i]), line[i]);
        /* An element for each option keeps it on one line with its value. */
        cp_html_markup(report->page, "<td>");
        while (*end) {
            const char *start = end + 1, *next = strstr(start, " --");
            end = next ? next : strchr(start, '\0');
            cp_html_element(report->page, "code", "%.*s", (int)(end - start), start);
        }
        cp_html_markup(report->page, "</td>");
    }
    cp_html_close_table(report->page);
    return CP_OK;
}
