#include "clean/doublets.h"
#include "clean/frames.h"
#include "program/filter.h"
#include "stream/structs.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *batch;
    int32_t cells, doublets;
    double expected_rate, estimated_rate;
} summary;

static const cp_field columns[] = {
    CP_FIELD(summary, batch),          CP_FIELD(summary, cells),
    CP_FIELD(summary, doublets),       CP_FIELD(summary, expected_rate),
    CP_FIELD(summary, estimated_rate), {0}};

/* Fills in score[], and the rates of each batch that can be scored. */
static cp_status score_batches(const cp_job *job, cp_block *block, const char *modality,
                               cp_doublet_options options, double *score, summary *rows)
{
    cp_capture *captures;
    int32_t count;
    CP_TRY(cp_get_captures(block, modality, &captures, &count));
    bool *unfiltered = CP_NEW(block->scratch, bool, count);
    CP_TRY(cp_warn_of_empties(block, modality, "doublets", unfiltered));
    if (!options.features)
        options.features = strcmp(modality, "peaks") ? CP_DOUBLET_GENES : CP_DOUBLET_PEAKS;
    for (int32_t b = 0; b < count; b++) {
        const cp_capture *own = &captures[b];
        cp_doublet_scores scores;
        if (unfiltered[b] || own->cells < CP_LEAST_DOUBLET_CELLS ||
            own->counts->cols < CP_LEAST_DOUBLET_FEATURES)
            continue;
        CP_TRY(cp_score_doublets(block->scratch, own->counts, &options,
                                 cp_random_seed((uint64_t)job->seed, own->name), &scores));
        for (int32_t i = 0; i < own->cells; i++)
            score[own->cell[i]] = scores.score[i];
        rows[b].expected_rate = scores.expected_rate;
        rows[b].estimated_rate = scores.estimated_rate;
    }
    return CP_OK;
}

static void report(const summary *row, bool counted, bool tagged)
{
    if (!isnan(row->expected_rate))
        cp_note("%s: %d of %d cells are doublets (%.1f%%; %.1f%% expected)%s", row->batch,
                row->doublets, row->cells, 100.0 * row->doublets / row->cells,
                100 * row->expected_rate, tagged ? ", those with two hashtags included" : "");
    else
        cp_note("%s: %s to score doublets; called %s", row->batch,
                counted ? "too few cells or features" : "no raw counts of RNA or peaks",
                tagged ? "only those with two hashtags" : "none");
}

static cp_status call_doublets(cp_job *job, cp_block *block, void *context)
{
    const char *modality = cp_counted_modality(block), **tag = NULL;
    cp_labels batches;
    CP_TRY(cp_get_batches(block, &batches));
    summary *rows = CP_NEW(block->scratch, summary, batches.levels);
    for (int32_t b = 0; b < batches.levels; b++)
        rows[b] = (summary){batches.name[b], (int32_t)batches.size[b], 0, NAN, NAN};
    double *score = CP_RAW(block->scratch, double, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        score[i] = NAN;
    if (modality)
        CP_TRY(score_batches(job, block, modality, *(cp_doublet_options *)context, score, rows));
    if (cp_block_find(block, CP_OBS_HASHTAG))
        CP_TRY(cp_get_text(block, CP_OBS_HASHTAG, &tag));

    bool *doublet = CP_NEW(block->scratch, bool, block->cells);
    for (int64_t i = 0; i < block->cells; i++) {
        doublet[i] = score[i] > 0.5 || (tag && !strcmp(tag[i], "doublet"));
        rows[batches.code[i]].doublets += doublet[i];
    }
    cp_put_doubles(block, CP_OBS_DOUBLET_SCORE, score, block->cells, 1);
    cp_put_flags(block, CP_OBS_DOUBLET, doublet, block->cells);
    cp_put_structs(block, CP_UNS_DOUBLETS, columns, rows, batches.levels);
    for (int32_t b = 0; b < batches.levels; b++)
        report(&rows[b], modality, tag);
    return CP_OK;
}

int main(int argc, char **argv)
{
    cp_doublet_options chosen = {.rate = -1};
    const cp_option options[] = {
        {"rate", 0, CP_REAL(&chosen.rate, 0, 0.5),
         "expected share of doublets (default: 0.008 for each 1,000 cells)"},
        {"features", 'n', CP_INT(&chosen.features, CP_LEAST_DOUBLET_FEATURES, 1000000),
         "use this many of the most counted features (default: 1,000 genes or 20,000 peaks)"},
        {0},
    };
    const cp_filter filter = {
        .name = "doublets",
        .summary = "mark droplets that hold two cells",
        .description =
            "doublets adds up random pairs of cells, and learns to tell these artificial doublets "
            "from the real cells. It writes the cell columns doublet_score, from 0 to 1, and "
            "doublet, which is true above 0.5 and for cells that hashtags called doublets. It "
            "removes nothing: pick does that.\n\n"
            "Each batch must be one capture (one 10x well), so run it before unpool. The expected "
            "rate is a starting point, not a quota: the table doublets gives the rate that the "
            "data support. Two cells of the same type are seldom found.\n\n"
            "It uses the raw counts of RNA, or else of peaks. A batch without those, or of under "
            "100 cells or features, gets no scores.",
        .example = "load pbmc/ | qc | doublets | pick --where doublet=false > singlets.cells",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES("X/rna", "X/peaks", CP_OBS_BATCH, CP_OBS_HASHTAG),
        .writes = CP_FRAMES(CP_OBS_DOUBLET_SCORE, CP_OBS_DOUBLET, CP_UNS_DOUBLETS "/*"),
        .each_block_parallel = call_doublets,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
