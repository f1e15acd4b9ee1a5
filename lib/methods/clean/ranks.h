/* The barcode rank curve: total counts against rank, both on a log scale. */
#ifndef CP_CLEAN_RANKS_H
#define CP_CLEAN_RANKS_H

#include "base/arena.h"

#include <stdbool.h>

/* Barcodes with no more counts than this are taken to be empty, as in Lun et al. 2019. */
enum { CP_AMBIENT_LIMIT = 100 };
/* A raw matrix has this many of those, which is more than the failed wells of a plate. */
enum { CP_LEAST_EMPTIES = 500 };

typedef struct {
    /* The barcodes at or below the ambient limit are many, and far smaller than the large ones.
     * That is not so of called cells, however shallow. The rest is set only if this is true. */
    bool unfiltered;
    /* Total counts: where the curve falls most steeply between the cells and the empty droplets,
     * and where it bends down towards that. */
    double inflection, knee;
} cp_rank_curve;

cp_rank_curve cp_find_knee(cp_arena *arena, const double *total, int64_t barcodes,
                           double ambient_limit);

/* Barcodes whose totals lie within 2% of each other. */
typedef struct {
    const char *batch;
    int32_t rank; /* of the last */
    double total_counts;
    int32_t barcodes, cells;
} cp_rank_step;

/* The curve for drawing, by falling total. `batch` is left NULL. */
cp_rank_step *cp_rank_steps(cp_arena *arena, const double *total, const bool *is_cell,
                            int64_t barcodes, int64_t *steps);

#endif
