/* Reading large numeric datasets on all threads.
 *
 * The library reads and decodes on one thread. So it is asked only for the stored bytes, and the
 * calling thread undoes gzip, LZF and shuffling and converts the numbers. Other filters and
 * number formats go through the library. HDF5's chunks are called tiles here, as a chunk is a
 * run of matrix rows. */
#ifndef CP_HDF5_ARRAY_H
#define CP_HDF5_ARRAY_H

#include "hdf5/node.h"

enum { CP_H5_MOST_FILTERS = 4 };

/* A dataset of one dimension has one column. */
typedef struct {
    cp_h5 node;
    cp_h5_layout layout;
    int64_t tile_rows, tile_cols; /* both 1 if the dataset is contiguous */
    bool filtered;                /* any read then decodes whole tiles */
    int format;                   /* of the numbers as the library hands them over */
    int filters;                  /* how many are undone here: all of them, or 0 */
    H5Z_filter_t filter[CP_H5_MOST_FILTERS];
} cp_h5_array;

typedef struct {
    int64_t row, rows, col, cols;
} cp_h5_box;

cp_status cp_h5_array_open(cp_arena *arena, cp_h5 dataset, int rank, cp_h5_array *out);

/* Each reads a box in row-major order, and may be called from any thread. Integers that do not
 * fit an index become -1. */
cp_status cp_h5_array_floats(cp_arena *arena, const cp_h5_array *array, cp_h5_box box, float *out);
cp_status cp_h5_array_indices(cp_arena *arena, const cp_h5_array *array, cp_h5_box box,
                              int32_t *out);

#endif
