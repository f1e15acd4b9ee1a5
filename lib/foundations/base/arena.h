/* Memory that is freed all at once.
 *
 * A function puts its results in the arena that it is given, and its scratch space in a child
 * of that arena, which it frees when it succeeds. After a failure the child goes with its
 * parent, so an early return leaks nothing. Allocation never returns NULL: exhaustion goes to
 * the handler. Every function here may be called from any thread. */
#ifndef CP_BASE_ARENA_H
#define CP_BASE_ARENA_H

#include "base/compiler.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

typedef struct cp_arena cp_arena;

/* `parent` may be NULL. */
cp_arena *cp_arena_new(cp_arena *parent);
/* Releases everything in the arena, newest first. */
void cp_arena_free(cp_arena *arena);
/* Has `release(object)` called when the arena is freed: for files and library handles. */
void cp_arena_defer(cp_arena *arena, void (*release)(void *), void *object);

/* Zeroed memory. With no arena, it must be released by hand and never resized. */
void *cp_alloc(cp_arena *arena, int64_t count, size_t size);
/* Zeroed, and starting on a cache line, so that no vector straddles two. Only its arena can free
 * it. */
void *cp_alloc_aligned(cp_arena *arena, int64_t count, size_t size);
/* Like realloc: `memory` may be NULL, and added space is not zeroed. */
void *cp_resize(cp_arena *arena, void *memory, int64_t count, size_t size);
/* Makes room for at least `count` elements, doubling *capacity as needed. */
void *cp_reserve(cp_arena *arena, void *memory, int64_t *capacity, int64_t count, size_t size);
/* Frees one allocation ahead of its arena. NULL is allowed. */
void cp_release(void *memory);

/* Returns `memory`, all of which is about to be written, with its pages in place. That is cheaper
 * than a fault for each, or two if a page is read first. */
void *cp_make_ready(void *memory, int64_t bytes);

void *cp_copy(cp_arena *arena, const void *memory, int64_t count, size_t size);
char *cp_format(cp_arena *arena, const char *format, ...) CP_PRINTF(2, 3);

/* Text that is printed in parts. Closing gives it to the arena. */
typedef struct {
    FILE *out;
    char *text;
    size_t length;
} cp_draft;

FILE *cp_draft_open(cp_draft *draft);
const char *cp_draft_close(cp_arena *arena, cp_draft *draft);

#define CP_NEW(arena, type, count) ((type *)cp_alloc(arena, count, sizeof(type)))
/* As CP_NEW, but not zeroed. */
#define CP_RAW(arena, type, count) ((type *)cp_resize(arena, NULL, count, sizeof(type)))
#define CP_COPY(arena, type, memory, count) ((type *)cp_copy(arena, memory, count, sizeof(type)))

/* The handler must not return. The default one aborts. */
void cp_on_exhaustion(void (*handler)(void));
_Noreturn void cp_out_of_memory(void);

#endif
