/* The one place where a matrix's transform is applied. See cells.h. */
#include "base/fastmath.h"
#include "stream/cells.h"

#include <math.h>

typedef struct {
    const float *of_cell;    /* size factors, or CLR centres; may be NULL */
    const float *of_feature; /* CLR centres of the kept features; may be NULL */
} factors;

CP_VECTORISED static void take_logs(cp_chunk *chunk, const void *context)
{
    const float *size = ((const factors *)context)->of_cell + chunk->first;
    const cp_sparse *x = &chunk->x;
    float *restrict value = x->value;
    for (int64_t r = 0; r < x->rows; r++) {
        const float scale = size[r] > 1e-20f ? 1 / size[r] : 1;
        for (int64_t e = x->start[r], end = x->start[r + 1]; e < end; e++)
            value[e] *= scale;
    }
    for (int64_t e = 0, end = x->start[x->rows]; e < end; e++)
        value[e] = cp_logf(1 + fabsf(value[e]));
}

/* Fills in every entry, working from the last so that none is overwritten before it is read. */
static void take_centred_logs(cp_chunk *chunk, const void *context)
{
    const factors *centres = context;
    cp_sparse *x = &chunk->x;
    cp_chunk_reserve(chunk, x->rows, x->rows * x->cols);
    for (int64_t r = x->rows - 1; r >= 0; r--) {
        const float own = centres->of_cell ? centres->of_cell[chunk->first + r] : 0;
        int64_t e = x->start[r + 1] - 1;
        for (int32_t c = (int32_t)x->cols - 1; c >= 0; c--) {
            const float count = e >= x->start[r] && x->index[e] == c ? x->value[e--] : 0;
            const float centre = centres->of_feature ? centres->of_feature[c] : own;
            x->value[r * x->cols + c] = isfinite(centre) ? cp_logf(1 + fabsf(count)) - centre : 0;
            x->index[r * x->cols + c] = c;
        }
        x->start[r + 1] = (r + 1) * x->cols;
    }
}

static bool holds_counts(const cp_block *block, const char *modality)
{
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    return matrix && !cp_frame_has_role(matrix, CP_ROLE_GIVEN) &&
           !cp_frame_has_role(matrix, CP_ROLE_SCORES);
}

static cp_status get_stored(cp_block *block, const char *modality, const cp_rows **out)
{
    CP_TRY(cp_find_modality(block, modality, &modality));
    return cp_get_rows(block, CP_NAME(block, "X/%s", modality), out);
}

cp_status cp_get_counts(cp_block *block, const char *modality, const cp_rows **out)
{
    CP_TRY(get_stored(block, modality, out));
    if (!holds_counts(block, modality))
        return cp_fail("this needs raw counts, but the %s values of %s are already normalised",
                       modality, cp_block_title(block));
    return CP_OK;
}

/* A user's column of the same name, as in a file that `save` wrote, sets no transform. */
static bool has_factors(const cp_block *block, const char *name)
{
    const cp_frame *frame = cp_block_find(block, name);
    return frame && !frame->user_supplied;
}

bool cp_is_normalized(const cp_block *block, const char *modality)
{
    return cp_block_find(block, CP_NAME(block, "X/%s", modality)) &&
           (!holds_counts(block, modality) ||
            has_factors(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality)) ||
            has_factors(block, CP_NAME(block, CP_VAR_CLR_CENTRE("%s"), modality)));
}

cp_status cp_get_expression(cp_block *block, const char *modality, const bool *keep,
                            const cp_rows **out)
{
    CP_TRY(get_stored(block, modality, out));
    if (keep)
        *out = cp_rows_keep_columns(block->scratch, *out, keep);
    if (!holds_counts(block, modality))
        return CP_OK;

    const char *sizes = CP_NAME(block, CP_OBS_SIZE("%s"), modality);
    const char *centres = CP_NAME(block, CP_VAR_CLR_CENTRE("%s"), modality);
    const bool by_feature = has_factors(block, centres);
    if (!cp_is_normalized(block, modality) && cp_block_find(block, sizes))
        return cp_fail("no normalised values in %s: run normalize first", cp_block_title(block));
    factors *transform = CP_NEW(block->scratch, factors, 1);
    cp_dense stored;
    CP_TRY(cp_get_dense(block, by_feature ? centres : sizes, &stored));
    for (int64_t c = 0, kept = 0; by_feature && keep && c < stored.rows; c++)
        if (keep[c])
            stored.value[kept++] = stored.value[c];
    *(by_feature ? &transform->of_feature : &transform->of_cell) = stored.value;
    const bool centred = by_feature || cp_frame_has_role(cp_block_find(block, sizes), CP_ROLE_CLR);
    *out = cp_rows_edit(block->scratch, *out, centred ? take_centred_logs : take_logs, transform);
    return CP_OK;
}

cp_status cp_get_sizes(cp_block *block, const char *modality, const float **out)
{
    const cp_frame *frame = cp_block_find(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality));
    cp_dense sizes = {0};
    if (frame && !frame->user_supplied && cp_frame_has_role(frame, CP_ROLE_LOG1P))
        CP_TRY(cp_get_dense(block, frame->name, &sizes));
    *out = sizes.value;
    return CP_OK;
}

cp_status cp_get_measured(cp_block *block, const char *modality, bool **out)
{
    const char *name = CP_NAME(block, CP_VAR_MEASURED("%s"), modality);
    if (cp_block_find(block, name))
        return cp_get_flags(block, name, out);
    cp_frame *ids;
    CP_TRY(cp_block_need(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &ids));
    *out = CP_RAW(block->scratch, bool, ids->rows);
    for (int64_t i = 0; i < ids->rows; i++)
        (*out)[i] = true;
    return CP_OK;
}
