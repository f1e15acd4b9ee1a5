/* The groups and datasets of an HDF5 file. Handles are closed with their arena, and the library's
 * error stack becomes one line. The library is never called by two threads at once. */
#ifndef CP_HDF5_NODE_H
#define CP_HDF5_NODE_H

#include "base/names.h"
#include "base/status.h"

#define H5Dread_chunk_vers 1 /* HDF5 2 has a second form of this call */
#include <hdf5.h>

enum { CP_H5_LZF = 32000 }; /* the filter that h5py adds */

typedef struct {
    hid_t id;
    const char *file;
    const char *path; /* "obs/batch", or "" for the root */
} cp_h5;

/* Sets the library up. Every thread calls it before its first use; later calls cost nothing. */
void cp_h5_start(void);
/* Has any kind of handle closed with `arena`, and returns it. A failed one passes through. */
hid_t cp_h5_keep(cp_arena *arena, hid_t id);

/* An error that reads "FILE: PATH: cause". */
void cp_h5_set_error(cp_h5 node, const char *format, ...) CP_PRINTF(2, 3);
#define cp_h5_fail(...) (cp_h5_set_error(__VA_ARGS__), CP_FAILED)
/* Turns the result of the latest library call, negative on failure, into a status. */
cp_status cp_h5_check(cp_h5 node, int64_t result);

cp_status cp_h5_open_file(cp_arena *arena, const char *path, cp_h5 *root);
/* False unless `group` is a group. True if it is too damaged to tell, so that opening says so. */
bool cp_h5_has(cp_h5 group, const char *name);
bool cp_h5_is_group(cp_h5 node);
/* A child of `group`, not yet opened. */
cp_h5 cp_h5_child(cp_arena *arena, cp_h5 group, const char *name);
/* A link to another file is refused. */
cp_status cp_h5_open(cp_arena *arena, cp_h5 group, const char *name, cp_h5 *out);
/* True if the group records the order in which its children were made. */
bool cp_h5_keeps_order(cp_arena *arena, cp_h5 group);
/* The children's names: in order of creation if the group records it, else sorted. */
cp_status cp_h5_list(cp_arena *arena, cp_h5 group, cp_words *out);

/* What can be known of a dataset without reading it. */
typedef struct {
    int rank;
    int64_t rows, cols; /* the first two extents; 1 where there is none */
    hid_t type, creation;
} cp_h5_layout;

/* Refuses a dataset that needs a missing filter, lies in another file, or claims far more
 * elements than its stored bytes could hold. */
cp_status cp_h5_describe(cp_arena *arena, cp_h5 dataset, cp_h5_layout *out);

#endif
