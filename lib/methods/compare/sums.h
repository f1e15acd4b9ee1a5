/* The cells of each cluster in each sample, and their summed values. */
#ifndef CP_COMPARE_SUMS_H
#define CP_COMPARE_SUMS_H

#include "base/names.h"
#include "linalg/rows.h"

typedef struct {
    int32_t clusters, samples;
    int64_t features;
    double *size;  /* each sample's cells */
    double *cells; /* cells[cluster * samples + sample] */
    double **row;  /* in the same order: a sum for each feature, or NULL if there is no cell */
} cp_sample_sums;

/* A cell with a negative cluster or sample is left out. */
cp_status cp_sum_samples(cp_arena *arena, const cp_rows *values, const cp_labels *clusters,
                         const int32_t *sample, int32_t samples, cp_sample_sums *out);
/* With cluster k added into group[k]. It shares rows with `sums`. */
cp_sample_sums cp_join_sums(cp_arena *arena, const cp_sample_sums *sums, const int32_t *group,
                            int32_t groups);
/* Adds a cluster's values in the samples for which side[sample] is `wanted` into `total`, and
 * returns how many cells that is. */
double cp_add_side(const cp_sample_sums *sums, int32_t cluster, const int *side, int wanted,
                   double *total);

static inline double cp_cells_in(const cp_sample_sums *sums, int32_t cluster, int32_t sample)
{
    return sums->cells[cluster * sums->samples + sample];
}

static inline const double *cp_sums_in(const cp_sample_sums *sums, int32_t cluster, int32_t sample)
{
    return sums->row[cluster * sums->samples + sample];
}

#endif
