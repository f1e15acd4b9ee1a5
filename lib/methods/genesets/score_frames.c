#include "genesets/score_frames.h"

#include "base/limits.h"
#include "base/log.h"
#include "genesets/frames.h"
#include "stream/features.h"

#include <string.h>

/* Scores of one block: four gigabytes. */
#define MOST_SCORES 1000000000LL
enum { MOST_SETS = CP_MAX_FRAMES / 2 };

static cp_status find_list(cp_arena *arena, const cp_gene_lists *lists, const char *name,
                           int64_t *out)
{
    cp_words names = {0};
    for (int64_t l = 0; l < lists->count; l++)
        cp_words_add(arena, &names, lists->item[l].name);
    *out = cp_words_find(&names, name);
    return *out >= 0 ? CP_OK
                     : cp_fail("%s: no gene set \"%s\"; there are %s", lists->path, name,
                               cp_words_summary(arena, &names, 5));
}

static cp_status keep_lists(cp_arena *arena, const cp_words *wanted, cp_gene_lists *lists)
{
    bool *keep = CP_NEW(arena, bool, lists->count);
    int64_t at, kept = 0;
    for (int64_t w = 0; w < wanted->count; w++) {
        CP_TRY(find_list(arena, lists, wanted->item[w], &at));
        keep[at] = true;
    }
    for (at = 0; at < lists->count; at++)
        if (keep[at] || wanted->count == 0)
            lists->item[kept++] = lists->item[at];
    lists->count = kept;
    return CP_OK;
}

/* A slash would make a group in an h5ad file, and a star is a wildcard. */
static cp_status name_frame(cp_arena *arena, const char *prefix, const char *set, const char **out)
{
    static const char *const taken[] = {"barcode", "batch", "cluster", "phase", "size_*"};
    char *frame = cp_format(arena, "obs/%s%s", prefix, set), *column = frame + strlen("obs/");
    for (char *c = column; *c; c++)
        *c = (char)(strchr("/*", *c) ? '_' : *c);
    if (!cp_is_valid_name(frame))
        return cp_fail("the gene set \"%.60s\" has too long a name, or a control character", set);
    for (int i = 0; i < CP_LENGTH(taken); i++)
        if (cp_name_matches(taken[i], column))
            return cp_fail("a score cannot be called %s: give --prefix", column);
    *out = frame;
    return CP_OK;
}

cp_status cp_name_scores(cp_arena *arena, const cp_words *wanted, const cp_words *phase,
                         cp_score_request *request)
{
    cp_gene_lists *lists = &request->lists;
    CP_TRY(keep_lists(arena, wanted, lists));
    if (lists->count > MOST_SETS)
        return cp_fail("%s has %lld gene sets, and the limit is %d: choose some with --set",
                       lists->path, (long long)lists->count, MOST_SETS);
    for (int64_t l = 0; l < lists->count; l++) {
        const char *frame;
        CP_TRY(
            name_frame(arena, request->prefix ? request->prefix : "", lists->item[l].name, &frame));
        cp_words_add(arena, &request->frames, frame);
    }
    cp_make_distinct(arena, request->frames.item, request->frames.count);
    request->phased = phase->count > 0 || cp_find_cycle_lists(lists, request->cycle);
    for (int64_t p = 0; p < phase->count; p++)
        CP_TRY(find_list(arena, lists, phase->item[p], &request->cycle[p]));
    return CP_OK;
}

/* Returns how many cells are in each phase, in words. */
static const char *put_phases(cp_block *block, const float *s, const float *g2m)
{
    const char **phase = CP_RAW(block->scratch, const char *, block->cells);
    long long count[3] = {0};
    for (int64_t i = 0; i < block->cells; i++) {
        phase[i] = cp_cycle_phase(s[i], g2m[i]);
        count[0] += !strcmp(phase[i], "G1");
        count[1] += !strcmp(phase[i], "S");
        count[2] += !strcmp(phase[i], "G2M");
    }
    cp_put_text(block, CP_OBS_PHASE, phase, block->cells);
    return CP_NAME(block, "; phase G1 %lld, S %lld, G2M %lld", count[0], count[1], count[2]);
}

cp_status cp_put_scores(cp_block *block, const cp_score_request *request)
{
    const int64_t count = request->lists.count;
    if (count * block->cells > MOST_SCORES)
        return cp_fail("%lld gene sets in %lld cells pass the limit of %lld scores: choose some "
                       "with --set",
                       (long long)count, (long long)block->cells, MOST_SCORES);
    const char *modality;
    cp_features features;
    cp_gene_sets sets;
    const cp_rows *values;
    cp_dense scores;
    CP_TRY(cp_find_gene_modality(block, request->modality, &modality));
    CP_TRY(cp_get_common_features(block, modality, &features));
    CP_TRY(cp_match_gene_lists(block->scratch, &request->lists, features.id, features.name,
                               features.count, &sets));
    CP_TRY(cp_get_expression(block, modality, features.keep, &values));
    CP_TRY(cp_score_sets(block->scratch, values, &sets, request->bins, &scores));
    cp_words empty = {0};
    for (int64_t i = 0; i < count; i++) {
        cp_put_dense(block, request->frames.item[i],
                     &(cp_dense){block->cells, 1, cp_row(&scores, i)});
        if (sets.item[i].count == 0)
            cp_words_add(block->scratch, &empty, sets.item[i].name);
    }
    cp_note("%s: scored %lld gene set%s; %s%s%s%s", block->name, (long long)count, cp_plural(count),
            sets.summary, empty.count ? "; none for " : "",
            empty.count ? cp_words_summary(block->scratch, &empty, 3) : "",
            request->phased ? put_phases(block, cp_row(&scores, request->cycle[0]),
                                         cp_row(&scores, request->cycle[1]))
                            : "");
    return CP_OK;
}
