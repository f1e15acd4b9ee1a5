/* Writing a sparse matrix of any size, on all threads. */
#ifndef CP_HDF5_CSR_H
#define CP_HDF5_CSR_H

#include "hdf5/write.h"
#include "linalg/rows.h"

enum { CP_H5_MOST_MATRICES = 2 };

typedef struct {
    hid_t parent;
    const char *name;
    const cp_rows *values;
} cp_h5_csr;

/* Writes matrices that differ only in their values. `before` has the number of entries before each
 * of their chunks, and then that of all. Returns the same for their rows. */
const int64_t *cp_h5_put_csr(cp_h5_writer *writer, const int64_t *before, const cp_h5_csr *matrix,
                             int count);

#endif
