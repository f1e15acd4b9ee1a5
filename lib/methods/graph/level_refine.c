#include "graph/level.h"

#include <math.h>

/* A part of a community, numbered after the node that it grew from. */
typedef struct {
    double mass;
    float outward; /* weight to the rest of the community; NaN until it is needed */
    int32_t size;
} piece;

/* One thread's work on one community. */
typedef struct {
    const cp_leiden_level *level;
    const int32_t *community;
    double mass;
    int32_t *part; /* level->nodes for every node outside the community */
    piece *pieces;
    cp_links links;
} refiner;

static bool is_well_connected(const refiner *r, int32_t part)
{
    piece *p = &r->pieces[part];
    if (isnan(p->outward))
        p->outward = cp_weight_inside(r->level, part, r->community);
    return p->outward >= r->level->penalty * p->mass * (r->mass - p->mass);
}

/* The well-connected part that gains the most by taking in the node, or the node's own. */
static int32_t choose_part(const refiner *r, int32_t node)
{
    const cp_links *l = &r->links;
    const double cost = r->level->penalty * r->level->mass[node];
    for (;;) {
        int32_t best = node;
        double best_gain = 0;
        for (int32_t i = 0; i < l->count; i++) {
            const int32_t p = l->touched[i];
            const double gain = l->weight[p] - cost * r->pieces[p].mass;
            best = gain > best_gain ? p : best;
            best_gain = CP_MAX(gain, best_gain);
        }
        if (best == node || is_well_connected(r, best))
            return best;
        l->weight[best] = 0;
    }
}

static void place_node(refiner *r, int32_t node)
{
    cp_links *l = &r->links;
    piece *own = &r->pieces[node];
    cp_add_links(l, r->level, node, r->part);
    own->outward = r->level->loose[node] - l->weight[r->level->nodes];
    l->weight[r->level->nodes] = 0;
    r->part[node] = is_well_connected(r, node) ? choose_part(r, node) : node;
    if (r->part[node] != node) {
        piece *host = &r->pieces[r->part[node]];
        host->mass += own->mass;
        host->outward += own->outward - 2 * l->weight[r->part[node]];
        host->size++;
    }
    cp_clear_links(l);
}

static void refine_community(refiner *r, const int32_t *node, int64_t count, int32_t *result)
{
    r->mass = 0;
    for (int64_t i = 0; i < count; i++) {
        r->pieces[node[i]] = (piece){r->level->mass[node[i]], NAN, 1};
        r->part[node[i]] = node[i];
        r->mass += r->level->mass[node[i]];
    }
    for (int64_t i = 0; i < count; i++) {
        cp_prefetch_edges(r->level, node[CP_MIN(i + 2, count - 1)]);
        if (r->pieces[node[i]].size == 1)
            place_node(r, node[i]);
    }
    for (int64_t i = 0; i < count; i++) {
        result[node[i]] = r->part[node[i]];
        r->part[node[i]] = r->level->nodes;
    }
}

int32_t *cp_level_refine(cp_arena *arena, const cp_leiden_level *level, const int32_t *order,
                         const int32_t *community)
{
    const int32_t n = level->nodes;
    int32_t *result = CP_RAW(arena, int32_t, n);
    cp_arena *scratch = cp_arena_new(arena);
    for (int32_t i = 0; i < n; i++)
        result[i] = community[order[i]];
    const cp_labels by_size = cp_labels_by_size(scratch, result, n);
    const cp_members members = cp_group_members(scratch, by_size.code, n, by_size.levels);
    for (int32_t i = 0; i < n; i++)
        members.item[i] = order[members.item[i]];
#pragma omp parallel if (level->threaded)
    {
        refiner r = {.level = level,
                     .community = community,
                     .part = CP_RAW(scratch, int32_t, n),
                     .pieces = CP_NEW(scratch, piece, n + 1),
                     .links = cp_new_links(scratch, n + 1)};
        for (int32_t v = 0; v < n; v++)
            r.part[v] = n;
#pragma omp for schedule(dynamic)
        for (int32_t c = 0; c < by_size.levels; c++)
            refine_community(&r, members.item + members.start[c], by_size.size[c], result);
    }
    cp_arena_free(scratch);
    return result;
}
