/* Lloyd's k-means from a greedy k-means++ start. */
#ifndef CP_LINALG_KMEANS_H
#define CP_LINALG_KMEANS_H

#include "base/random.h"
#include "linalg/matrix.h"

typedef struct {
    cp_dense centres;
    int32_t *nearest; /* each point's centre */
} cp_kmeans_result;

/* Runs until no point moves, at most `rounds` times; 1 <= k <= points->rows. A centre may end
 * with no points if fewer than k are distinct. */
cp_kmeans_result cp_kmeans(cp_arena *arena, const cp_dense *points, int k, int rounds,
                           cp_random random);

/* At most `most` of the points, drawn without replacement and kept in order. */
cp_dense cp_sample_rows(cp_arena *arena, const cp_dense *points, int64_t most, cp_random *random);

/* Fills nearest[] with each point's closest centre. */
void cp_nearest_centre(const cp_dense *points, const cp_dense *centres, int32_t *nearest);

#endif
