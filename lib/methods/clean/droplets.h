/* Telling cells from empty droplets, after EmptyDrops (Lun et al. 2019). */
#ifndef CP_CLEAN_DROPLETS_H
#define CP_CLEAN_DROPLETS_H

#include "base/random.h"
#include "clean/ranks.h"
#include "linalg/rows.h"

typedef struct {
    int ambient_limit;
    double fdr;      /* 0.01 is what the paper and Cell Ranger use */
    double retain;   /* this total makes a cell untested; negative for halfway down the cliff */
    int simulations; /* 2,000 give a p-value of 0.001 as closely as counting among 10,000 does */
} cp_droplet_options;

#define CP_DROPLET_DEFAULTS                                                                        \
    ((cp_droplet_options){                                                                         \
        .ambient_limit = CP_AMBIENT_LIMIT, .fdr = 0.01, .retain = -1, .simulations = 2000})

/* No empty droplet is this large, and the simulation takes time in proportion. */
enum { CP_MAX_TESTED_TOTAL = 50000 };

typedef struct {
    cp_rank_curve curve;
    double retain; /* the total that was used */
    double *total; /* of each barcode */
    bool *is_cell; /* all true unless curve.unfiltered */
    int64_t cells;
} cp_droplet_calls;

/* A barcode is a cell if it reaches options->retain, or if it is above the ambient limit and its
 * counts are too unlikely for an empty droplet. Fractional counts are rounded. */
cp_status cp_call_droplets(cp_arena *arena, const cp_rows *counts,
                           const cp_droplet_options *options, cp_random random,
                           cp_droplet_calls *out);

#endif
