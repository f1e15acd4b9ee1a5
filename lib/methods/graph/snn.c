#include "graph/snn.h"

#include "base/names.h"

#include <string.h>

enum { TILE = 512 };

/* One thread's count of the neighbours that a point shares with each other point. */
typedef struct {
    int64_t points;
    uint16_t *tally; /* a count is what stands above `base`, so that no row has to clear it */
    int base;
    cp_arena *arena;
    int32_t *linked;
    bool *reached;
    int64_t linked_room, reached_room;
    uint64_t *bits, *words; /* a bit for each point, and one for each word of those */
    bool *filled;           /* for each of `words` */
} counter;

/* The edges of TILE rows, until the size of the whole graph is known. */
typedef struct {
    int32_t *index;
    uint16_t *shared;
} tile;

/* True if k points of lower index lie exactly on point i. */
static bool is_surplus(const cp_neighbours *neighbours, int64_t i)
{
    const int64_t last = (i + 1) * neighbours->k - 1;
    return neighbours->distance[last] == 0 && neighbours->index[last] < i;
}

/* For each point, those whose neighbourhood holds it. */
static cp_members find_holders(cp_arena *arena, const cp_neighbours *neighbours, bool with_surplus)
{
    const int64_t n = neighbours->rows, k = neighbours->k;
    int64_t *start = CP_NEW(arena, int64_t, n + 1);
    for (int64_t i = 0; i < n; i++)
        start[i + 1] = start[i] + (with_surplus || !is_surplus(neighbours, i) ? k + 1 : 0);
    const cp_sparse held = {n, n, start, CP_RAW(arena, int32_t, start[n]), NULL};
#pragma omp parallel for if (n > 8L * TILE)
    for (int32_t i = 0; i < n; i++)
        if (start[i + 1] > start[i]) {
            memcpy(held.index + start[i], neighbours->index + i * k, (size_t)k * sizeof(int32_t));
            held.index[start[i] + k] = i;
        }
    const cp_sparse holders = cp_sparse_transpose(arena, &held);
    cp_release(held.index);
    cp_release(start);
    return (cp_members){holders.start, holders.index};
}

/* Keeps of c->linked those that stand in it `least` times or more, once each, and counts them.
 * Nothing in the first loop waits for a tally, so that many are fetched at once. */
static int64_t keep_reaching(counter *c, int64_t count, int least)
{
    c->reached = cp_reserve(c->arena, c->reached, &c->reached_room, count, sizeof(bool));
    const int base = c->base;
    uint16_t *tally = c->tally;
    int32_t *linked = c->linked;
    bool *reached = c->reached;
#pragma GCC unroll 4
    for (int64_t e = 0; e < count; e++) {
        const int times = CP_MAX(tally[linked[e]], base) + 1;
        tally[linked[e]] = (uint16_t)times;
        reached[e] = times == base + least;
    }
    int64_t kept = 0;
    for (const bool *at = reached; (at = memchr(at, 1, (size_t)(reached + count - at))); at++)
        linked[kept++] = linked[at - reached];
    return kept;
}

/* Lists in c->linked the points that share at least `least` with point i, and counts them. */
static int64_t count_shared(counter *c, const cp_neighbours *neighbours, const cp_members *holders,
                            int64_t i, int least)
{
    const int k = neighbours->k;
    c->base += k + 1;
    if (c->base + k + 1 > UINT16_MAX) {
        memset(c->tally, 0, (size_t)c->points * sizeof *c->tally);
        c->base = 0;
    }
    const int32_t *near = neighbours->index + i * k;
    /* The lists lie far apart, so they are asked for a point ahead, and their places two. */
    for (int j = 0; j < k && i + 2 < c->points; j++) {
        const int64_t *next = holders->start + near[k + j];
        for (int64_t e = next[0]; e < next[1]; e += 16)
            __builtin_prefetch(holders->item + e, 0, 2);
        __builtin_prefetch(holders->start + near[2 * k + j]);
    }

    int64_t met = 0;
    for (int j = 0; j <= k; j++) {
        const int64_t *list = holders->start + (j < k ? near[j] : i), size = list[1] - list[0];
        c->linked = cp_reserve(c->arena, c->linked, &c->linked_room, met + size, sizeof(int32_t));
        memcpy(c->linked + met, holders->item + list[0], (size_t)size * sizeof(int32_t));
        met += size;
    }
    return keep_reaching(c, met, least);
}

/* Writes the first `count` of c->linked in rising order, but for `self`, by way of the bitmap.
 * Returns how many. */
static int64_t write_row(counter *c, int64_t count, int64_t self, int32_t *index, uint16_t *shared)
{
    for (int64_t e = 0; e < count; e++) {
        const uint32_t other = (uint32_t)c->linked[e];
        c->bits[other / 64] |= 1ULL << other % 64;
        c->words[other / 4096] |= 1ULL << other / 64 % 64;
        c->filled[other / 4096] = true;
    }
    int64_t written = 0;
    const bool *end = c->filled + c->points / 4096 + 1;
    for (bool *at = c->filled; (at = memchr(at, 1, (size_t)(end - at))); *at++ = false)
        for (const int64_t top = at - c->filled; c->words[top];
             c->words[top] &= c->words[top] - 1) {
            const int64_t word = top * 64 + __builtin_ctzll(c->words[top]);
            for (; c->bits[word]; c->bits[word] &= c->bits[word] - 1) {
                const int64_t other = word * 64 + __builtin_ctzll(c->bits[word]);
                index[written] = (int32_t)other;
                shared[written] = (uint16_t)(c->tally[other] - c->base);
                written += other != self;
            }
        }
    return written;
}

/* Fills the tiles, and length[i] with the number of edges of point i. */
static void link_points(cp_arena *arena, const cp_neighbours *neighbours, int least, tile *tiles,
                        int64_t *length)
{
    const int64_t n = neighbours->rows;
    bool any_surplus = false;
    for (int64_t i = 0; i < n; i++)
        any_surplus |= is_surplus(neighbours, i);
    const cp_members all = find_holders(arena, neighbours, true);
    const cp_members core = any_surplus ? find_holders(arena, neighbours, false) : all;
#pragma omp parallel if (n > TILE)
    {
        counter c = {.points = n,
                     .tally = CP_NEW(arena, uint16_t, n),
                     .arena = arena,
                     .filled = CP_NEW(arena, bool, n / 4096 + 1),
                     .bits = CP_NEW(arena, uint64_t, n / 64 + 1),
                     .words = CP_NEW(arena, uint64_t, n / 4096 + 1)};
        tile open = {0};
        int64_t index_room = 0, shared_room = 0;
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < n; first += TILE) {
            int64_t size = 0;
            for (int64_t i = first; i < CP_MIN(first + TILE, n); i++) {
                const cp_members *holders = is_surplus(neighbours, i) ? &core : &all;
                const int64_t count = count_shared(&c, neighbours, holders, i, least);
                const int64_t room = size + count + 1;
                open.index = cp_reserve(arena, open.index, &index_room, room, sizeof(int32_t));
                open.shared = cp_reserve(arena, open.shared, &shared_room, room, sizeof(uint16_t));
                length[i] = write_row(&c, count, i, open.index + size, open.shared + size);
                size += length[i];
            }
            tiles[first / TILE] = (tile){CP_COPY(arena, int32_t, open.index, size),
                                         CP_COPY(arena, uint16_t, open.shared, size)};
        }
    }
}

cp_sparse cp_snn(cp_arena *arena, const cp_neighbours *neighbours, double prune)
{
    const int64_t n = neighbours->rows;
    const int size = neighbours->k + 1;
    if (size == 1)
        return cp_sparse_new(arena, n, n, 0);

    cp_arena *scratch = cp_arena_new(arena);
    float *weight = CP_RAW(scratch, float, size + 1);
    int least = 1;
    for (int shared = 1; shared <= size; shared++) {
        weight[shared] = (float)cp_jaccard(shared, size);
        least += cp_jaccard(shared, size) < prune;
    }
    tile *tiles = CP_NEW(scratch, tile, n / TILE + 1);
    int64_t *start = CP_NEW(arena, int64_t, n + 1);
    link_points(scratch, neighbours, least, tiles, start + 1);
    for (int64_t i = 0; i < n; i++)
        start[i + 1] += start[i];

    const cp_sparse graph = {n, n, start, CP_RAW(arena, int32_t, start[n]),
                             CP_RAW(arena, float, start[n])};
#pragma omp parallel for schedule(dynamic) if (n > 8L * TILE)
    for (int64_t first = 0; first < n; first += TILE) {
        const tile *t = &tiles[first / TILE];
        const int64_t offset = start[first], count = start[CP_MIN(first + TILE, n)] - offset;
        for (int64_t e = 0; e < count; e++) {
            graph.index[offset + e] = t->index[e];
            graph.value[offset + e] = weight[t->shared[e]];
        }
        cp_release(t->index);
        cp_release(t->shared);
    }
    cp_arena_free(scratch);
    return graph;
}

int cp_snn_neighbours_for(int64_t points)
{
    const int64_t least = 5, points_for_a_neighbour = 12;
    return (int)CP_MIN(CP_SNN_NEIGHBOURS, CP_MAX(least, points / points_for_a_neighbour));
}
