/* The only door to BLAS and LAPACK. The library is held to one thread and called on tiles of
 * fixed size from ours, so results are the same at any thread count. */
#ifndef CP_LINALG_BLAS_H
#define CP_LINALG_BLAS_H

#include "base/status.h"
#include "linalg/matrix.h"

typedef enum { CP_AB, CP_ABT, CP_ATB } cp_product_form; /* A B, A B', A' B */

/* c = alpha (product) + beta c, on the calling thread: for use inside parallel loops. */
void cp_gemm(cp_product_form form, float alpha, const cp_dense *a, const cp_dense *b, float beta,
             cp_dense *c);
/* The product, on all threads. */
cp_dense cp_multiply(cp_arena *arena, cp_product_form form, const cp_dense *a, const cp_dense *b);

/* The `count` greatest eigenvalues of a symmetric matrix, falling, and unless `vectors` is NULL
 * their eigenvectors as its rows, each with its largest element positive. */
cp_status cp_eigen(cp_arena *arena, const cp_dense *symmetric, int64_t count, float **values,
                   cp_dense *vectors);
/* Negates the vector if its largest element is negative. */
void cp_fix_sign(float *vector, int64_t length);
/* Overwrites b (n rows, `cols` columns) with the solution of a x = b, where a is symmetric and
 * positive definite. Both are row-major, and a is destroyed. */
cp_status cp_solve(double *a, double *b, int64_t n, int64_t cols);

#endif
