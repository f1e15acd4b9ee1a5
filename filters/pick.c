#include "select/pick.h"
#include "clean/frames.h"
#include "place/reference_frames.h"
#include "program/filter.h"
#include "sketch/sketch.h"
#include "stream/subset.h"

#include <string.h>
#include <strings.h>

typedef struct {
    cp_words where, feature_where;
    cp_conditions cell_conditions, feature_conditions;
    cp_patterns modalities, features, frames;
    int sample, sketch;
    const char *embedding;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *options = context;
    if (options->embedding && !options->sketch)
        return cp_misuse("--embedding goes with --sketch");
    cp_prepare_patterns(job->arena, &options->modalities);
    cp_prepare_patterns(job->arena, &options->features);
    cp_prepare_patterns(job->arena, &options->frames);
    CP_TRY(cp_parse_conditions(job->arena, &options->where, &options->cell_conditions));
    return cp_parse_conditions(job->arena, &options->feature_where, &options->feature_conditions);
}

/* Dropping doublets is a step of cleaning. Other picks only continue a record that is there. */
static cp_status record(cp_block *block, const cp_conditions *where, const bool *keep)
{
    if (where->count == 1 && !strcmp(where->item->column, "doublet") &&
        !strcasecmp(where->item->value, where->item->relation == CP_IS ? "false" : "true"))
        return cp_record_removal(block, "doublets", keep);
    if (cp_block_find(block, CP_UNS_REMOVED "/batch") && memchr(keep, 0, (size_t)block->cells))
        return cp_record_removal(block, "pick", keep);
    return CP_OK;
}

static const char *dropped(const cp_block *block, int64_t count, const char *what)
{
    return count ? CP_NAME(block, "; dropped %lld %s%s", (long long)count, what, cp_plural(count))
                 : "";
}

static cp_status pick(cp_job *job, cp_block *block, void *context)
{
    settings *options = context;
    const int64_t cells = block->cells;
    int64_t features;
    bool *keep;
    CP_TRY(cp_choose_cells(block, &options->cell_conditions, &keep));
    const bool *unsampled = CP_COPY(block->scratch, bool, keep, cells);
    if (options->sketch) {
        cp_dense points;
        CP_TRY(cp_get_embedding(block, options->embedding, &points));
        cp_sketch(block->scratch, &points, options->sketch, cp_job_random(job, block), keep);
    }
    if (options->sample)
        cp_thin_flags(keep, cells, options->sample, cp_job_random(job, block));
    CP_TRY(record(block, &options->cell_conditions, keep));
    CP_TRY(cp_pick_features(block, &options->modalities, &options->features,
                            &options->feature_conditions, &features));
    if (cp_drops_matrix(block, &options->frames))
        CP_TRY(cp_put_reference(block, unsampled));
    const int64_t frames = cp_pick_frames(block, &options->frames);
    CP_TRY(cp_keep_cells(block, keep));
    cp_note("%s: kept %lld of %lld cells%s%s", block->name, (long long)block->cells,
            (long long)cells, dropped(block, features, "feature"), dropped(block, frames, "frame"));
    return CP_OK;
}

static cp_status finish(cp_job *job, void *context)
{
    settings *options = context;
    const int64_t frames = cp_pick_frames(job->common, &options->frames);
    if (frames)
        cp_note("dropped %lld frame%s that spoke of several batches", (long long)frames,
                cp_plural(frames));
    for (int64_t c = 0; c < options->cell_conditions.count; c++)
        if (!options->cell_conditions.item[c].hits)
            cp_warn("no cell has %s", options->cell_conditions.item[c].text);
    CP_TRY(cp_check_patterns(&options->modalities, "modality"));
    CP_TRY(cp_check_patterns(&options->features, "feature"));
    return cp_check_patterns(&options->frames, "frame");
}

int main(int argc, char **argv)
{
    settings chosen = {0};
    const cp_option options[] = {
        {"where", 'w', CP_LIST(&chosen.where, "CONDITION"), "keep the cells that meet it"},
        {"sample", 0, CP_COUNT(&chosen.sample), "keep at most N cells of each block, at random"},
        {"sketch", 0, CP_COUNT(&chosen.sketch), "the same, but evenly over an embedding"},
        {"embedding", 0, CP_TEXT(&chosen.embedding, "NAME"), "sketch this one, not the newest"},
        {"features", 0, CP_LIST(&chosen.features.keep.given, "NAMES"),
         "keep these, by id or name; a modality that has none of them stays whole"},
        {"drop-features", 0, CP_LIST(&chosen.features.drop.given, "NAMES"), "drop these features"},
        {"features-where", 0, CP_LIST(&chosen.feature_where, "CONDITION"),
         "keep the features that meet it, in the modalities that have the column"},
        {"modality", 0, CP_LIST(&chosen.modalities.keep.given, "NAMES"), "keep these, such as rna"},
        {"drop-modality", 0, CP_LIST(&chosen.modalities.drop.given, "NAMES"),
         "drop these modalities"},
        {"keep", 0, CP_LIST(&chosen.frames.keep.given, "FRAMES"), "keep only these frames"},
        {"drop", 0, CP_LIST(&chosen.frames.drop.given, "FRAMES"), "drop these frames"},
        {0},
    };
    const cp_filter filter = {
        .name = "pick",
        .summary = "keep some cells, features or frames",
        .description =
            "A condition is COLUMN=VALUE, or has one of != < <= > >= in place of =. Several = "
            "conditions on one column are alternatives; all others must hold together. Removing "
            "cells drops the graphs, matches and other tables that were made from them. A batch "
            "with no cell left is dropped.\n\n"
            "In place of a column, name a gene or an antibody, as in CD3D>1. That tests the "
            "normalised value if normalize has run, and otherwise the count. Where a gene and an "
            "antibody share a name, the gene is meant: write protein:CD4 for the antibody.\n\n"
            "A geometric sketch covers the embedding with equal boxes and keeps a cell from each, "
            "so it thins common types and spares rare ones. Its shares of the types are not "
            "those of the data.\n\n"
            "NAMES and FRAMES are separated by commas, and * stands for any text. A frame is "
            "named as a bare show lists it, or by its column or table alone, as in cluster, "
            "X_pca or markers; matrix stands for the counts. The names of cells and features "
            "always stay, and so does the feature column measured. In place of a dropped matrix, "
            "pick leaves the summary that place needs of a reference. Every option may be "
            "repeated.",
        .example = "pick --where 'type=CD4 T' --where 'type=CD8 T' --where 'percent_mito<10'\n"
                   "normalize cite.cells | pick --where 'CD3D>1' --where 'protein:CD8<0.5'\n"
                   "pick --sketch 5000 joint.cells | snn | umap\n"
                   "pick --drop-features 'HTO*,*_control'\n"
                   "pick --drop matrix,snn,distances joint.cells > reference.cells",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES("*"),
        .prepare = prepare,
        .each_block = pick,
        .finish = finish,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
