/* The features are cut into buckets, each of which can be sorted in a core's own cache. A pass
 * over the matrix fills as many buckets as the budget allows. */
#include "markers/wilcoxon.h"

#include "base/log.h"
#include "linalg/moments.h"
#include "markers/ranks.h"

#include <math.h>
#include <stdatomic.h>

enum { BUCKET_ENTRIES = 1 << 16 }; /* a single feature may have more */

typedef struct {
    int group_bits;
    int32_t count;
    int32_t *first;  /* feature of each bucket, and one more */
    int64_t *before; /* room for the buckets before each, and one more */
    uint32_t *home;  /* for each feature: its bucket, ... */
    uint16_t *slot;  /* ... and its first slot there */
} bucketing;

/* The buckets of one pass. */
typedef struct {
    const bucketing *buckets;
    const int32_t *group;
    int32_t first, end;
    cp_ranked *entries;
    _Atomic int64_t *filled; /* for each of all the buckets: where its entries end */
} slab;

static bucketing cut_into_buckets(cp_arena *arena, const double *entries, int64_t features,
                                  int32_t groups, int64_t most)
{
    bucketing b = {.first = CP_NEW(arena, int32_t, features + 1),
                   .before = CP_NEW(arena, int64_t, features + 1),
                   .home = CP_RAW(arena, uint32_t, features),
                   .slot = CP_RAW(arena, uint16_t, features)};
    while (1 << b.group_bits < groups)
        b.group_bits++;
    for (int32_t f = 0; f < features; b.first[++b.count] = f) {
        int64_t size = 0, slot = 0;
        do {
            b.home[f] = (uint32_t)b.count;
            b.slot[f] = (uint16_t)slot;
            size += (int64_t)entries[f++];
            slot += 1 << b.group_bits;
        } while (f < features && slot < 1 << CP_SLOT_BITS && size + (int64_t)entries[f] <= most);
        b.before[b.count + 1] = b.before[b.count] + size;
    }
    return b;
}

/* The first of row r's entries whose column is not below `column`. */
static int64_t seek(const cp_sparse *x, int64_t r, int64_t column)
{
    int64_t low = x->start[r], high = x->start[r + 1];
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (x->index[middle] < column)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void split_chunk(const cp_chunk *chunk, void *context)
{
    const slab *s = context;
    const cp_sparse x = chunk->x;
    const int32_t *group = s->group + chunk->first;
    const int64_t first = s->buckets->first[s->first], last = s->buckets->first[s->end];
    const uint32_t *home = s->buckets->home, lowest = (uint32_t)s->first;
    const uint16_t *slot = s->buckets->slot;
    cp_ranked *restrict entries = s->entries;
    int64_t *restrict at = CP_NEW(NULL, int64_t, s->end - s->first);
    for (int64_t r = 0; r < x.rows; r++)
        for (int64_t e = seek(&x, r, first), end = seek(&x, r, last); group[r] >= 0 && e < end; e++)
            at[home[x.index[e]] - lowest] += x.value[e] != 0;
    for (int32_t b = 0; b < s->end - s->first; b++) {
        const int64_t count = at[b];
        at[b] = atomic_fetch_add_explicit(&s->filled[s->first + b], count, memory_order_relaxed);
        for (int64_t i = 0; i < count; i += 64 / sizeof *entries)
            __builtin_prefetch(entries + at[b] + i, 1, 2);
    }
    for (int64_t r = 0; r < x.rows; r++)
        for (int64_t e = seek(&x, r, first), end = seek(&x, r, last); group[r] >= 0 && e < end; e++)
            if (x.value[e] != 0)
                entries[at[home[x.index[e]] - lowest]++] =
                    (cp_ranked){cp_rank_key(x.value[e]), (uint16_t)(slot[x.index[e]] + group[r])};
    cp_release(at);
}

/* Brings the zeros into the leads. Every term is a whole number, so nothing is rounded. */
static void add_zeros(const cp_group_sums *sums, int64_t f, const int64_t *lead,
                      const int32_t *negative, double ties, const cp_ranking *out)
{
    const double cells = sums->total->cells, positives = sums->total[f].expressed;
    double negatives = 0;
    for (int32_t g = 0; g < sums->groups; g++)
        negatives += negative[g];
    const double zeros = cells - positives - negatives;
    out->ties[f] = ties + zeros * (zeros * zeros - 1);
    for (int32_t g = 0; g < sums->groups; g++) {
        const cp_sums *own = cp_sums_of(sums, g) + f;
        out->lead[g * sums->features + f] =
            (double)lead[g] + zeros * (own->expressed - negative[g]) +
            (own->cells - own->expressed - negative[g]) * (negatives - positives);
    }
}

static void rank_slab(const slab *s, const cp_group_sums *sums, const cp_ranking *out)
{
    const bucketing *buckets = s->buckets;
#pragma omp parallel for schedule(dynamic) if (s->end - s->first > 1)
    for (int32_t b = s->first; b < s->end; b++) {
        cp_arena *scratch = cp_arena_new(NULL);
        const int64_t from = buckets->before[b] - buckets->before[s->first];
        const int32_t first = buckets->first[b], end = buckets->first[b + 1];
        const cp_rank_sums ranks = cp_sum_ranks(scratch, s->entries + from, s->filled[b] - from,
                                                end - first, buckets->group_bits);
        for (int32_t f = first; f < end; f++)
            add_zeros(sums, f, ranks.lead + buckets->slot[f], ranks.negative + buckets->slot[f],
                      ranks.ties[f - first], out);
        cp_arena_free(scratch);
    }
}

cp_status cp_rank_exactly(cp_arena *arena, const cp_rows *values, const int32_t *group,
                          const cp_group_sums *sums, int64_t budget, cp_ranking *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t features = sums->features;
    double *entries = CP_NEW(scratch, double, features);
    if (sums->scale == CP_SIGNED_VALUES)
        CP_TRY(cp_column_entries(scratch, values, &entries));
    else
        for (int64_t f = 0; f < features; f++)
            entries[f] = sums->total[f].expressed;
    int64_t room = budget / (int64_t)sizeof(cp_ranked);
    const bucketing buckets =
        cut_into_buckets(scratch, entries, features, sums->groups, CP_MIN(room, BUCKET_ENTRIES));
    room = CP_MAX(CP_MIN(room, buckets.before[buckets.count]), values->rows);

    *out = (cp_ranking){CP_NEW(arena, double, features * sums->groups),
                        CP_NEW(arena, double, features)};
    slab s = {.buckets = &buckets,
              .group = group,
              .entries = CP_RAW(scratch, cp_ranked, room),
              .filled = CP_RAW(scratch, _Atomic int64_t, buckets.count)};
    for (; s.first < buckets.count; s.first = s.end) {
        const int64_t base = buckets.before[s.first];
        for (; s.end < buckets.count && buckets.before[s.end + 1] - base <= room; s.end++)
            atomic_init(&s.filled[s.end], buckets.before[s.end] - base);
        CP_TRY(cp_rows_each(values, split_chunk, &s));
        rank_slab(&s, sums, out);
        cp_progress("ranking features", buckets.first[s.end], features);
    }
    cp_arena_free(scratch);
    return CP_OK;
}

cp_rank_test cp_wilcoxon(const cp_ranking *ranking, const cp_group_sums *sums, int32_t group,
                         int64_t feature)
{
    const double cells = sums->total->cells, inside = cp_sums_of(sums, group)->cells;
    const double pairs = inside * (cells - inside);
    const double excess = ranking->lead[group * sums->features + feature] / 2;
    const double auc = pairs > 0 ? 0.5 + excess / pairs : 0.5;
    if (fabs(excess) <= 0.5)
        return (cp_rank_test){0, auc};
    const double variance =
        pairs / 12 * (cells + 1 - ranking->ties[feature] / (cells * (cells - 1)));
    return (cp_rank_test){(excess - copysign(0.5, excess)) / sqrt(variance), auc};
}
