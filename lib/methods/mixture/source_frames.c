#include "mixture/source_frames.h"

#include "base/log.h"
#include "base/order.h"
#include "base/random.h"
#include "clean/tag_frames.h"
#include "expression/variable.h"
#include "stream/cells.h"

#include <math.h>
#include <string.h>

static bool is_protein(const char *modality)
{
    return !strcmp(modality, "protein");
}

static cp_status shuffle_cells(cp_block *block, const cp_labels *batches, int seed, int32_t **row)
{
    const char **barcode;
    CP_TRY(cp_get_text(block, CP_OBS_BARCODE, &barcode));
    double *key = CP_RAW(block->scratch, double, block->cells);
    for (int64_t j = 0; j < block->cells; j++) {
        cp_random random = cp_random_seed((uint64_t)seed, barcode[j]);
        if (batches->levels > 1)
            random = cp_random_seed(cp_random_bits(&random), batches->name[batches->code[j]]);
        key[j] = cp_random_uniform(&random);
    }
    const int32_t *order = cp_order(block->scratch, key, block->cells);
    *row = CP_RAW(block->scratch, int32_t, block->cells);
    for (int32_t r = 0; r < block->cells; r++)
        (*row)[order[r]] = r;
    return CP_OK;
}

static int64_t count_flags(const bool *flag, int64_t count)
{
    int64_t set = 0;
    for (int64_t i = 0; i < count; i++)
        set += flag[i];
    return set;
}

static void add_columns(const cp_chunk *chunk, const void *context, double *sums)
{
    (void)context;
    for (int64_t e = 0; e < chunk->x.start[chunk->x.rows]; e++)
        sums[chunk->x.index[e]] += fabsf(chunk->x.value[e]);
}

/* Narrows `used`, which starts as the features that every batch measured. */
static cp_status choose_features(cp_block *block, const char *modality, const cp_rows *counts,
                                 int most, bool *used)
{
    const char *chosen = CP_NAME(block, CP_VAR_VARIABLE("%s"), modality);
    if (!is_protein(modality) && cp_block_find(block, chosen)) {
        bool *variable;
        CP_TRY(cp_get_flags(block, chosen, &variable));
        for (int64_t i = 0; i < counts->cols; i++)
            used[i] &= variable[i];
    } else if (!is_protein(modality) && count_flags(used, counts->cols) > most) {
        cp_variability ranks;
        CP_TRY(cp_rank_vst(block->scratch, counts, used, CP_VST_SPAN, &ranks));
        for (int64_t i = 0; i < counts->cols; i++)
            used[i] = ranks.rank[i] < CP_MIN(most, ranks.candidates);
        return CP_OK;
    }
    double *sums = CP_NEW(block->scratch, double, counts->cols);
    CP_TRY(cp_rows_sum(counts, add_columns, NULL, sums, counts->cols));
    for (int64_t i = 0; i < counts->cols; i++)
        used[i] &= sums[i] > 0;
    return CP_OK;
}

typedef struct {
    const int32_t *row;
    cp_sparse x;
} shuffled_matrix;

static void measure_rows(const cp_chunk *chunk, void *context)
{
    const shuffled_matrix *to = context;
    for (int64_t r = 0; r < chunk->x.rows; r++)
        to->x.start[to->row[chunk->first + r] + 1] = chunk->x.start[r + 1] - chunk->x.start[r];
}

static void copy_rows(const cp_chunk *chunk, void *context)
{
    const shuffled_matrix *to = context;
    for (int64_t r = 0; r < chunk->x.rows; r++) {
        int64_t at = to->x.start[to->row[chunk->first + r]];
        for (int64_t e = chunk->x.start[r]; e < chunk->x.start[r + 1]; e++, at++) {
            to->x.index[at] = chunk->x.index[e];
            to->x.value[at] = chunk->x.value[e];
        }
    }
}

/* Two passes, so that the matrix is held only once. */
static cp_status gather_shuffled(cp_arena *arena, const cp_rows *counts, const int32_t *row,
                                 cp_sparse *out)
{
    shuffled_matrix to = {row, cp_sparse_new(arena, counts->rows, counts->cols, 0)};
    CP_TRY(cp_rows_each(counts, measure_rows, &to));
    for (int64_t r = 0; r < counts->rows; r++)
        to.x.start[r + 1] += to.x.start[r];
    to.x.index = CP_RAW(arena, int32_t, to.x.start[counts->rows]);
    to.x.value = CP_RAW(arena, float, to.x.start[counts->rows]);
    *out = to.x;
    return cp_rows_each(counts, copy_rows, &to);
}

static cp_status check_counts(const cp_sparse *x, const char *modality)
{
    for (int64_t e = 0; e < x->start[x->rows]; e++) {
        const float value = x->value[e];
        if (!(value >= 1 && value < 0x1p31f && value == (float)(int32_t)value))
            return cp_fail("the model needs raw whole counts, not fractions or scaled values, but "
                           "the %s matrix holds %g",
                           modality, value);
    }
    return CP_OK;
}

static void warn_of_empty_cells(const cp_mixture_source *source, const char *modality)
{
    int64_t empty = 0;
    for (int64_t j = 0; j < source->x.rows; j++)
        empty += source->total[j] == 0;
    if (empty)
        cp_warn("%s cannot inform the fit of %lld cell%s with no counts in its chosen features",
                modality, (long long)empty, cp_plural(empty));
}

/* Hashtags would make each sample a cluster, and may still be among the antibodies. */
static cp_status leave_out_tags(cp_block *block, int64_t features, bool *used)
{
    const char **id, **name;
    CP_TRY(cp_get_text(block, CP_VAR_ID("protein"), &id));
    CP_TRY(cp_get_text(block, CP_VAR_NAME("protein"), &name));
    cp_words tags = {0};
    for (int64_t i = 0; i < features; i++)
        if (cp_is_tag_name(name[i]) || cp_is_tag_name(id[i])) {
            used[i] = false;
            cp_words_add(block->scratch, &tags, name[i]);
        }
    if (tags.count)
        cp_note("left the hashtags out of the fit: %s", cp_words_summary(block->scratch, &tags, 3));
    return CP_OK;
}

/* Appends to `source` and all->origin, unless the modality is of no use. */
static cp_status add_source(cp_block *block, const char *modality, int most,
                            cp_mixture_source *source, cp_sources *all)
{
    const cp_rows *counts;
    bool *used;
    CP_TRY(cp_get_counts(block, modality, &counts));
    CP_TRY(cp_get_measured(block, modality, &used));
    if (!count_flags(used, counts->cols)) {
        cp_warn("%s is left out of the fit: not every batch measured it", modality);
        return CP_OK;
    }
    if (is_protein(modality))
        CP_TRY(leave_out_tags(block, counts->cols, used));
    CP_TRY(choose_features(block, modality, counts, most, used));
    const int64_t features = count_flags(used, counts->cols);
    if (features < 2) {
        cp_warn("%s is left out of the fit: the model compares the shares of a source's features, "
                "and it has %s with usable counts",
                modality, features ? "only one" : "none");
        return CP_OK;
    }

    cp_sparse x;
    const cp_rows *kept = cp_rows_keep_columns(block->scratch, counts, used);
    CP_TRY(gather_shuffled(block->scratch, kept, all->row, &x));
    CP_TRY(check_counts(&x, modality));
    const int s = all->data.sources++;
    source[s] = cp_source_of(block->scratch, &x, is_protein(modality));
    all->origin[s] = (cp_source_origin){modality, counts->cols, used};
    warn_of_empty_cells(&source[s], modality);
    return CP_OK;
}

static cp_status choose_modalities(cp_block *block, const cp_words *wanted, cp_words *out)
{
    *out = (cp_words){0};
    for (int64_t m = 0; m < wanted->count; m++)
        if (cp_words_find(out, wanted->item[m]) < 0)
            cp_words_add(block->scratch, out, wanted->item[m]);
    if (out->count)
        return CP_OK;

    const char *const usual[] = {"rna", "protein"};
    const cp_words present = cp_block_list(block, "X/");
    for (int m = 0; m < CP_LENGTH(usual); m++)
        if (cp_words_find(&present, usual[m]) >= 0)
            cp_words_add(block->scratch, out, usual[m]);
    if (!out->count)
        return cp_fail("there are no rna or protein counts: name others with --source");
    if (out->count == 1)
        cp_warn("there are no %s counts, so the fit is not joint; --source names the sources",
                usual[!is_protein(out->item[0])]);
    return CP_OK;
}

cp_status cp_read_sources(cp_block *block, const cp_source_options *options, cp_sources *out)
{
    cp_words modalities;
    CP_TRY(choose_modalities(block, &options->modalities, &modalities));
    *out = (cp_sources){.origin = CP_NEW(block->scratch, cp_source_origin, modalities.count)};
    CP_TRY(cp_get_batches(block, &out->batches));
    CP_TRY(shuffle_cells(block, &out->batches, options->seed, &out->row));

    int32_t *batch = CP_NEW(block->scratch, int32_t, block->cells);
    for (int64_t j = 0; j < block->cells && !options->ignore_batches; j++)
        batch[out->row[j]] = out->batches.code[j];
    cp_mixture_source *source = CP_NEW(block->scratch, cp_mixture_source, modalities.count);
    out->data = (cp_mixture_data){
        .cells = block->cells,
        .batches = options->ignore_batches ? 1 : out->batches.levels,
        .source = source,
        .batch = batch,
    };
    for (int64_t m = 0; m < modalities.count; m++)
        CP_TRY(add_source(block, modalities.item[m], options->features, source, out));
    return out->data.sources ? CP_OK : cp_fail("no source can inform the fit");
}
