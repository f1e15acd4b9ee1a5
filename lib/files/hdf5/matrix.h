/* The matrix of an HDF5 file, dense or sparse and either way round, as chunks of cells. */
#ifndef CP_HDF5_MATRIX_H
#define CP_HDF5_MATRIX_H

#include "formats/dataset.h"
#include "hdf5/node.h"
#include "linalg/rows.h"

/* Rows come as stored: unsorted, and with indices unchecked. */
typedef struct {
    cp_h5 node;
    const cp_rows *stored;
    bool by_feature; /* the rows of `stored` are features */
    cp_arena *arena;
} cp_h5_matrix;

/* A group of "data", "indices" and "indptr". */
cp_status cp_h5_open_sparse(cp_arena *arena, cp_h5 group, int64_t cells, int64_t features,
                            bool by_feature, cp_h5_matrix *out);
cp_status cp_h5_open_dense(cp_arena *arena, cp_h5 dataset, int64_t cells, int64_t features,
                           bool by_feature, cp_h5_matrix *out);
/* The error for a matrix that does not fit its names. */
cp_status cp_h5_fail_shape(cp_h5 node, int64_t rows, int64_t cols, int64_t cells, int64_t features);

/* From the most useful to the least. */
typedef enum { CP_H5_WHOLE, CP_H5_FRACTIONS, CP_H5_NEGATIVE, CP_H5_EMPTY } cp_h5_value_kind;

/* Judged by chunks from all over the matrix. */
cp_status cp_h5_judge_values(const cp_h5_matrix *matrix, cp_h5_value_kind *out);
/* Makes it the matrix of `dataset`. Nothing is read until the dataset is scanned. */
void cp_h5_attach_matrix(const cp_h5_matrix *matrix, cp_dataset *dataset);

#endif
