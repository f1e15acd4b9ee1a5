#include "formats/list.h"

#include "base/limits.h"
#include "text/lines.h"
#include "text/paths.h"

#include <stdlib.h>
#include <string.h>

enum { POOL = 1 << 16 };

/* Copies short strings into shared allocations. */
typedef struct {
    cp_arena *arena;
    char *free;
    size_t left;
} pool;

static char *pool_copy(pool *strings, const char *text)
{
    const size_t size = strlen(text) + 1;
    if (size > strings->left) {
        strings->left = CP_MAX(size, POOL);
        strings->free = CP_RAW(strings->arena, char, (int64_t)strings->left);
    }
    char *copy = memcpy(strings->free, text, size);
    strings->free += size;
    strings->left -= size;
    return copy;
}

static bool is_in_every_line(const char *text, int64_t size, char mark)
{
    int64_t usual = 0, lines = 0;
    for (int64_t i = 0, count = 0; i < size; i++) {
        count += text[i] == mark;
        if (text[i] != '\n' || i == 0 || text[i - 1] == '\n')
            continue;
        if (count == 0 || (lines++ > 0 && count != usual))
            return false;
        usual = count;
        count = 0;
    }
    return lines > 1;
}

static cp_status find_separator(cp_lines *lines, bool features, char *out)
{
    const char *text;
    int64_t size;
    CP_TRY(cp_lines_ahead(lines, 100, &text, &size));
    *out = strcasestr(cp_base_name(cp_lines_name(lines)), ".csv") ? ',' : '\t';
    for (const char *mark = "\t;,"; features && *mark; mark++) {
        if (*mark == '\t' ? memchr(text, *mark, size) != NULL
                          : is_in_every_line(text, size, *mark)) {
            *out = *mark;
            break;
        }
    }
    return CP_OK;
}

cp_status cp_read_list(cp_arena *arena, const cp_file *file, bool features, cp_list *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_bytes *bytes;
    CP_TRY(cp_bytes_open(scratch, file, &bytes));
    cp_lines *lines = cp_lines_of(scratch, bytes);
    char separator;
    CP_TRY(find_separator(lines, features, &separator));
    cp_words column[CP_LIST_COLUMNS] = {0};
    pool strings = {.arena = arena};
    *out = (cp_list){.path = file->path, .columns = 1};
    for (;;) {
        char *line, *field[CP_LIST_COLUMNS];
        CP_TRY(cp_lines_next(lines, &line));
        if (!line)
            break;
        if (!line[strspn(line, " \t")])
            continue;
        if (out->count > CP_MAX_CELLS)
            return cp_fail("%s: more lines than the limit of %d", file->path, CP_MAX_CELLS);
        const int64_t fields =
            cp_split_line(pool_copy(&strings, line), separator, field, CP_LIST_COLUMNS);
        out->columns = (int)CP_MAX(out->columns, CP_MIN(fields, CP_LIST_COLUMNS));
        for (int c = 0; c < out->columns; c++) {
            while (column[c].count < out->count)
                cp_words_add(arena, &column[c], "");
            cp_words_add(arena, &column[c], c < fields ? cp_unwrap_field(field[c]) : "");
        }
        out->count++;
    }
    for (int c = 0; c < out->columns; c++)
        out->column[c] = column[c].item;
    cp_arena_free(scratch);
    return CP_OK;
}

/* True for text made only of words such as these: "gene_id", "Barcodes", or R's "x". */
static bool is_heading(const char *text)
{
    static const char *const words[] = {"barcode", "cell", "gene",  "feature", "ensembl", "symbol",
                                        "name",    "id",   "index", "s",       "x",       "v1"};
    for (;;) {
        text += strspn(text, "_. #");
        int i = 0;
        while (i < CP_LENGTH(words) && strncasecmp(text, words[i], strlen(words[i])) != 0)
            i++;
        if (i == CP_LENGTH(words))
            return !*text;
        text += strlen(words[i]);
    }
}

bool cp_list_fits(const cp_list *list, int64_t count)
{
    return list->count == count || (list->count == count + 1 && is_heading(list->column[0][0]));
}

static bool counts_rows(const char *const *text, int64_t count)
{
    const int first = count > 0 && *text[0] == '1';
    for (int64_t i = 0; i < count; i++) {
        char *end;
        if (strtoll(text[i], &end, 10) != first + i || *end)
            return false;
    }
    return true;
}

void cp_list_trim(cp_list *list, int64_t count)
{
    if (list->count == count)
        return;
    list->count--;
    for (int c = 0; c < list->columns; c++)
        list->column[c]++;
    if (list->columns > 1 && counts_rows(list->column[0], list->count))
        memmove(list->column, list->column + 1, --list->columns * sizeof *list->column);
}
