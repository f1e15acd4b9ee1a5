/* Turning a matrix stored by feature into rows of cells, without holding it in memory. */
#ifndef CP_HDF5_TRANSPOSE_H
#define CP_HDF5_TRANSPOSE_H

#include "hdf5/node.h"
#include "linalg/rows.h"

/* An index out of range is an error that names `node`. */
cp_status cp_h5_transpose(cp_arena *arena, cp_h5 node, const cp_rows *source, const cp_rows **out);

#endif
