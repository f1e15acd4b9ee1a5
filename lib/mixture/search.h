/* Finding a good maximum of a likelihood that has many. */
#ifndef CP_MIXTURE_SEARCH_H
#define CP_MIXTURE_SEARCH_H

#include "base/random.h"
#include "mixture/em.h"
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

#endif
