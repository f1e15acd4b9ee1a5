#include "clean/droplets.h"
#include "clean/frames.h"
#include "program/filter.h"
#include "stream/structs.h"
#include "stream/subset.h"

typedef struct {
    const char *batch;
    int32_t barcodes, cells;
    double ambient_limit, knee, inflection, retain;
} summary;

static const cp_field summary_columns[] = {
    CP_FIELD(summary, batch),  CP_FIELD(summary, barcodes),
    CP_FIELD(summary, cells),  CP_FIELD(summary, ambient_limit),
    CP_FIELD(summary, knee),   CP_FIELD(summary, inflection),
    CP_FIELD(summary, retain), {0}};

static const cp_field step_columns[] = {
    CP_FIELD(cp_rank_step, batch),        CP_FIELD(cp_rank_step, rank),
    CP_FIELD(cp_rank_step, total_counts), CP_FIELD(cp_rank_step, barcodes),
    CP_FIELD(cp_rank_step, cells),        {0}};

typedef struct {
    summary *summary;
    cp_rank_step *step;
    int64_t summaries, steps;
} tables;

static void add_rows(cp_arena *arena, const cp_capture *capture, const cp_droplet_calls *calls,
                     int ambient_limit, tables *to)
{
    int64_t count;
    const cp_rank_step *step =
        cp_rank_steps(arena, calls->total, calls->is_cell, capture->cells, &count);
    to->step = cp_resize(arena, to->step, to->steps + count, sizeof *to->step);
    for (int64_t s = 0; s < count; s++) {
        to->step[to->steps] = step[s];
        to->step[to->steps++].batch = capture->name;
    }
    to->summary[to->summaries++] =
        (summary){capture->name,     capture->cells,          (int32_t)calls->cells, ambient_limit,
                  calls->curve.knee, calls->curve.inflection, calls->retain};
}

static void put_tables(cp_block *block, const tables *made)
{
    cp_put_structs(block, CP_UNS_DROPLETS, summary_columns, made->summary, made->summaries);
    cp_put_structs(block, CP_UNS_BARCODE_RANKS, step_columns, made->step, made->steps);
}

static void say_filtered(const char *batch, int64_t cells)
{
    cp_note("%s: already filtered; kept all %lld cells", batch, (long long)cells);
}

static cp_status call_cells(cp_job *job, cp_block *block, void *context)
{
    const cp_droplet_options *options = context;
    const char *modality = cp_counted_modality(block);
    if (!modality) {
        cp_note("%s: no raw counts of RNA or peaks; kept every barcode", block->name);
        return CP_OK;
    }
    bool plainly;
    CP_TRY(cp_is_plainly_filtered(block, modality, options->ambient_limit, &plainly));
    if (plainly) {
        say_filtered(block->name, block->cells);
        return CP_OK;
    }
    cp_capture *captures;
    int32_t count;
    CP_TRY(cp_get_captures(block, modality, &captures, &count));
    bool *keep = CP_NEW(block->scratch, bool, block->cells);
    tables made = {.summary = CP_NEW(block->scratch, summary, count)};
    for (const cp_capture *own = captures; own < captures + count; own++) {
        cp_droplet_calls calls;
        CP_TRY(cp_call_droplets(block->scratch, own->counts, options,
                                cp_random_seed((uint64_t)job->seed, own->name), &calls));
        if (!calls.cells)
            return cp_fail("no barcode of batch \"%s\" differs from an empty droplet", own->name);
        for (int32_t i = 0; i < own->cells; i++)
            keep[own->cell[i]] = calls.is_cell[i];
        if (calls.curve.unfiltered) {
            add_rows(block->scratch, own, &calls, options->ambient_limit, &made);
            cp_note("%s: %lld of %d barcodes hold a cell; the knee is at %.0f counts", own->name,
                    (long long)calls.cells, own->cells, calls.curve.knee);
        } else {
            say_filtered(own->name, own->cells);
        }
        cp_release(calls.total);
    }
    if (!made.summaries)
        return CP_OK;
    CP_TRY(cp_record_removal(block, "droplets", keep));
    CP_TRY(cp_keep_cells(block, keep));
    put_tables(block, &made);
    return CP_OK;
}

int main(int argc, char **argv)
{
    cp_droplet_options chosen = CP_DROPLET_DEFAULTS;
    const cp_option options[] = {
        {"fdr", 0, CP_FRACTION(&chosen.fdr), "share of the kept barcodes that may be empty"},
        {"ambient-limit", 0, CP_INT(&chosen.ambient_limit, 1, 10000),
         "barcodes with at most this many counts are empty"},
        {"retain", 0, CP_REAL(&chosen.retain, 0, CP_MAX_TESTED_TOTAL),
         "keep barcodes with this many counts untested (default: halfway from the knee to the "
         "inflection)"},
        {0},
    };
    const cp_filter filter = {
        .name = "droplets",
        .summary = "keep the barcodes of a raw matrix that hold a cell",
        .description =
            "Most barcodes of an unfiltered matrix are empty droplets, which hold only ambient "
            "RNA. droplets keeps those on the upper part of the barcode rank plot, and any smaller "
            "one whose genes differ from the ambient RNA (the EmptyDrops test). So it also finds "
            "cells with little RNA. Damaged cells pass too: run qc next.\n\n"
            "A matrix that is already filtered, or is on a log scale, passes unchanged. For a raw "
            "one, the tables droplets and barcode_ranks hold the knee and the curve, and the "
            "table removed counts the barcodes that went.",
        .example = "load raw_feature_bc_matrix/ | droplets | qc > cells.cells",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES("*"),
        .each_block_parallel = call_cells,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
