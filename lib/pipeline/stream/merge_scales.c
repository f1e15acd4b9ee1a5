#include "stream/merge_scales.h"

#include "base/log.h"
#include "base/order.h"
#include "stream/sparse.h"

#include <math.h>

/* Cells' totals lie within these shares of their median: if every feature is there, and if some
 * were removed after normalising. */
static const double exact_spread = 1e-3, steady_spread = 0.05;
/* Totals over the common features may differ by the first factor through cell types alone. Without
 * a steady total to go by, it takes the second, over that many features, to tell. */
static const double unlike_ratio = 2, plainly_unlike_ratio = 8;
/* In the right base, the two least values of a cell stand for counts of 1 and 2, this closely. */
static const double most_misfit = 0.01;
enum { LEAST_FEATURES = 200, LEAST_CELLS = 5 };

/* What the first cells of a batch show, once the logarithm is undone in one base. */
typedef struct {
    double log_base;      /* 1 for natural logarithms */
    double total, spread; /* the median over all features, and the relative deviation from it */
    double common_total;  /* the median over the common features */
    double misfit; /* the median error in taking a cell's second least value for twice its least */
} reading;

typedef struct {
    cp_block *block;
    cp_frame *matrix, *sizes; /* `sizes` is NULL for values that were given as logs */
    bool negative;
    int64_t common_features;
    reading best;
} batch_scale;

static reading read_totals(cp_arena *arena, const cp_sparse *x, const float *size,
                           const bool *common, double log_base)
{
    double *total = CP_NEW(arena, double, x->rows), *shared = CP_NEW(arena, double, x->rows);
    double *misfit = CP_NEW(arena, double, x->rows);
    int64_t cells = 0;
    for (int64_t r = 0; r < x->rows; r++) {
        double least = INFINITY, second = INFINITY;
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            const double value = size ? x->value[e] / size[r] : expm1(x->value[e] * log_base);
            total[cells] += value;
            shared[cells] += common[x->index[e]] ? value : 0;
            second = value == least ? second : CP_MIN(second, CP_MAX(least, value));
            least = CP_MIN(least, value);
        }
        if (x->start[r + 1] > x->start[r])
            misfit[cells++] = fmin(1, fabs(second / least / 2 - 1));
    }
    if (cells == 0)
        return (reading){log_base, NAN, INFINITY, NAN, 1};
    reading out = {log_base, cp_quantile(total, cells, 0.5), INFINITY,
                   cp_quantile(shared, cells, 0.5), 1};
    if (cells < LEAST_CELLS || !(out.total > 0 && out.total < INFINITY))
        return out;
    for (int64_t i = 0; i < cells; i++)
        total[i] = fabs(total[i] / out.total - 1);
    out.spread = cp_quantile(total, cells, 0.75);
    out.misfit = cp_quantile(misfit, cells, 0.5);
    return out;
}

/* Another base must do clearly better: in giving counts or, failing those, a steady total. */
static bool is_likelier(const reading *other, const reading *best)
{
    const double clearly = 3;
    if (fmin(other->misfit, best->misfit) < most_misfit)
        return clearly * other->misfit < best->misfit;
    return other->spread < steady_spread && clearly * other->spread < best->spread;
}

static cp_status read_scale(cp_arena *arena, const int32_t *place, const bool *common,
                            batch_scale *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_rows *rows = cp_sparse_decode(scratch, out->matrix);
    cp_chunk chunk = {.arena = scratch};
    cp_array sizes = {0};
    CP_TRY(rows->read(rows, 0, &chunk));
    if (out->sizes) {
        CP_TRY(cp_array_decode(scratch, out->sizes, &sizes));
        sizes = cp_array_convert(scratch, &sizes, CP_F32);
    }
    bool *own = CP_RAW(scratch, bool, rows->cols);
    for (int64_t c = 0; c < rows->cols; c++)
        out->common_features += own[c] = common[place[c]];
    for (int64_t e = 0; e < chunk.x.start[chunk.x.rows]; e++)
        out->negative |= chunk.x.value[e] < 0;
    out->best = read_totals(scratch, &chunk.x, sizes.data, own, 1);
    const double other_bases[] = {M_LN2, M_LN10};
    for (int i = 0; !out->sizes && i < CP_LENGTH(other_bases); i++) {
        const reading other = read_totals(scratch, &chunk.x, NULL, own, other_bases[i]);
        if (is_likelier(&other, &out->best))
            out->best = other;
    }
    cp_arena_free(scratch);
    return CP_OK;
}

typedef struct {
    double from_base, factor, to_base;
} conversion;

static void convert_logs(cp_chunk *chunk, const void *context)
{
    const conversion *how = context;
    float *value = chunk->x.value;
    for (int64_t e = 0; e < chunk->x.start[chunk->x.rows]; e++)
        value[e] =
            (float)(log1p(how->factor * expm1(fabsf(value[e]) * how->from_base)) / how->to_base);
}

static cp_status convert(const batch_scale *batch, const conversion *how)
{
    cp_block *block = batch->block;
    cp_frame *frame;
    if (batch->sizes) {
        cp_dense sizes;
        CP_TRY(cp_get_dense(block, batch->sizes->name, &sizes));
        for (int64_t i = 0; i < sizes.rows; i++)
            sizes.value[i] = (float)(sizes.value[i] / how->factor);
        frame = cp_array_encode(block->arena, batch->sizes->name,
                                &(cp_array){CP_F32, sizes.rows, 1, sizes.value});
    } else {
        const cp_rows *stored = cp_sparse_decode(block->scratch, batch->matrix);
        CP_TRY(cp_encode_rows(block, batch->matrix->name,
                              cp_rows_edit(block->scratch, stored, convert_logs, how), &frame));
    }
    cp_block_replace(block, frame);
    return CP_OK;
}

static bool differ(double a, double b, double ratio)
{
    return a > 0 && b > 0 && (a > ratio * b || b > ratio * a);
}

/* Sets *converted if the batch had to be. */
static cp_status follow(const batch_scale *model, const batch_scale *batch, const char *modality,
                        bool *converted)
{
    const reading *ours = &batch->best, *theirs = &model->best;
    const double spread = fmax(ours->spread, theirs->spread);
    const double seen = ours->common_total, wanted = theirs->common_total;
    const bool comparable = batch->common_features >= LEAST_FEATURES;
    conversion how = {ours->log_base, 1, theirs->log_base};
    *converted = false;
    if (batch->negative || model->negative) {
        if (batch->negative == model->negative || !comparable)
            return CP_OK;
        return cp_fail(
            "batch \"%s\" has scaled %s values, partly negative, but batch \"%s\" has log "
            "values; load the counts or the log values of both, with --layer",
            (batch->negative ? batch : model)->block->name, modality,
            (batch->negative ? model : batch)->block->name);
    }
    if (spread < exact_spread) {
        if (differ(ours->total, theirs->total, 1 + 10 * exact_spread))
            how.factor = theirs->total / ours->total;
    } else if (spread < steady_spread) {
        if (differ(seen, wanted, unlike_ratio))
            how.factor = wanted / seen;
    } else if (comparable && differ(seen, wanted, plainly_unlike_ratio)) {
        return cp_fail(
            "batches \"%s\" and \"%s\" were normalised to unlike targets: a cell's %s values "
            "stand for %.3g counts in one, and %.3g in the other; %s",
            model->block->name, batch->block->name, modality, wanted, seen,
            batch->sizes ? "run normalize on all of them" : "load their counts");
    }
    *converted = how.factor != 1 || how.from_base != how.to_base;
    return *converted ? convert(batch, &how) : CP_OK;
}

/* Natural logarithms first, then the surer target, then the smaller, whatever the batches' order.
 */
static bool is_better_model(const reading *a, const reading *b)
{
    const int sure_a = (a->spread < exact_spread) + (a->spread < steady_spread);
    const int sure_b = (b->spread < exact_spread) + (b->spread < steady_spread);
    if ((a->log_base == 1) != (b->log_base == 1))
        return a->log_base == 1;
    return sure_a != sure_b ? sure_a > sure_b : a->total < b->total;
}

cp_status cp_merge_scales(const cp_merge *merge, const char *modality, const int32_t *const *place,
                          const bool *common)
{
    cp_arena *arena = merge->scratch;
    const cp_namesakes matrices = cp_merge_find(merge, cp_format(arena, "X/%s", modality));
    const cp_namesakes sizes = cp_merge_find(merge, cp_format(arena, CP_OBS_SIZE("%s"), modality));
    if (merge->blocks == 1 || !matrices.first)
        return CP_OK;
    const bool given = cp_frame_has_role(matrices.first, CP_ROLE_GIVEN);
    batch_scale *batch = CP_NEW(arena, batch_scale, merge->blocks), *model = NULL;
    int64_t count = 0;
    for (int64_t b = 0; b < merge->blocks; b++) {
        cp_frame *matrix = matrices.frame[b], *size = given ? NULL : sizes.frame[b];
        if (!matrix || !cp_frame_has_role(matrix, matrices.first->role) ||
            !(given || (size && !size->user_supplied && !sizes.joint &&
                        cp_frame_has_role(size, CP_ROLE_LOG1P))))
            continue;
        batch_scale *next = &batch[count++];
        *next = (batch_scale){merge->block[b], matrix, .sizes = size};
        CP_TRY(read_scale(arena, place[b], common, next));
        if (!model || is_better_model(&next->best, &model->best))
            model = next;
    }
    cp_words names = {0};
    for (int64_t b = 0; b < count; b++) {
        bool converted;
        CP_TRY(follow(model, &batch[b], modality, &converted));
        if (converted)
            cp_words_add(arena, &names, batch[b].block->name);
    }
    if (names.count > 0)
        cp_note("brought the log values of %s in %s to the base and target of %s", modality,
                cp_words_summary(arena, &names, 8), model->block->name);
    return CP_OK;
}
