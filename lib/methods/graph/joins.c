#include "graph/joins.h"

#include "graph/centroids.h"
#include "graph/sets.h"
#include "graph/snn.h"

#include <math.h>

enum { LEAST_CLUSTER = 5, LEAST_THREADED = 20000 }; /* cells */
/* A group of this many neighbourhoods has its mixing halved. Chosen with most_mixing. It
 * does not fall with a small batch's neighbourhoods, whose chance links escape pruning. */
static const double half_size = 2.5;
/* Two types at tenfold different depths also differ mostly in depth. But what is left of their
 * squared distance is then more than this share of their spread; within one type it is less. */
static const double most_residual = 0.25;

/* The groups that are left. Each is kept in the place of one of its leaves. */
typedef struct {
    cp_join_options options;
    int32_t places;
    int32_t *node; /* in each place; -1 once it is empty */
    cp_centroid *centroid;
    double *volume;   /* V */
    double *links;    /* W, for each two places */
    double *priority; /* for each two places */
    int32_t *partner; /* the place of greatest priority */
} forest;

static double *sum_links(cp_arena *arena, const cp_sparse *graph, const cp_labels *groups)
{
    const cp_members members = cp_group_members(arena, groups->code, groups->count, groups->levels);
    double *links = CP_NEW(arena, double, (int64_t)groups->levels * groups->levels);
#pragma omp parallel for schedule(dynamic) if (groups->count >= LEAST_THREADED)
    for (int32_t g = 0; g < groups->levels; g++) {
        double *row = links + (int64_t)g * groups->levels, inside = 0;
        for (int64_t m = members.start[g]; m < members.start[g + 1]; m++) {
            const int32_t cell = members.item[m];
            for (int64_t e = graph->start[cell]; e < graph->start[cell + 1]; e++) {
                const int32_t other = groups->code[graph->index[e]];
                if (other == g)
                    inside += graph->value[e];
                else
                    row[other] += graph->value[e];
            }
        }
        row[g] = inside;
    }
    return links;
}

static int64_t pair(const forest *f, int32_t a, int32_t b)
{
    return (int64_t)a * f->places + b;
}

/* Between -1 and 1: see least_touch. */
static double nearness(const cp_centroid_gap *gap, double large, double small, bool touch)
{
    const double squared = gap->distance * gap->distance;
    const double ward = squared * large * small / fmax(large + small, 1);
    return touch ? 1 / (2 + squared + gap->spread) : -ward / (1 + ward);
}

/* The evidence on joining two places. Priorities rise with the verdict, then with its strength.
 * Pairs with no link come below those with one, the farthest last. */
static cp_join judge(const forest *f, int32_t a, int32_t b, double *priority)
{
    const bool in_order = f->centroid[a].cells >= f->centroid[b].cells;
    const int32_t large = in_order ? a : b, small = in_order ? b : a;
    const cp_centroid_gap gap = cp_gap_between(&f->centroid[large], &f->centroid[small]);
    const double cells = f->centroid[small].cells, links = f->links[pair(f, a, b)];
    const double share = links > 0 ? links / f->volume[small] : 0;
    const double neighbours = CP_MAX(f->options.neighbours, CP_SNN_NEIGHBOURS);
    const double mixing = share * cells / (cells + half_size * neighbours);
    const double residual =
        (1 - gap.by_depth) * gap.distance * gap.distance / fmax(gap.spread, 1e-9);
    const bool by_depth = gap.by_depth > f->options.most_depth && residual < most_residual;
    const bool leaks =
        links > 0 && f->links[pair(f, small, small)] < f->options.least_inside * f->volume[small];
    const cp_join_verdict verdict = cells < f->options.least_cells             ? CP_TOO_FEW
                                    : mixing > f->options.most_mixing || leaks ? CP_MIXED
                                    : by_depth                                 ? CP_DEPTH_ONLY
                                                                               : CP_DISTINCT;
    double strength = links > 0 ? mixing : -gap.distance / (1 + gap.distance);
    if (verdict == CP_DISTINCT && f->options.least_touch > 0)
        strength = nearness(&gap, f->centroid[large].cells, cells, mixing > f->options.least_touch);
    *priority = 2.0 * verdict + strength;
    return (cp_join){.left = f->node[large],
                     .right = f->node[small],
                     .left_cells = (int32_t)f->centroid[large].cells,
                     .right_cells = (int32_t)cells,
                     .links = links,
                     .mixing = mixing,
                     .depth = gap.by_depth,
                     .residual = residual,
                     .verdict = verdict};
}

static void set_priority(forest *f, int32_t a, int32_t b)
{
    judge(f, CP_MIN(a, b), CP_MAX(a, b), &f->priority[pair(f, a, b)]);
    f->priority[pair(f, b, a)] = f->priority[pair(f, a, b)];
}

static void find_partner(forest *f, int32_t place)
{
    const double *priority = f->priority + pair(f, place, 0);
    int32_t best = -1;
    for (int32_t other = 0; other < f->places; other++)
        if (other != place && f->node[other] >= 0 && (best < 0 || priority[other] > priority[best]))
            best = other;
    f->partner[place] = best;
}

static double best_priority(const forest *f, int32_t place)
{
    return f->priority[pair(f, place, f->partner[place])];
}

static cp_join_options with_defaults(cp_join_options options, int64_t cells)
{
    if (options.neighbours == 0)
        options.neighbours = cp_snn_neighbours_for(cells);
    if (options.least_cells == 0)
        options.least_cells = CP_MAX(LEAST_CLUSTER, options.neighbours / 2);
    return options;
}

static forest plant(cp_arena *arena, const cp_join_input *input, const cp_labels *start,
                    cp_join_options options)
{
    const int32_t places = start->levels;
    forest f = {.options = options,
                .places = places,
                .node = cp_identity(arena, places),
                .centroid = cp_centroids(arena, input->points, input->depth, start),
                .volume = CP_NEW(arena, double, places),
                .links = sum_links(arena, input->graph, start),
                .priority = CP_NEW(arena, double, (int64_t)places *places),
                .partner = CP_RAW(arena, int32_t, places)};
    for (int32_t a = 0; a < places; a++)
        for (int32_t b = 0; b < places; b++)
            f.volume[a] += f.links[pair(&f, a, b)];
    for (int32_t a = 0; a < places; a++) {
        for (int32_t b = a + 1; b < places; b++)
            set_priority(&f, a, b);
        find_partner(&f, a);
    }
    return f;
}

/* Moves the group in place `from` into place `to`, as the new node. */
static void unite(forest *f, int32_t to, int32_t from, int32_t node)
{
    f->node[to] = node;
    f->node[from] = -1;
    f->volume[to] += f->volume[from];
    f->links[pair(f, to, to)] += f->links[pair(f, from, from)] + 2 * f->links[pair(f, to, from)];
    cp_centroid_add(&f->centroid[to], &f->centroid[from]);
    for (int32_t other = 0; other < f->places; other++) {
        if (f->node[other] < 0 || other == to)
            continue;
        const double before = best_priority(f, other);
        f->links[pair(f, to, other)] += f->links[pair(f, from, other)];
        f->links[pair(f, other, to)] = f->links[pair(f, to, other)];
        set_priority(f, to, other);
        if (f->priority[pair(f, to, other)] >= before)
            f->partner[other] = to;
        else if (f->partner[other] == to || f->partner[other] == from)
            find_partner(f, other);
    }
    find_partner(f, to);
}

cp_cluster_tree cp_join_clusters(cp_arena *arena, const cp_join_input *input,
                                 const cp_labels *start, const cp_join_options *options)
{
    cp_cluster_tree tree = {*start, CP_RAW(arena, cp_join, start->levels), 1};
    cp_arena *scratch = cp_arena_new(arena);
    forest f = plant(scratch, input, start, with_defaults(*options, start->count));
    for (int32_t j = 0; j < f.places - 1; j++) {
        int32_t best = -1;
        for (int32_t p = 0; p < f.places; p++)
            if (f.node[p] >= 0 && (best < 0 || best_priority(&f, p) > best_priority(&f, best)))
                best = p;
        const int32_t a = CP_MIN(best, f.partner[best]), b = CP_MAX(best, f.partner[best]);
        double priority;
        tree.join[j] = judge(&f, a, b, &priority);
        if (tree.clusters == 1 && tree.join[j].verdict == CP_DISTINCT)
            tree.clusters = f.places - j;
        if (tree.clusters > 1) /* each side now holds a whole cluster or more */
            tree.join[j].verdict = CP_DISTINCT;
        unite(&f, a, b, f.places + j);
    }
    cp_arena_free(scratch);
    return tree;
}

cp_labels cp_join_small_groups(cp_arena *arena, const cp_join_input *input, const cp_labels *start,
                               const cp_join_options *options)
{
    int64_t smallest = start->count;
    for (int32_t g = 0; g < start->levels; g++)
        smallest = CP_MIN(smallest, start->size[g]);
    if (smallest >= with_defaults(*options, start->count).least_cells)
        return *start;
    const cp_cluster_tree tree = cp_join_clusters(arena, input, start, options);
    int32_t joins = 0;
    while (joins < start->levels - 1 && tree.join[joins].verdict == CP_TOO_FEW)
        joins++;
    return cp_cut_tree(arena, &tree, start->levels - joins);
}

/* For each leaf, the highest node above it once the joins have left so many. */
static int32_t *top_nodes(cp_arena *arena, const cp_cluster_tree *tree, int32_t clusters)
{
    const int32_t leaves = tree->leaves.levels;
    int32_t *top = cp_identity(arena, 2 * (int64_t)leaves);
    for (int32_t j = leaves - CP_MAX(clusters, 1) - 1; j >= 0; j--)
        top[tree->join[j].left] = top[tree->join[j].right] = top[leaves + j];
    return top;
}

cp_labels cp_cut_tree(cp_arena *arena, const cp_cluster_tree *tree, int32_t clusters)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t *top = top_nodes(scratch, tree, clusters);
    int32_t *code = CP_RAW(scratch, int32_t, tree->leaves.count);
    for (int64_t i = 0; i < tree->leaves.count; i++)
        code[i] = top[tree->leaves.code[i]];
    const cp_labels labels = cp_labels_by_size(arena, code, tree->leaves.count);
    cp_arena_free(scratch);
    return labels;
}

int32_t *cp_leaf_clusters(cp_arena *arena, const cp_cluster_tree *tree, int32_t clusters)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_labels *leaves = &tree->leaves, cut = cp_cut_tree(scratch, tree, clusters);
    const int32_t *top = top_nodes(scratch, tree, clusters);
    int32_t *number = CP_NEW(scratch, int32_t, 2 * (int64_t)leaves->levels); /* plus 1 */
    for (int64_t i = 0; i < leaves->count; i++)
        number[top[leaves->code[i]]] = cut.code[i] + 1;
    int32_t *cluster = CP_RAW(arena, int32_t, leaves->levels);
    for (int32_t leaf = 0; leaf < leaves->levels; leaf++)
        cluster[leaf] = number[top[leaf]] - 1;
    cp_arena_free(scratch);
    return cluster;
}
