/* What the files of the report share. */
#ifndef CP_REPORT_PARTS_H
#define CP_REPORT_PARTS_H

#include "plot/history.h"
#include "plot/integration.h"
#include "plot/matches.h"
#include "report/html.h"
#include "report/report.h"
#include "report/verdict.h"

typedef struct {
    cp_cluster_evidence *cluster; /* for each of the graph's */
    const char **partner;         /* the cluster that its probability is with, or NULL */
    const char **type;            /* of most of its cells, or NULL */
    double foreign[2];            /* the share of neighbours from other batches, before and after */
    cp_integration_verdict verdict;
} cp_judgement;

typedef struct {
    cp_arena *arena;
    const cp_report_options *options;
    cp_html *page;
    const cp_canvas *model;
    cp_look *look;
    cp_block *block; /* all the cells */
    cp_labels batches;
    cp_plot_history history;
    cp_block *matching; /* the block that holds the matches, or NULL */
    cp_match_graph graph;
    bool corrected;
    cp_before_after sample;        /* if corrected */
    const cp_judgement *judgement; /* NULL without the correction or its matches */
} cp_report;

/* Writes a part of the page, for all the cells or for one batch that has results of its own. */
typedef cp_status cp_report_part(const cp_report *report, cp_block *block);

/* The cards at the top: a question and its answer. Each writes nothing if it has no answer. */
cp_report_part cp_sum_up_quality, cp_sum_up_hashtags, cp_sum_up_types, cp_sum_up_integration,
    cp_sum_up_differences, cp_sum_up_pathways, cp_sum_up_lineages;
/* The sections. */
cp_report_part cp_report_samples, cp_report_quality, cp_report_hashtags, cp_report_clusters,
    cp_report_markers, cp_report_mixture, cp_report_integration, cp_report_matches,
    cp_report_metrics, cp_report_differences, cp_report_pathways, cp_report_lineages,
    cp_report_methods;

/* Measures the integration, and sets the sample and the judgement. */
cp_status cp_judge_integration(cp_report *report);

/* The most names in a sentence. */
enum { CP_MOST_NAMED = 6 };
/* The first few, joined by commas. */
const char *cp_report_names(const cp_report *report, const cp_words *names);
/* The rows of a frame; 0 if it is absent. */
int64_t cp_count_rows(const cp_block *block, const char *frame);
/* The cell column of cell types that `label` or `place` wrote, or that the user named so; or NULL.
 */
const char *cp_type_column(const cp_report *report, const cp_block *block);
/* "cell type" for that column, and "cluster" for any other. */
const char *cp_group_noun(const cp_report *report, const char *column);

/* A plot of the block with the report's own sizes and colours. */
cp_plot cp_report_plot(const cp_report *report, cp_block *block, cp_plot_options *options);
/* The figure is left out if the batches, or the groups of `options.by`, are too many to draw. */
cp_status cp_report_figure(const cp_report *report, cp_block *block, cp_plotter *draw,
                           cp_plot_options options, const char *caption);

typedef enum { CP_AS_STORED, CP_AS_PERCENT, CP_AS_P } cp_report_format;

typedef struct {
    const char *name;    /* NULL ends a list */
    const char *heading; /* NULL for the name, with spaces */
    cp_report_format format;
} cp_report_column;

typedef struct {
    const char *frames;              /* such as CP_UNS_QC */
    const cp_report_column *columns; /* or NULL for all. Absent and empty ones are left out. */
    const char *summary;             /* folds the table under this line; a long one always is */
    const bool *rows;                /* flags those to show, or NULL */
} cp_report_listing;

#define CP_COLUMNS(...) ((const cp_report_column[]){__VA_ARGS__, {0}})
#define CP_HEADINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum { CP_MOST_TABLE_ROWS = 1000 };

cp_status cp_report_table(const cp_report *report, cp_block *block, cp_report_listing table);
/* Opens a table of so many rows, folded if they are many or there is a summary. */
void cp_report_open_table(const cp_report *report, const char *summary, int64_t rows,
                          const char *const *headings);
/* A cell with the first names, among those of a group of rows, whose `change` has this sign. */
void cp_report_genes(const cp_report *report, const cp_members *rows, int32_t group,
                     const char *const *name, const double *change, int sign);

#endif
