#include "select/condition.h"

#include "base/number.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static char *trimmed(cp_arena *arena, const char *text, size_t length)
{
    for (; length && *text == ' '; length--)
        text++;
    while (length && text[length - 1] == ' ')
        length--;
    return cp_format(arena, "%.*s", (int)length, text);
}

static cp_status parse(cp_arena *arena, const char *text, cp_condition *out)
{
    static const struct {
        const char *sign;
        cp_relation relation;
    } signs[] = {{"==", CP_IS}, {"!=", CP_IS_NOT}, {"<=", CP_AT_MOST}, {">=", CP_AT_LEAST},
                 {"=", CP_IS},  {"<", CP_BELOW},   {">", CP_ABOVE}};
    const size_t at = strcspn(text, "=!<>");
    for (int s = 0; at > 0 && s < CP_LENGTH(signs); s++) {
        if (!cp_starts_with(text + at, signs[s].sign))
            continue;
        const char *value = text + at + strlen(signs[s].sign);
        *out = (cp_condition){text,
                              trimmed(arena, text, at),
                              trimmed(arena, value, strlen(value)),
                              signs[s].relation,
                              NAN,
                              0};
        if (cp_parse_number(out->value, &out->number))
            return CP_OK;
        out->number = NAN;
        return out->relation <= CP_IS_NOT ? CP_OK : cp_misuse("\"%s\" needs a number", text);
    }
    return cp_misuse("\"%s\" is not a condition: write COLUMN=VALUE, or use != < <= > >=", text);
}

cp_status cp_parse_conditions(cp_arena *arena, const cp_words *texts, cp_conditions *out)
{
    *out = (cp_conditions){CP_NEW(arena, cp_condition, texts->count), texts->count};
    for (int64_t i = 0; i < texts->count; i++)
        CP_TRY(parse(arena, texts->item[i], &out->item[i]));
    return CP_OK;
}

static cp_status meets(const cp_condition *condition, const cp_array *column, int64_t row,
                       bool *out)
{
    char room[CP_NUMBER_SIZE];
    const bool textual = column->type == CP_UTF8;
    const char *text = textual || column->type == CP_BOOL ? cp_array_text(column, row, room) : NULL;
    const double limit = column->type == CP_F32 ? (float)condition->number : condition->number;
    double value = cp_array_number(column, row);
    const bool missing = textual ? !*text : isnan(value);
    if (condition->relation <= CP_IS_NOT) {
        bool same =
            value == limit || (text && !(textual ? strcmp : strcasecmp)(text, condition->value));
        same |= missing && (!*condition->value || !strcmp(condition->value, "NA"));
        *out = same == (condition->relation == CP_IS);
        return CP_OK;
    }
    if (textual && !missing && !cp_parse_number(text, &value))
        return cp_fail("cannot test %s: the column holds the text \"%s\"", condition->text, text);
    const bool holds[] = {[CP_BELOW] = (value < limit),
                          [CP_AT_MOST] = (value <= limit),
                          [CP_ABOVE] = (value > limit),
                          [CP_AT_LEAST] = (value >= limit)};
    *out = holds[condition->relation];
    return CP_OK;
}

static bool are_alternatives(const cp_condition *a, const cp_condition *b)
{
    return a == b ||
           (a->relation == CP_IS && b->relation == CP_IS && !strcmp(a->column, b->column));
}

cp_status cp_apply_conditions(cp_arena *arena, cp_conditions *conditions, cp_column_source source,
                              void *context, bool *keep, int64_t rows)
{
    bool *done = CP_NEW(arena, bool, conditions->count);
    for (int64_t first = 0; first < conditions->count; first++) {
        if (done[first])
            continue;
        cp_array column;
        CP_TRY(source(context, &conditions->item[first], &column));
        bool *any = CP_NEW(arena, bool, rows);
        for (int64_t c = first; c < conditions->count; c++) {
            cp_condition *condition = &conditions->item[c];
            if (!are_alternatives(&conditions->item[first], condition))
                continue;
            done[c] = true;
            for (int64_t r = 0; r < rows; r++) {
                bool met = false;
                CP_TRY(meets(condition, &column, column.rows == 1 ? 0 : r, &met));
                condition->hits += met;
                any[r] |= met;
            }
        }
        for (int64_t r = 0; r < rows; r++)
            keep[r] &= any[r];
    }
    return CP_OK;
}
