/* Reading the values of listed features, in one pass over each modality. See feature_list.h. */
#include "select/feature_list.h"

#include <math.h>
#include <string.h>

typedef struct {
    void (*take)(void *context, int64_t cell, int64_t place, float value);
    void *context;
    int64_t *place; /* in the list, of each column that is read */
} reader;

const char *cp_value_unit(const cp_block *block, const char *modality)
{
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    const cp_frame *sizes = cp_block_find(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality));
    if (cp_frame_has_role(matrix, CP_ROLE_SCORES))
        return "score";
    if (!cp_frame_has_role(matrix, CP_ROLE_GIVEN) &&
        (!sizes || cp_frame_has_role(sizes, CP_ROLE_CLR)))
        return "centred log ratio";
    return "log expression";
}

static cp_status read_chunk(const cp_chunk *chunk, void *context)
{
    const reader *self = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
            self->take(self->context, chunk->first + r, self->place[x->index[e]], x->value[e]);
    return CP_OK;
}

static cp_status read_modality(const cp_feature_list *list, const char *modality, reader self)
{
    cp_block *block = list->block;
    const int64_t features = cp_block_find(block, CP_NAME(block, "X/%s", modality))->cols;
    bool *keep = CP_NEW(block->scratch, bool, features);
    self.place = CP_NEW(block->scratch, int64_t, features);
    for (int64_t i = 0; i < list->count; i++)
        if (!strcmp(list->item[i].modality, modality)) {
            keep[list->item[i].column] = true;
            self.place[list->item[i].column] = i;
        }
    int64_t kept = 0;
    for (int64_t c = 0; c < features; c++)
        if (keep[c])
            self.place[kept++] = self.place[c];
    if (kept == 0)
        return CP_OK;
    const cp_rows *rows;
    if (list->counts_if_raw && !cp_is_normalized(block, modality)) {
        CP_TRY(cp_get_counts(block, modality, &rows));
        rows = cp_rows_keep_columns(block->scratch, rows, keep);
    } else {
        CP_TRY(cp_get_expression(block, modality, keep, &rows));
    }
    return cp_rows_scan(rows, read_chunk, &self);
}

static cp_status read_values(const cp_feature_list *list, reader self)
{
    const cp_words modalities = cp_block_list(list->block, "X/");
    for (int64_t m = 0; list->count > 0 && m < modalities.count; m++)
        CP_TRY(read_modality(list, modalities.item[m], self));
    return CP_OK;
}

static void store(void *values, int64_t cell, int64_t place, float value)
{
    ((float **)values)[place][cell] = value;
}

cp_status cp_get_feature_values(const cp_feature_list *list, float ***values)
{
    *values = CP_NEW(list->block->scratch, float *, list->count);
    for (int64_t i = 0; i < list->count; i++)
        (*values)[i] = CP_NEW(list->block->scratch, float, list->block->cells);
    return read_values(list, (reader){store, *values, NULL});
}

typedef struct {
    const int32_t *code;
    int64_t features;
    double *sum, *positive; /* by group and feature */
    double *squares;        /* by feature */
} tally;

static void count_in(void *context, int64_t cell, int64_t place, float value)
{
    const tally *self = context;
    if (self->code[cell] < 0)
        return;
    self->sum[self->code[cell] * self->features + place] += value;
    self->positive[self->code[cell] * self->features + place] += value > 0;
    self->squares[place] += (double)value * value;
}

cp_status cp_summarise_features(const cp_feature_list *list, const int32_t *code, int32_t groups,
                                cp_feature_summary *out)
{
    cp_arena *arena = list->block->scratch;
    const int64_t features = list->count;
    tally sums = {code, features, CP_NEW(arena, double, groups *features),
                  CP_NEW(arena, double, groups *features), CP_NEW(arena, double, features)};
    CP_TRY(read_values(list, (reader){count_in, &sums, NULL}));

    const cp_members members = cp_group_members(arena, code, list->block->cells, groups);
    const double cells = (double)CP_MAX(members.start[groups], 1);
    *out = (cp_feature_summary){cp_dense_new(arena, groups, features),
                                cp_dense_new(arena, groups, features),
                                CP_NEW(arena, double, features), CP_NEW(arena, double, features)};
    for (int32_t g = 0; g < groups; g++) {
        const double size = (double)(members.start[g + 1] - members.start[g]);
        for (int64_t f = 0, i = g * features; f < features; f++, i++) {
            out->mean.value[i] = size > 0 ? (float)(sums.sum[i] / size) : NAN;
            out->share.value[i] = size > 0 ? (float)(sums.positive[i] / size) : NAN;
            out->centre[f] += sums.sum[i] / cells;
        }
    }
    for (int64_t f = 0; f < features; f++) {
        const double square = sums.squares[f] / cells, variance = square - pow(out->centre[f], 2);
        out->deviation[f] = variance > 1e-10 * square ? sqrt(variance) : 0;
    }
    return CP_OK;
}
