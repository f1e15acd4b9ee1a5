/* Strings by the thousand: a growing list, a lookup table, and labels coded as numbers. */
#ifndef CP_BASE_NAMES_H
#define CP_BASE_NAMES_H

#include "base/arena.h"

#include <stdbool.h>

/* Start from {0}. The list does not copy its strings. */
typedef struct {
    const char **item;
    int64_t count, capacity;
} cp_words;

void cp_words_add(cp_arena *arena, cp_words *words, const char *word);
/* The position of `word`, or -1. A linear search. */
int64_t cp_words_find(const cp_words *words, const char *word);
/* "a, b, c and 4 more": for messages. */
const char *cp_words_summary(cp_arena *arena, const cp_words *words, int most);

/* Numbers distinct strings from 0 in order of arrival. It keeps copies. */
typedef struct cp_index cp_index;

cp_index *cp_index_new(cp_arena *arena);
int32_t cp_index_add(cp_index *index, const char *name);
/* -1 if absent. */
int32_t cp_index_find(const cp_index *index, const char *name);
const cp_words *cp_index_names(const cp_index *index);

/* The first string that occurs twice, or NULL. */
const char *cp_first_repeat(const char *const *names, int64_t count);
/* Gives each repeat the first free ending of "-1", "-2" and so on. Returns how many changed. */
int64_t cp_make_distinct(cp_arena *arena, const char **name, int64_t count);

/* A group for each item. */
typedef struct {
    int64_t count;
    int32_t levels;
    int32_t *code;     /* for each item: 0 .. levels - 1, or -1 if it has no label */
    const char **name; /* for each level */
    int64_t *size;     /* for each level */
} cp_labels;

typedef enum {
    CP_NATURAL_ORDER, /* "2" before "10" */
    CP_FIRST_SEEN
} cp_level_order;

/* The empty string means no label. */
cp_labels cp_labels_from_text(cp_arena *arena, const char *const *text, int64_t count,
                              cp_level_order order);
/* Renumbers groups from 0 by falling size, then by first item, and names them by that number.
 * Negative codes mean no label. */
cp_labels cp_labels_by_size(cp_arena *arena, const int32_t *code, int64_t count);

/* The items of each group, in rising order: item[start[g] .. start[g + 1]). */
typedef struct {
    int64_t *start;
    int32_t *item;
} cp_members;

cp_members cp_group_members(cp_arena *arena, const int32_t *code, int64_t count, int32_t groups);

/* `words`, followed by the parts of `text` that are not empty. */
cp_words cp_split_text(cp_arena *arena, cp_words words, const char *text, const char *separator);
/* The parts of each word between commas: for lists given as --genes A,B --genes C. */
cp_words cp_split_commas(cp_arena *arena, const cp_words *words);

bool cp_starts_with(const char *text, const char *prefix);
bool cp_is_sorted(const cp_words *words, int (*compare)(const char *, const char *));

#endif
