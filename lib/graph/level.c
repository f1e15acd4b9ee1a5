#include "graph/level.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    /* With this many nodes to visit, batches of them choose their moves side by side, against
     * the state before the batch. A batch is a small random share, so few neighbours meet in it. */
    LEAST_BATCHED = 8192,
    BATCHES = 32,
    MOST_BATCHED_ROUNDS = 20, /* single moves always end; batched ones might swap for ever */
    MERGE_TILE = 128,
    ALONE = -1, /* as a destination: a new community */
};

/* The weight from one node to each group that it touches. */
typedef struct {
    float *weight; /* zero between uses */
    int32_t *touched;
    int32_t count;
} links;

typedef struct {
    int32_t to;
    float gained; /* weight to the new community less that to the old */
} move;

typedef struct {
    const cp_level *level;
    int32_t *community;
    double *mass; /* of each community */
    int32_t *size;
    int32_t *unused, unused_count; /* numbers that no community has */
    int32_t *moved, moved_count;   /* in this round */
} mover;

static links new_links(cp_arena *arena, int32_t groups)
{
    return (links){CP_NEW(arena, float, groups), CP_RAW(arena, int32_t, groups + 1), 0};
}

CP_INLINE void add_links(links *l, const cp_level *level, int32_t node, const int32_t *group)
{
    int32_t count = l->count;
    for (int64_t e = level->start[node], end = level->end[node]; e < end; e++) {
        const int32_t g = group[level->index[e]];
        const float before = l->weight[g];
        l->touched[count] = g;
        count += before <= 0;
        l->weight[g] = before + level->weight[e];
    }
    l->count = count;
}

CP_INLINE void prefetch_edges(const cp_level *level, int32_t node)
{
    for (int64_t e = level->start[node]; e < level->end[node]; e += 16) {
        __builtin_prefetch(level->index + e);
        __builtin_prefetch(level->weight + e);
    }
}

CP_VECTORISED static float weight_inside(const cp_level *level, int32_t node, const int32_t *group)
{
    const int32_t own = group[node], *index = level->index + level->start[node];
    const int32_t count = (int32_t)(level->end[node] - level->start[node]);
    const float *weight = level->weight + level->start[node];
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int32_t e = 0; e < count; e++)
        sum += weight[e] * (float)(group[index[e]] == own);
    return sum;
}

/* Moves must beat this share of the node's weight, which rounding cannot. */
static double least_gain(const cp_level *level, int32_t node)
{
    return 1e-5 * level->loose[node];
}

static move choose_move(const mover *m, int32_t node, links *l)
{
    const cp_level *level = m->level;
    const int32_t own = m->community[node];
    const double cost = level->penalty * level->mass[node];
    const double own_cost = cost * (m->mass[own] - level->mass[node]);
    move best = {own, 0};
    if (m->size[own] > 8) { /* most settled nodes hold more here than in all others together */
        const float inside = weight_inside(level, node, m->community);
        if (inside - own_cost >= level->loose[node] - inside)
            return best;
    }
    add_links(l, level, node, m->community);
    const float inside = l->weight[own];
    double best_gain = inside - own_cost + least_gain(level, node);
    if (best_gain < 0 && m->size[own] > 1) {
        best = (move){ALONE, -inside};
        best_gain = 0;
    }
    for (; l->count > 0; l->count--) {
        const int32_t c = l->touched[l->count - 1];
        const double gain = l->weight[c] - cost * m->mass[c];
        if (gain > best_gain && c != own) {
            best = (move){c, l->weight[c] - inside};
            best_gain = gain;
        }
        l->weight[c] = 0;
    }
    return best;
}

/* Makes the move if it still gains, now that the rest of its batch may have moved. */
static void make_move(mover *m, int32_t node, move chosen)
{
    const int32_t from = m->community[node];
    if (chosen.to == from || (chosen.to == ALONE ? m->size[from] == 1 : m->size[chosen.to] == 0))
        return;
    const double mass = m->level->mass[node];
    const double joined = chosen.to == ALONE ? 0 : m->mass[chosen.to];
    if (chosen.gained <= m->level->penalty * mass * (joined - m->mass[from] + mass))
        return;
    const int32_t to = chosen.to == ALONE ? m->unused[--m->unused_count] : chosen.to;
    m->mass[to] = joined + mass;
    m->size[to]++;
    m->mass[from] -= mass;
    if (--m->size[from] == 0)
        m->unused[m->unused_count++] = from;
    m->community[node] = to;
    m->moved[m->moved_count++] = node;
}

static void move_singly(mover *m, const int32_t *visit, int32_t count, links *l)
{
    for (int32_t i = 0; i < count; i++) {
        prefetch_edges(m->level, visit[CP_MIN(i + 2, count - 1)]);
        make_move(m, visit[i], choose_move(m, visit[i], l));
    }
}

static void move_in_batches(cp_arena *arena, mover *m, const int32_t *visit, int32_t count,
                            const links *each_thread)
{
    const int32_t batch = count / BATCHES + 1;
    move *chosen = CP_RAW(arena, move, batch);
    for (int32_t first = 0; first < count; first += batch) {
        const int32_t size = CP_MIN(batch, count - first), *node = visit + first;
#pragma omp parallel if (m->level->threaded)
        {
            links l = each_thread[omp_get_thread_num()];
#pragma omp for schedule(dynamic, 64) nowait
            for (int32_t i = 0; i < size; i++) {
                prefetch_edges(m->level, node[CP_MIN(i + 2, size - 1)]);
                chosen[i] = choose_move(m, node[i], &l);
            }
        }
        for (int32_t i = 0; i < size; i++)
            make_move(m, node[i], chosen[i]);
    }
    cp_release(chosen);
}

/* Lists, in `order`, the nodes that saw a neighbour move to a community not their own. */
static int32_t list_disturbed(const mover *m, const int32_t *order, bool *flag, int32_t *visit)
{
    const cp_level *level = m->level;
    const bool all = m->moved_count > level->nodes / 8; /* cheaper than finding out */
    memset(flag, all, (size_t)level->nodes);
    for (int32_t i = 0; i < m->moved_count && !all; i++) {
        const int32_t node = m->moved[i];
        for (int64_t e = level->start[node], end = level->end[node]; e < end; e++)
            flag[level->index[e]] |= m->community[level->index[e]] != m->community[node];
    }
    int32_t count = 0;
    for (int32_t i = 0; i < level->nodes; i++) {
        visit[count] = order[i];
        count += flag[order[i]];
    }
    return count;
}

void cp_level_move(cp_arena *arena, const cp_level *level, const int32_t *order, int32_t *community)
{
    const int32_t n = level->nodes;
    cp_arena *scratch = cp_arena_new(arena);
    mover m = {.level = level,
               .community = community,
               .mass = CP_NEW(scratch, double, n),
               .size = CP_NEW(scratch, int32_t, n),
               .unused = CP_RAW(scratch, int32_t, n),
               .moved = CP_RAW(scratch, int32_t, n)};
    for (int32_t node = 0; node < n; node++) {
        m.mass[community[node]] += level->mass[node];
        m.size[community[node]]++;
    }
    for (int32_t c = 0; c < n; c++)
        if (m.size[c] == 0)
            m.unused[m.unused_count++] = c;
    const int threads = level->threaded ? omp_get_max_threads() : 1;
    links *each_thread = CP_RAW(scratch, links, threads);
    for (int t = 0; t < threads; t++)
        each_thread[t] = new_links(scratch, n);

    int32_t *visit = CP_COPY(scratch, int32_t, order, n);
    bool *flag = CP_RAW(scratch, bool, n);
    for (int32_t round = 0, count = n; count > 0; round++) {
        m.moved_count = 0;
        if (level->threaded && count >= LEAST_BATCHED && round < MOST_BATCHED_ROUNDS)
            move_in_batches(scratch, &m, visit, count, each_thread);
        else
            move_singly(&m, visit, count, each_thread);
        count = list_disturbed(&m, order, flag, visit);
    }
    cp_arena_free(scratch);
}

/* A part of a community, numbered after the node that it grew from. */
typedef struct {
    double mass;
    float outward; /* weight to the rest of the community; NaN until it is needed */
    int32_t size;
} piece;

/* One thread's work on one community. */
typedef struct {
    const cp_level *level;
    const int32_t *community;
    double mass;
    int32_t *part; /* level->nodes for every node outside the community */
    piece *pieces;
    links links;
} refiner;

static bool is_well_connected(const refiner *r, int32_t part)
{
    piece *p = &r->pieces[part];
    if (isnan(p->outward))
        p->outward = weight_inside(r->level, part, r->community);
    return p->outward >= r->level->penalty * p->mass * (r->mass - p->mass);
}

/* The well-connected part that gains the most by taking in the node, or the node's own. */
static int32_t choose_part(const refiner *r, int32_t node)
{
    const links *l = &r->links;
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
    links *l = &r->links;
    piece *own = &r->pieces[node];
    add_links(l, r->level, node, r->part);
    own->outward = r->level->loose[node] - l->weight[r->level->nodes];
    l->weight[r->level->nodes] = 0;
    r->part[node] = is_well_connected(r, node) ? choose_part(r, node) : node;
    if (r->part[node] != node) {
        piece *host = &r->pieces[r->part[node]];
        host->mass += own->mass;
        host->outward += own->outward - 2 * l->weight[r->part[node]];
        host->size++;
    }
    while (l->count > 0)
        l->weight[l->touched[--l->count]] = 0;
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
        prefetch_edges(r->level, node[CP_MIN(i + 2, count - 1)]);
        if (r->pieces[node[i]].size == 1)
            place_node(r, node[i]);
    }
    for (int64_t i = 0; i < count; i++) {
        result[node[i]] = r->part[node[i]];
        r->part[node[i]] = r->level->nodes;
    }
}

int32_t *cp_level_refine(cp_arena *arena, const cp_level *level, const int32_t *order,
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
                     .links = new_links(scratch, n + 1)};
        for (int32_t v = 0; v < n; v++)
            r.part[v] = n;
#pragma omp for schedule(dynamic)
        for (int32_t c = 0; c < by_size.levels; c++)
            refine_community(&r, members.item + members.start[c], by_size.size[c], result);
    }
    cp_arena_free(scratch);
    return result;
}

cp_level cp_level_merge(cp_arena *arena, const cp_level *level, const int32_t *part, int32_t parts)
{
    const cp_members members = cp_group_members(arena, part, level->nodes, parts);
    int64_t *start = CP_NEW(arena, int64_t, parts + 1), *end = CP_RAW(arena, int64_t, parts);
    double *mass = CP_NEW(arena, double, parts);
    for (int32_t v = 0; v < level->nodes; v++) {
        start[part[v] + 1] += level->end[v] - level->start[v];
        mass[part[v]] += level->mass[v];
    }
    for (int32_t p = 0; p < parts; p++)
        start[p + 1] = start[p] + CP_MIN(start[p + 1], parts);
    /* Each tile packs its rows at the front of room enough for the worst case. The pages that
     * it leaves untouched cost nothing. */
    int32_t *index = CP_RAW(arena, int32_t, start[parts]);
    float *weight = CP_RAW(arena, float, start[parts]), *loose = CP_NEW(arena, float, parts);
#pragma omp parallel if (level->threaded)
    {
        links l = new_links(arena, parts);
#pragma omp for schedule(dynamic)
        for (int32_t first = 0; first < parts; first += MERGE_TILE) {
            int64_t at = start[first];
            for (int32_t p = first; p < CP_MIN(first + MERGE_TILE, parts); p++) {
                for (int64_t i = members.start[p]; i < members.start[p + 1]; i++) {
                    prefetch_edges(level, members.item[CP_MIN(i + 2, level->nodes - 1)]);
                    add_links(&l, level, members.item[i], part);
                }
                start[p] = at;
                for (; l.count > 0; l.count--) {
                    const int32_t other = l.touched[l.count - 1];
                    if (other != p) {
                        index[at] = other;
                        loose[p] += weight[at++] = l.weight[other];
                    }
                    l.weight[other] = 0;
                }
                end[p] = at;
            }
        }
    }
    const bool threaded = level->threaded && parts >= CP_LEAST_THREADED_LEVEL / 4;
    return (cp_level){parts, start, end, index, weight, mass, loose, level->penalty, threaded};
}
