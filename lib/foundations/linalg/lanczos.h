/* The leading eigenvectors of a large symmetric matrix that is known only by its products. */
#ifndef CP_LINALG_LANCZOS_H
#define CP_LINALG_LANCZOS_H

#include "base/random.h"
#include "base/status.h"
#include "linalg/matrix.h"

#include <stdbool.h>

/* Vectors are multiplied this many at a time, so that a row of them is one cache line. */
enum { CP_PANEL = 16 };

typedef struct {
    int64_t size;
    const bool *active; /* the matrix is zero outside these rows and columns */
    /* out = matrix * in, where both are `size` by CP_PANEL. */
    void (*multiply)(const void *context, const cp_dense *in, cp_dense *out);
    const void *context;
} cp_operator;

/* Zeroed, `rows` by CP_PANEL, and aligned to cache lines. */
cp_dense cp_panel_new(cp_arena *arena, int64_t rows);

/* Block Lanczos with full reorthogonalisation. It builds a basis of `depth` vectors, and gives
 * the `count` best eigenvectors within it as the rows of `vectors`; they are exact if the basis
 * spans every active dimension. count <= depth <= the number of those. */
cp_status cp_lanczos(cp_arena *arena, const cp_operator *matrix, int64_t count, int64_t depth,
                     cp_random random, cp_dense *vectors);

#endif
