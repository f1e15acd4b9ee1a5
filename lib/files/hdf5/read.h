/* Count files in HDF5: h5ad, h5mu, loom and Cell Ranger's. man/hdf5.md says what is taken. */
#ifndef CP_HDF5_READ_H
#define CP_HDF5_READ_H

#include "formats/dataset.h"

/* True for a regular file with the HDF5 signature. A pipe is not touched. */
bool cp_is_hdf5(const char *path);
/* The names of the data sets in an h5mu file whose parts share their features and not their cells.
 * None for any other file. */
cp_status cp_list_hdf5_members(cp_arena *arena, const char *path, cp_words *out);
/* Tells the layout from the contents. */
cp_format_reader cp_read_hdf5;

#endif
