#include "base/limits.h"
#include "integrate/match_frames.h"
#include "integrate/pairing.h"
#include "integrate/similarity.h"
#include "program/filter.h"
#include "stream/catalogue.h"

enum { MUTUAL, ALL };

typedef struct {
    cp_marker_rule markers;
    cp_similarity_options similarity;
    int match;
    const char *column;
    /* What is kept of each batch. */
    const char *modality;
    cp_catalogue *catalogue;
    cp_matching matching;
    cp_words stamps;
    cp_batch_clusters *clusters; /* valid as long as each block's scratch */
    cp_batch_profiles *profiles;
} state;

static cp_status prepare(cp_job *job, void *context)
{
    state *s = context;
    cp_similarity_options *rule = &s->similarity;
    rule->published = s->match == ALL;
    if (rule->threshold < 0)
        rule->threshold = rule->published ? 0.6 : 0.45;
    if (rule->partners < 0)
        rule->partners = rule->published ? 0 : CP_PARTNERS;
    s->clusters = CP_NEW(job->arena, cp_batch_clusters, CP_MAX_BATCHES);
    s->profiles = CP_NEW(job->arena, cp_batch_profiles, CP_MAX_BATCHES);
    cp_job_reads(job, "obs/%s", s->column);
    return CP_OK;
}

static cp_status enrol_batch(cp_job *job, cp_block *block, void *context)
{
    state *s = context;
    cp_batch_clusters *own = &s->clusters[s->stamps.count];
    CP_TRY(cp_get_batch_clusters(block, s->column, own));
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
    CP_TRY(cp_catalogue_add(s->catalogue, block, &s->profiles[s->stamps.count].place));
    cp_add_batch(job->arena, &s->matching, block->name, own);
    cp_words_add(job->arena, &s->stamps, cp_format(job->arena, "%s", own->stamp));
    return CP_OK;
}

static cp_status profile_batch(cp_job *job, cp_block *block, void *context)
{
    const state *s = context;
    const int64_t batch = cp_words_find(&s->matching.batches, block->name);
    const cp_batch_clusters *own = &s->clusters[batch];
    const cp_rows *values;
    const float *sizes;
    CP_TRY(cp_get_expression(block, s->modality, NULL, &values));
    CP_TRY(cp_get_sizes(block, s->modality, &sizes));
    return cp_profile_clusters(job->arena, values, sizes ? CP_LOG1P_VALUES : CP_SIGNED_VALUES,
                               &own->clusters, own->core, &s->markers, &s->profiles[batch]);
}

static cp_status match_clusters(cp_job *job, void *context)
{
    state *s = context;
    cp_matching *matching = &s->matching;
    const cp_profile_table table = cp_tabulate_profiles(
        job->arena, matching, s->profiles, cp_catalogue_common(job->arena, s->catalogue),
        cp_catalogue_ids(s->catalogue)->count);
    cp_match_by_markers(job->arena, &table, &s->similarity, matching);
    cp_put_matching(job->common, matching);
    cp_put_stamps(job->common, matching, s->column, &s->stamps);

    const int32_t *degree = cp_match_degrees(job->arena, matching);
    int64_t shared = 0;
    for (int64_t c = 0; c < matching->clusters; c++)
        shared += degree[c] > 0;
    cp_note("%lld matched pair%s; %lld of %lld clusters have a match in another batch",
            (long long)matching->matches, cp_plural(matching->matches), (long long)shared,
            (long long)matching->clusters);
    return CP_OK;
}

int main(int argc, char **argv)
{
    state s = {
        .markers = CP_MARKER_RULE,
        .similarity = {.threshold = -1, .profile_threshold = 0.73, .discord = 0.3, .partners = -1},
        .match = MUTUAL,
        .column = "cluster"};
    const cp_option options[] = {
        {"threshold", 'T', CP_FRACTION(&s.similarity.threshold),
         "similarity that a match must exceed (default 0.45; under --match all, 0.6)"},
        {"match", 0, CP_CHOICE(&s.match, "mutual|all"),
         "keep the pairs that are each other's best, or all as published"},
        {"profile-threshold", 0, CP_FRACTION(&s.similarity.profile_threshold),
         "the same for a batch of a single type"},
        {"discord", 0, CP_AMOUNT(&s.similarity.discord),
         "how far a doubtful pair's most extreme log fold changes may exceed, both ways, what a "
         "batch effect explains; 0 for no limit"},
        {"partners", 0, CP_WHOLE(&s.similarity.partners),
         "batches that each is compared with; 0 for all (default 32; under --match all, 0)"},
        {"max-p", 0, CP_FRACTION(&s.markers.most_p), "a marker's p is below this"},
        {"min-fold", 0, CP_AMOUNT(&s.markers.least_fold), "its natural-log fold change above this"},
        {"min-share", 0, CP_FRACTION(&s.markers.least_share),
         "and the share of the cluster that expresses it above this"},
        {"by", 0, CP_TEXT(&s.column, "COLUMN"), "the cell column that holds the clusters"},
        {0},
    };
    const cp_filter filter = {
        .name = "bipartite",
        .summary = "match clusters between batches by their marker genes",
        .description =
            "Each cluster's markers are found among the confident cells of its own batch, by a "
            "likelihood-ratio test, so the batch effect plays no part in them. Only genes that "
            "every batch measured count. Three figures compare two clusters:\n\n"
            "  overlap   shared markers, as a share of the shorter list\n"
            "  cosine    of their mean expression over the markers of either\n"
            "  contrast  the cosine of how each stands out in its own batch\n\n"
            "Under --match all, the published rule, their similarity is the mean of the first "
            "two, and every pair above the threshold matches. By default that mean is averaged "
            "with the contrast, and each cluster must be the other's best. A batch of one sorted "
            "type has no markers of its own, and is matched by its profile on the other batch's "
            "markers. Last, a doubtful match is refused if each cluster has genes that are far "
            "higher than in the other, as two related types have and two batches of one type do "
            "not.\n\n"
            "The batches pass through unchanged. After them come the tables matches, with each "
            "pair and its evidence, and clusters, with a row for each cluster.",
        .example = "cat ctrl.cells stim.cells | bipartite | show matches",
        .options = options,
        .paper = "--match all",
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
