#include "base/limits.h"
#include "integrate/marker_overlap.h"
#include "integrate/match_frames.h"
#include "integrate/match_types.h"
#include "program/filter.h"
#include "stream/catalogue.h"

enum { MODEL, PUBLISHED };

typedef struct {
    cp_marker_rule rule;
    cp_match_options options;
    int method;
    const char *column, *label, *path;
    cp_table table;
    /* What is kept of each batch. */
    const char *modality;
    cp_catalogue *catalogue;
    cp_matching matching;
    cp_words stamps;
    cp_batch_clusters *clusters; /* valid as long as each block's scratch */
    const int32_t **place;
    cp_group_profiles *profiles;
    cp_batch_markers *markers;
} state;

static cp_status prepare(cp_job *job, void *context)
{
    state *s = context;
    const bool published = s->method == PUBLISHED;
    if (published && s->label)
        return cp_misuse("the published rule takes no --label");
    if (s->options.threshold < 0)
        s->options.threshold = published ? CP_PUBLISHED_THRESHOLD : CP_MATCH_DEFAULTS.threshold;
    if (s->options.partners < 0)
        s->options.partners = published ? 0 : CP_MATCH_DEFAULTS.partners;
    s->clusters = CP_NEW(job->arena, cp_batch_clusters, CP_MAX_BATCHES);
    s->place = CP_NEW(job->arena, const int32_t *, CP_MAX_BATCHES);
    s->profiles = CP_NEW(job->arena, cp_group_profiles, CP_MAX_BATCHES);
    s->markers = CP_NEW(job->arena, cp_batch_markers, CP_MAX_BATCHES);
    cp_job_reads(job, "obs/%s", s->column);
    if (s->label)
        cp_job_reads(job, "obs/%s", s->label);
    if (!s->path)
        return CP_OK;
    CP_TRY(cp_read_table(job->arena, s->path, &s->table));
    return cp_check_match_table(job->arena, &s->table);
}

static cp_status enrol_batch(cp_job *job, cp_block *block, void *context)
{
    state *s = context;
    cp_batch_clusters *own = &s->clusters[s->stamps.count];
    CP_TRY(cp_get_batch_clusters(block, s->column, s->label, own));
    if (own->clusters.levels > CP_MAX_BATCH_CLUSTERS)
        return cp_fail("%s has %d clusters, and at most %d can be matched", cp_block_title(block),
                       own->clusters.levels, CP_MAX_BATCH_CLUSTERS);
    if (!s->catalogue) {
        CP_TRY(cp_find_modality(block, NULL, &s->modality));
        s->modality = cp_format(job->arena, "%s", s->modality);
        s->catalogue = cp_catalogue_new(job->arena, s->modality);
    }
    const char *own_modality;
    CP_TRY(cp_find_modality(block, s->modality, &own_modality));
    CP_TRY(cp_catalogue_add(s->catalogue, block, &s->place[s->stamps.count]));
    cp_add_batch(job->arena, &s->matching, block->name, own);
    cp_words_add(job->arena, &s->stamps, cp_format(job->arena, "%s", own->stamp));
    return CP_OK;
}

static cp_status profile_batch(cp_job *job, cp_block *block, void *context)
{
    const state *s = context;
    if (s->path)
        return CP_OK;
    const int64_t batch = cp_words_find(&s->matching.batches, block->name);
    const cp_batch_clusters *own = &s->clusters[batch];
    const cp_rows *values;
    const float *sizes;
    CP_TRY(cp_get_sizes(block, s->modality, &sizes));
    if (sizes && s->method == MODEL) {
        CP_TRY(cp_get_counts(block, s->modality, &values));
        return cp_profile_counts(job->arena, values, sizes, own->clusters.code,
                                 own->clusters.levels, &s->profiles[batch]);
    }
    CP_TRY(cp_get_expression(block, s->modality, NULL, &values));
    const cp_value_scale scale = sizes ? CP_LOG1P_VALUES : CP_SIGNED_VALUES;
    if (s->method == PUBLISHED)
        return cp_find_batch_markers(job->arena, values, scale, own->core, own->clusters.levels,
                                     &s->rule, &s->markers[batch]);
    return cp_profile_groups(job->arena, values, scale, own->clusters.code, own->clusters.levels,
                             &s->profiles[batch]);
}

static void summarise(cp_arena *arena, const cp_matching *matching)
{
    const int32_t *degree = cp_match_degrees(arena, matching);
    int64_t shared = 0;
    for (int64_t c = 0; c < matching->clusters; c++)
        shared += degree[c] > 0;
    cp_note("%lld matched pair%s; %lld of %lld clusters have a match in another batch",
            (long long)matching->matches, cp_plural(matching->matches), (long long)shared,
            (long long)matching->clusters);
}

static cp_status match_clusters(cp_job *job, void *context)
{
    state *s = context;
    cp_matching *matching = &s->matching, refused = cp_without_matches(matching);
    bool typed = false;
    for (int64_t c = 0; c < matching->clusters; c++)
        typed |= matching->cluster[c].is_type;
    if (s->label && !typed)
        return cp_fail("no cell has a type in a column %s: annotate adds one", s->label);

    const cp_feature_union features = {cp_catalogue_ids(s->catalogue)->count,
                                       cp_catalogue_common(job->arena, s->catalogue), s->place};
    if (s->path)
        CP_TRY(cp_take_match_table(job->arena, &s->table, s->options.threshold, matching));
    else if (s->method == PUBLISHED)
        cp_match_by_markers(job->arena, s->markers, &features, &s->options, matching);
    else
        cp_match_types(job->arena, s->profiles, &features, &s->options, matching, &refused);
    cp_put_match_clusters(job->common, matching, s->method == PUBLISHED && !s->path);
    cp_put_pairs(job->common, CP_UNS_MATCHES, matching);
    cp_put_pairs(job->common, CP_UNS_REFUSED, &refused);
    cp_put_stamps(job->common, matching, s->column, s->label, &s->stamps);
    summarise(job->arena, matching);
    return CP_OK;
}

int main(int argc, char **argv)
{
    /* The defaults of the threshold and the partners depend on the method. */
    state s = {.rule = CP_MARKER_RULE,
               .options = {.threshold = -1, .partners = -1},
               .method = MODEL,
               .column = "cluster"};
    const cp_option options[] = {
        {"threshold", 'T', CP_FRACTION(&s.options.threshold),
         "probability that a match must exceed (default 0.5; under --paper, a similarity of 0.6)"},
        {"label", 0, CP_TEXT(&s.label, "COLUMN"),
         "let the known types in this cell column decide, where cells have one"},
        {"matches", 0, CP_PATH(&s.path, "FILE"),
         "make just the matches in this table, as show matches prints it"},
        {"by", 0, CP_TEXT(&s.column, "COLUMN"), "the cell column that holds the clusters"},
        {"partners", 0, CP_WHOLE(&s.options.partners),
         "batches that each is compared with; 0 for all (default 32; under --paper, 0)"},
        {"match", 0, CP_CHOICE(&s.method, "model|all"),
         "all is the published rule: every pair that shares enough markers"},
        {"max-p", 0, CP_FRACTION(&s.rule.most_p), "paper: a marker's p is below this"},
        {"min-fold", 0, CP_AMOUNT(&s.rule.least_fold),
         "paper: its natural-log fold change above this"},
        {"min-share", 0, CP_FRACTION(&s.rule.least_share),
         "paper: and the share of the cluster that expresses it above this"},
        {0},
    };
    const cp_filter filter = {
        .name = "bipartite",
        .summary = "find which clusters of different batches are the same cell type",
        .description =
            "Each cluster is compared with its nearest in every other batch, and the pair gets a "
            "probability of being one type. It is high if each has the other's marker genes, if "
            "neither has genes that the other lacks, and if other pairs show the same batch "
            "effect. Where a batch has no markers, as when it holds one type, the size of the "
            "differences counts instead. "
            "One type may be several clusters. Only genes that every batch measured "
            "count.\n\n"
            "`show matches` lists the pairs above the threshold, which are all that eigcorrect "
            "uses. `show refused` lists the best pairs of the clusters left without a match, and "
            "`show clusters` all clusters. The batches pass through unchanged.\n\n"
            "To overrule the model, save `show matches`, delete or add rows, and give the file to "
            "--matches. With --label, cells of one known type are matched, and cells of two "
            "types never are. A cell with no type takes that of its cluster, if that is plain.\n\n"
            "Under --paper, markers are found by a likelihood-ratio test among the confident "
            "cells. Two clusters' similarity is the mean of the share of markers that they have "
            "in common and the cosine of their expression.",
        .example =
            "cat ctrl.cells stim.cells | bipartite | show matches\n"
            "bipartite --matches edited.tsv prepared.cells | eigcorrect | align\n"
            "annotate types.tsv prepared.cells | bipartite --label type | eigcorrect | align",
        .options = options,
        .paper = "--match all",
        .only_adds = true,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, CP_OBS_CONFIDENT),
        .writes = CP_FRAMES(CP_MATCH_FRAMES),
        .prepare = prepare,
        .each_block = enrol_batch,
        .each_block_parallel = profile_batch,
        .finish = match_clusters,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
