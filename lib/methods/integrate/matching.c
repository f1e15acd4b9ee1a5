#include "integrate/matching.h"

#include <math.h>
#include <stdlib.h>

cp_match cp_match_of(int32_t one, int32_t other, cp_match_evidence evidence)
{
    return (cp_match){CP_MIN(one, other),
                      CP_MAX(one, other),
                      evidence,
                      1,
                      NAN,
                      {NAN, NAN, NAN, NAN, NAN},
                      NAN,
                      NAN};
}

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

cp_matching cp_without_matches(const cp_matching *matching)
{
    return (cp_matching){
        .batches = matching->batches, .cluster = matching->cluster, .clusters = matching->clusters};
}

static int compare_matches(const void *one, const void *other, void *clusters)
{
    const cp_match *x = one, *y = other;
    const cp_batch_cluster *cluster = clusters;
    const int32_t order[] = {cluster[x->a].batch - cluster[y->a].batch,
                             cluster[x->b].batch - cluster[y->b].batch, x->a - y->a, x->b - y->b,
                             (x->probability < y->probability) - (x->probability > y->probability)};
    for (int i = 0; i < CP_LENGTH(order); i++)
        if (order[i])
            return order[i];
    return 0;
}

void cp_sort_matches(cp_matching *matching)
{
    cp_match *match = matching->match;
    if (!matching->matches)
        return;
    qsort_r(match, (size_t)matching->matches, sizeof *match, compare_matches, matching->cluster);
    int64_t kept = 1;
    for (int64_t m = 1; m < matching->matches; m++)
        if (match[m].a != match[kept - 1].a || match[m].b != match[kept - 1].b)
            match[kept++] = match[m];
    matching->matches = kept;
}

int64_t cp_end_of_batch_pair(const cp_matching *matching, int64_t first)
{
    const cp_batch_cluster *cluster = matching->cluster;
    const cp_match *match = matching->match;
    int64_t end = first;
    while (end < matching->matches &&
           cluster[match[end].a].batch == cluster[match[first].a].batch &&
           cluster[match[end].b].batch == cluster[match[first].b].batch)
        end++;
    return end;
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
