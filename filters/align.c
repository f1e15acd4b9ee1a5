#include "integrate/align.h"
#include "integrate/correction_frames.h"
#include "integrate/match_frames.h"
#include "integrate/spread.h"
#include "program/filter.h"
#include "stream/components.h"

typedef struct {
    cp_align_options align;
    double radius_factor;
    bool no_denoise, keep_spread;
} settings;

static cp_status align_block(cp_job *job, cp_block *block, void *context)
{
    const settings *s = context;
    bool *matched;
    double *signal = NULL;
    cp_dense points;
    cp_labels batches;
    CP_TRY(cp_get_flags(block, CP_OBS_MATCHED, &matched));
    CP_TRY(cp_get_embedding(block, "X_eigcorrect", &points));
    CP_TRY(cp_get_batches(block, &batches));
    if (!block->pooled)
        return cp_fail("%s is not merged with the others: run eigcorrect first",
                       cp_block_title(block));
    if (!s->no_denoise)
        CP_TRY(cp_get_signal(block, CP_OBSM_X_EIGCORRECT, &signal));

    if (!s->keep_spread && cp_block_find(block, CP_OBS_BATCH_CLUSTER)) {
        cp_labels clusters;
        CP_TRY(cp_get_labels(block, CP_OBS_BATCH_CLUSTER, &clusters));
        cp_share_spread(block->scratch, &points, &batches, &clusters, matched);
    }
    cp_align_options options = s->align;
    cp_dense probability = {0}, weight = {0};
    if (cp_block_find(block, CP_OBS_MATCH_PROBABILITY))
        CP_TRY(cp_get_dense(block, CP_OBS_MATCH_PROBABILITY, &probability));
    if (cp_block_find(block, CP_OBS_GUIDE_WEIGHT))
        CP_TRY(cp_get_dense(block, CP_OBS_GUIDE_WEIGHT, &weight));
    options.probability = probability.value;
    options.weight = weight.value;
    cp_dense aligned = cp_align(block->scratch, &points, &batches, matched, &options,
                                cp_random_seed((uint64_t)job->seed, ""));
    cp_release(points.value);
    const cp_rescale rescale = cp_fit_rescale(block->scratch, &aligned, signal, s->radius_factor);
    cp_apply_rescale(&rescale, &aligned);
    cp_put_rescale(block, &rescale);
    cp_put_dense(block, CP_OBSM_X_ALIGN, &aligned)->role = CP_ROLE_EMBEDDING;

    int64_t guides = 0;
    for (int64_t i = 0; i < block->cells; i++)
        guides += matched[i];
    cp_note("aligned %lld cells of %d batch%s, guided by the %lld in matched clusters",
            (long long)block->cells, batches.levels, batches.levels == 1 ? "" : "es",
            (long long)guides);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.align = CP_ALIGN_DEFAULTS, .radius_factor = 1.4};
    const cp_option options[] = {
        {"centres", 0, CP_INT(&s.align.centres, 2, 1000),
         "at most this many, and one for 30 cells"},
        {"rounds", 0, CP_INT(&s.align.rounds, 0, 100), "of assigning cells and removing offsets"},
        {"sharpness", 0, CP_REAL(&s.align.sharpness, 0, 1000),
         "a cell's weight at a centre goes as exp(X times their cosine)"},
        {"shrinkage", 0, CP_AMOUNT(&s.align.shrinkage), "an offset from this many cells is halved"},
        {"keep-spread", 0, CP_FLAG(&s.keep_spread),
         "leave each batch its own spread within its clusters"},
        {"no-denoise", 0, CP_FLAG(&s.no_denoise), "leave noisy dimensions their full weight"},
        {"reach", 0, CP_AMOUNT(&s.radius_factor),
         "draw cells in to within this many times their median distance from the centre; 0 leaves "
         "them"},
        {0},
    };
    const cp_filter filter = {
        .name = "align",
        .summary = "remove the batch offsets that differ between cell types",
        .description =
            "Finishes the correction, since a batch effect often differs from type to type. First, "
            "batches of unlike depth are given the same spread within their clusters. Then the "
            "cells of X_eigcorrect are softly assigned to centres. At each centre, each batch's "
            "offset is estimated from the cells of matched clusters alone, and subtracted; a "
            "doubtful match is corrected less. So a type that only one batch has moves with its "
            "neighbours, and is not drawn to another.\n\n"
            "Last, noisy dimensions are weighted down and outlying cells are moved towards the "
            "middle, in the same way for every batch. The result is the embedding X_align; the "
            "table lens holds this last step's constants.",
        .example = "eigcorrect < matched.cells | align | show embedding",
        .options = options,
        .uses_seed = true,
        .only_adds = true,
        .reads =
            CP_FRAMES(CP_OBS_BATCH, CP_OBS_BATCH_CLUSTER, CP_OBS_MATCHED, CP_OBS_MATCH_PROBABILITY,
                      CP_OBS_GUIDE_WEIGHT, CP_OBSM_X_EIGCORRECT, CP_UNS_CORRECTION "/*"),
        .writes = CP_FRAMES(CP_OBSM_X_ALIGN, CP_UNS_LENS "/*"),
        .each_block = align_block,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
