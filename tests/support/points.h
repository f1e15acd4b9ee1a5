/* Random points for the tests of graphs and layouts. */
#ifndef CP_TESTS_POINTS_H
#define CP_TESTS_POINTS_H

#include "base/random.h"
#include "linalg/matrix.h"

/* Point i is standard normal about centre i % blobs. The centres' coordinates have standard
 * deviation `spread`. */
CP_INLINE cp_dense random_blobs(cp_arena *arena, int64_t count, int64_t dims, int blobs,
                                double spread)
{
    cp_random random = cp_random_seed(1, "blobs");
    const cp_dense centres = cp_dense_new(arena, blobs, dims);
    const cp_dense points = cp_dense_new(arena, count, dims);
    for (int64_t i = 0; i < blobs * dims; i++)
        centres.value[i] = (float)(spread * cp_random_normal(&random));
    for (int64_t i = 0; i < count * dims; i++)
        points.value[i] = centres.value[i % (blobs * dims)] + (float)cp_random_normal(&random);
    return points;
}

#endif
