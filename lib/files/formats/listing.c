#include "formats/listing.h"

#include "stream/store.h"
#include "text/paths.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_ENTRIES = 100000, BUFFER = 1 << 18 };

static bool is_wanted(const char *name)
{
    static const char *const words[] = {".mtx",  "matri", "barcodes", "features",
                                        "genes", "peaks", "_rows",    "_cols"};
    for (int i = 0; *name != '.' && i < CP_LENGTH(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return false;
}

static void add(cp_arena *arena, cp_listing *listing, cp_file file)
{
    listing->file =
        cp_reserve(arena, listing->file, &listing->capacity, listing->count + 1, sizeof file);
    listing->file[listing->count++] = file;
}

static int by_path(const void *a, const void *b)
{
    return strverscmp(((const cp_file *)a)->path, ((const cp_file *)b)->path);
}

static void sort(cp_listing *listing)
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
        } else if (is_wanted(entry->d_name)) {
            add(arena, out, (cp_file){.path = path});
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
    sort(out);
    return CP_OK;
}

bool cp_is_archive(const cp_bytes *bytes)
{
    return cp_bytes_match(bytes, 257, "ustar") && !cp_bytes_is_text(bytes);
}

typedef struct {
    struct archive *archive;
    cp_bytes *bytes;
    cp_status status; /* of the last read of `bytes` */
    char *input, *output;
    cp_payload spool;
} unpacking;

static la_ssize_t feed(struct archive *archive, void *context, const void **buffer)
{
    (void)archive;
    unpacking *state = context;
    int64_t got;
    *buffer = state->input;
    state->status = cp_bytes_read(state->bytes, state->input, BUFFER, &got);
    return state->status ? -1 : got;
}

static cp_status archive_failed(const unpacking *state)
{
    const char *cause = archive_error_string(state->archive);
    return state->status ? state->status
                         : cp_fail("%s: the archive is damaged or cut off (%s)",
                                   cp_bytes_name(state->bytes), cause ? cause : "no cause given");
}

static cp_status spool_member(unpacking *state, const char *path, cp_file *out)
{
    *out = (cp_file){path, true, state->spool.file, state->spool.bytes, 0};
    for (la_ssize_t size; (size = archive_read_data(state->archive, state->output, BUFFER));) {
        if (size < 0)
            return archive_failed(state);
        state->spool.bytes += size;
        CP_TRY(cp_store_write(&state->spool, out->offset + out->size, state->output, size));
        out->size += size;
    }
    return CP_OK;
}

/* A sparse member could claim any size, and no list or matrix is one. */
static bool is_member_wanted(struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    return path && archive_entry_filetype(entry) == AE_IFREG && is_wanted(cp_base_name(path)) &&
           !cp_has_ending(path, ".h5") && archive_entry_sparse_count(entry) == 0;
}

static void free_archive(void *archive)
{
    archive_read_free(archive);
}

cp_status cp_list_archive(cp_arena *arena, cp_bytes *bytes, cp_listing *out)
{
    unpacking *state = CP_NEW(arena, unpacking, 1);
    *state = (unpacking){.archive = archive_read_new(),
                         .bytes = bytes,
                         .input = CP_RAW(arena, char, BUFFER),
                         .output = CP_RAW(arena, char, BUFFER)};
    cp_arena_defer(arena, free_archive, state->archive);
    CP_TRY(cp_temporary_file(arena, &state->spool.file));
    archive_read_support_format_tar(state->archive);
    if (archive_read_open(state->archive, state, NULL, feed, NULL) != ARCHIVE_OK)
        return archive_failed(state);
    struct archive_entry *entry;
    for (int found; (found = archive_read_next_header(state->archive, &entry)) != ARCHIVE_EOF;) {
        if (found != ARCHIVE_OK && found != ARCHIVE_WARN)
            return archive_failed(state);
        if (!is_member_wanted(entry))
            continue;
        const char *path =
            cp_format(arena, "%s/%s", cp_bytes_name(bytes), archive_entry_pathname(entry));
        cp_file member;
        CP_TRY(spool_member(state, path, &member));
        add(arena, out, member);
    }
    /* The gzip checksum comes after the archive's own end. */
    for (const void *unused; feed(NULL, state, &unused) > 0;)
        continue;
    sort(out);
    return state->status;
}
