/* Finding a good maximum of a likelihood that has many. */
#ifndef CP_MIXTURE_SEARCH_H
#define CP_MIXTURE_SEARCH_H

#include "mixture/em.h"
#include "mixture/space.h"
#include "mixture/trace.h"

typedef struct {
    int starts;
    int rounds;       /* at most, for the best start */
    double tolerance; /* EM stops once a round gains less than this for each cell */
    double pseudocount;
    double sigma2; /* held during the search; 0 for no random effects */
} cp_search_options;

/* A fit from k-means on the first rows of `points`. */
cp_fit cp_start_from_kmeans(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points,
                            int components, const cp_search_options *options, cp_random random);

/* EM from several such starts. After each round the worse half is dropped. */
cp_fit cp_search_fit(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points,
                     int components, const cp_search_options *options, cp_random random,
                     cp_trace *trace);

/* Batch factors under which k-means finds cell types, not batches.
 *
 * With many components each batch could have its own, and the factors would be free. So they are
 * fitted with one component, then two, four and eight, each time from a start in the space that
 * the last factors gave. A difference in composition passes for a batch effect at first, and is
 * given back as the types get components. */
cp_status cp_first_factors(cp_arena *arena, const cp_mixture_data *data, int dims,
                           const cp_search_options *options, cp_random random, cp_mixture *out);

#endif
