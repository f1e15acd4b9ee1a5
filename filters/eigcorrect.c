#include "atac/peak_frames.h"
#include "base/limits.h"
#include "integrate/correction_frames.h"
#include "integrate/match_frames.h"
#include "program/filter.h"
#include "stream/merge.h"

enum { GAP, PAPER };

typedef struct {
    int method, features;
    cp_correction_options correction;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    (void)job;
    settings *s = context;
    cp_correction_options *c = &s->correction;
    if (c->strength < 0)
        c->strength = s->method == PAPER ? CP_PUBLISHED_STRENGTH : CP_CORRECTION_DEFAULTS.strength;
    if (!s->features)
        s->features = s->method == PAPER ? CP_PUBLISHED_FEATURES : CP_MAX_FEATURES;
    if (!c->pca.components)
        c->pca.components = CP_MIN(1000, c->dimensions + CP_SPARE_COMPONENTS);
    if (s->method == GAP && c->dimensions > c->pca.components)
        return cp_misuse("--dimensions %d is more than --components %d", c->dimensions,
                         c->pca.components);
    if (s->method == PAPER && s->features > CP_MAX_PUBLISHED_FEATURES)
        return cp_misuse("--method paper takes at most %d features", CP_MAX_PUBLISHED_FEATURES);
    return CP_OK;
}

static cp_status correct(cp_job *job, void *context)
{
    const settings *s = context;
    cp_matching matching;
    cp_stacked_clusters cells;
    cp_block *merged;
    const char *modality;
    bool *used;
    CP_TRY(cp_get_matching(job->arena, job->common, job->block, job->blocks, &matching, &cells));
    CP_TRY(cp_find_modality(job->block[0], NULL, &modality));
    CP_TRY(cp_pool_blocks(job->arena, job->block, job->blocks, &merged));
    CP_TRY(cp_get_integration_features(merged, modality, s->features, &used));

    cp_correction_input input = {NULL,       cells.batch, cells.cluster,
                                 cells.core, NULL,        cp_random_seed((uint64_t)job->seed, "")};
    cp_correction found;
    cp_correction_options options = s->correction;
    options.lsi = cp_holds_peak_counts(merged, modality);
    CP_TRY(cp_get_expression(merged, modality, used, &input.values));
    CP_TRY(cp_get_sizes(merged, modality, &input.size));
    CP_TRY(s->method == PAPER
               ? cp_correct_published(merged->scratch, &input, &s->correction, &matching, &found)
               : cp_correct_gaps(merged->scratch, &input, &options, &matching, &found));
    CP_TRY(cp_carry_matching(job->common, &matching, &cells, merged));
    cp_put_correction(merged, modality, used, &found);
    cp_warn_unmatched(job->arena, &matching);
    cp_note("%lld cells in %lld dimensions from %lld features and %lld matched pair%s; "
            "technical ratio R = %.3f",
            (long long)merged->cells, (long long)found.embedding.cols,
            (long long)input.values->cols, (long long)matching.matches, cp_plural(matching.matches),
            found.overall_ratio);
    cp_block_forget(merged);
    return cp_job_emit(job, merged);
}

int main(int argc, char **argv)
{
    settings s = {.method = GAP, .correction = CP_CORRECTION_DEFAULTS};
    cp_correction_options *c = &s.correction;
    c->strength = -1; /* unset: the default depends on the method */
    const cp_option options[] = {
        {"method", 0, CP_CHOICE(&s.method, "gap|paper"), "paper is the published eigenproblem"},
        {"lambda", 'l', CP_REAL(&c->strength, 0, 1e6),
         "strength of the correction (default 3; under paper, 10)"},
        {"dimensions", 'n', CP_INT(&c->dimensions, 1, 1000), "of the result"},
        {"features", 0, CP_COUNT(&s.features),
         "use at most this many variable genes (default as many as hvg chose; under paper, 2000)"},
        {"components", 0, CP_INT(&c->pca.components, 1, 1000),
         "gap: principal components to work in (default 24 more than the dimensions)"},
        {"power", 0, CP_FRACTION(&c->pca.power),
         "gap: divide each gene by its standard deviation to this power"},
        {"cap", 0, CP_AMOUNT(&c->pca.cap), "gap: cut scaled values off here; 0 for no limit"},
        {"caution", 0, CP_AMOUNT(&c->caution),
         "gap: how far to discount the part of a gap that lies along the variation within batches"},
        {"depth", 0, CP_AMOUNT(&c->depth),
         "gap: weight of the variation that depth explains, beside that of the gaps"},
        {0},
    };
    const cp_filter filter = {
        .name = "eigcorrect",
        .summary = "merge the batches in a space where matched clusters meet",
        .description =
            "Removes the batch effect that the matches of bipartite reveal. Whatever differs "
            "between two matched clusters is taken to be technical, and a doubtful match counts "
            "for less. A cell type that only one batch has is in no match, so it stays apart.\n\n"
            "eigcorrect finds the directions in gene space that keep the most variation once "
            "lambda times the technical variation is subtracted, and projects every cell onto "
            "them. The technical variation is the gap between the two clusters where they overlap, "
            "and what sequencing depth explains within clusters. Under --paper it is the "
            "differences between randomly paired cells.\n\n"
            "The result is one merged block, as from pool, with the embeddings X_uncorrected and "
            "X_eigcorrect, the cell columns matched, match_probability and guide_weight, the "
            "loadings correction, the table correction, and bipartite's tables.",
        .example = "cat ctrl.cells stim.cells | bipartite | eigcorrect | show embedding",
        .options = options,
        .paper = "--method paper",
        .uses_seed = true,
        .merges = true,
        .reads = CP_FRAMES("X/*", "obs/*", "obsm/*", "var*", "uns/*"),
        .writes = CP_FRAMES(CP_CORRECTION_FRAMES, CP_MATCH_FRAMES, CP_OBS_BATCH_CLUSTER,
                            CP_OBS_MATCHED, CP_OBS_MATCH_PROBABILITY, CP_ALIGN_FRAMES),
        .prepare = prepare,
        .all_blocks = correct,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
