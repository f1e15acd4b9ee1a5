#include "hdf5/node.h"

#include <limits.h>
#include <lzf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAUSE_SIZE = 400 };

/* The LZF filter, for reading only. Its third parameter, if present, is the size of a chunk. */
static size_t decode_lzf(unsigned flags, size_t parameters, const unsigned parameter[],
                         size_t bytes, size_t *capacity, void **buffer)
{
    enum { BEST_RATIO = 88 }; /* three bytes can stand for 264 */
    if (!(flags & H5Z_FLAG_REVERSE) || bytes == 0 || bytes > UINT_MAX)
        return 0;
    /* The stated size can fall short: h5py counts a string as a pointer. */
    const size_t most = CP_MIN(bytes * BEST_RATIO, UINT_MAX);
    size_t room = parameters > 2 && parameter[2] > 0 ? parameter[2] : bytes;
    for (;; room = CP_MIN(2 * room, most)) {
        void *plain = H5allocate_memory(room, false);
        const size_t size = plain ? lzf_decompress(*buffer, bytes, plain, room) : 0;
        H5free_memory(size > 0 ? *buffer : plain);
        if (size > 0) {
            *buffer = plain;
            *capacity = room;
        }
        if (size > 0 || room >= most)
            return size;
    }
}

void cp_h5_start(void)
{
    static const H5Z_class2_t lzf = {H5Z_CLASS_T_VERS, CP_H5_LZF, 1, 1, "lzf", NULL, NULL,
                                     decode_lzf};
    static bool started;
    static _Thread_local bool silenced;
    if (!started) {
        /* The library's exit handler crashes on a file that it failed to close. */
        H5dont_atexit();
        H5Zregister(&lzf);
    }
    if (!silenced)
        H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    started = silenced = true;
}

static void release(void *id)
{
    H5Idec_ref(*(hid_t *)id);
}

hid_t cp_h5_keep(cp_arena *arena, hid_t id)
{
    if (id >= 0)
        cp_arena_defer(arena, release, CP_COPY(arena, hid_t, &id, 1));
    return id;
}

void cp_h5_set_error(cp_h5 node, const char *format, ...)
{
    char cause[CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    cp_set_error("%s: %s%s%s", node.file, node.path, *node.path ? ": " : "", cause);
}

/* Words the innermost entry of the error stack. */
static herr_t word_cause(unsigned depth, const H5E_error2_t *error, void *cause)
{
    static const char marker[] = "errno = ";
    if (depth > 0 || !error->desc)
        return 0;
    const char *number = strstr(error->desc, marker);
    if (number)
        snprintf(cause, CAUSE_SIZE, "%s", strerror((int)strtol(number + strlen(marker), NULL, 10)));
    else if (error->min_num == H5E_TRUNCATED)
        snprintf(cause, CAUSE_SIZE, "the HDF5 file is cut off");
    else if (strstr(error->desc, "version") && strstr(error->desc, "bad "))
        snprintf(cause, CAUSE_SIZE,
                 "the format is newer than HDF5 %d.%d can read; save the file again without "
                 "libver=\"latest\"",
                 H5_VERS_MAJOR, H5_VERS_MINOR);
    else
        snprintf(cause, CAUSE_SIZE, "damaged or unreadable HDF5 (%.*s)",
                 (int)strcspn(error->desc, "\n"), error->desc);
    return 0;
}

cp_status cp_h5_check(cp_h5 node, int64_t result)
{
    if (result >= 0)
        return CP_OK;
    char cause[CAUSE_SIZE] = "damaged or unreadable HDF5";
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, word_cause, cause);
    return cp_h5_fail(node, "%s", cause);
}

cp_status cp_h5_open_file(cp_arena *arena, const char *path, cp_h5 *root)
{
    cp_h5_start();
    const hid_t access = cp_h5_keep(arena, H5Pcreate(H5P_FILE_ACCESS));
    /* Locks fail on many cluster file systems. No chunk is read twice, so a cache only copies. */
    H5Pset_file_locking(access, false, true);
    H5Pset_cache(access, 0, 0, 0, 0);
    *root = (cp_h5){.file = path, .path = ""};
    const hid_t file = cp_h5_keep(arena, H5Fopen(path, H5F_ACC_RDONLY, access));
    CP_TRY(cp_h5_check(*root, file));
    root->id = cp_h5_keep(arena, H5Gopen2(file, "/", H5P_DEFAULT));
    return cp_h5_check(*root, root->id);
}

bool cp_h5_is_group(cp_h5 node)
{
    return H5Iget_type(node.id) == H5I_GROUP;
}

static bool met_external_link;

/* NOLINTNEXTLINE(readability-non-const-parameter): the library's signature */
static herr_t refuse_link(const char *parent_file, const char *parent_group, const char *file,
                          const char *object, unsigned *flags, hid_t access, void *context)
{
    (void)parent_file, (void)parent_group, (void)file, (void)object;
    (void)flags, (void)access, (void)context;
    met_external_link = true;
    return -1;
}

/* Link access under which no path leads into another file. */
static hid_t within_file(void)
{
    static hid_t access = H5I_INVALID_HID;
    if (access < 0) {
        access = H5Pcreate(H5P_LINK_ACCESS);
        H5Pset_elink_cb(access, refuse_link, NULL);
    }
    met_external_link = false;
    return access;
}

bool cp_h5_has(cp_h5 group, const char *name)
{
    return cp_h5_is_group(group) && H5Lexists(group.id, name, within_file()) != 0;
}

cp_h5 cp_h5_child(cp_arena *arena, cp_h5 group, const char *name)
{
    const char *path = cp_format(arena, "%s%s%s", group.path, *group.path ? "/" : "", name);
    return (cp_h5){H5I_INVALID_HID, group.file, path};
}

cp_status cp_h5_open(cp_arena *arena, cp_h5 group, const char *name, cp_h5 *out)
{
    const cp_h5 child = cp_h5_child(arena, group, name);
    if (!cp_h5_has(group, name))
        return cp_fail("%s: %s is missing", child.file, child.path);
    *out = child;
    out->id = cp_h5_keep(arena, H5Oopen(group.id, name, within_file()));
    if (met_external_link)
        return cp_h5_fail(child, "is a link to another file");
    return cp_h5_check(*out, out->id);
}

typedef struct {
    cp_arena *arena;
    cp_words *names;
} listing;

static herr_t list_child(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    (void)group, (void)link;
    const listing *list = context;
    cp_words_add(list->arena, list->names, cp_format(list->arena, "%s", name));
    return 0;
}

bool cp_h5_keeps_order(cp_arena *arena, cp_h5 group)
{
    unsigned order = 0;
    H5Pget_link_creation_order(cp_h5_keep(arena, H5Gget_create_plist(group.id)), &order);
    return order & H5P_CRT_ORDER_TRACKED;
}

cp_status cp_h5_list(cp_arena *arena, cp_h5 group, cp_words *out)
{
    *out = (cp_words){0};
    if (!cp_h5_is_group(group))
        return cp_h5_fail(group, "is not a group");
    const H5_index_t index = cp_h5_keeps_order(arena, group) ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME;
    listing list = {arena, out};
    return cp_h5_check(group, H5Literate(group.id, index, H5_ITER_INC, NULL, list_child, &list));
}

static cp_status check_filters(cp_h5 dataset, hid_t creation)
{
    for (int i = 0; i < H5Pget_nfilters(creation); i++) {
        char name[64] = "";
        const H5Z_filter_t filter =
            H5Pget_filter2(creation, i, NULL, NULL, NULL, sizeof name, name, NULL);
        if (H5Zfilter_avail(filter) <= 0)
            return cp_h5_fail(dataset,
                              "needs HDF5 filter %d (%.*s): save the file with gzip, or set "
                              "HDF5_PLUGIN_PATH",
                              filter, (int)strcspn(name, ";\n"), *name ? name : "unnamed");
    }
    return CP_OK;
}

/* Space that was never written reads as zeros, so a tiny file can claim any size. */
static cp_status check_claim(cp_h5 dataset, double elements, size_t element_size)
{
    const double free_bytes = 1 << 26, best_ratio = 2000; /* gzip reaches 1032 */
    const double claimed = CP_MAX(elements, 1) * (double)element_size;
    if (claimed <= free_bytes)
        return CP_OK;
    hsize_t file_size = 0;
    const hid_t file = H5Iget_file_id(dataset.id);
    H5Fget_filesize(file, &file_size);
    H5Idec_ref(file);
    const double stored = (double)CP_MIN(H5Dget_storage_size(dataset.id), file_size);
    if (claimed > free_bytes + best_ratio * stored)
        return cp_h5_fail(dataset, "claims %.0f values but holds %.0f bytes", elements, stored);
    return CP_OK;
}

cp_status cp_h5_describe(cp_arena *arena, cp_h5 dataset, cp_h5_layout *out)
{
    if (H5Iget_type(dataset.id) != H5I_DATASET)
        return cp_h5_fail(dataset, "is not a dataset");
    CP_TRY(cp_h5_check(dataset, out->type = cp_h5_keep(arena, H5Dget_type(dataset.id))));
    out->creation = cp_h5_keep(arena, H5Dget_create_plist(dataset.id));
    CP_TRY(cp_h5_check(dataset, out->creation));
    if (H5Pget_layout(out->creation) == H5D_VIRTUAL || H5Pget_external_count(out->creation) > 0)
        return cp_h5_fail(dataset, "keeps its values in another file");
    CP_TRY(check_filters(dataset, out->creation));

    const hid_t space = cp_h5_keep(arena, H5Dget_space(dataset.id));
    hsize_t extent[H5S_MAX_RANK] = {H5Sget_simple_extent_type(space) != H5S_NULL, 1};
    CP_TRY(cp_h5_check(dataset, out->rank = H5Sget_simple_extent_dims(space, extent, NULL)));
    double elements = 1;
    for (int axis = 0; axis < out->rank; axis++)
        elements *= (double)extent[axis];
    out->rows = (int64_t)CP_MIN(extent[0], INT64_MAX);
    out->cols = (int64_t)CP_MIN(extent[1], INT64_MAX);
    return check_claim(dataset, elements, H5Tget_size(out->type));
}
