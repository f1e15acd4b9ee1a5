#include "clean/qc_frames.h"

#include "base/log.h"
#include "base/number.h"
#include "clean/frames.h"
#include "clean/limits.h"
#include "linalg/moments.h"
#include "stream/structs.h"
#include "stream/subset.h"

#include <math.h>
#include <string.h>

const cp_qc_limit cp_qc_limits[CP_QUALITY_LIMITS] = {
    [CP_MIN_GENES] = {"min-genes", "min_genes", "few_features"},
    [CP_MAX_GENES] = {"max-genes", "max_genes", "many_features"},
    [CP_MIN_COUNTS] = {"min-counts", "min_counts", "low_counts"},
    [CP_MAX_COUNTS] = {"max-counts", "max_counts", "high_counts"},
    [CP_MAX_MITO] = {"max-mito", "max_mito", "high_mito"},
    [CP_MAX_MADS] = {"mads", "mads", "outliers"},
};

typedef struct {
    cp_capture of;
    int32_t kept, rare, failed[CP_QUALITY_LIMITS], spared[CP_QUALITY_LIMITS];
    double limit[CP_QUALITY_LIMITS];
    bool unfiltered;
} batch;

/* A sample sheet's columns become cell columns, and so can give each batch its own limits. */
static cp_status take_own_limits(cp_block *block, int l, batch *batches, int32_t count)
{
    const char *name = CP_NAME(block, "obs/%s", cp_qc_limits[l].column), **text;
    if (!cp_block_find(block, name))
        return CP_OK;
    CP_TRY(cp_get_text(block, name, &text));
    for (batch *own = batches; own < batches + count; own++) {
        const char *first = text[own->of.cell[0]];
        bool sound = !*first || cp_parse_number(first, &own->limit[l]);
        for (int32_t i = 1; i < own->of.cells; i++)
            sound &= !strcmp(text[own->of.cell[i]], first);
        if (!sound)
            return cp_fail("column %s must hold one number for all of batch \"%s\"",
                           cp_qc_limits[l].column, own->of.name);
    }
    return CP_OK;
}

static cp_status get_batches(cp_block *block, const char *modality, const cp_qc_options *options,
                             batch **out, int32_t *count)
{
    cp_capture *captures;
    CP_TRY(cp_get_captures(block, modality, &captures, count));
    batch *batches = *out = CP_NEW(block->scratch, batch, *count);
    for (int32_t b = 0; b < *count; b++) {
        batches[b].of = captures[b];
        memcpy(batches[b].limit, options->limit, sizeof options->limit);
    }
    for (int l = 0; l < CP_QUALITY_LIMITS; l++)
        CP_TRY(take_own_limits(block, l, batches, *count));
    return CP_OK;
}

typedef struct {
    const cp_rows *counts;
    const char **names;
    double *cells; /* that have each feature */
    cp_quality quality;
    bool automatic, logs;
} measures;

static cp_status measure(cp_block *block, const char *modality, const batch *batches, int32_t count,
                         measures *all)
{
    bool by_mito = false, by_total = false;
    for (const batch *own = batches; own < batches + count; own++) {
        by_mito |= own->limit[CP_MAX_MITO] >= 0;
        by_total |= own->limit[CP_MIN_COUNTS] > 0 || own->limit[CP_MAX_COUNTS] >= 0;
    }
    CP_TRY(by_mito || by_total
               ? cp_get_counts(block, modality, &all->counts)
               : cp_get_rows(block, CP_NAME(block, "X/%s", modality), &all->counts));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &all->names));
    CP_TRY(cp_measure_quality(block->scratch, all->counts, all->names, &all->quality, &all->cells));
    const cp_quality *quality = &all->quality;
    if (by_mito && !quality->mito_features)
        cp_warn("%s: no gene's name starts with MT- or mt:, so the mitochondrial limit drops "
                "nothing",
                block->name);
    cp_put_doubles(block, CP_OBS_TOTAL_COUNTS, quality->total, block->cells, 1);
    cp_put_ints(block, CP_OBS_N_FEATURES, quality->genes, block->cells, 1);
    cp_put_doubles(block, CP_OBS_PERCENT_MITO, quality->mito_percent, block->cells, 1);
    return CP_OK;
}

static const char *causes(cp_arena *arena, const batch *own)
{
    const char *text = "";
    for (int l = 0; l < CP_QUALITY_LIMITS; l++)
        if (own->failed[l])
            text = cp_format(arena, "%s; --%s %g drops %d", text, cp_qc_limits[l].option,
                             own->limit[l], own->failed[l]);
    return text;
}

/* Fills in the limits that were not given. --mads stands in for both. */
static cp_status choose_limits(cp_arena *arena, const measures *all, const cp_quality *quality,
                               batch *own, bool *spared[CP_QUALITY_LIMITS])
{
    double *limit = own->limit;
    if (!all->automatic || limit[CP_MAX_MADS] > 0)
        return CP_OK;
    const cp_automatic_limits found =
        cp_find_limits(arena, quality, own->of.counts->cols, all->logs);
    own->unfiltered = found.unfiltered;
    const bool by_genes = limit[CP_MIN_GENES] < 0;
    const bool by_mito = limit[CP_MAX_MITO] < 0 && found.max_mito >= 0;
    limit[CP_MIN_GENES] = by_genes ? found.min_genes : limit[CP_MIN_GENES];
    limit[CP_MAX_MITO] = by_mito ? found.max_mito : limit[CP_MAX_MITO];
    if (found.unfiltered) /* empty droplets in their thousands would pass for a type */
        return CP_OK;
    if (by_genes)
        CP_TRY(cp_find_small_cells(arena, own->of.counts, all->names, quality, found.min_genes,
                                   &spared[CP_MIN_GENES]));
    if (by_mito)
        CP_TRY(cp_find_mito_rich_cells(arena, own->of.counts, all->names, quality, found.max_mito,
                                       &spared[CP_MAX_MITO]));
    return CP_OK;
}

static cp_status judge(cp_arena *arena, const measures *all, batch *own, bool *keep)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_quality quality = cp_quality_take(scratch, &all->quality, own->of.cell, own->of.cells);
    bool *spared[CP_QUALITY_LIMITS] = {0};
    CP_TRY(choose_limits(scratch, all, &quality, own, spared));
    const bool *passes = cp_judge_quality(scratch, &quality, spared, own->limit, own->failed);
    for (int32_t i = 0; i < own->of.cells; i++) {
        own->kept += keep[own->of.cell[i]] = passes[i];
        for (int l = 0; l < CP_QUALITY_LIMITS; l++)
            own->spared[l] += spared[l] && spared[l][i] && passes[i];
    }
    cp_arena_free(scratch);
    if (!own->kept)
        return cp_fail("no cell of batch \"%s\" passes%s", own->of.name, causes(arena, own));
    return CP_OK;
}

/* Flags the features that fewer than `min_cells` of the kept cells have. */
static cp_status find_rare(cp_arena *arena, const measures *all, const bool *keep, int min_cells,
                           bool **rare, int32_t *count)
{
    bool *gone = CP_RAW(arena, bool, all->counts->rows);
    for (int64_t i = 0; i < all->counts->rows; i++)
        gone[i] = !keep[i];
    const cp_rows *removed = cp_rows_keep_rows(arena, all->counts, gone);
    double *lost = NULL;
    if (removed->rows > 0)
        CP_TRY(cp_column_entries(arena, removed, &lost));
    *rare = CP_RAW(arena, bool, removed->cols);
    for (int64_t f = 0; f < removed->cols; f++)
        *count += (*rare)[f] = all->cells[f] - (lost ? lost[f] : 0) < min_cells;
    return CP_OK;
}

static void report(cp_arena *arena, const batch *own, int min_cells)
{
    const int32_t small = own->spared[CP_MIN_GENES], rich = own->spared[CP_MAX_MITO];
    const char *spared = small ? cp_format(arena, "; spared %d of a small-celled type", small) : "";
    if (rich)
        spared = cp_format(arena, "%s; spared %d of a type rich in mitochondria", spared, rich);
    cp_note("%s: kept %d of %d cells%s%s; flagged %d feature%s seen in under %d cells",
            own->of.name, own->kept, own->of.cells, causes(arena, own), spared, own->rare,
            cp_plural(own->rare), min_cells);
    if (own->unfiltered)
        cp_warn("%s: most barcodes are empty droplets; run droplets before qc", own->of.name);
    else if (own->of.cells - own->kept > own->of.cells / 5)
        cp_warn("%s: lost %.0f%% of its cells; check the limits with plot qc", own->of.name,
                100 - 100.0 * own->kept / own->of.cells);
}

static void put_table(cp_block *block, batch *batches, int32_t count)
{
    cp_field fields[4 + 2 * CP_QUALITY_LIMITS] = {
        {"batch", CP_UTF8, offsetof(batch, of.name), sizeof(batch)},
        {"cells_in", CP_I32, offsetof(batch, of.cells), sizeof(batch)},
        {"cells_kept", CP_I32, offsetof(batch, kept), sizeof(batch)}};
    cp_field *next = fields + 3;
    for (size_t l = 0; l < CP_QUALITY_LIMITS; l++)
        *next++ = (cp_field){cp_qc_limits[l].reason, CP_I32,
                             offsetof(batch, failed) + l * sizeof(int32_t), sizeof(batch)};
    *next++ = (cp_field){"rare_features", CP_I32, offsetof(batch, rare), sizeof(batch)};
    for (size_t l = 0; l < CP_MAX_MADS; l++) {
        *next++ = (cp_field){cp_qc_limits[l].column, CP_F64,
                             offsetof(batch, limit) + l * sizeof(double), sizeof(batch)};
        for (int32_t b = 0; b < count; b++)
            batches[b].limit[l] = batches[b].limit[l] < 0 ? NAN : batches[b].limit[l];
    }
    cp_put_structs(block, CP_UNS_QC, fields, batches, count);
}

/* For plots, which show the removed cells too. Of a raw matrix's millions, a sample is enough. */
static void put_cells(cp_block *block, const batch *batches, int32_t count, const cp_quality *all,
                      const bool *keep)
{
    const int64_t most_removed = 100000;
    int32_t *cell = CP_RAW(block->scratch, int32_t, all->cells);
    const char **name = CP_RAW(block->scratch, const char *, all->cells);
    bool *kept = CP_RAW(block->scratch, bool, all->cells);
    int64_t rows = 0;
    for (const batch *own = batches; own < batches + count; own++) {
        const int64_t step = (own->of.cells - own->kept - 1) / most_removed + 1;
        for (int32_t i = 0, removed = 0; i < own->of.cells; i++)
            if (keep[own->of.cell[i]] || removed++ % step == 0) {
                cell[rows] = own->of.cell[i];
                kept[rows] = keep[own->of.cell[i]];
                name[rows++] = own->of.name;
            }
    }
    const cp_quality some = cp_quality_take(block->scratch, all, cell, rows);
    cp_put_text(block, CP_UNS_QC_CELLS "/batch", name, rows);
    cp_put_doubles(block, CP_UNS_QC_CELLS "/total_counts", some.total, rows, 1);
    cp_put_ints(block, CP_UNS_QC_CELLS "/n_features", some.genes, rows, 1);
    cp_put_doubles(block, CP_UNS_QC_CELLS "/percent_mito", some.mito_percent, rows, 1);
    cp_put_flags(block, CP_UNS_QC_CELLS "/kept", kept, rows);
}

cp_status cp_control_quality(cp_block *block, const cp_qc_options *options)
{
    const char *modality;
    batch *batches;
    int32_t count, rare = 0;
    CP_TRY(cp_find_modality(block, options->modality, &modality));
    CP_TRY(get_batches(block, modality, options, &batches, &count));
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    measures all = {.automatic = !options->no_auto,
                    .logs = cp_frame_has_role(matrix, CP_ROLE_GIVEN)};
    CP_TRY(measure(block, modality, batches, count, &all));
    bool *keep = CP_NEW(block->scratch, bool, block->cells), *is_rare;
    for (int32_t b = 0; b < count; b++)
        CP_TRY(judge(block->scratch, &all, &batches[b], keep));
    CP_TRY(find_rare(block->scratch, &all, keep, options->min_cells, &is_rare, &rare));
    CP_TRY(cp_record_removal(block, "qc", keep));
    CP_TRY(cp_keep_cells(block, keep));
    cp_block_find(block, matrix->name)->used = true; /* the smaller one too */
    cp_put_flags(block, CP_NAME(block, CP_VAR_RARE("%s"), modality), is_rare, matrix->cols);
    for (batch *own = batches; own < batches + count; own++) {
        own->rare = rare;
        report(block->scratch, own, options->min_cells);
    }
    put_table(block, batches, count);
    put_cells(block, batches, count, &all.quality, keep);
    return CP_OK;
}
