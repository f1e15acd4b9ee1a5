#include "graph/frames.h"
#include "graph/tree_frames.h"
#include "program/filter.h"

#include <string.h>

/* One run has no others to make up for a poor local optimum. */
enum { PLAIN_ITERATIONS = 5 };

typedef struct {
    double resolution; /* negative unless there is one plain run */
    int clusters;      /* 0 unless a number is asked for */
    cp_cluster_options consensus;
    cp_join_options joins;
    const char *column;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    static const char *const evidence[] = {CP_UNS_CONSENSUS "/*", CP_UNS_RESOLUTIONS "/*",
                                           CP_TREE_FRAMES};
    static const char *const for_joins[] = {CP_JOIN_FRAMES};
    settings *s = context;
    cp_cluster_options *c = &s->consensus;
    const bool plain = s->resolution >= 0, joined = !plain && c->least_share == 0;
    if (c->iterations == 0)
        c->iterations = plain    ? PLAIN_ITERATIONS
                        : joined ? CP_CLUSTER_DEFAULTS.iterations
                                 : CP_LEIDEN_ITERATIONS;
    if (c->lowest > c->highest)
        return cp_misuse("--lowest %g is above --highest %g", c->lowest, c->highest);
    if (s->clusters && !joined)
        return cp_misuse("-k cuts the tree of splits, so it cannot go with %s",
                         plain ? "-r" : "--paper or --min-share");
    cp_job_writes(job, "obs/%s", s->column);
    for (int i = 0; i < CP_LENGTH(evidence); i++)
        if (s->clusters)
            cp_job_reads(job, "%s", evidence[i]);
        else if (!plain || strcmp(s->column, "cluster") == 0)
            cp_job_writes(job, "%s", evidence[i]);
    for (int i = 0; joined && i < CP_LENGTH(for_joins); i++)
        cp_job_reads(job, "%s", for_joins[i]);
    return CP_OK;
}

static void run_once(const settings *s, cp_block *block, const cp_sparse *graph, cp_random random)
{
    const cp_labels clusters =
        cp_leiden(block->scratch, graph, s->resolution, s->consensus.iterations, random);
    cp_put_clusters(block, s->column, &clusters);
    cp_note("%s: %d cluster%s at resolution %g, modularity %.4f", block->name, clusters.levels,
            cp_plural(clusters.levels), s->resolution,
            cp_modularity(graph, &clusters, s->resolution));
}

static void report_cut(const settings *s, const cp_block *block, const cp_labels *clusters)
{
    if (clusters->levels < s->clusters)
        cp_warn("%s: the tree has only %d leaves, not %d; for a finer cut use -r", block->name,
                clusters->levels, s->clusters);
    else
        cp_note("%s: cut the tree into %d cluster%s", block->name, clusters->levels,
                cp_plural(clusters->levels));
}

static cp_status join_groups(const settings *s, cp_block *block, const cp_sparse *graph,
                             const cp_labels *fine)
{
    if (fine->levels > CP_MOST_LEAVES)
        return cp_fail("the graph of %s falls into %d groups, and at most %d can be joined: run "
                       "snn with its defaults, or use -r",
                       cp_block_title(block), fine->levels, CP_MOST_LEAVES);
    cp_join_input input;
    CP_TRY(cp_get_join_input(block, graph, &input));
    const cp_labels leaves = cp_join_small_groups(block->scratch, &input, fine, &s->joins);
    const cp_cluster_tree tree = cp_join_clusters(block->scratch, &input, &leaves, &s->joins);
    const cp_labels clusters =
        cp_cut_tree(block->scratch, &tree, s->clusters ? s->clusters : tree.clusters);
    cp_put_clusters(block, s->column, &clusters);
    cp_put_tree(block, s->column, &tree, clusters.levels);
    if (s->clusters)
        report_cut(s, block, &clusters);
    else
        cp_note("%s: %d distinct cluster%s, joined from %d", block->name, clusters.levels,
                cp_plural(clusters.levels), leaves.levels);
    return CP_OK;
}

static cp_status run_consensus(const settings *s, cp_block *block, const cp_sparse *graph,
                               cp_random random)
{
    cp_clustering found;
    CP_TRY(cp_cluster(block->scratch, graph, &s->consensus, random, &found));
    cp_put_consensus(block, &found);
    const cp_labels *clusters = &found.consensus.clusters;
    if (s->consensus.least_share == 0)
        return join_groups(s, block, graph, clusters);
    cp_put_clusters(block, s->column, clusters);
    cp_note("%s: %d cluster%s by consensus of resolutions %g to %g", block->name, clusters->levels,
            cp_plural(clusters->levels), found.resolution[0], found.resolution[found.runs - 1]);
    return CP_OK;
}

static cp_status cluster_cells(cp_job *job, cp_block *block, void *context)
{
    const settings *s = context;
    if (s->clusters && cp_has_tree(block)) {
        cp_labels clusters;
        CP_TRY(cp_recut_tree(block, s->column, s->clusters, &clusters));
        report_cut(s, block, &clusters);
        return CP_OK;
    }
    cp_sparse graph;
    CP_TRY(cp_get_graph(block, &graph));
    const cp_random random = cp_job_random(job, block);
    if (s->resolution < 0)
        return run_consensus(s, block, &graph, random);
    run_once(s, block, &graph, random);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.resolution = -1,
                  .consensus = CP_CLUSTER_DEFAULTS,
                  .joins = CP_JOIN_DEFAULTS,
                  .column = "cluster"};
    cp_cluster_options *c = &s.consensus;
    c->iterations = 0; /* its default is set later */
    const cp_option options[] = {
        {"clusters", 'k', CP_COUNT(&s.clusters), "cut the tree of splits into N clusters"},
        {"resolution", 'r', CP_AMOUNT(&s.resolution),
         "make one plain run, as Seurat and scanpy do"},
        {"as", 0, CP_NEW_COLUMN(&s.column), "the cell column to write"},
        {"max-mixing", 0, CP_FRACTION(&s.joins.most_mixing),
         "join groups that mix more than this; a higher limit gives more clusters"},
        {"max-depth", 0, CP_FRACTION(&s.joins.most_depth),
         "join groups if sequencing depth explains more than this share of their difference"},
        {"min-cells", 0, CP_COUNT(&s.joins.least_cells),
         "join groups of fewer cells (default 10; down to 5 in a batch of under 240)"},
        {"lowest", 0, CP_AMOUNT(&c->lowest), "lowest resolution of the consensus"},
        {"highest", 0, CP_AMOUNT(&c->highest), "highest resolution of the consensus"},
        {"runs", 0, CP_INT(&c->runs, 1, 100), "runs, at resolutions evenly spaced between those"},
        {"iterations", 0, CP_INT(&c->iterations, 1, 1000),
         "most iterations of a run; by default 1, but 2 with --min-share and 5 with -r"},
        {"min-share", 0, CP_REAL(&c->least_share, 1e-9, 1),
         "join nothing, and make a cluster for each singular value of the consensus above this "
         "share of their sum"},
        {0},
    };
    const cp_filter filter = {
        .name = "leiden",
        .summary = "cluster the cells of the neighbour graph",
        .description =
            "Finds the clusters in the graph that snn made, and numbers them from 0 by falling "
            "size. You need not choose a resolution.\n\n"
            "The cells are first cut into small groups, by the consensus of two Leiden runs. "
            "Two groups are then joined if their cells are often each other's neighbours, if they "
            "differ only in sequencing depth, or if one has too few cells. What stays apart is a "
            "cluster, so a sample of one cell type gives one cluster.\n\n"
            "The joins form a tree. `show splits` gives the evidence for each of its splits, and "
            "-k cuts it into fewer or more clusters. -k uses the tree in the stream, and makes "
            "one only if there is none. `show consensus` and `show resolutions` describe the "
            "runs.\n\n"
            "With -r there is one Leiden run at that resolution, and no tree. A higher one gives "
            "more clusters.",
        .example = "snn < joint.cells | leiden | leiden -k 4 --as broad | show cells\n"
                   "snn < joint.cells | leiden | show splits\n"
                   "leiden -r 1.5 --as fine < clustered.cells | markers --by fine | show markers",
        .options = options,
        .paper = "--lowest 0.1 --highest 0.5 --runs 5 --min-share 0.01",
        .uses_seed = true,
        .reads = CP_FRAMES(CP_OBSP_SNN),
        .prepare = prepare,
        .each_block_parallel = cluster_cells,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
