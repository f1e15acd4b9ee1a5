/* The samples, and what was removed from them on the way to clean cells. */
#include "base/order.h"
#include "plot/results.h"
#include "plot/variables.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { DROPLETS, QC, DOUBLETS, OTHER, STEPS };

static const struct {
    const char *name, *heading, *noun, *ending;
} STEP[] = {
    [DROPLETS] = {"droplets", "empty droplets", "empty droplet", ""},
    [QC] = {"qc", "low quality", "cell", " of low quality"},
    [DOUBLETS] = {"doublets", "doublets", "doublet", ""},
    [OTHER] = {NULL, "not selected", "cell", " by selection"},
};

typedef struct {
    double start, removed[STEPS];
} loss;

typedef struct {
    cp_labels batches;
    loss *of; /* each batch, then all */
    bool ran[STEPS];
} losses;

/* A stream of release 0.1.0 has only the table of `qc`. */
static cp_status get_losses(cp_block *block, losses *out)
{
    const bool every_step = cp_block_find(block, CP_UNS_REMOVED "/step");
    const char *table = every_step ? CP_UNS_REMOVED : CP_UNS_QC, **batch, **step = NULL;
    const int64_t rows = cp_count_rows(block, CP_NAME(block, "%s/batch", table));
    double *before, *count;
    *out = (losses){0};
    if (rows == 0)
        return CP_OK;
    CP_TRY(cp_get_text(block, CP_NAME(block, "%s/batch", table), &batch));
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "%s/cells_in", table), &before));
    CP_TRY(cp_get_doubles(
        block, every_step ? CP_UNS_REMOVED "/cells_removed" : CP_UNS_QC "/cells_kept", &count));
    if (every_step)
        CP_TRY(cp_get_text(block, CP_UNS_REMOVED "/step", &step));
    out->batches = cp_labels_from_text(block->scratch, batch, rows, CP_FIRST_SEEN);
    out->of = CP_NEW(block->scratch, loss, out->batches.levels + 1);
    loss *all = &out->of[out->batches.levels];
    for (int64_t r = 0; r < rows; r++) {
        if (out->batches.code[r] < 0)
            return cp_fail("the table of removed cells is damaged at row %lld", (long long)r + 1);
        loss *own = &out->of[out->batches.code[r]];
        int s = step ? 0 : QC;
        while (step && s < OTHER && strcmp(STEP[s].name, step[r]) != 0)
            s++;
        const double removed = step ? count[r] : before[r] - count[r];
        all->start += fmax(before[r] - own->start, 0);
        own->start = fmax(own->start, before[r]);
        own->removed[s] += removed;
        all->removed[s] += removed;
        out->ran[s] = true;
    }
    return CP_OK;
}

static double cells_found(const loss *of)
{
    return of->start - of->removed[DROPLETS];
}

static double cells_kept(const loss *of)
{
    return cells_found(of) - of->removed[QC] - of->removed[DOUBLETS] - of->removed[OTHER];
}

/* The median of a cell column in each batch, then in all; NULL if no cell has a value but 0. */
static cp_status get_medians(const cp_report *report, const char *frame, double **out)
{
    cp_block *block = report->block;
    const cp_labels *batches = &report->batches;
    const float *value;
    *out = NULL;
    if (!cp_block_find(block, frame) || cp_block_find(block, frame)->kind != CP_DENSE)
        return CP_OK;
    CP_TRY(cp_get_floats(block, frame, &value));
    if (cp_span_of(value, block->cells, 1).high == 0)
        return CP_OK;
    const cp_members members =
        cp_group_members(block->scratch, batches->code, block->cells, batches->levels);
    double *sorted = CP_NEW(block->scratch, double, block->cells);
    *out = CP_NEW(block->scratch, double, batches->levels + 1);
    for (int32_t b = 0; b <= batches->levels; b++) {
        const bool all = b == batches->levels;
        int64_t count = 0;
        for (int64_t m = all ? 0 : members.start[b]; m < members.start[b + !all]; m++)
            if (isfinite(value[members.item[m]]))
                sorted[count++] = value[members.item[m]];
        (*out)[b] = count ? cp_quantile(sorted, count, 0.5) : NAN;
    }
    return CP_OK;
}

static const char *feature_noun(const cp_block *block)
{
    return cp_block_find(block, CP_VAR_ID("rna")) ? "gene" : "feature";
}

cp_status cp_sum_up_quality(const cp_report *report, cp_block *block)
{
    const double heavy_loss = 0.2; /* as in the warning of qc */
    cp_arena *arena = report->arena;
    losses lost;
    double *genes, *counts;
    CP_TRY(get_losses(block, &lost));
    if (!lost.of)
        return CP_OK;
    const loss *all = &lost.of[lost.batches.levels];
    cp_words removed = {0}, poor = {0};
    for (int s = 0; s < STEPS; s++)
        if (all->removed[s] > 0)
            cp_words_add(arena, &removed,
                         cp_format(arena, "%s%s",
                                   cp_counted(arena, (int64_t)all->removed[s], STEP[s].noun),
                                   STEP[s].ending));
    for (int32_t b = 0; b < lost.batches.levels; b++) {
        const double share = lost.of[b].removed[QC] / cells_found(&lost.of[b]);
        if (share > heavy_loss)
            cp_words_add(arena, &poor,
                         cp_format(arena, "%s (%.0f%%)", lost.batches.name[b], 100 * share));
    }
    cp_html_open_card(report->page, poor.count ? CP_DOUBTFUL_CARD : CP_PLAIN_CARD,
                      "How many cells were kept?",
                      cp_format(arena, "%s of %s.", cp_grouped(arena, cells_kept(all), 0),
                                cp_counted(arena, (int64_t)cells_found(all), "cell")));
    if (removed.count > 0)
        cp_html_text(report->page, "Removed: %s.", cp_report_names(report, &removed));
    if (poor.count > 0)
        cp_html_text(report->page, "Many cells failed quality control in %s.",
                     cp_report_names(report, &poor));
    CP_TRY(get_medians(report, CP_OBS_N_FEATURES, &genes));
    CP_TRY(get_medians(report, CP_OBS_TOTAL_COUNTS, &counts));
    const int32_t last = report->batches.levels;
    if (genes && counts && isfinite(genes[last] + counts[last]))
        cp_html_text(report->page, "The median cell has %s and %s.",
                     cp_counted(arena, llrint(genes[last]), feature_noun(block)),
                     cp_counted(arena, llrint(counts[last]), "count"));
    return CP_OK;
}

/* Each batch's value of a cell column; NULL unless every batch has just one. */
static cp_status get_batch_values(const cp_report *report, const char *column, const char ***out)
{
    cp_block *block = report->block;
    const char **text, *frame = CP_NAME(block, "obs/%s", column);
    *out = NULL;
    if (!cp_block_find(block, frame) || !strcmp(column, "batch"))
        return CP_OK;
    CP_TRY(cp_get_text(block, frame, &text));
    const char **value = CP_NEW(block->scratch, const char *, report->batches.levels);
    for (int64_t i = 0; i < block->cells; i++) {
        const char **own = &value[report->batches.code[i]];
        if (*own && strcmp(*own, text[i]) != 0)
            return CP_OK;
        *own = text[i];
    }
    *out = value;
    return CP_OK;
}

cp_status cp_report_samples(const cp_report *report, cp_block *block)
{
    enum { MEDIANS = 3 };
    static const char *const frames[MEDIANS] = {CP_OBS_TOTAL_COUNTS, CP_OBS_N_FEATURES,
                                                CP_OBS_PERCENT_MITO};
    const char *titles[MEDIANS] = {
        "median counts", CP_NAME(block, "median %ss", feature_noun(block)), "median mitochondrial"};
    cp_arena *arena = report->arena;
    cp_plot_design design;
    CP_TRY(cp_get_plot_design(block, &design));
    const cp_words columns = cp_split_text(
        arena, (cp_words){0},
        cp_format(arena, "%s,%s,%s,condition,donor", design.by, design.pair, design.adjust), ",");
    const char ***value = CP_NEW(arena, const char **, columns.count);
    double *median[MEDIANS];
    cp_words headings = {0};
    cp_words_add(arena, &headings, "batch");
    for (int64_t c = 0; c < columns.count; c++) {
        if (cp_words_find(&columns, columns.item[c]) == c)
            CP_TRY(get_batch_values(report, columns.item[c], &value[c]));
        if (value[c])
            cp_words_add(arena, &headings, columns.item[c]);
    }
    cp_words_add(arena, &headings, "cells");
    for (int m = 0; m < MEDIANS; m++) {
        CP_TRY(get_medians(report, frames[m], &median[m]));
        if (median[m])
            cp_words_add(arena, &headings, titles[m]);
    }
    cp_words_add(arena, &headings, NULL);
    cp_report_open_table(report, NULL, report->batches.levels, headings.item);
    for (int32_t b = 0; b < CP_MIN(report->batches.levels, CP_MOST_TABLE_ROWS); b++) {
        cp_html_row(report->page);
        cp_html_cell(report->page, report->batches.name[b]);
        for (int64_t c = 0; c < columns.count; c++)
            if (value[c])
                cp_html_cell(report->page, value[c][b]);
        cp_html_number(report->page, (double)report->batches.size[b], true);
        for (int m = 0; m < MEDIANS - 1; m++)
            if (median[m])
                cp_html_number(report->page, median[m][b], true);
        if (median[MEDIANS - 1])
            cp_html_percent(report->page, median[MEDIANS - 1][b] / 100);
    }
    cp_html_close_table(report->page);
    return CP_OK;
}

static void list_losses(const cp_report *report, const losses *lost)
{
    const char *headings[STEPS + 5] = {"batch", lost->ran[DROPLETS] ? "barcodes" : "cells"};
    int count = 2;
    for (int s = 0; s < STEPS; s++)
        if (lost->ran[s])
            headings[count++] = STEP[s].heading;
    headings[count++] = "kept";
    headings[count] = "share of cells kept";
    cp_html_element(report->page, "h3", "What was removed");
    cp_report_open_table(report, NULL, lost->batches.levels, headings);
    for (int32_t b = 0; b < CP_MIN(lost->batches.levels, CP_MOST_TABLE_ROWS); b++) {
        const loss *own = &lost->of[b];
        cp_html_row(report->page);
        cp_html_cell(report->page, lost->batches.name[b]);
        cp_html_number(report->page, own->start, true);
        for (int s = 0; s < STEPS; s++)
            if (lost->ran[s])
                cp_html_number(report->page, own->removed[s], true);
        cp_html_number(report->page, cells_kept(own), true);
        cp_html_percent(report->page, cells_kept(own) / cells_found(own));
    }
    cp_html_close_table(report->page);
}

cp_status cp_report_quality(const cp_report *report, cp_block *block)
{
    losses lost;
    CP_TRY(get_losses(block, &lost));
    if (!lost.of)
        return CP_OK;
    list_losses(report, &lost);
    const bool few = lost.batches.levels <= CP_MOST_GROUPS;
    if (few && cp_count_rows(block, CP_UNS_BARCODE_RANKS "/rank") > 0)
        CP_TRY(cp_report_figure(report, block, cp_plot_knee,
                                (cp_plot_options){.columns = CP_MIN(lost.batches.levels, 3)},
                                "Barcodes by their total counts. Cells lie above the steep fall, "
                                "and empty droplets below it."));
    if (few && cp_count_rows(block, CP_OBS_N_FEATURES) > 0 &&
        cp_block_find(block, CP_OBS_N_FEATURES)->kind == CP_DENSE)
        CP_TRY(cp_report_figure(report, block, cp_plot_quality, (cp_plot_options){0},
                                "Measures of quality. In each violin, the bar spans the quartiles "
                                "and the dot is the median."));
    CP_TRY(cp_report_table(
        report, block,
        (cp_report_listing){
            CP_UNS_QC, .summary = "The limits of quality control, and the cells that broke each"}));
    return cp_report_table(
        report, block,
        (cp_report_listing){CP_UNS_DOUBLETS,
                            CP_COLUMNS({.name = "batch"}, {.name = "cells"}, {.name = "doublets"},
                                       {"expected_rate", NULL, CP_AS_PERCENT},
                                       {"estimated_rate", NULL, CP_AS_PERCENT}),
                            .summary = "Doublet rates"});
}
