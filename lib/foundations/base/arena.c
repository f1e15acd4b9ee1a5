#include "base/arena.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096 };

/* Stands before each allocation, and links it into its arena's ring. */
typedef struct link {
    struct link *newer, *older;
    void (*release)(void *);
    void *object;
} link;

/* An arena is itself an allocation of its parent, and the anchor of its own ring. */
struct cp_arena {
    link ring;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void (*exhausted)(void) = abort;

void cp_on_exhaustion(void (*handler)(void))
{
    exhausted = handler;
}

_Noreturn void cp_out_of_memory(void)
{
    exhausted();
    abort();
}

static size_t bytes_for(int64_t count, size_t size)
{
    if (count < 0 || (size && (uint64_t)count > (PTRDIFF_MAX - sizeof(link)) / size))
        cp_out_of_memory();
    return sizeof(link) + (size_t)count * size;
}

/* Faulting in a large array page by page costs more than most passes over it. */
static void prefer_huge_pages(link *memory, size_t bytes)
{
    const size_t before = (uintptr_t)memory % PAGE;
    if (bytes >= (size_t)8 << 20)
        madvise((char *)memory - before, bytes + before, MADV_HUGEPAGE);
}

static void *attach(cp_arena *arena, link *item, size_t bytes)
{
    if (!item)
        cp_out_of_memory();
    prefer_huge_pages(item, bytes);
    *item = (link){item, item, NULL, NULL};
    if (arena) {
        pthread_mutex_lock(&lock);
        item->newer = &arena->ring;
        item->older = arena->ring.older;
        item->older->newer = item->newer->older = item;
        pthread_mutex_unlock(&lock);
    }
    return item + 1;
}

void *cp_alloc(cp_arena *arena, int64_t count, size_t size)
{
    const size_t bytes = bytes_for(count, size);
    return attach(arena, calloc(1, bytes), bytes);
}

void *cp_alloc_aligned(cp_arena *arena, int64_t count, size_t size)
{
    const size_t line = 64;
    char *room = cp_alloc(arena, (int64_t)(bytes_for(count, size) + line), 1);
    return room + (line - (uintptr_t)room % line);
}

void *cp_resize(cp_arena *arena, void *memory, int64_t count, size_t size)
{
    const size_t bytes = bytes_for(count, size);
    if (!memory)
        return attach(arena, malloc(bytes), bytes);
    pthread_mutex_lock(&lock);
    link *item = realloc((link *)memory - 1, bytes);
    if (item)
        item->older->newer = item->newer->older = item;
    pthread_mutex_unlock(&lock);
    if (!item)
        cp_out_of_memory();
    prefer_huge_pages(item, bytes);
    return item + 1;
}

void *cp_reserve(cp_arena *arena, void *memory, int64_t *capacity, int64_t count, size_t size)
{
    if (memory && count <= *capacity)
        return memory;
    *capacity = CP_MAX(count, 2 * *capacity);
    return cp_resize(arena, memory, *capacity, size);
}

void cp_release(void *memory)
{
    if (!memory)
        return;
    link *item = (link *)memory - 1;
    if (item->release) /* NOLINT(clang-analyzer-unix.Malloc): a freed item has left its ring */
        item->release(item->object);
    pthread_mutex_lock(&lock);
    item->newer->older = item->older;
    item->older->newer = item->newer;
    pthread_mutex_unlock(&lock);
    free(item);
}

static void on_release(void *memory, void (*release)(void *), void *object)
{
    link *item = (link *)memory - 1;
    item->release = release;
    item->object = object;
}

static void empty(void *arena)
{
    link *ring = &((cp_arena *)arena)->ring;
    while (ring->older != ring)
        cp_release(ring->older + 1); /* NOLINT(clang-analyzer-unix.Malloc): it unlinks first */
}

cp_arena *cp_arena_new(cp_arena *parent)
{
    cp_arena *arena = CP_NEW(parent, cp_arena, 1);
    arena->ring.newer = arena->ring.older = &arena->ring;
    on_release(arena, empty, arena);
    return arena;
}

void cp_arena_free(cp_arena *arena)
{
    cp_release(arena);
}

void cp_arena_defer(cp_arena *arena, void (*release)(void *), void *object)
{
    on_release(cp_alloc(arena, 1, 1), release, object);
}

void *cp_make_ready(void *memory, int64_t bytes)
{
    const size_t before = (uintptr_t)memory % PAGE;
    if (bytes >= 16L * PAGE)
        madvise((char *)memory - before, (size_t)bytes + before, MADV_POPULATE_WRITE);
    return memory;
}

void *cp_copy(cp_arena *arena, const void *memory, int64_t count, size_t size)
{
    void *copy = cp_resize(arena, NULL, count, size);
    return count ? memcpy(copy, memory, (size_t)count * size) : copy;
}

char *cp_format(cp_arena *arena, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        cp_out_of_memory();
    char *kept = CP_COPY(arena, char, text, length + 1);
    free(text);
    return kept;
}

FILE *cp_draft_open(cp_draft *draft)
{
    draft->out = open_memstream(&draft->text, &draft->length);
    if (!draft->out)
        cp_out_of_memory();
    return draft->out;
}

const char *cp_draft_close(cp_arena *arena, cp_draft *draft)
{
    if (fclose(draft->out) != 0)
        cp_out_of_memory();
    const char *kept = CP_COPY(arena, char, draft->text, (int64_t)draft->length + 1);
    free(draft->text);
    return kept;
}
