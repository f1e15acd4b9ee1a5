/* A finished integration, as far as placing new cells needs it. */
#ifndef CP_PLACE_REFERENCE_H
#define CP_PLACE_REFERENCE_H

#include "integrate/lens.h"
#include "linalg/pca.h"

typedef struct {
    cp_scaling scaling;
    cp_dense vectors; /* genes by dimensions, with orthonormal columns */
    cp_lens lens;
    cp_dense cells; /* as seen through the lens */
} cp_reference;

#endif
