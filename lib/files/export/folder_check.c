#include "export/folder_check.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* True if the folder has the contents.tsv of an earlier save. */
static bool is_own_folder(cp_arena *arena, const char *folder)
{
    static const char header[] = "file\tholds\tname\ttypes\n";
    char line[sizeof header] = "";
    FILE *contents = fopen(cp_format(arena, "%s/contents.tsv", folder), "re");
    const bool ours = contents && fgets(line, sizeof line, contents) && strcmp(line, header) == 0;
    if (contents)
        fclose(contents);
    return ours;
}

cp_status cp_check_folder_file(cp_arena *arena, const char *folder, const char *file, bool force)
{
    if (force || access(cp_format(arena, "%s/%s", folder, file), F_OK) != 0 ||
        is_own_folder(arena, folder))
        return CP_OK;
    return cp_fail(
        "%s already holds %s, which save did not write: choose another folder, or give --force",
        folder, file);
}

/* Counts under other names would not be replaced, but `load` would then find ours in their place.
 */
static cp_status check_other_counts(cp_arena *arena, const char *folder)
{
    DIR *open = opendir(folder);
    const char *found = NULL;
    /* cppcheck-suppress readdirCalled ; no other thread has this folder open */
    for (const struct dirent *entry; open && !found && (entry = readdir(open));)
        if (fnmatch("@(outs|*_bc_matri*|*.mtx|*.mtx.gz)", entry->d_name,
                    FNM_EXTMATCH | FNM_PERIOD) == 0)
            found = cp_format(arena, "%s", entry->d_name);
    if (open)
        closedir(open);
    return found ? cp_check_folder_file(arena, folder, found, false) : CP_OK;
}

cp_status cp_check_folder(cp_arena *arena, const char *folder, bool force)
{
    static const char *const always[] = {"features.tsv.gz", "barcodes.tsv.gz", "cells.tsv"};
    static const char *const rivals[] = {"matrix.mtx", "genes.tsv", "genes.tsv.gz", "features.tsv",
                                         "barcodes.tsv"};
    for (int i = 0; i < CP_LENGTH(rivals); i++)
        if (access(cp_format(arena, "%s/%s", folder, rivals[i]), F_OK) == 0)
            return cp_fail("%s already holds %s, which readers would take for ours: choose "
                           "another folder",
                           folder, rivals[i]);
    for (int i = 0; i < CP_LENGTH(always); i++)
        CP_TRY(cp_check_folder_file(arena, folder, always[i], force));
    return force ? CP_OK : check_other_counts(arena, folder);
}
