#include "place/frames.h"
#include "program/filter.h"
#include "stream/merge.h"
#include "stream/schema.h"

#include <string.h>

typedef struct {
    const char *column; /* "" if no label was asked for */
    cp_reference_groups groups;
    cp_labels of_cells;
} label_source;

typedef struct {
    const char *onto;
    cp_words columns;
    int neighbors;
    double least_likeness;
    cp_align_options align;
    cp_stored_reference reference;
    label_source *sources; /* at least one */
    cp_stored_integration integration;
    const cp_frame *umap;
    cp_dense layout;
    cp_inverted index; /* of the integration's cells, if there is a layout */
} state;

static cp_status read_reference(cp_job *job, state *s)
{
    cp_block **blocks, *block;
    int64_t count;
    CP_TRY(cp_job_read_file(job, s->onto, &blocks, &count));
    if (count < 1)
        return cp_fail("it holds no cells");
    block = blocks[0];
    if (count > 1)
        CP_TRY(cp_pool_blocks(job->arena, blocks, count, &block));
    CP_TRY(cp_get_reference(block, &s->reference));
    CP_TRY(cp_get_integration(&s->reference, &s->integration));
    s->sources = CP_NEW(job->arena, label_source, CP_MAX(1, s->columns.count));
    for (int64_t c = 0; c < CP_MAX(1, s->columns.count); c++) {
        label_source *source = &s->sources[c];
        source->column = s->columns.count ? s->columns.item[c] : "";
        CP_TRY(cp_get_reference_groups(&s->reference, source->column, &source->groups,
                                       &source->of_cells));
    }
    s->umap = s->integration.embedding ? cp_block_find(block, CP_OBSM_X_UMAP) : NULL;
    if (!s->umap)
        return CP_OK;
    s->index = cp_inverted_new(job->arena, &s->integration.model.cells);
    return cp_get_embedding(block, "X_umap", &s->layout);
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
    if (s->integration.embedding)
        cp_job_writes(job, "%s", s->integration.embedding->name);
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

static cp_status put_embedding(const state *s, cp_block *block, const cp_query *query,
                               const cp_transfer *first, cp_random random)
{
    cp_arena *arena = block->scratch;
    const cp_embed_guide guide = {&query->survey.clusters, first->label, &s->sources[0].of_cells};
    cp_integration model;
    cp_dense embedding;
    const cp_rows *values = cp_rows_for_integration(arena, &s->integration, query, &model);
    CP_TRY(cp_embed_batch(arena, &model, values, &guide, &s->align, random, &embedding));
    put_beside(block, s->integration.embedding, &embedding);
    if (s->umap) {
        const cp_neighbours near =
            cp_knn_query(arena, &s->index, &embedding, s->neighbors, CP_SEARCH_AUTO);
        const cp_dense layout = cp_transfer_layout(arena, &near, &s->layout);
        put_beside(block, s->umap, &layout);
    }
    return CP_OK;
}

static void put_labels(cp_block *block, const label_source *source, const cp_transfer *found)
{
    const char **name = CP_RAW(block->scratch, const char *, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        name[i] = found->label[i] < 0 ? "unknown" : source->of_cells.name[found->label[i]];
    cp_put_text(block, CP_NAME(block, "obs/%s", source->column), name, block->cells);
    cp_put_doubles(block, CP_NAME(block, "obs/%s_confidence", source->column), found->confidence,
                   block->cells, 1);
}

static cp_status place_batch(cp_job *job, cp_block *block, void *context)
{
    const state *s = context;
    cp_arena *arena = block->scratch;
    cp_labels batches;
    CP_TRY(cp_get_batches(block, &batches));
    if (batches.levels > 1)
        return cp_fail("each batch is placed by itself: split them with unpool --by batch");
    cp_query query;
    cp_status status;
#pragma omp critical(reference) /* reading a block marks its frames */
    status = cp_get_query(&s->reference, block, &query);
    CP_TRY(status);
    CP_TRY(cp_survey_query(arena, cp_job_random(job, block), &query));

    cp_transfer *found = CP_NEW(arena, cp_transfer, CP_MAX(1, s->columns.count));
    for (int64_t c = 0; c < CP_MAX(1, s->columns.count); c++) {
        CP_TRY(
            cp_transfer_labels(arena, &query, &s->sources[c].groups, s->least_likeness, &found[c]));
        if (s->columns.count)
            put_labels(block, &s->sources[c], &found[c]);
    }
    bool *unknown = CP_RAW(arena, bool, block->cells);
    int64_t unknowns = 0;
    for (int64_t i = 0; i < block->cells; i++)
        unknowns += unknown[i] = found->label[i] < 0;
    cp_put_doubles(block, CP_OBS_LIKENESS, found->likeness, block->cells, 1);
    cp_put_flags(block, CP_OBS_UNKNOWN, unknown, block->cells);
    if (s->integration.embedding)
        CP_TRY(put_embedding(s, block, &query, found, cp_job_random(job, block)));
    cp_note("%s: %s %lld cell%s, of which %lld of a type that the reference lacks%s", block->name,
            s->integration.embedding ? "placed" : "labelled", (long long)block->cells,
            cp_plural(block->cells), (long long)unknowns,
            query.coverage < 0.995
                ? CP_NAME(block, "; the genes that both have hold %.0f%% of its variation",
                          100 * query.coverage)
                : "");
    return CP_OK;
}

int main(int argc, char **argv)
{
    state s = {.neighbors = 15, .least_likeness = 0.5, .align = CP_ALIGN_DEFAULTS};
    const cp_option options[] = {
        {"onto", 0, CP_PATH(&s.onto, "FILE"), "the reference: a stream of normalised cells"},
        {"label", 0, CP_LIST(&s.columns, "COLUMNS"), "cell columns of the reference to transfer"},
        {"min-likeness", 0, CP_FRACTION(&s.least_likeness), "a cell below this is unknown"},
        {"neighbors", 'k', CP_INT(&s.neighbors, 1, 1000),
         "reference cells that set a cell's place in the UMAP"},
        {"rounds", 0, CP_INT(&s.align.rounds, 0, 100), "of removing local offsets, as in align"},
        {0},
    };
    const cp_filter filter = {
        .name = "place",
        .summary = "give new cells the labels of a reference, and a place on its map",
        .description =
            "Gives each cell the reference's label that fits it best, or \"unknown\" if the "
            "reference lacks its type. That is judged for each cluster of the new batch, by the "
            "model that matches clusters in bipartite. The new cell columns are:\n\n"
            "    COLUMN              the label\n"
            "    COLUMN_confidence   the probability that it is right\n"
            "    likeness            the probability that the reference has the cell's type\n"
            "    unknown             true where that is below --min-likeness\n\n"
            "Any labelled cells can be the reference. If they were integrated, the new cells also "
            "get their embedding and a place in their UMAP, so that pool can stack the two. The "
            "reference does not move. `pick --drop matrix` makes it small.",
        .example = "load new/ | normalize | place --onto joint.cells --label type | show cells\n"
                   "load new/ | normalize | place --onto <(load atlas.h5ad | normalize) --label "
                   "cell_type\n"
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
