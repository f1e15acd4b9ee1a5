/* AnnData's data frames, in the layouts of every version. */
#ifndef CP_HDF5_DATAFRAME_H
#define CP_HDF5_DATAFRAME_H

#include "hdf5/values.h"

typedef struct {
    int64_t rows;
    const char **index;
    cp_columns columns;
} cp_h5_dataframe;

/* Reads the child `name` of the AnnData tree `root`. A column in an unknown encoding is left out
 * with a warning. */
cp_status cp_h5_read_dataframe(cp_arena *arena, cp_h5 root, const char *name, cp_h5_dataframe *out);

/* The encoding of an element if it is one that no reader here knows, as in "dict 0.2.0";
 * otherwise NULL. */
cp_status cp_h5_unknown_encoding(cp_arena *arena, cp_h5 element, const char **out);

/* Opens and lists a group that may be absent. One in an unknown encoding counts as empty, with a
 * warning. */
cp_status cp_h5_open_dict(cp_arena *arena, cp_h5 parent, const char *name, cp_h5 *dict,
                          cp_words *names);

/* Reads a child of `group` that is a list, a categorical or a nullable column, of any length. If it
 * is none of these, *unknown says what it is. */
cp_status cp_h5_read_element(cp_arena *arena, cp_h5 group, const char *name, int64_t *rows,
                             cp_column *out, const char **unknown);

#endif
