/* Groupings made from other groupings. */
#ifndef CP_BASE_GROUPS_H
#define CP_BASE_GROUPS_H

#include "base/names.h"
#include "base/status.h"

/* The labels of the listed items. Levels keep their order; those left empty go. */
cp_labels cp_labels_take(cp_arena *arena, const cp_labels *labels, const int32_t *items,
                         int64_t count);

/* The level called `name`. If there is none, the error lists what `column` holds. */
cp_status cp_find_level(const cp_labels *labels, const char *column, const char *name,
                        int32_t *level);
/* Flags the levels that `names` lists. */
cp_status cp_flag_levels(cp_arena *arena, const cp_labels *labels, const char *column,
                         const cp_words *names, bool **flagged);

typedef struct {
    int32_t groups;
    int32_t *code;  /* for each item; -1 if it lacks one of the labels */
    int32_t *first; /* for each group, its first item, which shows the group's labels */
    int64_t *size;
} cp_crossing;

/* A group for each combination that occurs, ordered by the first factor, then by the next. */
cp_crossing cp_cross(cp_arena *arena, const cp_labels *factors, int count);

#endif
