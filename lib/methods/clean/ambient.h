/* The ambient RNA of a capture, as a Dirichlet-multinomial model of its empty droplets. */
#ifndef CP_CLEAN_AMBIENT_H
#define CP_CLEAN_AMBIENT_H

#include "linalg/rows.h"

typedef struct {
    int64_t genes;
    double counts; /* that it was estimated from. The rest is set only if there were some */
    double *share; /* of each gene; 0 only for those that no barcode has */
    double alpha;  /* the sum of the Dirichlet parameters: lower is more overdispersed */
} cp_ambient;

/* From the barcodes whose total is at most `limit`. `counts` holds whole numbers. */
cp_status cp_fit_ambient(cp_arena *arena, const cp_rows *counts, const double *total, int limit,
                         cp_ambient *out);

/* Simple Good-Turing shares (Gale and Sampson 1995) of whole counts, some of them positive. The
 * items that are flagged `possible` but were not seen share the estimated unseen mass. */
double *cp_good_turing(cp_arena *arena, const double *count, const bool *possible, int64_t items);

#endif
