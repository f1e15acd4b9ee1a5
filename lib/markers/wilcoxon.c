#include "markers/wilcoxon.h"

#include "base/log.h"

#include <math.h>
#include <string.h>

#define ZERO_KEY 0x80000000u

/* Packed, since these fill nearly all the memory used. */
typedef struct __attribute__((packed)) {
    uint32_t key; /* orders as the value does */
    uint16_t group;
} entry;

/* One chunk's entries in the slab, by feature. */
typedef struct {
    uint32_t *start;
    entry *entries;
} piece;

typedef struct {
    cp_arena *arena;
    const int32_t *group;
    int64_t first, features;
    piece *pieces;
    int64_t filled;
} slab;

static uint32_t key_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value < 0 ? ~bits : bits | ZERO_KEY;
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

static void transpose_chunk(const cp_chunk *chunk, void *context)
{
    slab *s = context;
    const cp_sparse *x = &chunk->x;
    const int32_t *group = s->group + chunk->first;
    const int64_t first = s->first, last = first + s->features;
    /* Counted two places up, so that filling leaves each feature's start in its own place. */
    uint32_t *start = CP_NEW(s->arena, uint32_t, s->features + 2);
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t e = seek(x, r, first), end = seek(x, r, last); group[r] >= 0 && e < end; e++)
            start[x->index[e] - first + 2]++;
    for (int64_t f = 0; f < s->features; f++)
        start[f + 2] += start[f + 1];
    entry *entries = CP_RAW(s->arena, entry, start[s->features + 1]);
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t e = seek(x, r, first), end = seek(x, r, last); group[r] >= 0 && e < end; e++)
            entries[start[x->index[e] - first + 1]++] =
                (entry){key_of(x->value[e]), (uint16_t)group[r]};
#pragma omp critical(wilcoxon_pieces)
    s->pieces[s->filled++] = (piece){start, entries};
}

/* For sorting, an entry is one word: its key above its group. */
static uint32_t key_in(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

static int64_t gather_feature(const slab *s, int64_t feature, uint64_t *words)
{
    int64_t count = 0;
    for (int64_t i = 0; i < s->filled; i++) {
        /* The pieces lie far apart, so each would otherwise cost two cache misses. */
        const piece *p = &s->pieces[i], *soon = &s->pieces[CP_MIN(i + 8, s->filled - 1)];
        __builtin_prefetch(s->pieces[CP_MIN(i + 16, s->filled - 1)].start + feature);
        __builtin_prefetch(soon->entries + soon->start[feature]);
        __builtin_prefetch(soon->entries + soon->start[feature + 1]);
        const entry *end = p->entries + p->start[feature + 1];
        for (const entry *e = p->entries + p->start[feature]; e < end; e++) {
            words[count] = (uint64_t)e->key << 32 | e->group;
            count += e->key != ZERO_KEY;
        }
    }
    return count;
}

/* A radix sort by key. Returns whichever of the two arrays holds the result. */
static const uint64_t *sort_words(uint64_t *words, uint64_t *spare, int64_t count)
{
    enum { PASSES = 3, BITS = 11, BINS = 1 << BITS };
    uint32_t place[PASSES][BINS] = {{0}}, sum[PASSES] = {0};
    for (int64_t i = 0; i < count; i++)
        for (int p = 0; p < PASSES; p++)
            place[p][(key_in(words[i]) >> p * BITS) % BINS]++;
    for (int bin = 0; bin < BINS; bin++)
        for (int p = 0; p < PASSES; p++) {
            sum[p] += place[p][bin];
            place[p][bin] = sum[p] - place[p][bin];
        }
    for (int p = 0; p < PASSES; p++) {
        for (int64_t i = 0; i < count; i++)
            spare[place[p][(key_in(words[i]) >> p * BITS) % BINS]++] = words[i];
        uint64_t *sorted = spare;
        spare = words;
        words = sorted;
    }
    return words;
}

/* Adds up each group's ranks, measured from the middle rank, which makes the sum U - E U. Each
 * term is half a whole number, so the order of tied entries cannot change a bit. Returns the sum
 * of t^3 - t over ties of t cells. */
static double sum_ranks(const uint64_t *sorted, int64_t count, const cp_group_sums *sums,
                        double *excess)
{
    const double cells = sums->total->cells, zeros = cells - (double)count;
    int64_t negative = 0;
    while (negative < count && key_in(sorted[negative]) < ZERO_KEY)
        negative++;
    /* Every cell first gets the zeros' rank; an entry then adds its distance from that. */
    const double zero_rank = (double)negative + (zeros - cells) / 2;
    for (int32_t g = 0; g < sums->groups; g++)
        excess[g] = cp_sums_of(sums, g)->cells * zero_rank;
    double ties = zeros * (zeros * zeros - 1);
    for (int64_t from = 0, to = 0; from < count; from = to) {
        while (to < count && key_in(sorted[to]) == key_in(sorted[from]))
            to++;
        const double tied = (double)(to - from);
        const double rank = (double)from + (from < negative ? 0 : zeros) + (tied - cells) / 2;
        for (int64_t i = from; i < to; i++)
            excess[(uint16_t)sorted[i]] += rank - zero_rank;
        ties += tied * (tied * tied - 1);
    }
    return ties;
}

static double z_score(double excess, double inside, double cells, double ties)
{
    if (fabs(excess) <= 0.5)
        return 0;
    const double variance =
        inside * (cells - inside) / 12 * (cells + 1 - ties / (cells * (cells - 1)));
    return (excess - copysign(0.5, excess)) / sqrt(variance);
}

static void test_slab(const slab *s, const cp_group_sums *sums, double *z)
{
    const double cells = sums->total->cells;
#pragma omp parallel
    {
        uint64_t *words = CP_RAW(s->arena, uint64_t, (int64_t)cells);
        uint64_t *spare = CP_RAW(s->arena, uint64_t, (int64_t)cells);
        double *excess = CP_RAW(s->arena, double, sums->groups);
#pragma omp for schedule(dynamic, 16)
        for (int64_t f = 0; f < s->features; f++) {
            const int64_t count = gather_feature(s, f, words);
            if (count == 0)
                continue;
            const double ties = sum_ranks(sort_words(words, spare, count), count, sums, excess);
            for (int32_t g = 0; g < sums->groups; g++)
                z[g * sums->features + s->first + f] =
                    z_score(excess[g], cp_sums_of(sums, g)->cells, cells, ties);
        }
    }
}

static void count_entries(const cp_chunk *chunk, const void *context, double *entries)
{
    (void)context;
    for (int64_t e = 0; e < chunk->x.start[chunk->x.rows]; e++)
        entries[chunk->x.index[e]]++;
}

/* How many features fit the budget; at least one. */
static int64_t slab_width(const double *entries, int64_t features, int64_t chunks, double budget)
{
    int64_t width = 0;
    do
        budget -= entries[width++] * sizeof(entry) + (double)chunks * sizeof(uint32_t);
    while (budget > 0 && width < features);
    return width;
}

cp_status cp_wilcoxon(cp_arena *arena, const cp_rows *values, const int32_t *group,
                      const cp_group_sums *sums, int64_t budget, double **z)
{
    const int64_t features = sums->features;
    double *entries = CP_NEW(arena, double, features);
    if (sums->scale == CP_SIGNED_VALUES)
        CP_TRY(cp_rows_sum(values, count_entries, NULL, entries, features));
    else
        for (int64_t f = 0; f < features; f++)
            entries[f] = sums->total[f].expressed;

    *z = CP_NEW(arena, double, features * sums->groups);
    for (int64_t first = 0; first < features;) {
        slab s = {.arena = cp_arena_new(arena), .group = group, .first = first};
        s.features = slab_width(entries + first, features - first, values->chunks, (double)budget);
        s.pieces = CP_NEW(s.arena, piece, values->chunks);
        CP_TRY(cp_rows_each(values, transpose_chunk, &s));
        test_slab(&s, sums, *z);
        cp_arena_free(s.arena);
        first += s.features;
        cp_progress("ranking features", first, features);
    }
    cp_release(entries);
    return CP_OK;
}
