/* A finished integration, as far as placing new cells needs it. */
#ifndef CP_PLACE_REFERENCE_H
#define CP_PLACE_REFERENCE_H

#include "integrate/rescale.h"
#include "linalg/pca.h"

typedef struct {
    cp_scaling scaling;
    cp_dense vectors; /* genes by dimensions, with orthonormal columns */
    cp_rescale rescale;
    cp_dense cells; /* as seen through the rescaling */
} cp_reference;

#endif
