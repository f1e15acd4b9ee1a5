#include "graph/frames.h"
#include "program/filter.h"

#include <string.h>

/* One run has no others to make up for a poor local optimum. */
enum { PLAIN_ITERATIONS = 5 };

typedef struct {
    double resolution; /* negative for the consensus */
    cp_cluster_options cluster;
    int small;
    const char *column;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    if (s->cluster.iterations == 0)
        s->cluster.iterations = s->resolution < 0 ? CP_LEIDEN_ITERATIONS : PLAIN_ITERATIONS;
    if (s->cluster.lowest > s->cluster.highest)
        return cp_misuse("--lowest %g is above --highest %g", s->cluster.lowest,
                         s->cluster.highest);
    cp_job_writes(job, "obs/%s", s->column);
    if (s->resolution < 0 || strcmp(s->column, "cluster") == 0) {
        cp_job_writes(job, CP_UNS_CONSENSUS "/*");
        cp_job_writes(job, CP_UNS_RESOLUTIONS "/*");
    }
    return CP_OK;
}

static cp_status run_once(const settings *s, cp_block *block, const cp_sparse *graph,
                          cp_random random)
{
    const cp_labels clusters =
        cp_leiden(block->scratch, graph, s->resolution, s->cluster.iterations, random);
    cp_put_clusters(block, s->column, &clusters);
    cp_note("%s: %d cluster%s at resolution %g, modularity %.4f", block->name, clusters.levels,
            cp_plural(clusters.levels), s->resolution,
            cp_modularity(graph, &clusters, s->resolution));
    return CP_OK;
}

static cp_status run_consensus(const settings *s, cp_block *block, const cp_sparse *graph,
                               cp_random random)
{
    cp_clustering found;
    cp_cluster_options options =
        cp_finer_if_small(s->cluster, block->cells, block->pooled ? 0 : s->small);
    if (!options.least_clusters)
        options.least_clusters = block->pooled ? 2 : CP_CLUSTER_DEFAULTS.least_clusters;
    CP_TRY(cp_cluster(block->scratch, graph, &options, random, &found));
    const cp_labels *clusters = &found.consensus.clusters;
    cp_put_clusters(block, s->column, clusters);
    cp_put_consensus(block, &found);
    cp_note("%s: %d cluster%s by consensus of resolutions %g to %g", block->name, clusters->levels,
            cp_plural(clusters->levels), found.resolution[0], found.resolution[found.runs - 1]);
    return CP_OK;
}

static cp_status cluster_cells(cp_job *job, cp_block *block, void *context)
{
    const settings *s = context;
    cp_sparse graph;
    CP_TRY(cp_get_graph(block, &graph));
    const cp_random random = cp_job_random(job, block);
    return s->resolution < 0 ? run_consensus(s, block, &graph, random)
                             : run_once(s, block, &graph, random);
}

int main(int argc, char **argv)
{
    settings s = {
        .resolution = -1, .cluster = CP_CLUSTER_DEFAULTS, .small = 2500, .column = "cluster"};
    cp_cluster_options *c = &s.cluster;
    c->iterations = c->least_clusters = 0; /* their defaults are set later */
    const cp_option options[] = {
        {"resolution", 'r', CP_AMOUNT(&s.resolution), "make one plain run, not a consensus"},
        {"as", 0, CP_NEW_COLUMN(&s.column), "the cell column to write"},
        {"iterations", 0, CP_INT(&c->iterations, 1, 1000),
         "most iterations of a run; by default 2, or 5 with -r"},
        {"lowest", 0, CP_AMOUNT(&c->lowest), "lowest resolution of the consensus"},
        {"highest", 0, CP_AMOUNT(&c->highest), "highest resolution of the consensus"},
        {"runs", 0, CP_INT(&c->runs, 1, 100), "runs, at resolutions evenly spaced between those"},
        {"small", 0, CP_WHOLE(&s.small),
         "raise those resolutions, up to twofold, for a single batch of under N cells; 0 as "
         "published"},
        {"min-share", 0, CP_FRACTION(&c->consensus.least_share),
         "a singular value above this share of their sum counts as a cluster"},
        {"count-islands", 0, CP_FLAG(&c->consensus.count_islands),
         "count small isolated clusters toward that number, as published"},
        {"min-clusters", 0, CP_COUNT(&c->least_clusters),
         "double the resolutions if fewer clusters are counted (default 3; for merged batches, 2)"},
        {"doublings", 0, CP_INT(&c->doublings, 0, 10), "but at most this often; 0 as published"},
        {0},
    };
    const cp_filter filter = {
        .name = "leiden",
        .summary = "cluster the cells of the neighbour graph",
        .description =
            "Clusters the graph that snn made, and numbers the clusters from 0 by falling size.\n\n"
            "By default no resolution has to be chosen. The Leiden method is run at several, and "
            "the consensus matrix holds the share of runs that put each two cells together. Its "
            "large singular values give the number of clusters, and average linkage cuts it into "
            "that many. A small group that no run joins to anything stays a cluster of its own, "
            "on top of that number. `show consensus` lists the singular values, and "
            "`show resolutions` the runs.\n\n"
            "With -r there is one run, which seeks the greatest modularity at that resolution, "
            "as in Seurat and scanpy. A higher one gives more clusters. Each is connected.",
        .example = "snn < joint.cells | leiden | leiden -r 1.5 --as fine | show cells",
        .options = options,
        .paper = "--small 0 --doublings 0 --count-islands",
        .uses_seed = true,
        .reads = CP_FRAMES(CP_OBSP_SNN),
        .prepare = prepare,
        .each_block_parallel = cluster_cells,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
