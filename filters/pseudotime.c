#include "program/filter.h"
#include "trajectory/frames.h"
#include "trajectory/tree.h"

enum { MOST_CLUSTERS = 500 };

typedef struct {
    const char *root, *by, *embedding, *column;
    cp_words ends;
    int least_cells;
    double least_share;
    cp_curve_options curve;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    const settings *s = context;
    if (!s->root)
        return cp_misuse("name the cluster where the process starts: --root NAME");
    if (cp_words_find(&s->ends, s->root) >= 0)
        return cp_misuse("\"%s\" cannot be both the root and an end", s->root);
    cp_job_writes(job, "obs/%s", s->column);
    cp_job_writes(job, "obs/%s_[1-9]*", s->column);
    return CP_OK;
}

static cp_status find_cluster(const settings *s, cp_block *block, const cp_labels *clusters,
                              const char *name, int32_t *out)
{
    const cp_words names = {clusters->name, clusters->levels, clusters->levels};
    *out = (int32_t)cp_words_find(&names, name);
    if (*out < 0)
        return cp_fail("no \"%s\" in the column \"%s\", which has %s", name, s->by,
                       cp_words_summary(block->scratch, &names, 12));
    return CP_OK;
}

static cp_status get_clusters(const settings *s, cp_block *block, const cp_dense *points,
                              cp_labels *out)
{
    cp_labels all;
    CP_TRY(cp_get_groups(block, s->by, &all));
    cp_words named = {0};
    cp_words_add(block->scratch, &named, s->root);
    for (int64_t i = 0; i < s->ends.count; i++)
        cp_words_add(block->scratch, &named, s->ends.item[i]);
    const double least = CP_MAX(s->least_cells, s->least_share * (double)block->cells);
    *out = cp_absorb_small(block->scratch, points, &all, least, &named);
    if (out->levels < 2 || out->levels > MOST_CLUSTERS)
        return cp_fail("the column \"%s\" has %d group%s, and a trajectory needs 2 to %d", s->by,
                       out->levels, cp_plural(out->levels), MOST_CLUSTERS);
    if (out->levels < all.levels)
        cp_note("%s: gave the cells of %d cluster%s of under %g cells to the nearest larger ones",
                block->name, all.levels - out->levels, cp_plural(all.levels - out->levels), least);
    return CP_OK;
}

static cp_status order_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *s = context;
    cp_dense points;
    cp_labels clusters;
    CP_TRY(cp_get_embedding(block, s->embedding, &points));
    CP_TRY(get_clusters(s, block, &points, &clusters));
    int32_t root, end;
    bool *is_end = CP_NEW(block->scratch, bool, clusters.levels);
    CP_TRY(find_cluster(s, block, &clusters, s->root, &root));
    for (int64_t i = 0; i < s->ends.count; i++) {
        CP_TRY(find_cluster(s, block, &clusters, s->ends.item[i], &end));
        is_end[end] = true;
    }
    cp_trajectory found;
    CP_TRY(cp_trace_lineages(block->scratch, &points, &clusters, root, is_end, &s->curve, &found));
    cp_put_trajectory(block, s->column, &found, &clusters);
    cp_note("%s: %d lineage%s from \"%s\" through %d clusters", block->name, found.count,
            cp_plural(found.count), s->root, clusters.levels);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.by = "cluster",
                  .column = "pseudotime",
                  .least_cells = 10,
                  .least_share = 0.01,
                  .curve = CP_CURVE_DEFAULTS};
    const cp_option options[] = {
        {"root", 0, CP_TEXT(&s.root, "NAME"), "the cluster where the process starts"},
        {"end", 0, CP_LIST(&s.ends, "NAME"), "a cluster known to end a lineage"},
        {"by", 0, CP_TEXT(&s.by, "COLUMN"), "the cell column that holds the clusters"},
        {"embedding", 0, CP_TEXT(&s.embedding, "NAME"), "use this embedding, not the newest"},
        {"as", 0, CP_NEW_COLUMN(&s.column), "the cell column to write"},
        {"min-cells", 0, CP_WHOLE(&s.least_cells), "dissolve smaller clusters, unless named"},
        {"min-share", 0, CP_FRACTION(&s.least_share), "and those under this share of the cells"},
        {"bandwidth", 0, CP_REAL(&s.curve.bandwidth, 0, 100),
         "how far a curve is smoothed, as a share of its length"},
        {"rounds", 0, CP_INT(&s.curve.rounds, 0, 1000), "most rounds of fitting a curve"},
        {"tolerance", 0, CP_FRACTION(&s.curve.tolerance),
         "stop when the misfit changes by less than this share"},
        {0},
    };
    const cp_filter filter = {
        .name = "pseudotime",
        .summary = "order the cells along curves from a root cluster",
        .description =
            "Joins the clusters by a minimum spanning tree. Each path from the root to "
            "a leaf is a lineage, and a principal curve is fitted through the cells of its "
            "clusters. A cell's pseudotime is its distance along the curve.\n\n"
            "The columns pseudotime_1, pseudotime_2 and so on hold one lineage each, the longest "
            "first, with NA for the cells that are not on it. The column pseudotime is the mean "
            "over a cell's lineages. `show lineages` lists their paths.\n\n"
            "Every cluster but the smallest is put on the tree, so first pick the cells that "
            "belong to the "
            "process. If a lineage runs on through a mature type, name that type with --end.",
        .example = "snn < joint.cells | leiden | pseudotime --root 3 | show cells\n"
                   "pseudotime --by type --root Stem --end Erythroid < typed.cells | show lineages",
        .options = options,
        .reads = CP_FRAMES("obsm/*", "obs/*"),
        .writes = CP_FRAMES(CP_UNS_LINEAGES "/*"),
        .prepare = prepare,
        .each_block = order_cells,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
