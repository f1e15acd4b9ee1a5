#include "graph/tree_frames.h"

#include "graph/frames.h"
#include "stream/structs.h"

#include <stdlib.h>
#include <string.h>

#define SPLIT_PREFIX "split "

/* The joins in reverse: split s is join leaves - 1 - s, and so node 2 leaves - 1 - s. */
typedef struct {
    int32_t split, parent;
    const char *left, *right, *left_clusters, *right_clusters;
    int32_t left_cells, right_cells;
    double links, mixing, depth, residual;
    const char *verdict, *column;
} split;

static const cp_field columns[] = {
    CP_FIELD(split, split),      CP_FIELD(split, left_clusters), CP_FIELD(split, right_clusters),
    CP_FIELD(split, left_cells), CP_FIELD(split, right_cells),   CP_FIELD(split, links),
    CP_FIELD(split, mixing),     CP_FIELD(split, depth),         CP_FIELD(split, residual),
    CP_FIELD(split, verdict),    CP_FIELD(split, parent),        CP_FIELD(split, left),
    CP_FIELD(split, right),      CP_FIELD(split, column),        {0},
};

static const char *const verdicts[] = {[CP_DISTINCT] = "distinct",
                                       [CP_DEPTH_ONLY] = "depth",
                                       [CP_MIXED] = "mixed",
                                       [CP_TOO_FEW] = "too few"};

/* The clusters under a node, as "0,3,4". Those of its two sides are the same or share none. */
static const char *list_both(cp_arena *arena, const char *a, const char *b)
{
    if (!*a || !*b || strcmp(a, b) == 0)
        return *a ? a : b;
    char *both = CP_NEW(arena, char, (int64_t)(strlen(a) + strlen(b) + 2)), *end = both;
    while (*a || *b) {
        const char **next = !*b || (*a && strtol(a, NULL, 10) < strtol(b, NULL, 10)) ? &a : &b;
        const size_t length = strcspn(*next, ",");
        memcpy(end, *next, length);
        *next += length + ((*next)[length] == ',');
        end += length;
        *end++ = *a || *b ? ',' : '\0';
    }
    return both;
}

static void put_splits(cp_block *block, const char *column, const cp_cluster_tree *tree,
                       int32_t clusters)
{
    cp_arena *arena = cp_arena_new(block->scratch);
    const int32_t leaves = tree->leaves.levels, splits = leaves - 1;
    const int32_t *cluster = cp_leaf_clusters(arena, tree, clusters);
    const char **name = CP_RAW(arena, const char *, leaves + splits);
    const char **holds = CP_RAW(arena, const char *, leaves + splits);
    for (int32_t leaf = 0; leaf < leaves; leaf++) {
        name[leaf] = cp_format(arena, "%d", leaf);
        holds[leaf] = cluster[leaf] < 0 ? "" : cp_format(arena, "%d", cluster[leaf]);
    }
    split *row = CP_RAW(arena, split, splits);
    bool *kept = CP_RAW(arena, bool, splits);
    for (int32_t j = 0; j < splits; j++) {
        const cp_join *join = &tree->join[j];
        const int32_t number = splits - j;
        row[number - 1] = (split){.split = number,
                                  .left = name[join->left],
                                  .right = name[join->right],
                                  .left_clusters = holds[join->left],
                                  .right_clusters = holds[join->right],
                                  .left_cells = join->left_cells,
                                  .right_cells = join->right_cells,
                                  .links = join->links,
                                  .mixing = join->mixing,
                                  .depth = join->depth,
                                  .residual = join->residual,
                                  .verdict = verdicts[join->verdict],
                                  .column = column};
        kept[number - 1] = number < clusters;
        name[leaves + j] = cp_format(arena, SPLIT_PREFIX "%d", number);
        holds[leaves + j] = list_both(arena, holds[join->left], holds[join->right]);
        if (join->left >= leaves)
            row[leaves + splits - 1 - join->left].parent = number;
        if (join->right >= leaves)
            row[leaves + splits - 1 - join->right].parent = number;
    }
    cp_put_structs(block, CP_UNS_SPLITS, columns, row, splits);
    cp_put_flags(block, CP_UNS_SPLITS "/kept", kept, splits);
    cp_arena_free(arena);
}

void cp_put_tree(cp_block *block, const char *column, const cp_cluster_tree *tree, int32_t clusters)
{
    cp_put_ints(block, CP_UNS_SUBCLUSTERS, tree->leaves.code, tree->leaves.count, 1);
    put_splits(block, column, tree, clusters);
}

bool cp_has_tree(const cp_block *block)
{
    /* A tree that came in a file may be of other cells than the file now holds. */
    const cp_frame *leaves = cp_block_find(block, CP_UNS_SUBCLUSTERS);
    return leaves && !leaves->user_supplied && leaves->rows == block->cells &&
           cp_block_find(block, CP_UNS_SPLITS "/split");
}

static cp_status refuse_tree(const cp_block *block)
{
    return cp_fail("the tree of clusters in %s is damaged: run leiden again",
                   cp_block_title(block));
}

/* The name of a column of the table, which must have a value for each split. */
static cp_status find_column(cp_block *block, const char *column, int32_t splits, const char **name)
{
    *name = CP_NAME(block, CP_UNS_SPLITS "/%s", column);
    const cp_frame *frame = cp_block_find(block, *name);
    return frame && frame->rows == splits && frame->cols == 1 ? CP_OK : refuse_tree(block);
}

/* The node that a side names, or -1 unless it is below `limit` and still without a parent. */
static int32_t claim_node(const char *side, int32_t leaves, int32_t limit, bool *claimed)
{
    const bool inner = cp_starts_with(side, SPLIT_PREFIX);
    const long number = strtol(side + (inner ? strlen(SPLIT_PREFIX) : 0), NULL, 10);
    if (number < 0 || number >= leaves)
        return -1;
    const int32_t node = inner ? 2 * leaves - 1 - (int32_t)number : (int32_t)number;
    if (node >= limit || claimed[node])
        return -1;
    claimed[node] = true;
    return node;
}

static cp_status get_joins(cp_block *block, cp_cluster_tree *tree, const char **column)
{
    enum { LEFT, RIGHT, VERDICT, COLUMN, TEXTS };
    enum { LINKS, MIXING, DEPTH, RESIDUAL, NUMBERS };
    static const char *const texts[] = {"left", "right", "verdict", "column"};
    static const char *const numbers[] = {"links", "mixing", "depth", "residual"};
    const int32_t leaves = tree->leaves.levels, splits = leaves - 1;
    const char **text[TEXTS], *name;
    double *number[NUMBERS];
    for (int c = 0; c < TEXTS; c++) {
        CP_TRY(find_column(block, texts[c], splits, &name));
        CP_TRY(cp_get_text(block, name, &text[c]));
    }
    for (int c = 0; c < NUMBERS; c++) {
        CP_TRY(find_column(block, numbers[c], splits, &name));
        CP_TRY(cp_get_doubles(block, name, &number[c]));
    }
    *column = splits > 0 ? text[COLUMN][0] : "";

    bool *claimed = CP_NEW(block->scratch, bool, leaves + splits);
    int32_t *cells = CP_RAW(block->scratch, int32_t, leaves + splits);
    for (int32_t leaf = 0; leaf < leaves; leaf++)
        cells[leaf] = (int32_t)tree->leaves.size[leaf];
    for (int32_t j = 0; j < splits; j++) {
        const int32_t r = splits - 1 - j;
        const int32_t left = claim_node(text[LEFT][r], leaves, leaves + j, claimed);
        const int32_t right = claim_node(text[RIGHT][r], leaves, leaves + j, claimed);
        if (left < 0 || right < 0)
            return refuse_tree(block);
        cp_join_verdict verdict = CP_TOO_FEW;
        while (verdict > CP_DISTINCT && strcmp(verdicts[verdict], text[VERDICT][r]) != 0)
            verdict--;
        tree->join[j] = (cp_join){left,
                                  right,
                                  cells[left],
                                  cells[right],
                                  number[LINKS][r],
                                  number[MIXING][r],
                                  number[DEPTH][r],
                                  number[RESIDUAL][r],
                                  verdict};
        cells[leaves + j] = cells[left] + cells[right];
        tree->clusters += verdict == CP_DISTINCT;
    }
    return CP_OK;
}

cp_status cp_get_tree(cp_block *block, cp_cluster_tree *tree, const char **column)
{
    if (!cp_has_tree(block))
        return cp_fail("no tree of clusters in %s: run leiden first", cp_block_title(block));
    const int64_t levels = cp_block_find(block, CP_UNS_SPLITS "/split")->rows + 1;
    if (levels > CP_MOST_LEAVES || cp_block_find(block, CP_UNS_SUBCLUSTERS)->cols != 1)
        return refuse_tree(block);
    cp_labels leaves = {.count = block->cells,
                        .levels = (int32_t)levels,
                        .name = CP_RAW(block->scratch, const char *, levels),
                        .size = CP_NEW(block->scratch, int64_t, levels)};
    CP_TRY(cp_get_ints(block, CP_UNS_SUBCLUSTERS, &leaves.code));
    for (int64_t i = 0; i < leaves.count; i++) {
        if (leaves.code[i] < 0 || leaves.code[i] >= levels)
            return refuse_tree(block);
        leaves.size[leaves.code[i]]++;
    }
    for (int32_t leaf = 0; leaf < levels; leaf++)
        leaves.name[leaf] = CP_NAME(block, "%d", leaf);
    *tree = (cp_cluster_tree){leaves, CP_RAW(block->scratch, cp_join, levels), 1};
    return get_joins(block, tree, column);
}

cp_status cp_recut_tree(cp_block *block, const char *column, int32_t clusters, cp_labels *out)
{
    cp_cluster_tree tree = {0};
    const char *own = "";
    CP_TRY(cp_get_tree(block, &tree, &own));
    *out = cp_cut_tree(block->scratch, &tree, clusters);
    if (strcmp(own, column) == 0)
        put_splits(block, column, &tree, clusters);
    cp_put_clusters(block, column, out);
    /* The cut rests on what the tree was made from, and so outlives a later tree. */
    const cp_words sources = cp_block_find(block, CP_UNS_SUBCLUSTERS)->from;
    for (int64_t f = 0; f < block->frames; f++) {
        block->frame[f]->used = false;
        if (!block->frame[f]->by)
            block->frame[f]->from = sources;
    }
    return CP_OK;
}
