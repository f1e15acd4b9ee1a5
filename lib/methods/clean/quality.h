/* Judging cells by their counts. */
#ifndef CP_CLEAN_QUALITY_H
#define CP_CLEAN_QUALITY_H

#include "linalg/rows.h"

enum {
    CP_MIN_GENES,
    CP_MAX_GENES,
    CP_MIN_COUNTS,
    CP_MAX_COUNTS,
    CP_MAX_MITO,
    CP_MAX_MADS,
    CP_QUALITY_LIMITS
};

typedef struct {
    int64_t cells;
    double *total, *mito_percent;
    int32_t *genes;
    int64_t mito_features;
} cp_quality;

/* True for MT-CO1, mt-Co1 and mt:CoI, also after a genome's prefix as in GRCh38_MT-CO1. */
bool cp_is_mitochondrial(const char *name);

/* Also counts, for each feature, the cells that have it. */
cp_status cp_measure_quality(cp_arena *arena, const cp_rows *counts, const char *const *names,
                             cp_quality *out, double **cells);

/* The measures of the listed cells. */
cp_quality cp_quality_take(cp_arena *arena, const cp_quality *all, const int32_t *cell,
                           int64_t count);

typedef struct {
    double median, deviation; /* the median absolute one, scaled to match a normal's */
} cp_spread;

/* Overwrites `values`; count > 0. */
cp_spread cp_robust_spread(double *values, int64_t count);

/* Flags the cells within every limit; a negative limit is none, and so is limit l for the
 * cells that spared[l] flags, unless that is NULL. failed[] counts each other cell
 * under the first limit that it breaks. CP_MAX_MADS is applied last, among the cells left: their
 * log total and log number of genes may lie that many scaled median absolute deviations from the
 * median, and their mitochondrial share that many above it. */
bool *cp_judge_quality(cp_arena *arena, const cp_quality *quality,
                       bool *const spared[CP_QUALITY_LIMITS], const double limit[CP_QUALITY_LIMITS],
                       int32_t failed[CP_QUALITY_LIMITS]);

#endif
