#include "formats/archive.h"

#include "stream/store.h"
#include "text/paths.h"

#include <archive.h>
#include <archive_entry.h>

enum { BUFFER = 1 << 18 };

bool cp_is_archive(const cp_bytes *bytes)
{
    const bool packed = cp_bytes_match(bytes, 0,
                                       "\xfd"
                                       "7zXZ") ||
                        cp_bytes_match(bytes, 0, "\x28\xb5\x2f\xfd") ||
                        (cp_bytes_match(bytes, 0, "BZh") && cp_bytes_match(bytes, 4, "1AY&SY"));
    return packed || (cp_bytes_match(bytes, 257, "ustar") && !cp_bytes_is_text(bytes));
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

static bool is_member_wanted(const char *path)
{
    return path && cp_may_hold_counts(cp_base_name(path)) && !cp_has_ending(path, ".h5");
}

/* A member's path with no "." or "..", so that a link can be looked up. */
static const char *plain_path(cp_arena *arena, const char *path)
{
    const cp_words parts = cp_path_components(arena, cp_format(arena, "/%s", path));
    const char *plain = "";
    for (int64_t i = 0; i < parts.count; i++)
        plain = cp_format(arena, "%s/%s", plain, parts.item[i]);
    return plain;
}

/* The wanted members. Each has its data in `file`, or else is a link to `target`. */
typedef struct {
    cp_listing files;
    cp_words plain, target;
} members;

static cp_status read_member(cp_arena *arena, unpacking *state, struct archive_entry *entry,
                             members *all)
{
    const char *name = archive_entry_pathname(entry), *target = archive_entry_hardlink(entry);
    const char *soft = archive_entry_symlink(entry);
    /* A sparse member could claim any size, and no list or matrix is one. */
    const bool data =
        archive_entry_filetype(entry) == AE_IFREG && archive_entry_sparse_count(entry) == 0;
    if (!is_member_wanted(name) || !(data || target || soft))
        return CP_OK;
    if (!target && soft)
        target = cp_format(arena, "%s%s", *soft == '/' ? "" : cp_folder_of(arena, name), soft);
    cp_file member = {.path = cp_format(arena, "%s/%s", cp_bytes_name(state->bytes), name)};
    if (!target)
        CP_TRY(spool_member(state, member.path, &member));
    cp_listing_add(arena, &all->files, member);
    cp_words_add(arena, &all->plain, plain_path(arena, name));
    cp_words_add(arena, &all->target, target ? plain_path(arena, target) : NULL);
    return CP_OK;
}

/* A link that leads to no member is left out, and so is missed if it was needed. */
static void follow_links(cp_arena *arena, const members *all, cp_listing *out)
{
    enum { MOST_LINKS = 8 };
    cp_index *paths = cp_index_new(arena);
    int64_t *member = CP_RAW(arena, int64_t, all->files.count);
    for (int64_t i = 0; i < all->files.count; i++)
        member[cp_index_add(paths, all->plain.item[i])] = i;
    for (int64_t i = 0; i < all->files.count; i++) {
        int64_t at = i;
        for (int step = 0; step < MOST_LINKS && all->target.item[at]; step++) {
            const int32_t next = cp_index_find(paths, all->target.item[at]);
            at = next < 0 ? at : member[next];
        }
        cp_file file = all->files.file[at];
        file.path = all->files.file[i].path;
        if (file.spooled)
            cp_listing_add(arena, out, file);
    }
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
    archive_read_support_filter_xz(state->archive);
    archive_read_support_filter_bzip2(state->archive);
    archive_read_support_filter_zstd(state->archive);
    archive_read_support_format_tar(state->archive);
    archive_read_support_format_raw(state->archive);
    if (archive_read_open(state->archive, state, NULL, feed, NULL) != ARCHIVE_OK)
        return archive_failed(state);
    members all = {0};
    struct archive_entry *entry;
    for (int found; (found = archive_read_next_header(state->archive, &entry)) != ARCHIVE_EOF;) {
        if (found != ARCHIVE_OK && found != ARCHIVE_WARN)
            return archive_failed(state);
        if (archive_format(state->archive) != ARCHIVE_FORMAT_RAW)
            CP_TRY(read_member(arena, state, entry, &all));
        else if (archive_filter_code(state->archive, 0) == ARCHIVE_FILTER_NONE)
            return cp_fail("%s: the archive is damaged or cut off", cp_bytes_name(bytes));
        else
            return cp_fail("%s: only a tar archive is read through %s; unpack the file, or pipe it "
                           "in unpacked",
                           cp_bytes_name(bytes), archive_filter_name(state->archive, 0));
    }
    /* The gzip checksum comes after the archive's own end. */
    for (const void *unused; feed(NULL, state, &unused) > 0;)
        continue;
    follow_links(arena, &all, out);
    cp_listing_sort(out);
    return state->status;
}
