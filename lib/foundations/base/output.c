#include "base/output.h"

#include "base/arena.h"
#include "base/overwrite.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct output {
    const char *name;        /* as the user gave it */
    const char *destination; /* that, with links followed */
    const char *temporary;   /* NULL if it is written directly, or is already in place */
    bool folder;
    FILE *stream;
    struct output *older;
} output;

static cp_arena *arena;
static output *volatile newest;

static cp_status cannot_write(const char *name)
{
    return cp_fail("cannot write %s: %s", name, strerror(errno));
}

static output *add_output(const char *name)
{
    arena = arena ? arena : cp_arena_new(NULL);
    output *made = CP_NEW(arena, output, 1);
    made->name = made->destination = cp_format(arena, "%s", name);
    made->older = newest;
    newest = made;
    return made;
}

/* Makes the temporary file or folder. Signals wait, so that their handler will know of it. */
static cp_status make_temporary(output *made, mode_t mode)
{
    const char *parent = dirname(cp_format(arena, "%s", made->destination));
    char *path = cp_format(arena, "%s/.cellpipe-XXXXXX", parent);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int file = made->folder ? -1 : mkstemp(path);
    if (made->folder ? mkdtemp(path) != NULL : file >= 0)
        made->temporary = path;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!made->temporary)
        return cannot_write(made->name);
    if (file >= 0)
        close(file);
    chmod(path, mode); /* some file systems have no modes */
    return CP_OK;
}

static mode_t permitted(mode_t mode)
{
    const mode_t mask = umask(0);
    umask(mask);
    return mode & ~mask;
}

cp_status cp_output_path(const char *path, const char **actual)
{
    output *made = add_output(path);
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    *actual = made->name;
    if (exists && S_ISDIR(old.st_mode))
        return cp_fail("cannot write %s: it is a folder", path);
    if (exists)
        CP_TRY(cp_claim_output(&old, path));
    /* /dev/stdout may lead to a plain file, which is still not ours to replace. */
    if (exists && (!S_ISREG(old.st_mode) || !strncmp(path, "/dev/std", strlen("/dev/std")) ||
                   !strncmp(path, "/dev/fd/", strlen("/dev/fd/"))))
        return CP_OK;
    if (exists) {
        char *real = realpath(path, NULL);
        if (!real || access(real, W_OK) != 0) {
            free(real);
            return cannot_write(path);
        }
        made->destination = cp_format(arena, "%s", real);
        free(real);
    }
    CP_TRY(make_temporary(made, exists ? old.st_mode & 0777 : permitted(0666)));
    *actual = made->temporary;
    return CP_OK;
}

cp_status cp_output_open(const char *path, FILE **out)
{
    if (!path || !strcmp(path, "-")) {
        struct stat file;
        if (fstat(STDOUT_FILENO, &file) == 0)
            CP_TRY(cp_claim_output(&file, "the file behind standard output"));
        *out = add_output("the output")->stream = stdout;
        return CP_OK;
    }
    CP_TRY(cp_spare_counts(path));
    const char *actual;
    CP_TRY(cp_output_path(path, &actual));
    /* Nothing is truncated: ext4 would be slow to close the empty temporary file, and the file
     * behind /dev/stdout may be one that the shell appends to. */
    *out = newest->stream = fopen(actual, newest->temporary ? "r+e" : "ae");
    return *out ? CP_OK : cannot_write(path);
}

cp_status cp_output_in_folder(const char *folder, const char *name, const char **actual)
{
    const output *staged = newest;
    while (staged && !(staged->folder && !strcmp(staged->name, folder)))
        staged = staged->older;
    if (!staged && access(folder, F_OK) != 0) {
        output *made = add_output(folder);
        made->folder = true;
        CP_TRY(make_temporary(made, permitted(0777)));
        staged = made;
    }
    char *path = cp_format(NULL, "%s/%s", staged ? staged->temporary : folder, name);
    cp_status status = CP_OK;
    if (staged) {
        /* It is listed only so that it can be removed; it moves with its folder. */
        output *made = add_output(path);
        *actual = made->temporary = made->destination;
    } else {
        status = cp_output_path(path, actual);
    }
    cp_release(path);
    return status;
}

cp_status cp_output_commit(void)
{
    for (output *made = newest; made; made = made->older) {
        FILE *stream = made->stream;
        made->stream = NULL;
        const bool spoiled = stream && ferror(stream);
        if (stream && (fclose(stream) != 0 || spoiled))
            return cannot_write(made->name);
        if (stream && made->temporary)
            CP_TRY(cp_spare_table(made->name, made->temporary));
    }
    /* From here the program only finishes, so a signal cannot leave some files old and some new. */
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    for (const output *made = newest; made; made = made->older)
        if (made->temporary && made->temporary != made->destination &&
            rename(made->temporary, made->destination) != 0)
            return cannot_write(made->name);
    newest = NULL;
    return CP_OK;
}

void cp_output_abandon(void)
{
    for (const output *made = newest; made; made = made->older)
        if (made->temporary)
            unlinkat(AT_FDCWD, made->temporary, made->folder ? AT_REMOVEDIR : 0);
}
