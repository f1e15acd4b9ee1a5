#include "base/number.h"
#include "expression/quality.h"
#include "linalg/moments.h"
#include "program/filter.h"
#include "stream/structs.h"
#include "stream/subset.h"

#include <string.h>

static const struct {
    const char *option, *column, *reason;
} limits[CP_QUALITY_LIMITS] = {
    [CP_MIN_GENES] = {"min-genes", "min_genes", "few_features"},
    [CP_MAX_GENES] = {"max-genes", "max_genes", "many_features"},
    [CP_MIN_COUNTS] = {"min-counts", "min_counts", "low_counts"},
    [CP_MAX_COUNTS] = {"max-counts", "max_counts", "high_counts"},
    [CP_MAX_MITO] = {"max-mito", "max_mito", "high_mito"},
    [CP_MAX_MADS] = {"mads", "mads", "outliers"},
};

typedef struct {
    double limit[CP_QUALITY_LIMITS];
    int min_cells;
    const char *modality;
} settings;

typedef struct {
    const char *name;
    const int32_t *cell;
    int32_t cells, kept, failed[CP_QUALITY_LIMITS];
    double limit[CP_QUALITY_LIMITS];
} batch;

/* A sample sheet's columns become cell columns, and so can give each batch its own limits. */
static cp_status take_own_limits(cp_block *block, int l, batch *batches, int32_t count)
{
    const char *name = CP_NAME(block, "obs/%s", limits[l].column), **text;
    if (!cp_block_find(block, name))
        return CP_OK;
    CP_TRY(cp_get_text(block, name, &text));
    for (batch *own = batches; own < batches + count; own++) {
        const char *first = text[own->cell[0]];
        bool sound = !*first || cp_parse_number(first, &own->limit[l]);
        for (int32_t i = 1; i < own->cells; i++)
            sound &= !strcmp(text[own->cell[i]], first);
        if (!sound)
            return cp_fail("column %s must hold one number for all of batch \"%s\"",
                           limits[l].column, own->name);
    }
    return CP_OK;
}

/* Merged batches are still judged one by one. */
static cp_status get_batches(cp_block *block, const settings *options, batch **out, int32_t *count)
{
    cp_labels labels;
    CP_TRY(cp_get_batches(block, &labels));
    const cp_members members =
        cp_group_members(block->scratch, labels.code, labels.count, labels.levels);
    batch *batches = *out = CP_NEW(block->scratch, batch, *count = labels.levels);
    for (int32_t b = 0; b < labels.levels; b++) {
        batches[b] = (batch){.name = labels.name[b],
                             .cell = members.item + members.start[b],
                             .cells = (int32_t)labels.size[b]};
        memcpy(batches[b].limit, options->limit, sizeof options->limit);
    }
    for (int l = 0; l < CP_QUALITY_LIMITS; l++)
        CP_TRY(take_own_limits(block, l, batches, labels.levels));
    return CP_OK;
}

static cp_status flag_rare(cp_block *block, const char *modality, int min_cells, int32_t *count)
{
    const cp_rows *counts;
    double *cells;
    CP_TRY(cp_get_rows(block, CP_NAME(block, "X/%s", modality), &counts));
    CP_TRY(cp_column_entries(block->scratch, counts, &cells));
    bool *rare = CP_NEW(block->scratch, bool, counts->cols);
    for (int64_t i = 0; i < counts->cols; i++)
        *count += rare[i] = cells[i] < min_cells;
    cp_put_flags(block, CP_NAME(block, CP_VAR_RARE("%s"), modality), rare, counts->cols);
    return CP_OK;
}

static cp_status measure(cp_block *block, const char *modality, const batch *batches, int32_t count,
                         cp_quality *out)
{
    bool by_mito = false, by_total = false;
    for (const batch *own = batches; own < batches + count; own++) {
        by_mito |= own->limit[CP_MAX_MITO] >= 0;
        by_total |= own->limit[CP_MIN_COUNTS] > 0 || own->limit[CP_MAX_COUNTS] >= 0;
    }
    const cp_rows *counts;
    const char **names;
    CP_TRY(by_mito || by_total ? cp_get_counts(block, modality, &counts)
                               : cp_get_rows(block, CP_NAME(block, "X/%s", modality), &counts));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &names));
    CP_TRY(cp_measure_quality(block->scratch, counts, names, out));
    if (by_mito && !out->mito_features)
        cp_warn("%s: no gene's name starts with MT- or mt:, so the mitochondrial limit drops "
                "nothing",
                block->name);
    cp_put_doubles(block, CP_OBS_TOTAL_COUNTS, out->total, block->cells, 1);
    cp_put_ints(block, CP_OBS_N_FEATURES, out->genes, block->cells, 1);
    cp_put_doubles(block, CP_OBS_PERCENT_MITO, out->mito_percent, block->cells, 1);
    return CP_OK;
}

static const char *causes(cp_arena *arena, const batch *own)
{
    const char *text = "";
    for (int l = 0; l < CP_QUALITY_LIMITS; l++)
        if (own->failed[l])
            text = cp_format(arena, "%s; --%s %g drops %d", text, limits[l].option, own->limit[l],
                             own->failed[l]);
    return text;
}

static cp_status judge(cp_arena *arena, const cp_quality *all, batch *own, bool *keep)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_quality quality = cp_quality_take(scratch, all, own->cell, own->cells);
    const bool *passes = cp_judge_quality(scratch, &quality, own->limit, own->failed);
    for (int32_t i = 0; i < own->cells; i++)
        own->kept += keep[own->cell[i]] = passes[i];
    cp_arena_free(scratch);
    if (!own->kept)
        return cp_fail("no cell of batch \"%s\" passes%s", own->name, causes(arena, own));
    return CP_OK;
}

static void put_table(cp_block *block, const batch *batches, int32_t count, int32_t rare)
{
    cp_field fields[3 + CP_QUALITY_LIMITS + 1] = {
        {"batch", CP_UTF8, offsetof(batch, name), sizeof(batch)},
        {"cells_in", CP_I32, offsetof(batch, cells), sizeof(batch)},
        {"cells_kept", CP_I32, offsetof(batch, kept), sizeof(batch)}};
    for (size_t l = 0; l < CP_QUALITY_LIMITS; l++)
        fields[3 + l] = (cp_field){limits[l].reason, CP_I32,
                                   offsetof(batch, failed) + l * sizeof(int32_t), sizeof(batch)};
    cp_put_structs(block, CP_UNS_QC, fields, batches, count);
    cp_put_structs(block, CP_UNS_QC, (cp_field[]){{"rare_features", CP_I32, 0, 0}, {0}}, &rare,
                   count);
}

static cp_status filter_cells(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const settings *options = context;
    const char *modality;
    batch *batches;
    cp_quality quality;
    int32_t count, rare = 0;
    CP_TRY(get_batches(block, options, &batches, &count));
    CP_TRY(cp_find_modality(block, options->modality, &modality));
    CP_TRY(measure(block, modality, batches, count, &quality));
    bool *keep = CP_NEW(block->scratch, bool, block->cells);
    for (int32_t b = 0; b < count; b++)
        CP_TRY(judge(block->scratch, &quality, &batches[b], keep));
    CP_TRY(cp_keep_cells(block, keep));
    CP_TRY(flag_rare(block, modality, options->min_cells, &rare));
    put_table(block, batches, count, rare);
    for (const batch *own = batches; own < batches + count; own++)
        cp_note("%s: kept %d of %d cells%s; flagged %d feature%s seen in under %d cells", own->name,
                own->kept, own->cells, causes(block->scratch, own), rare, cp_plural(rare),
                options->min_cells);
    return CP_OK;
}

static cp_status check_limits(cp_job *job, void *context)
{
    (void)job;
    const double *limit = ((const settings *)context)->limit;
    for (int l = CP_MIN_GENES; l <= CP_MIN_COUNTS; l += 2)
        if (limit[l + 1] >= 0 && limit[l] > limit[l + 1])
            return cp_misuse("--%s %g is above --%s %g", limits[l].option, limit[l],
                             limits[l + 1].option, limit[l + 1]);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings chosen = {.limit = {200, -1, 0, -1, -1, -1}, .min_cells = 3};
    double *limit = chosen.limit;
    const cp_option options[] = {
        {"min-genes", 0, CP_AMOUNT(&limit[CP_MIN_GENES]), "drop cells with fewer genes detected"},
        {"max-genes", 0, CP_AMOUNT(&limit[CP_MAX_GENES]), "drop cells with more genes detected"},
        {"min-counts", 0, CP_AMOUNT(&limit[CP_MIN_COUNTS]), "drop cells with a lower total count"},
        {"max-counts", 0, CP_AMOUNT(&limit[CP_MAX_COUNTS]), "drop cells with a higher total count"},
        {"max-mito", 0, CP_REAL(&limit[CP_MAX_MITO], 0, 100),
         "drop cells with a higher percentage of mitochondrial counts"},
        {"mads", 0, CP_REAL(&limit[CP_MAX_MADS], 0.1, 100),
         "then drop cells this many median absolute deviations from their batch's median in log "
         "total or log genes, or above it in mitochondrial share; 5 is usual"},
        {"min-cells", 0, CP_WHOLE(&chosen.min_cells), "flag genes seen in fewer cells as rare"},
        {"modality", 0, CP_TEXT(&chosen.modality, "NAME"),
         "the matrix to judge by (default as for hvg)"},
        {0},
    };
    const cp_filter filter = {
        .name = "qc",
        .summary = "drop poor cells, and flag rare genes",
        .description =
            "Cells outside a limit are removed. Rare genes are only flagged, in the feature "
            "column rare, and hvg passes over them: their counts stay, since a gene that is rare "
            "in one batch may mark a type in another.\n\n"
            "qc writes the cell columns total_counts, n_features and percent_mito, and the table "
            "qc, which counts each batch's dropped cells under the first limit that they broke. "
            "Mitochondrial genes are those whose names start with MT- or mt:, in any case.\n\n"
            "A sample sheet can give each sample its own limits: the columns min_genes, "
            "max_genes, min_counts, max_counts, max_mito and mads override the options. Batches "
            "that have been merged are still judged one by one.",
        .example = "load ctrl/ stim/ | qc --max-mito 10 --mads 5 | show qc",
        .options = options,
        .reads = CP_FRAMES("*"),
        .writes = CP_FRAMES(CP_OBS_TOTAL_COUNTS, CP_OBS_N_FEATURES, CP_OBS_PERCENT_MITO,
                            CP_VAR_RARE("*"), CP_UNS_QC "/*"),
        .prepare = check_limits,
        .each_block_parallel = filter_cells,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
