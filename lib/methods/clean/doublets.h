/* Finding doublets by their likeness to artificial ones, after scDblFinder (Germain et al. 2021).
 */
#ifndef CP_CLEAN_DOUBLETS_H
#define CP_CLEAN_DOUBLETS_H

#include "base/random.h"
#include "linalg/rows.h"

typedef struct {
    double rate;  /* the expected share of doublets; negative to have it follow the cells */
    int features; /* the most counted are used: they show a mixture best */
} cp_doublet_options;

enum {
    CP_DOUBLET_GENES = 1000,
    CP_DOUBLET_PEAKS = 20000, /* a peak has few counts, so it takes more of them */
    CP_LEAST_DOUBLET_CELLS = 100,
    CP_LEAST_DOUBLET_FEATURES = 100 /* with fewer, noise passes for a mixture */
};

typedef struct {
    double *score; /* from 0 to 1; a cell above 0.5 is called a doublet */
    double expected_rate, estimated_rate;
} cp_doublet_scores;

/* For the raw counts of one capture, of at least those sizes. */
cp_status cp_score_doublets(cp_arena *arena, const cp_rows *counts,
                            const cp_doublet_options *options, cp_random random,
                            cp_doublet_scores *out);

#endif
