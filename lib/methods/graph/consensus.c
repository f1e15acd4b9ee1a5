#include "graph/consensus.h"

#include "base/order.h"
#include "graph/sets.h"
#include "linalg/blas.h"

#include <string.h>

enum { MOST_LABELS = 3000, MOST_GROUPS = 50000, LARGE_GROUPS = 300 }; /* in one block */

/* Groups of items that agree in every partition. */
typedef struct {
    int32_t count, partitions;
    int32_t labels; /* of all partitions together */
    int32_t *label; /* `partitions` for each group */
    double *size;
} groups;

/* The steps of average linkage, and the singular values, gathered block by block. */
typedef struct {
    int32_t *a, *b;
    double *distance;
    int64_t steps;
    double *value;
    int64_t values;
} findings;

/* Numbers each item's combination of labels from 0, and returns how many there are. */
static int32_t find_groups(cp_arena *arena, const cp_labels *partitions, int count, int32_t *group)
{
    int32_t found = 1;
    for (int p = 0; p < count; p++) {
        const cp_labels *by = &partitions[p];
        const cp_members members = cp_group_members(arena, by->code, by->count, by->levels);
        int32_t *part = CP_NEW(arena, int32_t, found); /* the newest of each old group, plus 1 */
        found = 0;
        for (int32_t level = 0; level < by->levels; level++) {
            const int32_t earlier = found;
            for (int64_t m = members.start[level]; m < members.start[level + 1]; m++) {
                int32_t *g = &group[members.item[m]];
                if (part[*g] <= earlier)
                    part[*g] = ++found;
                *g = part[*g] - 1;
            }
        }
    }
    return found;
}

static groups describe_groups(cp_arena *arena, const cp_labels *partitions, int count,
                              const int32_t *group, int32_t found)
{
    groups all = {found, count, 0, CP_RAW(arena, int32_t, (int64_t)found * count),
                  CP_NEW(arena, double, found)};
    for (int p = 0; p < count; p++) {
        for (int64_t i = 0; i < partitions[p].count; i++)
            all.label[(int64_t)group[i] * count + p] = all.labels + partitions[p].code[i];
        all.labels += partitions[p].levels;
    }
    for (int64_t i = 0; i < partitions[0].count; i++)
        all.size[group[i]]++;
    return all;
}

static const int32_t *labels_of(const groups *g, int32_t group)
{
    return g->label + (int64_t)group * g->partitions;
}

/* The consensus matrix is block diagonal: a block holds the groups that chains of shared labels
 * connect. */
static cp_labels find_blocks(cp_arena *arena, const groups *all)
{
    int32_t *parent = cp_identity(arena, all->labels), *block = CP_RAW(arena, int32_t, all->count);
    for (int32_t g = 0; g < all->count; g++)
        for (int p = 1; p < all->partitions; p++)
            cp_sets_join(parent, labels_of(all, g)[0], labels_of(all, g)[p]);
    for (int32_t g = 0; g < all->count; g++)
        block[g] = cp_set_of(parent, labels_of(all, g)[0]);
    return cp_labels_by_size(arena, block, all->count);
}

/* Numbers the block's labels afresh. `number` starts zeroed; no two blocks share a label. */
static groups take_block(cp_arena *arena, const groups *all, const int32_t *member, int32_t count,
                         int32_t *number)
{
    groups block = {count, all->partitions, 0,
                    CP_RAW(arena, int32_t, (int64_t)count * all->partitions),
                    CP_RAW(arena, double, count)};
    for (int32_t g = 0; g < count; g++) {
        block.size[g] = all->size[member[g]];
        for (int p = 0; p < all->partitions; p++) {
            int32_t *label = &number[labels_of(all, member[g])[p]];
            if (*label == 0)
                *label = ++block.labels;
            block.label[(int64_t)g * all->partitions + p] = *label - 1;
        }
    }
    return block;
}

/* With B the items' indicators of the labels, the matrix is B B' / partitions. So it has the
 * eigenvalues of the small B' B / partitions, which add up to the number of items. */
static cp_status add_values(cp_arena *arena, const groups *block, int64_t items, findings *found)
{
    if (block->count == 1) {
        found->value[found->values++] = block->size[0] / (double)items;
        return CP_OK;
    }
    const cp_dense overlap = cp_dense_new(arena, block->labels, block->labels);
    for (int32_t g = 0; g < block->count; g++)
        for (int p = 0; p < block->partitions; p++)
            for (int q = 0; q < block->partitions; q++)
                cp_row(&overlap, labels_of(block, g)[p])[labels_of(block, g)[q]] +=
                    (float)block->size[g];
    float *value;
    CP_TRY(cp_eigen(arena, &overlap, block->labels, &value, NULL));
    for (int32_t i = 0; i < block->labels && value[i] > 1e-6f * value[0]; i++)
        found->value[found->values++] = (double)value[i] / block->partitions / (double)items;
    return CP_OK;
}

/* Clusters of groups, each named after one of its groups. The agreement between two is the
 * number of (item, item, partition) that share a label: a whole number, so ties are exact. */
typedef struct {
    const groups *block;
    int32_t *cluster;  /* of each group */
    double *size;      /* of each cluster; 0 once it is set aside */
    double *holding;   /* scratch, for each label */
    double *agreement; /* scratch, for each cluster */
} linkage;

/* The cluster with the greatest mean agreement with `own`. A tie goes to `previous` (which may
 * be -1), so that a chain of nearest neighbours ends, and otherwise to the larger. */
static int32_t nearest_cluster(const linkage *l, int32_t own, int32_t previous, double *mean)
{
    const groups *block = l->block;
    memset(l->holding, 0, (size_t)block->labels * sizeof(double));
    memset(l->agreement, 0, (size_t)block->count * sizeof(double));
    for (int32_t g = 0; g < block->count; g++)
        if (l->cluster[g] == own)
            for (int p = 0; p < block->partitions; p++)
                l->holding[labels_of(block, g)[p]] += block->size[g];
    for (int32_t g = 0; g < block->count; g++) {
        double shared = 0;
        for (int p = 0; p < block->partitions; p++)
            shared += l->holding[labels_of(block, g)[p]];
        l->agreement[l->cluster[g]] += shared * block->size[g];
    }
    int32_t best = -1;
    *mean = 0;
    for (int32_t c = 0; c < block->count; c++) {
        if (l->agreement[c] == 0 || c == own)
            continue;
        const double here = l->agreement[c] / (l->size[c] * l->size[own]);
        if (best < 0 || here > *mean ||
            (here == *mean && best != previous && (c == previous || l->size[c] > l->size[best]))) {
            best = c;
            *mean = here;
        }
    }
    return best;
}

static void add_step(findings *found, int32_t a, int32_t b, double distance)
{
    found->a[found->steps] = a;
    found->b[found->steps] = b;
    found->distance[found->steps++] = distance;
}

/* Average linkage by the nearest-neighbour chain. */
static void add_steps(cp_arena *arena, const groups *block, const int32_t *member, findings *found)
{
    const linkage l = {block, cp_identity(arena, block->count),
                       CP_COPY(arena, double, block->size, block->count),
                       CP_RAW(arena, double, block->labels), CP_RAW(arena, double, block->count)};
    int32_t *chain = CP_RAW(arena, int32_t, block->count), length = 0;
    for (int32_t left = block->count, first = 0; left > 1;) {
        while (l.size[l.cluster[first]] == 0)
            first++;
        if (length == 0)
            chain[length++] = l.cluster[first];
        const int32_t own = chain[length - 1], previous = length > 1 ? chain[length - 2] : -1;
        double mean;
        const int32_t nearest = nearest_cluster(&l, own, previous, &mean);
        if (nearest < 0) { /* only absorbed groups tied it to the rest */
            l.size[own] = 0;
            length = 0;
            left--;
            continue;
        }
        if (nearest != previous) {
            chain[length++] = nearest;
            continue;
        }
        add_step(found, member[own], member[nearest], 1 - mean / block->partitions);
        for (int32_t g = 0; g < block->count; g++)
            l.cluster[g] = l.cluster[g] == own ? nearest : l.cluster[g];
        l.size[nearest] += l.size[own];
        length -= 2;
        left--;
    }
}

/* Of the largest groups that have each of these labels, the one that has the most of them. -1 if
 * a label is in no group yet. `holder` gives each label's largest group, plus 1. */
static int32_t find_host(const groups *kept, const int32_t *holder, const int32_t *own)
{
    int32_t host = -1;
    for (int p = 0, most = 0; p < kept->partitions; p++) {
        const int32_t g = holder[own[p]] - 1;
        if (g < 0)
            return -1;
        int agreed = 0;
        for (int q = 0; q < kept->partitions; q++)
            agreed += labels_of(kept, g)[q] == own[q];
        host = agreed > most ? g : host;
        most = CP_MAX(most, agreed);
    }
    return host;
}

/* Puts each group after the largest few into a larger one, as a first step of the linkage. Leaves
 * the others, which are at most one more for each label, in `block` and `member`. */
static void absorb_small_groups(cp_arena *arena, groups *block, int32_t *member, findings *found)
{
    const groups all = *block;
    const int32_t *was = CP_COPY(arena, int32_t, member, all.count);
    double *smallness = CP_RAW(arena, double, all.count);
    for (int32_t g = 0; g < all.count; g++)
        smallness[g] = -all.size[g];
    const int32_t *order = cp_order(arena, smallness, all.count);
    *block = (groups){0, all.partitions, all.labels,
                      CP_RAW(arena, int32_t, (int64_t)all.count * all.partitions),
                      CP_NEW(arena, double, all.count)};
    int32_t *holder = CP_NEW(arena, int32_t, all.labels);
    for (int32_t i = 0; i < all.count; i++) {
        const int32_t g = order[i], *own = labels_of(&all, g);
        const int32_t host = i < LARGE_GROUPS ? -1 : find_host(block, holder, own);
        if (host >= 0) {
            block->size[host] += all.size[g];
            add_step(found, member[host], was[g], -1);
            continue;
        }
        const int32_t place = block->count++;
        block->size[place] = all.size[g];
        member[place] = was[g];
        for (int p = 0; p < all.partitions; p++) {
            block->label[(int64_t)place * all.partitions + p] = own[p];
            holder[own[p]] = holder[own[p]] ? holder[own[p]] : place + 1;
        }
    }
}

static cp_status study_blocks(cp_arena *arena, const groups *all, int64_t items, bool exact,
                              findings *found)
{
    const cp_labels blocks = find_blocks(arena, all);
    const cp_members members = cp_group_members(arena, blocks.code, all->count, blocks.levels);
    int32_t *number = CP_NEW(arena, int32_t, all->labels);
    for (int32_t b = 0; b < blocks.levels; b++) {
        cp_arena *scratch = cp_arena_new(arena);
        int32_t *member = members.item + members.start[b];
        groups block = take_block(scratch, all, member, (int32_t)blocks.size[b], number);
        if (block.labels > MOST_LABELS)
            return cp_fail("the partitions are too fine for a consensus: %d clusters overlap, and "
                           "the limit is %d",
                           block.labels, MOST_LABELS);
        CP_TRY(add_values(scratch, &block, items, found));
        if (!exact && block.count > LARGE_GROUPS)
            absorb_small_groups(scratch, &block, member, found);
        if (block.count > MOST_GROUPS)
            return cp_fail("the partitions are too fine for a consensus: their clusters overlap in "
                           "%d ways, and the limit is %d",
                           block.count, MOST_GROUPS);
        add_steps(scratch, &block, member, found);
        cp_arena_free(scratch);
    }
    return CP_OK;
}

cp_status cp_consensus(cp_arena *arena, const cp_labels *partitions, int count,
                       const cp_consensus_options *options, cp_consensus_result *out)
{
    const int64_t items = partitions[0].count;
    cp_arena *scratch = cp_arena_new(arena);
    int32_t *group = CP_NEW(scratch, int32_t, items);
    const int32_t n = items > 0 ? find_groups(scratch, partitions, count, group) : 0;
    const groups all = describe_groups(scratch, partitions, count, group, n);

    findings found = {.a = CP_RAW(scratch, int32_t, n),
                      .b = CP_RAW(scratch, int32_t, n),
                      .distance = CP_RAW(scratch, double, n),
                      .value = CP_RAW(scratch, double, all.labels)};
    CP_TRY(study_blocks(scratch, &all, items, options->clusters == 0, &found));

    *out =
        (cp_consensus_result){.values = found.values, .share = CP_RAW(arena, double, found.values)};
    cp_sort(found.value, found.values);
    for (int64_t i = 0; i < found.values; i++) {
        out->share[i] = found.value[found.values - 1 - i];
        out->chosen += out->share[i] > options->least_share;
    }
    out->chosen = options->clusters ? options->clusters : out->chosen;
    int32_t *parent = cp_identity(scratch, n);
    const int32_t *step = cp_order(scratch, found.distance, found.steps);
    for (int64_t s = 0; s < CP_MIN(found.steps, n - out->chosen); s++)
        cp_sets_join(parent, found.a[step[s]], found.b[step[s]]);
    for (int64_t i = 0; i < items; i++)
        group[i] = cp_set_of(parent, group[i]);
    out->clusters = cp_labels_by_size(arena, group, items);
    cp_arena_free(scratch);
    return CP_OK;
}
