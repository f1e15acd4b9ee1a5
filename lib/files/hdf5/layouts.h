/* The readers of each kind of HDF5 file, given its root group. *out starts zeroed. */
#ifndef CP_HDF5_LAYOUTS_H
#define CP_HDF5_LAYOUTS_H

#include "hdf5/values.h"

cp_status cp_h5_read_anndata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                             cp_dataset *out);
cp_status cp_h5_read_mudata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                            cp_dataset *out);
cp_status cp_h5_read_loom(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                          cp_dataset *out);
/* Refuses, as no known layout, a file with no group of Cell Ranger's. */
cp_status cp_h5_read_tenx(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                          cp_dataset *out);

/* The matrices of an AnnData tree: "X", "raw" and "layers/NAME". */
cp_status cp_h5_list_matrices(cp_arena *arena, cp_h5 root, cp_words *out);
/* The one that a user means by `wanted`, or NULL. */
const char *cp_h5_find_matrix(cp_arena *arena, const cp_words *offered, const char *wanted);

/* Adds what the "obsm" of an AnnData or MuData tree holds: embeddings, and proteins as a further
 * part. What is no embedding is left out. */
cp_status cp_h5_read_obsm(cp_arena *arena, cp_h5 root, cp_dataset *out);
/* Adds a matrix with a row for each cell as an embedding, unless it is too wide to be one. */
cp_status cp_h5_add_embedding(cp_arena *arena, const cp_h5_values *values, const char *name,
                              cp_dataset *out);

#endif
