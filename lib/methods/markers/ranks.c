#include "markers/ranks.h"

enum { PASSES = 3, MOST_BINS = 1 << 11 };

/* For sorting, an entry is one word: its key, less the least key, above its slot. */
CP_INLINE uint32_t key_in(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

/* A radix sort by key, whose digits are no wider than the keys' range needs. */
CP_VECTORISED static const uint64_t *sort_entries(cp_arena *arena, const cp_ranked *entries,
                                                  int64_t count, uint32_t least, uint32_t most)
{
    const int bits = (32 - __builtin_clz((most - least) | 1) + PASSES - 1) / PASSES;
    const uint32_t last = (1U << bits) - 1;
    uint64_t *words = CP_RAW(arena, uint64_t, count), *spare = CP_RAW(arena, uint64_t, count);
    uint32_t place[PASSES][MOST_BINS] = {{0}}, sum[PASSES] = {0};
    for (int64_t i = 0; i < count; i++) {
        const uint32_t key = entries[i].key - least;
        words[i] = (uint64_t)key << 32 | entries[i].slot;
        for (int p = 0; p < PASSES; p++)
            place[p][key >> p * bits & last]++;
    }
    for (uint32_t bin = 0; bin <= last; bin++)
        for (int p = 0; p < PASSES; p++) {
            sum[p] += place[p][bin];
            place[p][bin] = sum[p] - place[p][bin];
        }
    for (int p = 0; p < PASSES; p++) {
        for (int64_t i = 0; i < count; i++)
            spare[place[p][key_in(words[i]) >> p * bits & last]++] = words[i];
        uint64_t *sorted = spare;
        spare = words;
        words = sorted;
    }
    return words;
}

/* Where a walk through the sorted entries stands in one feature. */
typedef struct {
    uint32_t key;
    int32_t passed; /* entries so far that have another key */
    int64_t seen;   /* all entries so far */
} walker;

/* Takes in an entry, and returns how many of another key came before it. There is no branch, as
 * ties are too irregular to predict. */
CP_INLINE int32_t pass(walker *w, uint32_t key)
{
    w->passed += ((int32_t)w->seen - w->passed) & -(int32_t)(key != w->key);
    w->key = key;
    w->seen++;
    return w->passed;
}

CP_VECTORISED static void walk_both_ways(cp_arena *arena, const uint64_t *sorted, int64_t count,
                                         int64_t features, int group_bits, const cp_rank_sums *out)
{
    walker *restrict up = CP_NEW(arena, walker, features);
    walker *restrict down = CP_NEW(arena, walker, features);
    int64_t *restrict lead = out->lead;
    double *restrict ties = out->ties;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t rising = sorted[i], falling = sorted[count - 1 - i];
        const int feature = (uint16_t)rising >> group_bits;
        const int32_t below = pass(&up[feature], key_in(rising));
        const int64_t tied = up[feature].seen - below;
        ties[feature] += (double)(3 * tied * (tied - 1)); /* these add up to t^3 - t */
        lead[(uint16_t)rising] += below;
        lead[(uint16_t)falling] -= pass(&down[(uint16_t)falling >> group_bits], key_in(falling));
    }
}

cp_rank_sums cp_sum_ranks(cp_arena *arena, const cp_ranked *entries, int64_t count,
                          int64_t features, int group_bits)
{
    const int64_t slots = features << group_bits;
    const cp_rank_sums out = {CP_NEW(arena, int64_t, slots), CP_NEW(arena, int32_t, slots),
                              CP_NEW(arena, double, features)};
    uint32_t least = UINT32_MAX, most = 0;
    for (int64_t i = 0; i < count; i++) {
        least = CP_MIN(least, entries[i].key);
        most = CP_MAX(most, entries[i].key);
    }
    const uint64_t *sorted = sort_entries(arena, entries, count, least, most);
    for (int64_t i = 0; i < count && key_in(sorted[i]) + least < cp_rank_key(0); i++)
        out.negative[(uint16_t)sorted[i]]++;
    walk_both_ways(arena, sorted, count, features, group_bits, &out);
    return out;
}
