#include "clean/hashtags.h"
#include "clean/frames.h"
#include "clean/tag_frames.h"
#include "program/filter.h"
#include "stream/structs.h"

#include <math.h>
#include <string.h>

typedef struct {
    cp_words tags;
    bool if_present;
} settings;

typedef struct {
    const char *batch, *tag;
    int32_t cells;
    double ambient, signal;
    const char *status;
} summary;

static const cp_field columns[] = {CP_FIELD(summary, batch),
                                   CP_FIELD(summary, tag),
                                   CP_FIELD(summary, cells),
                                   CP_FIELD(summary, ambient),
                                   CP_FIELD(summary, signal),
                                   CP_FIELD(summary, status),
                                   {0}};

static cp_status prepare(cp_job *job, void *context)
{
    settings *options = context;
    options->tags = cp_split_commas(job->arena, &options->tags);
    /* Most batches that come this way have no tags, and should cost nothing. */
    if (options->if_present && !options->tags.count) {
        cp_words_add(job->arena, &job->passes, "X/rna");
        cp_words_add(job->arena, &job->passes, "X/peaks");
    }
    return CP_OK;
}

/* `row` has the tags, then the doublets and the negatives. */
static void report(cp_arena *arena, const cp_capture *capture, const cp_hashtag_calls *calls,
                   const summary *row)
{
    const int64_t tags = capture->counts->cols;
    const int32_t doublets = row[tags].cells, negatives = row[tags + 1].cells;
    cp_words with[CP_TAG_UNUSED + 1] = {0};
    for (int64_t t = 0; t < tags; t++)
        cp_words_add(arena, &with[calls->tag[t].status], row[t].tag);
    const char *unused = cp_words_summary(arena, &with[CP_TAG_UNUSED], 8);
    cp_note("%s: %d singlets, %d doublets and %d negatives%s%s", capture->name,
            capture->cells - doublets - negatives, doublets, negatives,
            with[CP_TAG_UNUSED].count ? "; no cell is stained by " : "", unused);
    if (with[CP_TAG_UNUSED].count == tags)
        cp_warn("%s: no tag has a stained population apart from its ambient counts, so every cell "
                "is negative",
                capture->name);
    else if (with[CP_TAG_UNUSED].count && negatives > capture->cells / (2 * tags))
        cp_warn("%s: %s stained no cells; if used, the stain failed and its sample is among the "
                "%d negatives",
                capture->name, unused, negatives);
    if (with[CP_TAG_WEAK].count)
        cp_warn("%s: the stain of %s is weak; keep the surer calls with pick --where "
                "'hashtag_probability>0.9'",
                capture->name, cp_words_summary(arena, &with[CP_TAG_WEAK], 8));
}

static cp_status call_capture(cp_arena *arena, const cp_capture *capture, const char *const *names,
                              const char **call, double *probability, summary *row)
{
    static const char *const statuses[] = {"ok", "weak", "unused"};
    const int64_t tags = capture->counts->cols;
    cp_hashtag_calls calls;
    CP_TRY(cp_call_hashtags(arena, capture->counts, &calls));
    for (int64_t t = 0; t < tags; t++)
        row[t] = (summary){capture->name,
                           names[t],
                           0,
                           calls.tag[t].ambient,
                           calls.tag[t].signal,
                           statuses[calls.tag[t].status]};
    row[tags] = (summary){capture->name, "doublet", 0, NAN, NAN, ""};
    row[tags + 1] = (summary){capture->name, "negative", 0, NAN, NAN, ""};
    for (int32_t i = 0; i < capture->cells; i++) {
        row[calls.call[i]].cells++;
        call[capture->cell[i]] = row[calls.call[i]].tag;
        probability[capture->cell[i]] = calls.probability[i];
    }
    report(arena, capture, &calls, row);
    return CP_OK;
}

/* Fails if there are no tags, or none that can be read out. */
static cp_status get_tags(cp_block *block, bool found, cp_capture **captures, int32_t *count)
{
    const cp_rows *counts;
    if (!found)
        return cp_fail("no hashtags in %s: name them with --tags, or add their file with load "
                       "--hashtags",
                       cp_block_title(block));
    CP_TRY(cp_get_counts(block, CP_TAG_MODALITY, &counts));
    CP_TRY(cp_get_captures(block, CP_TAG_MODALITY, captures, count));
    for (const cp_capture *own = *captures; own < *captures + *count; own++)
        if (own->cells < CP_LEAST_TAGGED_CELLS)
            return cp_fail(
                "batch \"%s\" has %d cells; it takes %d to learn the tags' ambient counts",
                own->name, own->cells, CP_LEAST_TAGGED_CELLS);
    return CP_OK;
}

static cp_status warn_if_unfiltered(cp_block *block, int32_t batches)
{
    const char *modality = cp_counted_modality(block);
    cp_frame *matrix = modality ? cp_block_find(block, CP_NAME(block, "X/%s", modality)) : NULL;
    if (!matrix || matrix->unread)
        return CP_OK;
    CP_TRY(cp_warn_of_empties(block, modality, "hashtags", CP_NEW(block->scratch, bool, batches)));
    matrix->used = false; /* the calls are not made from it */
    return CP_OK;
}

static cp_status get_tag_names(cp_block *block, const char ***names, int64_t *tags)
{
    CP_TRY(cp_get_text(block, CP_VAR_NAME(CP_TAG_MODALITY), names));
    *tags = cp_block_find(block, "X/" CP_TAG_MODALITY)->cols;
    if (*tags > CP_MAX_TAGS)
        return cp_fail("%s has %lld tags; the limit is %d", cp_block_title(block), (long long)*tags,
                       CP_MAX_TAGS);
    for (int64_t t = 0; t < *tags; t++)
        if (!strcmp((*names)[t], "doublet") || !strcmp((*names)[t], "negative"))
            return cp_fail("a tag of %s is named \"%s\", which is the name of a call",
                           cp_block_title(block), (*names)[t]);
    return CP_OK;
}

static cp_status demultiplex(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *options = context;
    bool found;
    CP_TRY(cp_gather_tags(block, &options->tags, &found));
    cp_capture *captures;
    int32_t count;
    const cp_status status = get_tags(block, found, &captures, &count);
    if (status != CP_OK && options->if_present && found)
        cp_note("%s: the hashtags are not read out, since %s", block->name, cp_error());
    if (status != CP_OK)
        return options->if_present ? CP_OK : status;
    CP_TRY(warn_if_unfiltered(block, count));
    const char **names, **call = CP_RAW(block->scratch, const char *, block->cells);
    double *probability = CP_RAW(block->scratch, double, block->cells);
    int64_t tags;
    CP_TRY(get_tag_names(block, &names, &tags));
    summary *rows = CP_NEW(block->scratch, summary, count * (tags + 2));
    for (int32_t b = 0; b < count; b++)
        CP_TRY(call_capture(block->scratch, &captures[b], names, call, probability,
                            rows + b * (tags + 2)));
    /* The driver would do this for a declared frame, but also in a batch that has no tags. */
    cp_block_make_way(block, CP_OBS_HASHTAG);
    cp_block_make_way(block, CP_OBS_HASHTAG_PROBABILITY);
    cp_put_text(block, CP_OBS_HASHTAG, call, block->cells);
    cp_put_doubles(block, CP_OBS_HASHTAG_PROBABILITY, probability, block->cells, 1);
    cp_put_structs(block, CP_UNS_HASHTAGS, columns, rows, count * (tags + 2));
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {0};
    const cp_option options[] = {
        {"tags", 0, CP_LIST(&chosen.tags, "NAMES"),
         "the features that are tags, separated by commas; * stands for any text"},
        {"if-present", 0, CP_FLAG(&chosen.if_present),
         "pass on a batch without tag counts to read out"},
        {0},
    };
    const cp_filter filter = {
        .name = "hashtags",
        .summary = "assign cells to samples by their hashtags",
        .description =
            "hashtags learns the ambient counts and the signal of each antibody or lipid tag, in "
            "each batch. It writes the cell columns hashtag (a tag's name, doublet or negative) "
            "and hashtag_probability, and removes no cell. The table hashtags gives each tag's "
            "cells and typical counts, and says whether it is ok, weak or unused.\n\n"
            "The tags are the Multiplexing Capture features, those of load --hashtags, or the "
            "antibodies with names such as HTO_1 or Hashtag3. They become the modality hashtag, "
            "so that no later stage takes them for antibodies. On a raw matrix, run droplets "
            "first.",
        .example =
            "load pool/ | hashtags | show hashtags\n"
            "load rna/ --hashtags hto/ | hashtags | qc | doublets |\n"
            "    pick --where doublet=false --where 'hashtag!=negative' | unpool --by hashtag",
        .options = options,
        .reads = CP_FRAMES("*"),
        .prepare = prepare,
        .each_block_parallel = demultiplex,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
