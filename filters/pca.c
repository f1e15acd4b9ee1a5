#include "linalg/pca.h"
#include "atac/peak_frames.h"
#include "expression/lsi.h"
#include "linalg/signal.h"
#include "program/filter.h"
#include "stream/components.h"

enum { AUTO, PCA, LSI };

typedef struct {
    int method;
    cp_pca_options pca;
} settings;

static cp_status find_components(cp_job *job, cp_block *block, void *context)
{
    const settings *chosen = context;
    const cp_pca_options *options = &chosen->pca;
    const char *modality;
    bool *variable;
    const cp_rows *values;
    cp_pca_result pca;
    CP_TRY(cp_find_modality(block, NULL, &modality));
    CP_TRY(cp_get_flags(block, CP_NAME(block, CP_VAR_VARIABLE("%s"), modality), &variable));
    CP_TRY(cp_get_expression(block, modality, variable, &values));
    const bool lsi =
        chosen->method == AUTO ? cp_holds_peak_counts(block, modality) : chosen->method == LSI;
    CP_TRY(
        (lsi ? cp_lsi : cp_pca)(block->scratch, values, options, cp_job_random(job, block), &pca));

    const int64_t found = pca.scores.cols;
    cp_put_dense(block, CP_OBSM_X_PCA, &pca.scores)->role = CP_ROLE_EMBEDDING;
    cp_put_loadings(block, modality, "PCs", variable, &pca.loadings);
    const double explained =
        cp_put_variances(block, CP_UNS_PCA, pca.variance, found, pca.total_variance);
    const double noise = cp_noise_variance(&pca);
    cp_put_signal(block, CP_UNS_PCA,
                  cp_signal_shares(block->scratch, pca.variance, found, noise, CP_LEAST_SIGNAL),
                  found);
    if (found < options->components)
        cp_warn("%s: only %lld component%s, since it has %lld cell%s and %lld variable features",
                block->name, (long long)found, cp_plural(found), (long long)block->cells,
                cp_plural(block->cells), (long long)values->cols);
    cp_note("%s: %lld components hold %.1f%% of the variance of %lld features%s", block->name,
            (long long)found, 100 * explained, (long long)values->cols,
            lsi ? ", by TF-IDF and without depth" : "");
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {.method = AUTO, .pca = CP_PCA_DEFAULTS};
    const cp_option options[] = {
        {"components", 'n', CP_INT(&chosen.pca.components, 1, 1000), "how many to find"},
        {"method", 0, CP_CHOICE(&chosen.method, "auto|pca|lsi"), "auto is pca, or lsi for peaks"},
        {"power", 0, CP_FRACTION(&chosen.pca.power),
         "pca: divide each gene by its standard deviation to this power; 0 leaves it unscaled"},
        {"cap", 0, CP_AMOUNT(&chosen.pca.cap), "pca: cut scaled values off here; 0 for no limit"},
        {"effort", 0, CP_REAL(&chosen.pca.effort, 0.1, 100),
         "multiply the passes over the matrix, and the cells sampled, for more exact components"},
        {0},
    };
    const cp_filter filter = {
        .name = "pca",
        .summary = "find the principal components of each batch's variable genes",
        .description =
            "Sums up the variable genes in a few dozen dimensions, in which snn finds neighbours. "
            "pca writes the embedding X_pca, the loadings PCs, and the table pca with each "
            "component's variance and the share of it that is signal, by which snn weights it.\n\n"
            "Each gene is centred, scaled to unit variance and capped. ATAC peaks get latent "
            "semantic indexing (LSI) instead: they are weighted by TF-IDF, and sequencing depth "
            "is taken out, so there is no first component to drop.\n\n"
            "The matrix stays sparse. Components that stand clear of the noise are exact to "
            "single precision, and the rest hold up to a tenth less variance than the exact "
            "ones. In a batch of over 40,000 cells, they are those of an even sample of that size. "
            "--effort narrows both gaps.",
        .example = "load sample/ | normalize | hvg | pca -n 30 | show pca",
        .options = options,
        .paper = "--method pca",
        .uses_seed = true,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES),
        .writes = CP_FRAMES(CP_OBSM_X_PCA, CP_VARM_PCS("*"), CP_UNS_PCA "/*"),
        .each_block_parallel = find_components,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
