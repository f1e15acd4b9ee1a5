#include "graph/snn.h"
#include "graph/frames.h"
#include "program/filter.h"
#include "stream/components.h"

typedef struct {
    int neighbours;
    double prune;
    bool exact, leave_small_components, no_denoise;
    const char *embedding;
} settings;

static cp_status link_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *s = context;
    cp_dense points;
    CP_TRY(cp_get_search_space(block, s->embedding, !s->no_denoise, &points));
    const int k = s->neighbours ? s->neighbours : cp_snn_neighbours_for(block->cells);
    const cp_neighbours neighbours =
        cp_knn(block->scratch, &points, k - 1, s->exact ? CP_SEARCH_EXACT : CP_SEARCH_AUTO);
    cp_release(points.value);
    const bool tiny = !s->neighbours && block->cells < CP_SNN_NEIGHBOURS;
    cp_warn_if_fewer(block, &neighbours, tiny ? CP_SNN_NEIGHBOURS : k);
    cp_put_neighbours(block, &neighbours);

    cp_sparse graph = cp_snn(block->scratch, &neighbours, s->prune);
    const int64_t strays = s->leave_small_components
                               ? 0
                               : cp_link_small_components(block->scratch, &neighbours, &graph);
    cp_put_sparse(block, CP_OBSP_SNN, &graph);
    const int64_t edges = graph.start[graph.rows] / 2;
    cp_note("%s: %lld edge%s among %lld cell%s%s", block->name, (long long)edges, cp_plural(edges),
            (long long)block->cells, cp_plural(block->cells),
            strays ? CP_NAME(block, "; linked %lld that pruning had cut off", (long long)strays)
                   : "");
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.prune = CP_SNN_PRUNE};
    const cp_option options[] = {
        {"neighbors", 'k', CP_INT(&s.neighbours, 2, CP_SNN_MOST_NEIGHBOURS),
         "neighbours of a cell, itself included (default 20; a twelfth of a batch of under 240)"},
        {"no-denoise", 0, CP_FLAG(&s.no_denoise), "leave noisy components their full weight"},
        {"prune", 0, CP_FRACTION(&s.prune), "drop edges lighter than this"},
        {"leave-strays", 0, CP_FLAG(&s.leave_small_components),
         "leave alone the cells that this cuts off"},
        {"embedding", 0, CP_TEXT(&s.embedding, "NAME"), "search this embedding, not the newest"},
        {"exact", 0, CP_FLAG(&s.exact), "search exactly however many cells there are"},
        {0},
    };
    const cp_filter filter = {
        .name = "snn",
        .summary = "link cells that share nearest neighbours",
        .description =
            "Finds each cell's k nearest in the embedding, itself included. Two cells that have s "
            "of these in common are linked with the Jaccard weight s / (2k - s). The graph is "
            "obsp/snn, which leiden and confident read. The distances to the neighbours are kept "
            "as obsp/distances, which spares umap a second search.\n\n"
            "Principal components are first weighted by the share of their variance that is "
            "signal, which pca estimates; on real data that puts more cells beside their own "
            "type.\n\n"
            "Light edges are pruned. Cells that this cuts off, alone or in groups of fewer than k, "
            "get back the edges to their neighbours; each such group would otherwise become a "
            "cluster.\n\n"
            "The search is exact up to 30,000 cells. Above that it goes only as far as it takes "
            "to find at least 95% of the true neighbours, unless --exact is given. A batch with "
            "fewer than k cells uses them all, with a warning.",
        .example = "pca < variable.cells | snn -k 30 | leiden | show cells",
        .options = options,
        .paper = "-k 20 --no-denoise --leave-strays",
        .only_adds = true,
        .reads = CP_FRAMES("obsm/*", CP_SIGNAL_FRAMES),
        .writes = CP_FRAMES(CP_OBSP_SNN, CP_OBSP_DISTANCES),
        .each_block_parallel = link_cells,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
