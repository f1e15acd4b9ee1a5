#include "integrate/rematch.h"

#include "base/order.h"
#include "integrate/pairing.h"

#include <math.h>

enum { ROUNDS = 2 };

/* Squared distances, in units of the clusters' spread. */
#define SURELY_SAME 0.15   /* nothing speaks against a pair this close */
#define WITHIN 0.3         /* one cluster lies within another */
#define DISTINCT 0.7       /* two clusters of a batch are not halves of one type */
#define FARTHEST_NEAR 1.0  /* past this, a match needs markers */
#define FARTHEST_CLEAR 4.0 /* no neighbour counts as farther */
#define CONTRADICTION 4.5

#define SMALL_BESIDE_GAP 0.25 /* as a share of the batches' usual gap */
#define COVERED 4             /* in units of a cluster's variance towards the other */

#define CLEARLY_NEAREST 0.5 /* as a share of the distance to a cluster's nearest neighbour */
#define SLIDE 0.7           /* see cp_cloud_slide */

typedef struct {
    const cp_clouds *clouds;
    const bool *linked; /* for each batch: it has a match */
} survey;

static double relative_distance(const cp_clouds *clouds, int32_t p, int32_t q)
{
    return cp_cloud_distance(clouds, p, q) / cp_cloud_scale(clouds, p, q);
}

static void find_nearest(const cp_batch_pair *pair, const void *context)
{
    const survey *all = context;
    const cp_clouds *clouds = all->clouds;
    if (!all->linked[pair->batch[0]] || !all->linked[pair->batch[1]])
        return;
    const int32_t cols = pair->count[1], count = pair->count[0] * cols;
    float *score = CP_RAW(pair->arena, float, count);
    for (int32_t i = 0; i < count; i++) {
        const int32_t p = pair->first[0] + i / cols, q = pair->first[1] + i % cols;
        score[i] = -INFINITY;
        if (clouds->cluster[p].confident && clouds->cluster[q].confident)
            score[i] = -cp_squared_distance(cp_row(&clouds->shifted, p),
                                            cp_row(&clouds->shifted, q), clouds->shifted.cols);
    }
    for (int32_t i = 0; i < count; i++)
        if (isfinite(score[i]) && cp_is_mutual_best(pair, score, i / cols, i % cols))
            cp_add_match(
                pair->store, pair->found,
                cp_match_of(pair->first[0] + i / cols, pair->first[1] + i % cols, CP_BY_NEARNESS));
}

/* The most that a batch effect may differ between types. It grows with the shift between the two
 * batches, and faster than in proportion: where they hardly differ, little is lost by doubt. */
static double greatest_interaction(const cp_clouds *clouds, int32_t p, int32_t q)
{
    const double least = 0.35, growth = 20, most_multiple = 16;
    const cp_dense *shifts = &clouds->shift;
    const double scale = cp_cloud_scale(clouds, p, q);
    const double shift =
        cp_squared_distance(cp_row(shifts, clouds->cluster[p].batch),
                            cp_row(shifts, clouds->cluster[q].batch), shifts->cols);
    return fmax(least * scale, shift * fmin(most_multiple, growth * shift / scale));
}

static bool is_plausible(const cp_clouds *clouds, const cp_match *match)
{
    const int32_t p = match->a, q = match->b;
    const double scale = cp_cloud_scale(clouds, p, q), distance = cp_cloud_distance(clouds, p, q);
    const double gap = fmax(clouds->usual_gap[clouds->cluster[p].batch],
                            clouds->usual_gap[clouds->cluster[q].batch]);
    const double clearance =
        fmin(fmin(clouds->clearance[p], clouds->clearance[q]), FARTHEST_CLEAR * scale);
    const bool clear = distance < CLEARLY_NEAREST * clearance;
    const bool near =
        distance < FARTHEST_NEAR * scale && (clear || distance < SMALL_BESIDE_GAP * gap);
    if (distance < SURELY_SAME * scale)
        return true;
    if ((match->evidence == CP_BY_NEARNESS && !near) ||
        distance > greatest_interaction(clouds, p, q))
        return false;
    return clear || cp_cloud_slide(clouds, p, q) < SLIDE;
}

/* Clusters that are chained by accepted matches. Each group is a ring through `next`. */
typedef struct {
    int32_t *group, *next, *size;
} chains;

/* Joins the groups of p and q, unless that would put distinct clusters of one batch together. */
static bool join(const cp_clouds *clouds, chains *all, int32_t p, int32_t q)
{
    const bool smaller = all->size[all->group[p]] <= all->size[all->group[q]];
    const int32_t from = all->group[smaller ? p : q], into = all->group[smaller ? q : p];
    if (from == into)
        return true;
    for (int32_t i = 0, c = from; i < all->size[from]; i++, c = all->next[c]) {
        const int32_t *own = clouds->first + clouds->cluster[c].batch;
        for (int32_t o = own[0]; o < own[1]; o++)
            if (all->group[o] == into && relative_distance(clouds, c, o) > DISTINCT)
                return false;
    }
    for (int32_t i = 0, c = from; i < all->size[from]; i++, c = all->next[c])
        all->group[c] = into;
    const int32_t after = all->next[into];
    all->next[into] = all->next[from];
    all->next[from] = after;
    all->size[into] += all->size[from];
    return true;
}

/* The closest candidates have the first claim. */
static cp_matching vet(cp_arena *arena, const cp_clouds *clouds, cp_matching *candidates)
{
    const int64_t count = candidates->clusters;
    chains all = {CP_RAW(arena, int32_t, count), CP_RAW(arena, int32_t, count),
                  CP_RAW(arena, int32_t, count)};
    for (int32_t c = 0; c < count; c++) {
        all.group[c] = all.next[c] = c;
        all.size[c] = 1;
    }
    double *distance = CP_RAW(arena, double, candidates->matches);
    for (int64_t m = 0; m < candidates->matches; m++) {
        distance[m] = relative_distance(clouds, candidates->match[m].a, candidates->match[m].b);
        candidates->match[m].distance = (float)sqrt(distance[m]);
    }
    const int32_t *order = cp_order(arena, distance, candidates->matches);
    cp_matching accepted = cp_without_matches(candidates);
    for (int64_t i = 0; i < candidates->matches; i++) {
        const cp_match *match = &candidates->match[order[i]];
        if (is_plausible(clouds, match) && join(clouds, &all, match->a, match->b))
            cp_add_match(arena, &accepted, *match);
    }
    return accepted;
}

static void drop_contradictions(cp_arena *arena, cp_matching *matching)
{
    int32_t *count = CP_NEW(arena, int32_t, matching->batches.count);
    bool *doubted = CP_NEW(arena, bool, matching->batches.count);
    for (int64_t i = 0; i < 2 * matching->matches; i++) {
        const cp_match *match = &matching->match[i / 2];
        const int32_t b = matching->cluster[i % 2 ? match->b : match->a].batch;
        count[b]++;
        doubted[b] |= match->distance * match->distance > CONTRADICTION;
    }
    int64_t kept = 0;
    for (int64_t m = 0; m < matching->matches; m++) {
        const int32_t a = matching->cluster[matching->match[m].a].batch;
        const int32_t b = matching->cluster[matching->match[m].b].batch;
        if (!(doubted[a] && count[a] == 2) && !(doubted[b] && count[b] == 2))
            matching->match[kept++] = matching->match[m];
    }
    matching->matches = kept;
}

static void add_inclusions(cp_arena *arena, const cp_clouds *clouds, cp_matching *matching)
{
    const int32_t *degree = cp_match_degrees(arena, matching);
    const bool *linked = cp_matched_batches(arena, matching);
    for (int32_t p = 0; p < matching->clusters; p++) {
        const int32_t batch = clouds->cluster[p].batch;
        int32_t best = -1;
        double least = INFINITY;
        for (int32_t q = 0; !degree[p] && linked[batch] && q < matching->clusters; q++) {
            const cp_batch_cluster *other = &clouds->cluster[q];
            if (other->batch == batch || !other->confident || !linked[other->batch])
                continue;
            const double distance = cp_cloud_distance(clouds, p, q);
            best = distance < least ? q : best;
            least = fmin(least, distance);
        }
        if (best < 0)
            continue;
        const double scale = cp_cloud_scale(clouds, p, best),
                     small = SMALL_BESIDE_GAP * clouds->usual_gap[batch];
        cp_match match = cp_match_of(p, best, CP_BY_INCLUSION);
        match.distance = (float)sqrt(least / scale);
        if (least < fmin(fmax(WITHIN * scale, small), FARTHEST_NEAR * scale) ||
            least < COVERED * cp_cloud_extent(clouds, best, p))
            cp_add_match(arena, matching, match);
    }
}

void cp_rematch(cp_arena *arena, cp_clouds *clouds, int partners, cp_matching *matching)
{
    const cp_matching given = *matching;
    for (int round = 0; round < ROUNDS && matching->matches; round++) {
        cp_shift_clouds(arena, clouds, matching);
        cp_matching candidates = cp_without_matches(&given);
        for (int64_t m = 0; m < given.matches; m++)
            cp_add_match(arena, &candidates, given.match[m]);
        const survey all = {clouds, cp_matched_batches(arena, matching)};
        cp_compare_batches(arena, &candidates, partners, find_nearest, &all);
        *matching = vet(arena, clouds, &candidates);
    }
    drop_contradictions(arena, matching);
    add_inclusions(arena, clouds, matching);
    cp_sort_matches(matching);
}
