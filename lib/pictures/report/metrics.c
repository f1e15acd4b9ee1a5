/* The scores of `metrics`, with a column for each embedding. */
#include "report/parts.h"

#include <math.h>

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
    cp_html_aside(report->page, "Higher is better. The manual’s page on judging defines each one.");
    return CP_OK;
}
