#include "graph/level.h"

#include <omp.h>
#include <string.h>

enum {
    /* With this many nodes to visit, batches of them choose their moves side by side, against
     * the state before the batch. A batch is a small random share, so few neighbours meet in it. */
    LEAST_BATCHED = 8192,
    BATCHES = 16,
    MOST_BATCHED_ROUNDS = 20, /* single moves always end; batched ones might swap for ever */
    ALONE = -1,               /* as a destination: a new community */
};

typedef struct {
    int32_t to;
    float gained; /* weight to the new community less that to the old */
} move;

typedef struct {
    const cp_leiden_level *level;
    int32_t *community;
    double *mass; /* of each community */
    int32_t *size;
    int32_t *unused, unused_count; /* numbers that no community has */
    int32_t *moved, moved_count;   /* in this round */
} mover;

/* Moves must beat this share of the node's weight, which rounding cannot. */
static double least_gain(const cp_leiden_level *level, int32_t node)
{
    return 1e-5 * level->loose[node];
}

static move choose_move(const mover *m, int32_t node, cp_links *l)
{
    const cp_leiden_level *level = m->level;
    const int32_t own = m->community[node];
    const double cost = level->penalty * level->mass[node];
    const double own_cost = cost * (m->mass[own] - level->mass[node]);
    move best = {own, 0};
    if (m->size[own] > 8) { /* most settled nodes hold more here than in all others together */
        const float inside = cp_weight_inside(level, node, m->community);
        if (inside - own_cost >= level->loose[node] - inside)
            return best;
    }
    cp_add_links(l, level, node, m->community);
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

static void move_singly(mover *m, const int32_t *visit, int32_t count, cp_links *l)
{
    for (int32_t i = 0; i < count; i++) {
        cp_prefetch_edges(m->level, visit[CP_MIN(i + 2, count - 1)]);
        make_move(m, visit[i], choose_move(m, visit[i], l));
    }
}

static void move_in_batches(cp_arena *arena, mover *m, const int32_t *visit, int32_t count,
                            const cp_links *each_thread)
{
    const int32_t batch = count / BATCHES + 1;
    move *chosen = CP_RAW(arena, move, batch);
    for (int32_t first = 0; first < count; first += batch) {
        const int32_t size = CP_MIN(batch, count - first), *node = visit + first;
#pragma omp parallel if (m->level->threaded)
        {
            cp_links l = each_thread[omp_get_thread_num()];
#pragma omp for schedule(dynamic, 64) nowait
            for (int32_t i = 0; i < size; i++) {
                cp_prefetch_edges(m->level, node[CP_MIN(i + 2, size - 1)]);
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
    const cp_leiden_level *level = m->level;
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

void cp_level_move(cp_arena *arena, const cp_leiden_level *level, const int32_t *order, int rounds,
                   int32_t *community)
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
    cp_links *each_thread = CP_RAW(scratch, cp_links, threads);
    for (int t = 0; t < threads; t++)
        each_thread[t] = cp_new_links(scratch, n);

    int32_t *visit = CP_COPY(scratch, int32_t, order, n);
    bool *flag = CP_RAW(scratch, bool, n);
    for (int32_t round = 0, count = n; count > 0 && round < rounds; round++) {
        m.moved_count = 0;
        if (level->threaded && count >= LEAST_BATCHED && round < MOST_BATCHED_ROUNDS)
            move_in_batches(scratch, &m, visit, count, each_thread);
        else
            move_singly(&m, visit, count, each_thread);
        count = list_disturbed(&m, order, flag, visit);
    }
    cp_arena_free(scratch);
}
