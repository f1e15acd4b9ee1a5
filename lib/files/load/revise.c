#include "load/revise.h"

#include "base/number.h"
#include "text/records.h"

#include <math.h>
#include <string.h>

/* A spreadsheet may keep only six digits of a fraction, and nobody edits a computed value in its
 * seventh. The user's own must agree to 12: of the 15 that `show` prints, pandas may read fewer.
 * Whole numbers, which may be ids, must agree in all. */
static bool is_same_number(const cp_frame *frame, double old, double given)
{
    const bool own = frame->user_supplied && frame->type != CP_F32;
    const double tolerance = old == trunc(old) && fabs(old) < (own ? 1e15 : 1e7) ? 0
                             : own                                               ? 1e-12
                                                                                 : 1e-5;
    return old == given || fabs(old - given) <= tolerance * fabs(old) ||
           (!isfinite(old) && isnan(given));
}

/* A table drops the spaces around a field. */
static bool is_padded(const char *text, const char *given)
{
    const size_t length = strlen(given);
    text += strspn(text, " ");
    return strncmp(text, given, length) == 0 && !text[length + strspn(text + length, " ")];
}

static bool is_same_value(const cp_frame *frame, const cp_array *old, const cp_column *column,
                          int64_t i)
{
    char room[CP_NUMBER_SIZE];
    const bool numeric = old->type != CP_UTF8 && old->type != CP_BOOL;
    double number = cp_array_number(old, i);
    if (column->number && numeric)
        return is_same_number(frame, number, column->number[i]);
    const char *text = cp_array_text(old, i, room);
    if (column->number)
        return cp_parse_number(text, &number) ? number == column->number[i]
                                              : cp_is_missing(text) && isnan(column->number[i]);
    if (column->flag)
        return strcasecmp(text, column->flag[i] ? "true" : "false") == 0;
    const char *given = column->text[i];
    double value;
    if (numeric && cp_parse_number(given, &value))
        return is_same_number(frame, number, value);
    const bool flag = strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    return (flag || numeric ? strcasecmp : strcmp)(text, given) == 0 || is_padded(text, given) ||
           (cp_is_missing(text) && cp_is_missing(given));
}

cp_status cp_revise_column(cp_block *block, const cp_frame *old, const int32_t *row,
                           cp_column *column, int64_t *changed)
{
    cp_arena *arena = block->scratch;
    cp_array earlier;
    CP_TRY(cp_array_decode(arena, old, &earlier));
    bool *keep = CP_RAW(arena, bool, old->rows), listed = true;
    *changed = 0;
    for (int64_t i = 0; i < old->rows; i++) {
        keep[i] = row[i] < 0 || is_same_value(old, &earlier, column, i);
        listed &= row[i] >= 0;
        *changed += !keep[i];
    }
    const bool numeric = old->type != CP_UTF8 && old->type != CP_BOOL;
    if (*changed == 0 || (listed && !column->text && !numeric && !old->categories.names.count))
        return CP_OK;
    if (column->number && numeric) {
        for (int64_t i = 0; i < old->rows; i++)
            column->number[i] = keep[i] ? cp_array_number(&earlier, i) : column->number[i];
        return CP_OK;
    }
    const char **text = cp_column_text(arena, column, old->rows);
    const char **before = cp_array_convert(arena, &earlier, CP_UTF8).data;
    for (int64_t i = 0; i < old->rows; i++)
        text[i] = keep[i] ? before[i] : text[i];
    *column = (cp_column){column->name, .flag = cp_text_as_flags(arena, text, old->rows)};
    column->text = column->flag ? NULL : text;
    column->categories = old->categories;
    return CP_OK;
}

cp_status cp_is_same_embedding(cp_block *block, const cp_frame *old, const int32_t *row,
                               const cp_embedding *embedding, bool *same)
{
    cp_array earlier;
    CP_TRY(cp_array_decode(block->scratch, old, &earlier));
    *same = old->cols == embedding->values.cols;
    for (int64_t i = 0; *same && i < old->rows; i++)
        for (int64_t j = 0; *same && j < old->cols; j++)
            *same = row[i] >= 0 && is_same_number(old, cp_array_number(&earlier, i * old->cols + j),
                                                  cp_row(&embedding->values, row[i])[j]);
    return CP_OK;
}
