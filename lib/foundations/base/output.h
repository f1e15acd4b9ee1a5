/* Output that appears whole or not at all.
 *
 * A file or folder is made under a temporary name beside its destination. The driver renames it
 * when the program succeeds; on failure, or on a signal, it is removed and what was there before
 * stays. A FIFO or a device is written directly. No input is replaced: see base/overwrite.h. */
#ifndef CP_BASE_OUTPUT_H
#define CP_BASE_OUTPUT_H

#include "base/status.h"

#include <stdio.h>

/* Gives the path to write in place of `path`. For libraries that open files themselves. */
cp_status cp_output_path(const char *path, const char **actual);
/* Opens `path`, or stdout if it is NULL or "-". The driver closes it and checks for errors. */
cp_status cp_output_open(const char *path, FILE **out);
/* Gives the path to write in place of `name` in `folder`. The folder is made if it is missing;
 * files of other names in it are left alone. */
cp_status cp_output_in_folder(const char *folder, const char *name, const char **actual);

/* For the driver. */
cp_status cp_output_commit(void);
/* Safe in a signal handler. */
void cp_output_abandon(void);

#endif
