#include "plot/matches.h"

#include "base/order.h"
#include "draw/network.h"
#include "graph/sets.h"
#include "plot/plot.h"

#include <stdlib.h>

static cp_status get_clusters(cp_block *block, cp_match_graph *graph)
{
    const char **batch;
    CP_TRY(cp_get_text(block, CP_UNS_CLUSTERS "/batch", &batch));
    CP_TRY(cp_get_text(block, CP_UNS_CLUSTERS "/cluster", &graph->cluster));
    CP_TRY(cp_get_ints(block, CP_UNS_CLUSTERS "/cells", &graph->cells));
    const int64_t count = cp_block_find(block, CP_UNS_CLUSTERS "/batch")->rows;
    graph->batches = cp_labels_from_text(block->scratch, batch, count, CP_FIRST_SEEN);
    graph->names = cp_index_new(block->scratch);
    for (int64_t i = 0; i < count; i++)
        if (!*batch[i] ||
            cp_index_add(graph->names, CP_NAME(block, "%s:%s", batch[i], graph->cluster[i])) != i)
            return cp_fail("the table of clusters is damaged at row %lld", (long long)i + 1);
    graph->matched = CP_NEW(block->scratch, bool, count);
    graph->set = cp_identity(block->scratch, count);
    return CP_OK;
}

static cp_status get_ends(cp_block *block, cp_match_graph *graph, int side)
{
    const char **batch, **cluster;
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_UNS_MATCHES "/batch_%c", "ab"[side]), &batch));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_UNS_MATCHES "/cluster_%c", "ab"[side]), &cluster));
    graph->end[side] = CP_NEW(block->scratch, int32_t, graph->evidence.count);
    for (int64_t m = 0; m < graph->evidence.count; m++) {
        const int32_t end =
            cp_index_find(graph->names, CP_NAME(block, "%s:%s", batch[m], cluster[m]));
        if (end < 0 || graph->evidence.code[m] < 0)
            return cp_fail("the table of matches is damaged at row %lld", (long long)m + 1);
        graph->end[side][m] = end;
        graph->matched[end] = true;
    }
    return CP_OK;
}

cp_status cp_get_match_graph(cp_block *block, cp_match_graph *out)
{
    CP_TRY(get_clusters(block, out));
    CP_TRY(cp_get_labels(block, CP_UNS_MATCHES "/evidence", &out->evidence));
    CP_TRY(cp_get_doubles(block, CP_UNS_MATCHES "/similarity", &out->similarity));
    out->probability = NULL;
    if (cp_block_find(block, CP_UNS_MATCHES "/probability"))
        CP_TRY(cp_get_doubles(block, CP_UNS_MATCHES "/probability", &out->probability));
    CP_TRY(get_ends(block, out, 0));
    CP_TRY(get_ends(block, out, 1));
    for (int64_t m = 0; m < out->evidence.count; m++)
        cp_sets_join(out->set, out->end[0][m], out->end[1][m]);
    for (int32_t i = 0; i < out->batches.count; i++)
        out->set[i] = cp_set_of(out->set, i);
    return CP_OK;
}

static bool is_doubtful(const cp_match_graph *graph, int64_t match)
{
    return graph->probability && graph->probability[match] < CP_DOUBTFUL_MATCH;
}

/* Every match; or with `thin`, just enough to connect each set: sure ones before doubtful ones,
 * and those between near columns first. */
static int list_links(cp_arena *arena, const cp_match_graph *graph, bool thin, cp_link *link)
{
    const int32_t *column = graph->batches.code;
    double *length = CP_NEW(arena, double, graph->evidence.count);
    for (int64_t m = 0; m < graph->evidence.count; m++)
        length[m] = abs(column[graph->end[0][m]] - column[graph->end[1][m]]) +
                    (is_doubtful(graph, m) ? graph->batches.levels : 0);
    const int32_t *order = cp_order(arena, length, graph->evidence.count);
    int32_t *parent = cp_identity(arena, graph->batches.count);
    int count = 0;
    for (int64_t i = 0; i < graph->evidence.count; i++) {
        const int32_t m = order[i], a = graph->end[0][m], b = graph->end[1][m];
        if (!thin || cp_set_of(parent, a) != cp_set_of(parent, b))
            link[count++] =
                (cp_link){a, b, graph->evidence.code[m],
                          (graph->probability ? graph->probability : graph->similarity)[m],
                          is_doubtful(graph, m)};
        cp_sets_join(parent, a, b);
    }
    return count;
}

cp_status cp_plot_matches(const cp_plot *plot, cp_canvas **out)
{
    cp_arena *arena = plot->block->scratch;
    cp_match_graph graph;
    CP_TRY(cp_get_match_graph(plot->block, &graph));
    const cp_labels *batches = &graph.batches;
    if (batches->levels > CP_MOST_GROUPS)
        return cp_fail("there are %d batches, and a plot shows at most %d", batches->levels,
                       CP_MOST_GROUPS);
    const bool crowded = batches->levels > CP_ROOMY_COLUMNS;
    cp_node *node = CP_NEW(arena, cp_node, batches->count);
    for (int64_t i = 0; i < batches->count; i++)
        node[i] = (cp_node){batches->code[i],
                            crowded ? graph.cluster[i]
                                    : cp_format(arena, "%s (%s)", graph.cluster[i],
                                                cp_counted(arena, graph.cells[i], "cell"))};
    cp_link *link = CP_NEW(arena, cp_link, graph.evidence.count);
    const cp_network network = {
        .columns = {batches->name, batches->levels, 0},
        .kinds = {graph.evidence.name, graph.evidence.levels, 0},
        .node = node,
        .nodes = (int)batches->count,
        .link = link,
        .links = list_links(arena, &graph, crowded, link),
        .kind_title = "clusters matched by",
        .weight_title = graph.probability ? "probability" : "similarity",
        .weak =
            graph.probability ? cp_format(arena, "under %g: doubtful", CP_DOUBTFUL_MATCH) : NULL,
        .loose = "no match",
    };
    *out = cp_draw_network(plot->model, &network);
    if (network.links < graph.evidence.count)
        cp_canvas_add_note(*out, cp_format(arena, "%d of %s are drawn: enough to connect each set.",
                                           network.links,
                                           cp_counted(arena, graph.evidence.count, "match")));
    return CP_OK;
}
