#include "genesets/nuisance_frames.h"

#include "base/log.h"
#include "stream/cells.h"
#include "stream/schema.h"

#include <math.h>

enum { MOST_TERMS = 50 };

typedef struct {
    double *value;
    int32_t count;
} terms;

/* Room for a further term. */
static cp_status add_term(cp_block *block, const char *column, terms *t, double **out)
{
    if (t->count == MOST_TERMS)
        return cp_fail("with column \"%s\" there are more than %d scores and groups to ignore",
                       column, MOST_TERMS);
    t->value = cp_resize(block->scratch, t->value, (t->count + 1) * block->cells, sizeof **out);
    *out = t->value + t->count++ * block->cells;
    return CP_OK;
}

/* A missing number counts as the mean. */
static cp_status add_numbers(cp_block *block, const char *column, terms *t)
{
    double *number, *term, sum = 0, known = 0;
    CP_TRY(cp_get_doubles(block, CP_NAME(block, "obs/%s", column), &number));
    CP_TRY(add_term(block, column, t, &term));
    for (int64_t i = 0; i < block->cells; i++) {
        sum += isfinite(number[i]) ? number[i] : 0;
        known += isfinite(number[i]) != 0;
    }
    for (int64_t i = 0; i < block->cells; i++)
        term[i] = isfinite(number[i]) ? number[i] : sum / fmax(known, 1);
    return CP_OK;
}

static cp_status add_terms(cp_block *block, const char *column, terms *t)
{
    const cp_frame *frame = cp_block_find(block, CP_NAME(block, "obs/%s", column));
    if (frame && frame->kind == CP_DENSE && !cp_frame_has_role(frame, CP_ROLE_CLUSTERS))
        return add_numbers(block, column, t);
    cp_labels labels;
    CP_TRY(cp_get_groups(block, column, &labels));
    for (int32_t level = 0; level < labels.levels; level++) {
        double *term;
        CP_TRY(add_term(block, column, t, &term));
        for (int64_t i = 0; i < block->cells; i++)
            term[i] = labels.code[i] == level;
    }
    return CP_OK;
}

cp_status cp_ignore_columns(cp_block *block, const cp_words *columns, double most_share)
{
    terms t = {0};
    for (int64_t c = 0; c < columns->count; c++)
        CP_TRY(add_terms(block, columns->item[c], &t));
    const char *modality;
    bool *variable;
    const cp_rows *values;
    double *share;
    CP_TRY(cp_find_modality(block, NULL, &modality));
    const char *name = CP_NAME(block, CP_VAR_VARIABLE("%s"), modality);
    CP_TRY(cp_get_flags(block, name, &variable));
    CP_TRY(cp_get_expression(block, modality, variable, &values));
    CP_TRY(cp_explained_variance(block->scratch, values, t.value, t.count, &share));

    const cp_frame *old = cp_block_find(block, name);
    int64_t dropped = 0;
    for (int64_t f = 0; f < old->rows; f++)
        if (variable[f] && *share++ > most_share) {
            variable[f] = false;
            dropped++;
        }
    const char *names = cp_words_summary(block->scratch, columns, 4);
    if (dropped > 0 && dropped == values->cols)
        return cp_fail("every variable gene of %s follows %s: raise --max-variance",
                       cp_block_title(block), names);
    cp_put_flags(block, name, variable, old->rows);
    cp_note("%s: left out %lld of %lld variable genes, which follow %s", block->name,
            (long long)dropped, (long long)values->cols, names);
    return CP_OK;
}
