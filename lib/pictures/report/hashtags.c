/* The samples that `hashtags` read out. */
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_TAGS = 24 };

cp_status cp_sum_up_hashtags(const cp_report *report, cp_block *block)
{
    cp_arena *arena = report->arena;
    const int64_t rows = cp_count_rows(block, CP_UNS_HASHTAGS "/tag");
    const char **tag, **status;
    double *cells, all = 0, doublets = 0, negatives = 0;
    if (rows == 0)
        return CP_OK;
    CP_TRY(cp_get_text(block, CP_UNS_HASHTAGS "/tag", &tag));
    CP_TRY(cp_get_text(block, CP_UNS_HASHTAGS "/status", &status));
    CP_TRY(cp_get_doubles(block, CP_UNS_HASHTAGS "/cells", &cells));
    cp_index *used = cp_index_new(arena), *weak = cp_index_new(arena);
    for (int64_t r = 0; r < rows; r++) {
        all += cells[r];
        if (!*status[r])
            *(!strcmp(tag[r], "doublet") ? &doublets : &negatives) += cells[r];
        else if (cells[r] > 0)
            cp_index_add(used, tag[r]);
        if (!strcmp(status[r], "weak"))
            cp_index_add(weak, tag[r]);
    }
    const cp_words *faint = cp_index_names(weak);
    cp_html_open_card(report->page, faint->count ? CP_DOUBTFUL_CARD : CP_PLAIN_CARD,
                      "Could the hashtags be read?",
                      cp_format(arena, "%.0f%% of the cells have one of %s.",
                                100 * (all - doublets - negatives) / fmax(all, 1),
                                cp_counted(arena, cp_index_names(used)->count, "tag")));
    cp_html_text(report->page, "Several tags: %s. No tag: %s.",
                 cp_counted(arena, (int64_t)doublets, "cell"),
                 cp_counted(arena, (int64_t)negatives, "cell"));
    if (faint->count > 0)
        cp_html_text(report->page, "Weak signal: %s.", cp_report_names(report, faint));
    return CP_OK;
}

cp_status cp_report_hashtags(const cp_report *report, cp_block *block)
{
    cp_html_element(report->page, "h3", "Hashtags");
    CP_TRY(cp_report_table(
        report, block,
        (cp_report_listing){
            CP_UNS_HASHTAGS,
            .columns = CP_COLUMNS({.name = "batch"}, {"tag", .heading = "call"}, {.name = "cells"},
                                  {"signal", .heading = "typical count in its cells"},
                                  {"ambient", .heading = "in other cells"}, {.name = "status"})}));
    const cp_frame *tags = cp_block_find(block, "X/hashtag");
    if (!tags || tags->cols == 0 || tags->cols > MOST_TAGS || !cp_block_find(block, CP_OBS_HASHTAG))
        return CP_OK;
    return cp_report_figure(
        report, block, cp_plot_hashtags, (cp_plot_options){.by = "hashtag"},
        "Each tag in the cells of each call. A tag should be high only in its own cells.");
}
