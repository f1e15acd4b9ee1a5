#include "hdf5/read.h"

#include "base/overwrite.h"
#include "hdf5/layouts.h"
#include "hdf5/watch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool cp_is_hdf5(const char *path)
{
    struct stat about;
    const int file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return false;
    /* The signature may follow a block of the writer's own, of 512 bytes times a power of two.
     * A tar archive could pass for that, as its first member starts at byte 512. */
    char bytes[8];
    const bool is_tar = pread(file, bytes, 5, 257) == 5 && memcmp(bytes, "ustar", 5) == 0;
    bool found = false;
    for (off_t at = 0; !found && (at == 0 || !is_tar) && pread(file, bytes, 8, at) == 8;
         at = at ? 2 * at : 512)
        found = memcmp(bytes, "\211HDF\r\n\032\n", 8) == 0;
    close(file);
    return found;
}

static cp_status open_input(cp_arena *arena, const char *path, cp_h5 *root)
{
    CP_TRY(cp_protect_input(path));
    cp_h5_watcher.begin_file(arena, path);
    return cp_h5_open_file(arena, path, root);
}

cp_status cp_list_hdf5_members(cp_arena *arena, const char *path, cp_words *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_h5 root;
    cp_words names = {0};
    CP_TRY(open_input(scratch, path, &root));
    if (cp_h5_has(root, "mod") && cp_h5_attribute_number(scratch, root, "axis") == 1)
        CP_TRY(cp_h5_list_modalities(scratch, root, &names));
    *out = (cp_words){0};
    for (int64_t i = 0; i < names.count; i++)
        cp_words_add(arena, out, cp_format(arena, "%s", names.item[i]));
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_read_hdf5(cp_arena *arena, const char *path, const cp_read_options *options,
                       cp_dataset *out)
{
    cp_h5 root;
    CP_TRY(open_input(arena, path, &root));
    *out = (cp_dataset){.path = path};
    if (cp_h5_has(root, "mod"))
        return cp_h5_read_mudata(arena, root, options, out);
    if (cp_h5_has(root, "obs"))
        return cp_h5_read_anndata(arena, root, options, out);
    if (cp_h5_has(root, "row_attrs") || cp_h5_has(root, "col_attrs"))
        return cp_h5_read_loom(arena, root, options, out);
    return cp_h5_read_tenx(arena, root, options, out);
}
