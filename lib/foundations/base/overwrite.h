/* No output may replace an input of the same command.
 *
 * Files are known by device and inode, so no other path or link to one escapes. A script that runs
 * several programs as one command lists its outputs for them in the environment variable
 * CELLPIPE_OUTPUTS, as DEVICE:INODE with a space on either side. Any thread may call these. */
#ifndef CP_BASE_OVERWRITE_H
#define CP_BASE_OVERWRITE_H

#include "base/status.h"

#include <sys/stat.h>

/* Call it for every file that is read. It fails if the file is also an output. */
cp_status cp_protect_input(const char *path);
/* The same for a file that is open. `name` is for the message. */
cp_status cp_protect_open_input(int file, const char *name);
/* Call it for every existing file that is to be written. It fails if the file is also an input. */
cp_status cp_claim_output(const struct stat *file, const char *name);

/* A stage cannot see the inputs of the stages before it, so it also spares what is likely to be
 * one. The first fails if `path` holds counts, in a form that only `save` writes or that nothing
 * here does. The second fails if it is a table, and the file `successor` a stream or a report. */
cp_status cp_spare_counts(const char *path);
cp_status cp_spare_table(const char *path, const char *successor);

#endif
