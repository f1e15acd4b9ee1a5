/* The readers of each kind of HDF5 file, given its root group. *out starts zeroed. */
#ifndef CP_HDF5_LAYOUTS_H
#define CP_HDF5_LAYOUTS_H

#include "hdf5/dataframe.h"
#include "hdf5/matrix.h"

cp_status cp_h5_read_anndata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                             cp_dataset *out);
cp_status cp_h5_read_mudata(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                            cp_dataset *out);
cp_status cp_h5_read_loom(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                          cp_dataset *out);
/* Refuses, as no known layout, a file with no group of Cell Ranger's. */
cp_status cp_h5_read_tenx(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                          cp_dataset *out);

/* The children of "mod": as "mod-order" has them, else RNA first. */
cp_status cp_h5_list_modalities(cp_arena *arena, cp_h5 root, cp_words *out);
/* The matrices of an AnnData tree: "X", "raw" and "layers/NAME". */
cp_status cp_h5_list_matrices(cp_arena *arena, cp_h5 root, cp_words *out);
/* The one that a user means by `wanted`, or NULL. */
const char *cp_h5_find_matrix(cp_arena *arena, const cp_words *offered, const char *wanted);

/* A matrix in any of AnnData's encodings. */
cp_status cp_h5_open_matrix(cp_arena *arena, cp_h5 node, int64_t cells, int64_t features,
                            cp_h5_matrix *out);
/* Sets the features from "var", which loses the columns that name them. */
void cp_h5_name_features(cp_arena *arena, cp_h5_dataframe *var, cp_dataset *out);

/* The record of a file that `save` wrote, or NULL. */
const cp_block *cp_h5_read_saved(cp_arena *arena, cp_h5 root);
/* Adds varm, obsp and uns. `matrix` names the one that was chosen. What is not wanted, cannot be
 * read or has no form in the stream is listed in out->left_out. */
void cp_h5_read_extras(cp_arena *arena, cp_h5 root, cp_extras wanted, const char *matrix,
                       cp_dataset *out);
/* Adds the entry `key` of the group "uns", and all under it, to out->extras. */
void cp_h5_read_uns(cp_arena *arena, cp_h5 uns, const char *key, cp_dataset *out);

/* Adds what the "obsm" of an AnnData or MuData tree holds: embeddings, and proteins as a further
 * part. What is no embedding is left out. */
cp_status cp_h5_read_obsm(cp_arena *arena, cp_h5 root, cp_dataset *out);
/* Adds a matrix with a row for each cell as an embedding, unless it is too wide to be one. */
cp_status cp_h5_add_embedding(cp_arena *arena, const cp_h5_values *values, const char *name,
                              cp_dataset *out);

#endif
