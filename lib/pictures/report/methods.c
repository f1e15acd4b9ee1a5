/* The methods as prose with references, and then every stage's settings. */
#include "plot/results.h"
#include "report/method_text.h"
#include "report/parts.h"

#include <math.h>
#include <string.h>

typedef struct {
    const cp_report *report;
    cp_block *block;
    cp_plot_design design;
    bool mito;      /* qc had a limit on the mitochondrial share */
    cp_words cited; /* references, in the order of their numbers */
} writer;

/* The design that `compare` used may come from the sample sheet, and not from its options. */
static const char *setting(const writer *w, const cp_words *step, const char *name)
{
    const cp_plot_design *d = &w->design;
    const cp_words covariates = cp_split_text(w->block->scratch, (cp_words){0}, d->adjust, ",");
    cp_words contrasts = {0};
    for (int c = 0; c < d->contrasts; c++)
        cp_words_add(w->block->scratch, &contrasts, d->contrast[c].name);
    const char *const design[][2] = {
        {"contrasts", contrasts.count ? cp_report_names(w->report, &contrasts) : ""},
        {"by", d->by},
        {"clusters", d->clusters},
        {"sample", d->sample},
        {"pair", d->pair},
        {"adjust", covariates.count
                       ? cp_words_summary(w->block->scratch, &covariates, (int)covariates.count)
                       : ""}};
    for (int i = 0; !strcmp(step->item[0], "compare") && i < CP_LENGTH(design); i++)
        if (!strcmp(design[i][0], name))
            return *design[i][1] ? design[i][1] : NULL;
    return cp_step_setting(step, CP_NAME(w->block, "--%s", name), NULL);
}

static bool has_rows(const cp_block *block, const char *pattern)
{
    const cp_frame *frame = cp_block_newest(block, pattern, NULL);
    return frame && frame->rows > 0;
}

static bool holds(const writer *w, const cp_words *step, const char *condition)
{
    if (*condition == '!')
        return !holds(w, step, condition + 1);
    if (!strcmp(condition, "mito"))
        return w->mito;
    if (!strcmp(condition, "batches"))
        return w->report->batches.levels > 1;
    if (strchr(condition, '/'))
        return has_rows(w->block, condition);
    const char *sign = strchrnul(condition, '=');
    const char *value =
        setting(w, step, CP_NAME(w->block, "%.*s", (int)(sign - condition), condition));
    return value && (!*sign || !strcmp(value, sign + 1));
}

static bool applies(const writer *w, const cp_words *step, const cp_method_sentence *sentence)
{
    bool fits = !strcmp(sentence->stage, step->item[0]);
    const cp_words conditions =
        cp_split_text(w->block->scratch, (cp_words){0}, fits ? sentence->when : "", " ");
    for (int64_t i = 0; i < conditions.count; i++)
        fits = fits && holds(w, step, conditions.item[i]);
    return fits;
}

static int64_t cite(writer *w, const char *key)
{
    const char *reference = cp_method_reference(key);
    if (cp_words_find(&w->cited, reference) < 0)
        cp_words_add(w->report->arena, &w->cited, reference);
    return cp_words_find(&w->cited, reference) + 1;
}

/* NULL if the step lacks a setting that the sentence names. */
static const char *fill_in(writer *w, const cp_words *step, const char *text)
{
    const char *done = "";
    for (const char *open; (open = strpbrk(text, "{[")); text = strpbrk(open, "}]") + 1) {
        const char *key = CP_NAME(w->block, "%.*s", (int)strcspn(open + 1, "}]"), open + 1);
        const char *value = *open == '[' ? CP_NAME(w->block, "[%lld]", (long long)cite(w, key))
                                         : setting(w, step, key);
        if (!value)
            return NULL;
        done = CP_NAME(w->block, "%s%.*s%s", done, (int)(open - text), text, value);
    }
    return CP_NAME(w->block, "%s%s", done, text);
}

/* Steps stay in their order. A paragraph ends where the topic changes. */
static void write_prose(writer *w)
{
    const cp_plot_history *history = &w->report->history;
    cp_arena *arena = w->block->scratch;
    const char *paragraph = "The analysis used cellpipe " CP_VERSION ".";
    cp_method_topic topic = CP_CLEANING_TOPIC;
    cp_words said = {0};
    for (const cp_words *step = history->step; step < history->step + history->count; step++)
        for (const cp_method_sentence *s = cp_method_sentences; s->stage; s++) {
            const char *text = applies(w, step, s) ? fill_in(w, step, s->text) : NULL;
            const int64_t earlier = text ? cp_words_find(&said, text) : -1;
            if (earlier >= 0)
                text = earlier == said.count - 1 ? NULL : s->again;
            if (!text)
                continue;
            if (s->topic > topic) {
                cp_html_text(w->report->page, "%s", paragraph);
                paragraph = "";
            }
            topic = s->topic == CP_ANY_TOPIC ? topic : s->topic;
            paragraph = cp_format(arena, "%s%s%s", paragraph, *paragraph ? " " : "", text);
            cp_words_add(arena, &said, text);
        }
    cp_html_text(w->report->page, "%s", paragraph);
}

static void list_settings(const cp_report *report)
{
    const cp_plot_history *history = &report->history;
    cp_html_open_table(report->page, "Every stage and its settings",
                       CP_HEADINGS("stage", "settings"));
    for (const cp_words *step = history->step; step < history->step + history->count; step++) {
        cp_html_row(report->page);
        cp_html_cell(report->page, step->item[0]);
        /* An element for each option keeps it on one line with its value. */
        cp_html_markup(report->page, "<td>");
        for (int64_t i = 1; i < step->count; i++) {
            const bool valued = i + 1 < step->count && !cp_starts_with(step->item[i + 1], "--");
            cp_html_element(report->page, "code", "%s%s%s", step->item[i], valued ? " " : "",
                            valued ? step->item[i + 1] : "");
            i += valued;
        }
        cp_html_markup(report->page, "</td>");
    }
    cp_html_close_table(report->page);
}

cp_status cp_report_methods(const cp_report *report, cp_block *block)
{
    writer w = {report, block, .cited = {0}};
    CP_TRY(cp_get_plot_design(block, &w.design));
    const int64_t limits = cp_count_rows(block, CP_UNS_QC "/max_mito");
    double *limit = NULL;
    if (limits > 0)
        CP_TRY(cp_get_doubles(block, CP_UNS_QC "/max_mito", &limit));
    for (int64_t b = 0; b < limits; b++)
        w.mito |= isfinite(limit[b]) != 0;
    write_prose(&w);
    if (w.cited.count > 0) {
        cp_html_element(report->page, "h3", "References");
        cp_html_markup(report->page, "<ol>\n");
        for (int64_t i = 0; i < w.cited.count; i++)
            cp_html_element(report->page, "li", "%s", w.cited.item[i]);
        cp_html_markup(report->page, "</ol>\n");
    }
    list_settings(report);
    return CP_OK;
}
