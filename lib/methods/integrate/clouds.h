/* The clusters as clouds of points in one space, and how far apart they lie. */
#ifndef CP_INTEGRATE_CLOUDS_H
#define CP_INTEGRATE_CLOUDS_H

#include "integrate/matching.h"
#include "linalg/matrix.h"

/* Every distance here is squared. */
typedef struct {
    const cp_dense *points;
    const double *weight;
    cp_members members;
    const cp_batch_cluster *cluster;
    const int32_t *first;     /* see cp_first_clusters */
    cp_dense centre, shifted; /* as they are, and less their batch's shift */
    cp_dense shift;           /* a row for each batch */
    double *spread;           /* the mean distance of a cluster's cells from its centre */
    double *clearance;        /* to the nearest cluster of its own batch */
    double *usual_gap;        /* for each batch: the median distance between its matched pairs */
} cp_clouds;

/* Measures the clusters, with each dimension of `points` multiplied by its weight. */
cp_clouds cp_measure_clouds(cp_arena *arena, const cp_dense *points, const double *weight,
                            const int32_t *cluster, const cp_matching *matching);
/* Sets `shift`, `shifted` and `usual_gap` from the matches. */
void cp_shift_clouds(cp_arena *arena, cp_clouds *clouds, const cp_matching *matching);

/* The distance between two shifted centres, less what sampling alone would give. */
double cp_cloud_distance(const cp_clouds *clouds, int32_t p, int32_t q);
/* The mean of their spreads: the unit in which that distance is judged. */
double cp_cloud_scale(const cp_clouds *clouds, int32_t p, int32_t q);
/* The variance of q's cells along the line from its shifted centre to p's. */
double cp_cloud_extent(const cp_clouds *clouds, int32_t q, int32_t p);
/* How closely the line between them follows, in both batches, a line from the cluster to another
 * of its own batch: the lesser of the two best absolute cosines. */
double cp_cloud_slide(const cp_clouds *clouds, int32_t p, int32_t q);

#endif
