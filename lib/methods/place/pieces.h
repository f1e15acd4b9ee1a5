/* A new batch cut into small groups of like cells. A group's mean is sure enough to be judged,
 * where one cell's is not. */
#ifndef CP_PLACE_PIECES_H
#define CP_PLACE_PIECES_H

#include "base/names.h"
#include "linalg/pca.h"

typedef struct {
    cp_labels of_cell;
    cp_dense genes; /* each piece's mean of the scaled values */
    double *noise;  /* the squared length that sampling alone gives that mean */
} cp_pieces;

/* The pieces come from the batch's own components, so a type that the reference lacks gets
 * pieces of its own. */
cp_status cp_cut_pieces(cp_arena *arena, const cp_rows *values, const cp_scaling *scaling,
                        cp_random random, cp_pieces *out);

#endif
