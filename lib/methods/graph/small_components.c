#include "graph/sets.h"
#include "graph/snn.h"

#include <stdbool.h>

/* Flags the points whose connected part has at most k points. A point with k edges is in none,
 * so the edges between two such points are not followed. */
static bool *find_small_components(cp_arena *arena, const cp_sparse *graph, int k, int64_t *count)
{
    const int64_t n = graph->rows;
    int32_t *parent = cp_identity(arena, n);
    int64_t *size = CP_NEW(arena, int64_t, n);
    for (int32_t i = 0; i < n; i++)
        if (graph->start[i + 1] - graph->start[i] < k)
            for (int64_t e = graph->start[i]; e < graph->start[i + 1]; e++)
                cp_sets_join(parent, i, graph->index[e]);
    for (int32_t i = 0; i < n; i++)
        size[cp_set_of(parent, i)] += graph->start[i + 1] - graph->start[i] < k ? 1 : k + 1;
    bool *stray = CP_RAW(arena, bool, n);
    for (int32_t i = 0; i < n; i++) {
        stray[i] = size[cp_set_of(parent, i)] <= k;
        *count += stray[i];
    }
    return stray;
}

static bool holds(const int32_t *list, int64_t length, int32_t item)
{
    int found = 0;
    for (int64_t i = 0; i < length; i++)
        found |= list[i] == item;
    return found;
}

static int count_shared(const cp_neighbours *neighbours, int32_t i, int32_t neighbour)
{
    const int64_t k = neighbours->k;
    const int32_t *own = neighbours->index + i * k, *other = neighbours->index + neighbour * k;
    int shared = 1 + holds(other, k, i);
    for (int64_t j = 0; j < k; j++)
        shared += holds(other, k, own[j]);
    return shared;
}

/* The missing edges from small components to their neighbours, each in the row of one of its ends.
 */
static cp_sparse missing_edges(cp_arena *arena, const cp_neighbours *neighbours,
                               const cp_sparse *graph, const bool *stray, int64_t strays)
{
    const int64_t n = graph->rows, k = neighbours->k;
    cp_sparse edges = cp_sparse_new(arena, n, n, strays * k);
    int64_t at = 0;
    for (int32_t i = 0; i < n; edges.start[++i] = at)
        for (int64_t e = i * k; stray[i] && e < (i + 1) * k; e++) {
            const int32_t j = neighbours->index[e];
            if (holds(graph->index + graph->start[i], graph->start[i + 1] - graph->start[i], j) ||
                (j < i && stray[j] && holds(neighbours->index + j * k, k, i)))
                continue;
            edges.index[at] = j;
            edges.value[at++] = (float)cp_jaccard(count_shared(neighbours, i, j), (int)k + 1);
        }
    return edges;
}

/* Merges sorted rows from the back, so that the graph grows in place. */
static void add_edges(cp_arena *arena, cp_sparse *graph, const cp_sparse *added)
{
    const int64_t n = graph->rows;
    int64_t at = graph->start[n] + added->start[n];
    graph->index = cp_resize(arena, graph->index, at, sizeof(int32_t));
    graph->value = cp_resize(arena, graph->value, at, sizeof(float));
    for (int64_t i = n - 1; i >= 0 && added->start[i + 1] > 0; i--) {
        int64_t old = graph->start[i + 1], fresh = added->start[i + 1];
        graph->start[i + 1] = at;
        while (old > graph->start[i] || fresh > added->start[i]) {
            const bool is_old =
                fresh == added->start[i] ||
                (old > graph->start[i] && graph->index[old - 1] > added->index[fresh - 1]);
            const cp_sparse *from = is_old ? graph : added;
            const int64_t e = is_old ? --old : --fresh;
            graph->index[--at] = from->index[e];
            graph->value[at] = from->value[e];
        }
    }
}

int64_t cp_link_small_components(cp_arena *arena, const cp_neighbours *neighbours, cp_sparse *graph)
{
    cp_arena *scratch = cp_arena_new(arena);
    int64_t strays = 0;
    const bool *stray = find_small_components(scratch, graph, neighbours->k, &strays);
    if (strays > 0) {
        cp_sparse edges = missing_edges(scratch, neighbours, graph, stray, strays);
        const cp_sparse mirrored = cp_sparse_transpose(scratch, &edges);
        cp_sparse_tidy(&edges);
        add_edges(scratch, &edges, &mirrored);
        add_edges(arena, graph, &edges);
    }
    cp_arena_free(scratch);
    return strays;
}
