/* One cell's counts beside their Dirichlet parameters in one component, laid out for vector loops:
 * those with a tail (see rising.h) come first, and zero counts fill up the last vector. */
#ifndef CP_MIXTURE_ENTRIES_H
#define CP_MIXTURE_ENTRIES_H

#include "mixture/model.h"

typedef struct {
    int64_t count;          /* without the filling */
    int64_t tailed, filled; /* multiples of CP_LANES */
    int32_t *feature;
    double *a, *x;
    double sum, total;    /* of a over all the source's features, and of x */
    double *slope, *bend; /* set by cp_entries_slopes */
} cp_mixture_entries;

/* Room for any cell of the model's data. */
cp_mixture_entries cp_entries_new(cp_arena *arena, const cp_mixture *model);
void cp_entries_load(cp_mixture_entries *entries, const cp_mixture *model, int source,
                     const cp_cell_counts *cell, int component);

/* The source's log density. */
double cp_entries_density(const cp_mixture_entries *entries);
/* The derivatives of each ln R(a, x) by ln a. */
void cp_entries_slopes(const cp_mixture_entries *entries);

#endif
