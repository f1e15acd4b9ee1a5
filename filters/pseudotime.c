#include "base/groups.h"
#include "graph/frames.h"
#include "program/filter.h"
#include "trajectory/frames.h"
#include "trajectory/tree.h"

#include <math.h>

enum { MOST_CLUSTERS = 500 };

typedef struct {
    const char *root, *by, *embedding, *column;
    cp_words ends;
    int least_cells;
    double least_share, least_continuity, most_p;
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
    *out = cp_absorb_small(block->scratch, points, &all, least, s->least_continuity, &named);
    if (out->levels < 2 || out->levels > MOST_CLUSTERS)
        return cp_fail("the column \"%s\" has %d group%s, and a trajectory needs 2 to %d", s->by,
                       out->levels, cp_plural(out->levels), MOST_CLUSTERS);
    return CP_OK;
}

/* The end of the stage's line. An end that the user named and no lineage reached is a warning. */
static const char *untimed_text(cp_block *block, const cp_trajectory *found,
                                const cp_labels *clusters, const bool *is_end)
{
    bool *timed = CP_NEW(block->scratch, bool, clusters->levels);
    int64_t untimed = 0;
    for (int64_t i = 0; i < block->cells; i++)
        if (isnan(found->time[i]))
            untimed++;
        else
            timed[clusters->code[i]] = true;
    cp_words apart = {0};
    for (int32_t c = 0; c < clusters->levels; c++) {
        if (!timed[c])
            cp_words_add(block->scratch, &apart, clusters->name[c]);
        if (!timed[c] && is_end[c])
            cp_warn("no continuum links the end \"%s\" to the root; a lower --min-density would "
                    "bridge the gap",
                    clusters->name[c]);
    }
    if (!untimed)
        return "";
    return CP_NAME(block, "; no time for %lld cell%s not linked to it%s%s", (long long)untimed,
                   cp_plural(untimed), apart.count ? ", in " : "",
                   apart.count ? cp_words_summary(block->scratch, &apart, 8) : "");
}

static cp_status order_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    settings own = *(const settings *)context;
    own.by = cp_cluster_column(block, own.by);
    const settings *s = &own;
    cp_dense points;
    cp_labels clusters;
    CP_TRY(cp_get_embedding(block, s->embedding, &points));
    CP_TRY(get_clusters(s, block, &points, &clusters));
    int32_t root;
    bool *is_end;
    CP_TRY(cp_find_level(&clusters, s->by, s->root, &root));
    CP_TRY(cp_flag_levels(block->scratch, &clusters, s->by, &s->ends, &is_end));
    cp_trajectory found;
    CP_TRY(cp_trace_lineages(block->scratch, &points, &clusters, root, is_end, s->least_continuity,
                             &s->curve, &found));
    if (!found.count)
        return cp_fail(
            "no continuum links \"%s\" to another group of the column \"%s\": they look "
            "like separate cell types. If the process lies within it, cluster more finely; to "
            "bridge gaps, lower --min-density",
            s->root, s->by);
    cp_put_trajectory(block, s->column, &found, &clusters);
    int64_t trends;
    CP_TRY(cp_put_trends(block, &found, &clusters, s->most_p, &trends));
    cp_note("%s: %d lineage%s from \"%s\"%s%s", block->name, found.count, cp_plural(found.count),
            s->root,
            trends < 0
                ? ""
                : CP_NAME(block, ", with %lld gene trend%s", (long long)trends, cp_plural(trends)),
            untimed_text(block, &found, &clusters, is_end));
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.column = "pseudotime",
                  .least_cells = 10,
                  .least_share = 0.01,
                  .least_continuity = CP_LEAST_CONTINUITY,
                  .most_p = 0.05,
                  .curve = CP_CURVE_DEFAULTS};
    const cp_option options[] = {
        {"root", 0, CP_TEXT(&s.root, "NAME"), "the cluster where the process starts"},
        {"end", 0, CP_LIST(&s.ends, "NAME"), "a cluster known to end a lineage"},
        {"by", 0, CP_TEXT(&s.by, "COLUMN"),
         "the cell column that holds the clusters (default cluster)"},
        {"embedding", 0, CP_TEXT(&s.embedding, "NAME"), "use this embedding, not the newest"},
        {"as", 0, CP_NEW_COLUMN(&s.column), "the cell column to write"},
        {"min-cells", 0, CP_WHOLE(&s.least_cells), "dissolve smaller clusters, unless named"},
        {"min-share", 0, CP_FRACTION(&s.least_share), "and those under this share of the cells"},
        {"min-density", 0, CP_FRACTION(&s.least_continuity),
         "link two clusters only if the density of cells between them stays above this share of "
         "the sparser one's; 0 links all"},
        {"max-p", 0, CP_FRACTION(&s.most_p), "greatest adjusted p-value of a gene's trend"},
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
            "Orders the cells of a process, such as differentiation, from the cluster where it "
            "starts. Clusters with cells all along the way between them are joined into a tree. "
            "Each path from the root to a leaf is a lineage, and a cell's pseudotime is its "
            "distance along a curve through that lineage. Cells that no continuum links to the "
            "root get NA.\n\n"
            "The columns pseudotime_1, pseudotime_2 and so on hold one lineage each, the longest "
            "first. The column pseudotime is the mean over a cell's lineages. `show lineages` "
            "lists their paths, and `show trends` the genes that change along each, the strongest "
            "first.\n\n"
            "If a lineage runs on through a mature type, name that type with --end.",
        .example = "snn < joint.cells | leiden | pseudotime --root 3 | show trends\n"
                   "pseudotime --by type --root Stem --end Erythroid < typed.cells | show lineages",
        .options = options,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, "obsm/*", "obs/*"),
        .writes = CP_FRAMES(CP_UNS_LINEAGES "/*", CP_UNS_TRENDS "/*"),
        .prepare = prepare,
        .each_block = order_cells,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
