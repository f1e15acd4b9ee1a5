/* What the files of the report share. */
#ifndef CP_REPORT_PARTS_H
#define CP_REPORT_PARTS_H

#include "plot/integration.h"
#include "plot/matches.h"
#include "report/html.h"
#include "report/report.h"

typedef struct {
    cp_arena *arena;
    const cp_report_options *options;
    cp_html *page;
    const cp_canvas *model;
    cp_block *block; /* all the cells */
    cp_labels batches;
    cp_block *matching; /* the block that holds the matches, or NULL */
    cp_match_graph graph;
    bool corrected;
    cp_before_after sample; /* if corrected */
} cp_report;

/* Did it work, what was matched, what is specific. */
cp_status cp_report_answers(const cp_report *report);

/* Every column of "uns/TABLE", or those listed before a NULL; but no empty one. A long table
 * is folded away. */
cp_status cp_report_table(const cp_report *report, cp_block *block, const char *table,
                          const char *const *columns);
/* The best markers of each cluster. */
cp_status cp_report_markers(const cp_report *report, cp_block *block);
/* The genes that `compare` ranks first in each cluster. */
cp_status cp_report_changed_genes(const cp_report *report, cp_block *block);
/* A row for each metric, and a column for each embedding. */
cp_status cp_report_metrics(const cp_report *report, cp_block *block);
cp_status cp_report_history(const cp_report *report, cp_block *block);

#endif
