#include "atac/peak_frames.h"
#include "expression/variable.h"
#include "program/filter.h"

#include <math.h>

enum { AUTO, VST, FANO, OPEN };
/* A peak has a count of 0 or 1 in most cells, so it takes many more to tell types apart. */
enum { DEFAULT_FEATURES = 2000, DEFAULT_PEAKS = 100000 };

typedef struct {
    int method, features;
    double span;
    cp_fano_options fano;
    const char *modality;
} settings;

/* Those that every batch measured and that qc did not flag as rare. */
static cp_status get_usable(cp_block *block, const char *modality, bool **usable)
{
    const cp_frame *flagged = cp_block_find(block, CP_NAME(block, CP_VAR_RARE("%s"), modality));
    bool *rare = NULL;
    CP_TRY(cp_get_measured(block, modality, usable));
    if (flagged)
        CP_TRY(cp_get_flags(block, flagged->name, &rare));
    for (int64_t i = 0; flagged && i < flagged->rows; i++)
        (*usable)[i] &= !rare[i];
    return CP_OK;
}

static bool any_negative(const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (values[i] < 0)
            return true;
    return false;
}

/* Sets *wanted to 0 where the rule itself decides how many features to take. */
static cp_status rank(cp_block *block, const char *modality, const settings *options,
                      cp_variability *out, const char **rule, int64_t *wanted)
{
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    const bool scores = cp_frame_has_role(matrix, CP_ROLE_SCORES),
               published = options->method == FANO;
    const cp_rows *values;
    bool *usable;
    CP_TRY(get_usable(block, modality, &usable));
    const bool peaks = cp_holds_peak_counts(block, modality);
    const int usual = peaks ? DEFAULT_PEAKS : DEFAULT_FEATURES;
    *wanted = options->features || scores || published ? options->features : usual;
    if (options->method == OPEN || (options->method == AUTO && peaks)) {
        *rule = "the share of cells that have them";
        CP_TRY(cp_get_counts(block, modality, &values));
        return cp_rank_open(block->scratch, values, usable, out);
    }
    if (!published && cp_frame_has_role(matrix, CP_ROLE_COUNTS)) {
        *rule = "standardised variance";
        CP_TRY(cp_get_counts(block, modality, &values));
        return cp_rank_vst(block->scratch, values, usable, options->span, out);
    }
    CP_TRY(cp_get_expression(block, modality, NULL, &values));
    cp_fano_options fano = options->fano;
    fano.least_score = published ? fano.least_score : -INFINITY;
    *rule = "Fano factor";
    CP_TRY(cp_rank_fano(block->scratch, values, usable, &fano, out));
    if (!scores && !any_negative(out->mean, values->cols))
        return CP_OK;
    *rule = "variance, since the values are signed";
    return cp_rank_variance(block->scratch, values, usable, out);
}

static cp_status choose_features(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *options = context;
    const char *modality, *rule;
    cp_variability ranking;
    int64_t wanted;
    CP_TRY(cp_find_modality(block, options->modality, &modality));
    CP_TRY(rank(block, modality, options, &ranking, &rule, &wanted));

    const int64_t features = cp_block_find(block, CP_NAME(block, "X/%s", modality))->cols;
    const int64_t chosen = wanted ? CP_MIN(wanted, ranking.candidates) : ranking.candidates;
    bool *variable = CP_NEW(block->scratch, bool, features);
    for (int64_t i = 0; i < features; i++)
        variable[i] = ranking.rank[i] < chosen;
    cp_put_doubles(block, CP_NAME(block, CP_VAR_MEAN("%s"), modality), ranking.mean, features, 1);
    cp_put_doubles(block, CP_NAME(block, CP_VAR_VARIANCE("%s"), modality), ranking.variance,
                   features, 1);
    cp_put_doubles(block, CP_NAME(block, CP_VAR_VARIABILITY("%s"), modality), ranking.score,
                   features, 1);
    cp_put_ints(block, CP_NAME(block, CP_VAR_RANK("%s"), modality), ranking.rank, features, 1);
    cp_put_flags(block, CP_NAME(block, CP_VAR_VARIABLE("%s"), modality), variable, features);
    if (!chosen) {
        cp_warn("%s: no feature qualifies as variable, so its cells will all look alike",
                block->name);
        return CP_OK;
    }
    cp_note("%s: chose %lld of %lld %s features by %s%s", block->name, (long long)chosen,
            (long long)features, modality, rule,
            chosen < wanted
                ? CP_NAME(block, "; %lld were asked for, but no more qualify", (long long)wanted)
                : "");
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {.method = AUTO, .span = CP_VST_SPAN, .fano = CP_FANO_DEFAULTS};
    const cp_option options[] = {
        {"method", 0, CP_CHOICE(&chosen.method, "auto|vst|fano|open"),
         "auto is vst, or open for peaks; fano is the scMC paper's rule"},
        {"features", 'n', CP_COUNT(&chosen.features),
         "how many to choose (default 2000, or 100000 peaks; under fano, all that pass)"},
        {"span", 0, CP_REAL(&chosen.span, 0.01, 1), "vst: share of the features in each local fit"},
        {"bins", 0, CP_INT(&chosen.fano.bins, 1, 10000), "fano: groups of similar mean"},
        {"min-score", 0, CP_REAL(&chosen.fano.least_score, -100, 100),
         "fano: z-score to exceed within the group"},
        {"min-mean", 0, CP_AMOUNT(&chosen.fano.least_mean), "fano: mean log value to exceed"},
        {"modality", 0, CP_TEXT(&chosen.modality, "NAME"),
         "the matrix to analyse from here on (default kmers, activity, rna, peaks or protein: "
         "the first present)"},
        {0},
    };
    const cp_filter filter = {
        .name = "hvg",
        .summary = "choose the highly variable genes of each batch",
        .description =
            "Picks the genes that differ most between cells, which pca then uses. Nothing is "
            "removed. hvg writes the feature columns mean, variance, variability, rank and "
            "variable. Genes that qc flagged as rare are never chosen.\n\n"
            "Genes are ranked as by Seurat's vst: a loess trend gives the variance to expect at "
            "each mean count, and a gene's score is its own variance over that, with outliers "
            "capped. ATAC peaks are ranked by the share of cells in which they are open, as by "
            "Signac's FindTopFeatures.\n\n"
            "Under --method fano the score is the z-score of variance over mean, on log values, "
            "among genes of similar mean. Input that was loaded on a log scale is ranked that "
            "way too, and signed input, such as k-mer scores, by its variance.",
        .example = "load sample/ | normalize | hvg -n 3000 | show features",
        .options = options,
        .paper = "--method fano",
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES),
        .writes = CP_FRAMES(CP_VAR_MEAN("*"), CP_VAR_VARIANCE("*"), CP_VAR_VARIABILITY("*"),
                            CP_VAR_RANK("*"), CP_VAR_VARIABLE("*")),
        .each_block_parallel = choose_features,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
