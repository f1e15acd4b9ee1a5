#include "integrate/match_types.h"

#include "integrate/pairing.h"

#include <string.h>
#include <strings.h>

/* The type that three quarters of the cluster's typed cells have, or -1. The typed cells must be at
 * least half as common as in the whole batch, or they may be strays among a type with no name. */
static int32_t plain_type(const int32_t *type, const int32_t *cell, int64_t cells,
                          double typed_share, int64_t *votes, int32_t types)
{
    memset(votes, 0, (size_t)types * sizeof *votes);
    int64_t typed = 0;
    for (int64_t i = 0; i < cells; i++)
        if (type[cell[i]] >= 0) {
            votes[type[cell[i]]]++;
            typed++;
        }
    for (int32_t t = 0; typed && 2 * (double)typed >= typed_share * (double)cells && t < types; t++)
        if (4 * votes[t] >= 3 * typed)
            return t;
    return -1;
}

cp_labels cp_group_by_type(cp_arena *arena, const cp_labels *clusters, const cp_labels *known,
                           int32_t *types)
{
    const int64_t cells = clusters->count, most = known->levels + clusters->levels;
    cp_labels groups = {cells, 0, CP_RAW(arena, int32_t, cells), CP_RAW(arena, const char *, most),
                        CP_NEW(arena, int64_t, most)};
    int32_t *number = CP_RAW(arena, int32_t, known->levels);
    for (int32_t t = 0; t < known->levels; t++) {
        number[t] = strcasecmp(known->name[t], "unknown") ? groups.levels++ : -1;
        if (number[t] >= 0)
            groups.name[number[t]] = known->name[t];
    }
    *types = groups.levels;
    if (!*types)
        return *clusters;
    double typed = 0;
    for (int64_t i = 0; i < cells; i++) {
        groups.code[i] = known->code[i] < 0 ? -1 : number[known->code[i]];
        typed += groups.code[i] >= 0;
    }

    const cp_members members = cp_group_members(arena, clusters->code, cells, clusters->levels);
    int64_t *votes = CP_RAW(arena, int64_t, *types);
    for (int32_t c = 0; c < clusters->levels; c++) {
        const int32_t *cell = members.item + members.start[c];
        int32_t rest =
            plain_type(groups.code, cell, clusters->size[c], typed / (double)cells, votes, *types);
        for (int64_t i = 0; i < clusters->size[c]; i++) {
            if (groups.code[cell[i]] >= 0)
                continue;
            if (rest < 0) {
                rest = groups.levels++;
                groups.name[rest] = cp_format(arena, "cluster %s", clusters->name[c]);
            }
            groups.code[cell[i]] = rest;
        }
    }
    for (int64_t i = 0; i < cells; i++)
        if (groups.code[i] >= 0)
            groups.size[groups.code[i]]++;
    return groups;
}

typedef struct {
    const cp_group_profiles *batch;
    const cp_batch_cluster *cluster;
    double threshold;
} comparison;

/* Puts every batch on one list of common features. Clusters that cannot be matched lose their
 * cells. */
static void unify(cp_arena *arena, cp_group_profiles *batch, const cp_feature_union *features,
                  const cp_matching *matching)
{
    double *level = CP_NEW(arena, double, features->count);
    for (int64_t b = 0, c = 0; b < matching->batches.count; b++) {
        for (int64_t k = 0; k < batch[b].sum.rows; k++)
            batch[b].cells[k] *= matching->cluster[c++].confident > 0;
        double *highest = cp_highest_means(arena, &batch[b]);
        for (int64_t i = 0; i < batch[b].sum.cols; i++)
            if (features->common[features->place[b][i]])
                level[features->place[b][i]] = CP_MAX(level[features->place[b][i]], highest[i]);
        cp_release(highest);
    }
    int64_t chosen;
    const int32_t *column =
        cp_choose_expressed(arena, level, features->count, CP_MATCH_MODEL.genes, &chosen);
    for (int64_t b = 0; b < matching->batches.count; b++) {
        const cp_group_profiles whole = batch[b];
        int32_t *target = CP_RAW(arena, int32_t, whole.sum.cols);
        for (int64_t i = 0; i < whole.sum.cols; i++)
            target[i] = column[features->place[b][i]];
        batch[b] = cp_map_profiles(arena, &whole, target, chosen);
        cp_release(target);
        cp_release(whole.sum.value);
        cp_release(whole.squares.value);
    }
}

static void match_names(const cp_batch_pair *pair, const comparison *with)
{
    for (int32_t a = pair->first[0]; a < pair->first[0] + pair->count[0]; a++)
        for (int32_t b = pair->first[1]; b < pair->first[1] + pair->count[1]; b++)
            if (with->cluster[a].is_type && with->cluster[b].is_type &&
                !strcmp(with->cluster[a].name, with->cluster[b].name))
                cp_add_match(pair->store, pair->found, cp_match_of(a, b, CP_BY_LABEL));
}

/* Gives the matches, and the best pair of each cluster that has none. */
static void compare(const cp_batch_pair *pair, const void *context)
{
    const comparison *with = context;
    const int64_t before = pair->found->matches;
    match_names(pair, with);
    float *best[2];
    for (int s = 0; s < 2; s++)
        best[s] = CP_NEW(pair->arena, float, pair->count[s]);
    for (int64_t m = before; m < pair->found->matches; m++)
        best[0][pair->found->match[m].a - pair->first[0]] =
            best[1][pair->found->match[m].b - pair->first[1]] = 1;

    cp_type_pair *scored;
    const int64_t count =
        cp_score_type_pairs(pair->arena, &with->batch[pair->batch[0]], &with->batch[pair->batch[1]],
                            &CP_MATCH_MODEL, &scored);
    for (int64_t p = 0; p < count; p++)
        for (int s = 0; s < 2; s++)
            best[s][scored[p].group[s]] =
                CP_MAX(best[s][scored[p].group[s]], scored[p].probability);
    for (const cp_type_pair *one = scored; one < scored + count; one++) {
        cp_match match = cp_match_of(pair->first[0] + one->group[0], pair->first[1] + one->group[1],
                                     CP_BY_PROFILE);
        match.probability = one->probability;
        match.similarity = one->similarity;
        memcpy(match.term, one->term, sizeof match.term);
        const bool known = with->cluster[match.a].is_type && with->cluster[match.b].is_type;
        const bool is_best = match.probability == best[0][one->group[0]] ||
                             match.probability == best[1][one->group[1]];
        if (!known && (is_best || match.probability > with->threshold))
            cp_add_match(pair->store, pair->found, match);
    }
}

void cp_match_types(cp_arena *arena, cp_group_profiles *batch, const cp_feature_union *features,
                    const cp_match_options *options, cp_matching *matching, cp_matching *refused)
{
    cp_arena *scratch = cp_arena_new(arena);
    unify(scratch, batch, features, matching);
    cp_matching all = *refused = cp_without_matches(matching);
    cp_compare_batches(scratch, &all, options->partners, compare,
                       &(comparison){batch, matching->cluster, options->threshold});
    for (const cp_match *match = all.match; match && match < all.match + all.matches; match++) {
        const bool taken =
            match->evidence == CP_BY_LABEL || match->probability > options->threshold;
        cp_add_match(arena, taken ? matching : refused, *match);
    }
    cp_arena_free(scratch);
}
