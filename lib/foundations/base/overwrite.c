#include "base/overwrite.h"

#include "base/names.h"

#include <stdlib.h>
#include <string.h>

typedef enum { INPUT, OUTPUT } use;

static cp_arena *arena;
static cp_index *files[2]; /* by use */

static bool add_unless_other_use(const struct stat *file, use how)
{
    if (!arena) {
        arena = cp_arena_new(NULL);
        files[INPUT] = cp_index_new(arena);
        files[OUTPUT] = cp_index_new(arena);
    }
    const char *key =
        cp_format(arena, " %ju:%ju ", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino);
    const char *of_script = getenv("CELLPIPE_OUTPUTS");
    cp_index_add(files[how], key);
    return cp_index_find(files[how == INPUT ? OUTPUT : INPUT], key) < 0 &&
           !(how == INPUT && of_script && strstr(of_script, key));
}

static cp_status claim(const struct stat *file, use how, const char *name)
{
    bool unused = true;
    if (S_ISREG(file->st_mode)) {
#pragma omp critical(cp_overwrite)
        unused = add_unless_other_use(file, how);
    }
    return unused ? CP_OK
                  : cp_fail("%s is an input, and the output would replace it: name another output",
                            name);
}

cp_status cp_protect_input(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? claim(&file, INPUT, path) : CP_OK;
}

cp_status cp_protect_open_input(int file, const char *name)
{
    struct stat about;
    return fstat(file, &about) == 0 ? claim(&about, INPUT, name) : CP_OK;
}

cp_status cp_claim_output(const struct stat *file, const char *name)
{
    return claim(file, OUTPUT, name);
}
