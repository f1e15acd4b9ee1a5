/* Conditions on a column, such as "type=CD4 T" or "percent_mito<10". */
#ifndef CP_SELECT_CONDITION_H
#define CP_SELECT_CONDITION_H

#include "stream/array.h"

typedef enum { CP_IS, CP_IS_NOT, CP_BELOW, CP_AT_MOST, CP_ABOVE, CP_AT_LEAST } cp_relation;

typedef struct {
    const char *text, *column, *value;
    cp_relation relation;
    double number; /* NaN if the value is not one */
    int64_t hits;  /* rows that have met it so far */
} cp_condition;

typedef struct {
    cp_condition *item;
    int64_t count;
} cp_conditions;

cp_status cp_parse_conditions(cp_arena *arena, const cp_words *texts, cp_conditions *out);

/* Supplies the column that a condition tests. One of a single row stands for all rows. */
typedef cp_status (*cp_column_source)(void *context, const cp_condition *condition, cp_array *out);

/* Clears keep[] for the rows that fail. The "=" conditions on one column are alternatives; all
 * others must hold together. Text is compared exactly, and numbers by value. A missing value
 * equals "" and "NA", and is neither above nor below anything. */
cp_status cp_apply_conditions(cp_arena *arena, cp_conditions *conditions, cp_column_source source,
                              void *context, bool *keep, int64_t rows);

#endif
