#include "integrate/matching.h"

#include <math.h>

void cp_add_cluster(cp_arena *arena, cp_matching *matching, cp_batch_cluster cluster)
{
    matching->cluster = cp_reserve(arena, matching->cluster, &matching->cluster_capacity,
                                   matching->clusters + 1, sizeof cluster);
    matching->cluster[matching->clusters++] = cluster;
}

void cp_add_match(cp_arena *arena, cp_matching *matching, cp_match match)
{
    matching->match = cp_reserve(arena, matching->match, &matching->match_capacity,
                                 matching->matches + 1, sizeof match);
    matching->match[matching->matches++] = match;
}

int32_t *cp_first_clusters(cp_arena *arena, const cp_matching *matching)
{
    int32_t *first = CP_NEW(arena, int32_t, matching->batches.count + 1);
    for (int64_t c = 0; c < matching->clusters; c++)
        first[matching->cluster[c].batch + 1]++;
    for (int64_t b = 0; b < matching->batches.count; b++)
        first[b + 1] += first[b];
    return first;
}

int32_t *cp_match_degrees(cp_arena *arena, const cp_matching *matching)
{
    int32_t *degree = CP_NEW(arena, int32_t, matching->clusters);
    for (int64_t m = 0; m < matching->matches; m++) {
        degree[matching->match[m].a]++;
        degree[matching->match[m].b]++;
    }
    return degree;
}

bool *cp_matched_batches(cp_arena *arena, const cp_matching *matching)
{
    bool *matched = CP_NEW(arena, bool, matching->batches.count);
    for (int64_t m = 0; m < matching->matches; m++) {
        matched[matching->cluster[matching->match[m].a].batch] = true;
        matched[matching->cluster[matching->match[m].b].batch] = true;
    }
    return matched;
}

typedef struct {
    cp_match_score score;
    const void *context;
    float least;
    bool mutual;
} rule;

/* The first of the greatest among `count` values that are `stride` apart. */
static int32_t best_of(const float *value, int32_t count, int64_t stride)
{
    int32_t best = 0;
    for (int32_t i = 1; i < count; i++)
        best = value[i * stride] > value[best * stride] ? i : best;
    return best;
}

/* Matches clusters a[0] .. a[1] against b[0] .. b[1]. */
static void match_batches(cp_arena *arena, const rule *how, const int32_t *a, const int32_t *b,
                          cp_matching *found)
{
    const int32_t rows = a[1] - a[0], cols = b[1] - b[0];
    const int64_t count = (int64_t)rows * cols;
    cp_match *pair = CP_RAW(arena, cp_match, count);
    float *score = CP_RAW(arena, float, count);
    for (int64_t i = 0; i < count; i++) {
        pair[i] = (cp_match){a[0] + (int32_t)(i / cols), b[0] + (int32_t)(i % cols), NAN, NAN,
                             CP_BY_MARKERS};
        score[i] = how->score(how->context, &pair[i]);
    }
    for (int64_t i = 0; i < count; i++) {
        const int64_t r = i / cols, c = i % cols;
        if (score[i] > how->least && (!how->mutual || (best_of(score + r * cols, cols, 1) == c &&
                                                       best_of(score + c, rows, cols) == r)))
            cp_add_match(arena, found, pair[i]);
    }
    cp_release(pair);
    cp_release(score);
}

void cp_match_above(cp_arena *arena, cp_matching *matching, cp_match_score score,
                    const void *context, float least, bool mutual)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t batches = matching->batches.count;
    const int32_t *first = cp_first_clusters(scratch, matching);
    const rule how = {score, context, least, mutual};
    cp_matching *found = CP_NEW(scratch, cp_matching, batches);
#pragma omp parallel for schedule(dynamic) if (batches > 4)
    for (int64_t a = 0; a < batches; a++)
        for (int64_t b = a + 1; b < batches; b++)
            match_batches(scratch, &how, first + a, first + b, &found[a]);
    for (int64_t a = 0; a < batches; a++)
        for (int64_t m = 0; m < found[a].matches; m++)
            cp_add_match(arena, matching, found[a].match[m]);
    cp_arena_free(scratch);
}
