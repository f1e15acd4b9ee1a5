/* Artificial doublets, and the features by which they are compared with the real cells. */
#ifndef CP_CLEAN_ARTIFICIAL_H
#define CP_CLEAN_ARTIFICIAL_H

#include "base/random.h"
#include "linalg/rows.h"

/* The columns of cp_artificial.features. The expression profile is the square root of each gene's
 * share of the cell. */
enum {
    CP_PROFILE_COMPONENTS = 10,              /* its principal components come first */
    CP_LOG_RESIDUAL = CP_PROFILE_COMPONENTS, /* of the variance that they leave */
    CP_LOG_TOTAL,
    CP_LOG_DETECTED,
    CP_NEAR_SHARE, /* of artificial doublets among the nearest profiles */
    CP_WIDE_SHARE, /* the same among more of them */
    CP_DOUBLET_FEATURES
};

typedef struct {
    int64_t cells, doublets;
    cp_dense features;    /* the cells, then the artificial doublets */
    int32_t (*parent)[2]; /* of each artificial doublet */
} cp_artificial;

/* Adds up random pairs of cells, on the `genes` with the most counts. Two cells in one droplet
 * give fewer molecules than they would apart, so each keeps from half to all of its own. */
cp_status cp_make_artificial(cp_arena *arena, const cp_rows *counts, int genes, int64_t doublets,
                             cp_random random, cp_artificial *out);

#endif
