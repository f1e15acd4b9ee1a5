#include "compare/summary.h"

#include "base/log.h"

#include <math.h>
#include <string.h>

/* "; TITLE: 3, 7" for the clusters of that status and side, or "" if there are none. */
static const char *clause(cp_arena *arena, const cp_cluster_change *rows, int32_t clusters,
                          const char *status, const char *side)
{
    cp_words names = {0};
    for (int32_t k = 0; k < clusters; k++)
        if (!strcmp(rows[k].status, status) && !strcmp(rows[k].specific_to, side) &&
            cp_words_find(&names, rows[k].group) < 0)
            cp_words_add(arena, &names, rows[k].group);
    return names.count ? cp_format(arena, "; %s%s%s: %s", status, *side ? " to " : "", side,
                                   cp_words_summary(arena, &names, 12))
                       : "";
}

static const char *describe_design(cp_arena *arena, const cp_study *study,
                                   const cp_contrast *contrast, bool at_equal_depth)
{
    const char *text = cp_format(arena, "%s by %s", contrast->paired ? "paired" : "replicates",
                                 study->source.name);
    for (int64_t c = 0; c < study->covariates; c++)
        text = cp_format(arena, "%s,%s %s%s", text, c ? "" : " adjusted for",
                         study->covariate[c].name, study->covariate[c].number ? " as a slope" : "");
    return at_equal_depth ? cp_format(arena, "%s, checked at equal depth", text) : text;
}

static const char *describe_findings(cp_arena *arena, const cp_comparison *c, double fdr)
{
    int64_t shares = 0, genes = 0;
    for (int32_t g = 0; g < c->groups.levels; g++)
        shares += c->share_adjusted[g] <= fdr;
    for (int64_t i = 0; i < c->genes_tested; i++)
        genes += c->genes_adjusted[i] <= fdr;
    if (isnan(c->share->p))
        return "too few samples for p-values, which take two a side";
    if (c->genes_tested == 0)
        return cp_format(arena, "%lld share%s change at %g%% FDR, and no gene was tested",
                         (long long)shares, cp_plural(shares), 100 * fdr);
    return cp_format(arena, "%lld share%s and %lld gene%s change at %g%% FDR", (long long)shares,
                     cp_plural(shares), (long long)genes, cp_plural(genes), 100 * fdr);
}

const char *cp_summarise_comparison(cp_arena *arena, const cp_study *study,
                                    const cp_contrast *contrast, const cp_comparison *comparison,
                                    const cp_cluster_change *rows, double fdr)
{
    const int32_t clusters = study->clusters.levels;
    int shared = 0;
    for (int32_t k = 0; k < clusters; k++)
        shared += comparison->verdict[k].standing == CP_SHARED;
    return cp_format(arena, "%s (%s): %d of %d clusters shared%s%s%s%s; %s", contrast->name,
                     describe_design(arena, study, contrast, comparison->at_equal_depth), shared,
                     clusters, clause(arena, rows, clusters, "changed state", ""),
                     clause(arena, rows, clusters, "specific", rows->reference),
                     clause(arena, rows, clusters, "specific", rows->condition),
                     clause(arena, rows, clusters, "undetermined", ""),
                     describe_findings(arena, comparison, fdr));
}
