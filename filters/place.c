#include "place/place.h"
#include "place/frames.h"
#include "place/transfer.h"
#include "program/filter.h"
#include "stream/cells.h"

#include <string.h>

enum { MOST_LABELS = 2000 };

typedef struct {
    const char *onto;
    cp_words columns;
    int neighbors;
    cp_place_options place;
    cp_stored_reference reference;
    cp_inverted index;        /* of its cells */
    cp_label_source *sources; /* for each column */
    const cp_frame *umap;
    cp_dense layout;
} state;

static cp_status read_reference(cp_job *job, state *s)
{
    cp_block **block;
    int64_t blocks;
    CP_TRY(cp_job_read_file(job, s->onto, &block, &blocks));
    if (blocks != 1)
        return cp_fail("it holds %lld separate batches: give a stream from eigcorrect or later",
                       (long long)blocks);
    CP_TRY(cp_get_reference(*block, &s->reference));
    s->index = cp_inverted_new(job->arena, &s->reference.model.cells);
    s->sources = CP_NEW(job->arena, cp_label_source, s->columns.count);
    for (int64_t c = 0; c < s->columns.count; c++) {
        cp_labels *labels = &s->sources[c].labels;
        CP_TRY(cp_get_groups(*block, s->columns.item[c], labels));
        if (labels->levels > MOST_LABELS)
            return cp_fail("the column \"%s\" has %d values, and a label has at most %d",
                           s->columns.item[c], labels->levels, MOST_LABELS);
        CP_TRY(
            cp_fit_logistic(job->arena, &s->reference.model.cells, labels, &s->sources[c].model));
    }
    s->umap = cp_block_find(*block, CP_OBSM_X_UMAP);
    return s->umap ? cp_get_embedding(*block, "X_umap", &s->layout) : CP_OK;
}

static cp_status prepare(cp_job *job, void *context)
{
    state *s = context;
    if (!s->onto)
        return cp_misuse("name the reference: --onto FILE.cells");
    s->columns = cp_split_commas(job->arena, &s->columns);
    for (int64_t c = 0; c < s->columns.count; c++) {
        const char *column = s->columns.item[c];
        if (!strcmp(column, "batch") || !strcmp(column, "barcode"))
            return cp_misuse("--label %s: the new cells keep their own", column);
        cp_job_writes(job, "obs/%s", column);
        cp_job_writes(job, "obs/%s_confidence", column);
    }
    if (read_reference(job, s) != CP_OK)
        return cp_fail("the reference %s: %s", s->onto, cp_error());
    cp_job_writes(job, "%s", s->reference.embedding->name);
    if (s->umap)
        cp_job_writes(job, "%s", s->umap->name);
    return CP_OK;
}

/* With the reference's origin, the two are stacked as one space when they are pooled. */
static void put_beside(cp_block *block, const cp_frame *model, const cp_dense *places)
{
    cp_frame *frame = cp_put_dense(block, model->name, places);
    frame->role = model->role;
    frame->origin = model->origin;
}

static cp_status place_batch(cp_job *job, cp_block *block, void *context)
{
    const state *s = context;
    cp_arena *arena = block->scratch;
    const cp_rows *values;
    cp_reference model;
    cp_placement placed;
    cp_labels batches;
    CP_TRY(cp_get_batches(block, &batches));
    if (batches.levels > 1)
        return cp_fail("each batch is placed by itself: split them with unpool --by batch");
    cp_status status;
#pragma omp critical(reference) /* reading a block marks its frames */
    status = cp_get_query(&s->reference, block, &values, &model);
    CP_TRY(status);
    CP_TRY(cp_place(arena, &model, values, &s->place, cp_job_random(job, block), &placed));

    const cp_neighbours near =
        cp_knn_query(arena, &s->index, &placed.embedding, s->neighbors, CP_SEARCH_AUTO);
    for (int64_t c = 0; c < s->columns.count; c++) {
        const cp_votes votes =
            cp_transfer_labels(arena, &s->sources[c], &placed.embedding, &near, placed.unknown);
        cp_put_text(block, CP_NAME(block, "obs/%s", s->columns.item[c]), votes.label, block->cells);
        cp_put_doubles(block, CP_NAME(block, "obs/%s_confidence", s->columns.item[c]),
                       votes.confidence, block->cells, 1);
    }
    cp_put_doubles(block, CP_OBS_LIKENESS, placed.likeness, block->cells, 1);
    cp_put_flags(block, CP_OBS_UNKNOWN, placed.unknown, block->cells);
    put_beside(block, s->reference.embedding, &placed.embedding);
    if (s->umap) {
        const cp_dense layout = cp_transfer_layout(arena, &near, &s->layout);
        put_beside(block, s->umap, &layout);
    }

    int64_t unknown = 0;
    for (int64_t i = 0; i < block->cells; i++)
        unknown += placed.unknown[i];
    cp_note("%s: placed %lld cell%s, of which %lld like nothing in the reference", block->name,
            (long long)block->cells, cp_plural(block->cells), (long long)unknown);
    return CP_OK;
}

int main(int argc, char **argv)
{
    state s = {.neighbors = 15, .place = {.least_likeness = 0.75, .align = CP_ALIGN_DEFAULTS}};
    const cp_option options[] = {
        {"onto", 0, CP_PATH(&s.onto, "FILE"), "the reference: a stream from eigcorrect or later"},
        {"label", 0, CP_LIST(&s.columns, "COLUMNS"), "cell columns of the reference to transfer"},
        {"neighbors", 'k', CP_INT(&s.neighbors, 1, CP_MOST_VOTERS),
         "reference cells that vote on a label"},
        {"min-likeness", 0, CP_FRACTION(&s.place.least_likeness), "a cell below this is unknown"},
        {"rounds", 0, CP_INT(&s.place.align.rounds, 0, 100),
         "of removing local offsets, as in align"},
        {0},
    };
    const cp_filter filter = {
        .name = "place",
        .summary = "put new batches into a finished integration, and transfer its labels",
        .description =
            "Projects each batch on the reference's correction vectors, and removes its offset "
            "from the reference, which does not move. The cells get the reference's embedding, and "
            "a place in its UMAP if it has one, so pool can stack the two. Each label is a vote of "
            "the nearest reference cells, in which a logistic regression on all of them has half "
            "the say; COLUMN_confidence is the winner's share.\n\n"
            "The column likeness tells how well the reference explains the genes of a cell and "
            "its like, beside the batch's median cell. A cell of low likeness is flagged in the "
            "column unknown, and gets the label \"unknown\". A new type that lies between known "
            "ones, or makes up most of its batch, can go unnoticed.\n\n"
            "The reference needs neither its matrix nor all its cells, so pick can slim it.",
        .example = "load new/ | normalize | place --onto joint.cells --label type | show cells\n"
                   "pick --drop matrix --sketch 20000 joint.cells > reference.cells",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, CP_OBS_BATCH),
        .writes = CP_FRAMES(CP_OBS_LIKENESS, CP_OBS_UNKNOWN),
        .prepare = prepare,
        .each_block_parallel = place_batch,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
