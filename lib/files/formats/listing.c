#include "formats/listing.h"

#include "text/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_ENTRIES = 100000 };

bool cp_may_hold_counts(const char *name)
{
    static const char *const words[] = {".mtx",          "matri",      "barcodes", "features",
                                        "genes",         "peaks",      "_rows",    "_cols",
                                        "cell_metadata", "aggregation"};
    for (int i = 0; *name != '.' && i < CP_LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

void cp_listing_add(cp_arena *arena, cp_listing *listing, cp_file file)
{
    listing->file =
        cp_reserve(arena, listing->file, &listing->capacity, listing->count + 1, sizeof file);
    listing->file[listing->count++] = file;
}

static int by_path(const void *a, const void *b)
{
    return strverscmp(((const cp_file *)a)->path, ((const cp_file *)b)->path);
}

void cp_listing_sort(cp_listing *listing)
{
    if (listing->count > 1)
        qsort(listing->file, listing->count, sizeof(cp_file), by_path);
}

static bool is_folder(const struct dirent *entry, const char *path)
{
    struct stat about;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

/* Adds one folder's files, and to `next` the folders in it that are worth a look. */
static cp_status read_folder(cp_arena *arena, const char *folder, cp_listing *out, cp_words *next,
                             int64_t *seen)
{
    DIR *open = opendir(*folder ? folder : ".");
    if (!open)
        return cp_fail("%s: %s", *folder ? folder : ".", strerror(errno));
    bool has_matrix = false;
    cp_words inner = {0};
    /* cppcheck-suppress readdirCalled ; no other thread has this folder open */
    for (const struct dirent *entry; (entry = readdir(open)); ++*seen) {
        if (*entry->d_name == '.')
            continue;
        const char *path = cp_format(arena, "%s%s", folder, entry->d_name);
        if (is_folder(entry, path)) {
            cp_words_add(arena, &inner, cp_format(arena, "%s/", path));
        } else if (cp_may_hold_counts(entry->d_name)) {
            cp_listing_add(arena, out, (cp_file){.path = path});
            has_matrix |= cp_market_stem(arena, path) != NULL;
        }
    }
    closedir(open);
    const char *outs = cp_format(arena, "%souts/", folder);
    const bool is_run = cp_words_find(&inner, outs) >= 0;
    for (int64_t i = 0; i < inner.count && !has_matrix; i++)
        if (!is_run || strcmp(inner.item[i], outs) == 0)
            cp_words_add(arena, next, inner.item[i]);
    return CP_OK;
}

cp_status cp_list_folder(cp_arena *arena, const char *folder, int depth, cp_listing *out)
{
    cp_words level = {0};
    int64_t seen = 0;
    CP_TRY(read_folder(arena, folder, out, &level, &seen));
    for (; depth > 0; depth--) {
        cp_words next = {0};
        for (int64_t i = 0; i < level.count; i++) {
            if (seen > MOST_ENTRIES)
                return cp_fail("%s: too many files to search; name the folder of one sample",
                               folder);
            CP_TRY(read_folder(arena, level.item[i], out, &next, &seen));
        }
        level = next;
    }
    cp_listing_sort(out);
    return CP_OK;
}
