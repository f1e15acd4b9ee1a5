#include "base/overwrite.h"

#include "base/names.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static bool has_signature(const char *path, off_t offset, const char *signature)
{
    struct stat about;
    char text[32] = "";
    const int file = stat(path, &about) == 0 && S_ISREG(about.st_mode) ? open(path, O_RDONLY) : -1;
    if (file < 0)
        return false;
    (void)!pread(file, text, sizeof text - 1, offset);
    close(file);
    return strncmp(text, signature, strlen(signature)) == 0;
}

/* True for the barcodes or features that lie beside a matrix, under the same prefix. */
static bool is_list_of_matrix(const char *path)
{
    static const char *const lists[] = {"barcodes.tsv", "features.tsv", "genes.tsv"};
    bool found = false;
    for (int i = 0; i < CP_LENGTH(lists); i++) {
        const int prefix = (int)strlen(path) - (int)strlen(lists[i]);
        if (prefix < 0 || strcmp(path + prefix, lists[i]) != 0)
            continue;
        char *matrix = cp_format(NULL, "%.*smatrix.mtx", prefix, path);
        found = access(path, F_OK) == 0 && access(matrix, F_OK) == 0;
        cp_release(matrix);
    }
    return found;
}

cp_status cp_spare_counts(const char *path)
{
    static const struct {
        int offset;
        const char *signature, *kind;
    } known[] = {
        {0, "\211HDF", "an HDF5 file"},
        {0, "MuData", "an HDF5 file"},
        {0, "%%MatrixMarket", "a Matrix Market file"},
        {0, "\037\213", "a gzip file"},
        {0, "\3757zXZ", "an xz file"},
        {0, "\050\265\057\375", "a zstd file"},
        {4, "1AY&SY", "a bzip2 file"},
        {257, "ustar", "a tar archive"},
    };
    const char *kind = is_list_of_matrix(path) ? "part of a 10x folder" : NULL;
    for (int i = 0; !kind && i < CP_LENGTH(known); i++)
        if (has_signature(path, known[i].offset, known[i].signature))
            kind = known[i].kind;
    return kind ? cp_fail("%s is %s, and this output is not: name another, or remove it first",
                          path, kind)
                : CP_OK;
}

cp_status cp_spare_table(const char *path, const char *successor)
{
    static const char *const others[] = {"cellpipe\tversion=", "<!DOCTYPE html"};
    struct stat about;
    if (fnmatch("*.@(csv|tsv|txt|st|gmt|bed)", path, FNM_EXTMATCH | FNM_CASEFOLD) != 0 ||
        stat(path, &about) != 0 || about.st_size == 0)
        return CP_OK;
    for (int i = 0; i < CP_LENGTH(others); i++)
        if (has_signature(successor, 0, others[i]) && !has_signature(path, 0, others[i]))
            return cp_fail(
                "%s is a table, and this output is not: name another, or remove it first", path);
    return CP_OK;
}
