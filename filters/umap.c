#include "graph/umap.h"
#include "graph/frames.h"
#include "graph/fuzzy.h"
#include "graph/snn.h"
#include "program/filter.h"
#include "stream/components.h"

typedef struct {
    cp_umap_options umap;
    int neighbours;
    bool exact;
    const char *embedding, *name;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    const settings *s = context;
    if (s->umap.min_distance > s->umap.spread)
        return cp_misuse("--min-dist %g is above --spread %g", s->umap.min_distance,
                         s->umap.spread);
    cp_job_writes(job, "obsm/X_%s", s->name);
    return CP_OK;
}

static cp_status lay_out(cp_job *job, cp_block *block, void *context)
{
    const settings *s = context;
    const char *embedding;
    cp_dense points, layout;
    cp_neighbours neighbours = {0};
    CP_TRY(cp_find_embedding(block, s->embedding, &embedding));
    CP_TRY(cp_get_search_space(block, s->embedding, true, &points));
    if (!s->exact)
        CP_TRY(cp_get_neighbours(block, embedding, s->neighbours - 1, &neighbours));
    const bool reused = neighbours.index != NULL;
    if (!reused)
        neighbours = cp_knn(block->scratch, &points, s->neighbours - 1,
                            s->exact ? CP_SEARCH_EXACT : CP_SEARCH_AUTO);
    cp_warn_if_fewer(block, &neighbours, s->neighbours);

    const cp_random random = cp_job_random(job, block);
    const cp_sparse graph = cp_fuzzy_graph(block->scratch, &neighbours);
    cp_release(neighbours.index);
    cp_release(neighbours.distance);
    CP_TRY(cp_umap_begin(block->scratch, &points, &graph, &s->umap, cp_random_fork(&random, 0),
                         &layout));
    cp_release(points.value);
    cp_umap_descend(block->scratch, &graph, &s->umap, cp_random_fork(&random, 1), &layout);
    cp_put_dense(block, CP_NAME(block, "obsm/X_%s", s->name), &layout)->role = CP_ROLE_LAYOUT;
    cp_note("%s: %lld cell%s laid out from %s in %d epochs%s", block->name, (long long)block->cells,
            cp_plural(block->cells), embedding, cp_umap_epochs(&s->umap, block->cells),
            reused ? ", with the neighbours that snn found" : "");
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.umap = CP_UMAP_DEFAULTS, .neighbours = 15, .name = "umap"};
    cp_umap_options *u = &s.umap;
    const cp_option options[] = {
        {"embedding", 0, CP_TEXT(&s.embedding, "NAME"), "lay out this embedding, not the newest"},
        {"as", 0, CP_NEW_COLUMN(&s.name), "name the layout this, with X_ before it"},
        {"neighbors", 'k', CP_INT(&s.neighbours, 2, CP_SNN_MOST_NEIGHBOURS),
         "neighbours of a cell, itself included"},
        {"min-dist", 0, CP_REAL(&u->min_distance, 0, 100), "how closely cells may pack"},
        {"spread", 0, CP_REAL(&u->spread, 0.01, 100), "the scale of the layout"},
        {"components", 0, CP_INT(&u->dims, 1, CP_UMAP_MOST_DIMS), "dimensions of the layout"},
        {"epochs", 0, CP_INT(&u->epochs, 1, 100000),
         "rounds of descent; by default 500, or 200 above 10,000 cells"},
        {"learning-rate", 0, CP_REAL(&u->learning_rate, 0, 100), "size of the first steps"},
        {"repulsion", 0, CP_REAL(&u->repulsion, 0, 1000), "weight of the repelling cells"},
        {"negative-samples", 0, CP_INT(&u->negatives, 0, 1000),
         "random cells that repel, for each neighbour that pulls"},
        {"init", 0, CP_CHOICE(&u->start, "pca|random"), "the first layout"},
        {"smoothing", 0, CP_INT(&u->smoothing, 0, 10000),
         "rounds in which it is averaged over neighbours"},
        {"exact", 0, CP_FLAG(&s.exact), "search for neighbours afresh, and exactly"},
        {0},
    };
    const cp_filter filter = {
        .name = "umap",
        .summary = "lay the cells out in two dimensions",
        .description =
            "Makes the UMAP layout of an embedding, as obsm/X_umap. It is for display: later "
            "stages go on using the embedding. The options and defaults are those of umap-learn, "
            "but the start is the embedding's principal components, smoothed over the neighbour "
            "graph. The same seed gives the same layout at any number of threads.\n\n"
            "If snn has searched the same embedding for at least as many neighbours, they are "
            "used again. Each batch is laid out alone; to see several together, integrate or pool "
            "them first.",
        .example = "snn < joint.cells | leiden | umap --min-dist 0.3 | show embedding umap\n"
                   "umap --embedding uncorrected --as before < joint.cells | umap > both.cells",
        .options = options,
        .uses_seed = true,
        .only_adds = true,
        .reads = CP_FRAMES("obsm/*", CP_SIGNAL_FRAMES, CP_OBSP_DISTANCES),
        .prepare = prepare,
        .each_block_parallel = lay_out,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
