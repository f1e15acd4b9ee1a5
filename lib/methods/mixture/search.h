/* Finding a good maximum of a likelihood that has many. */
#ifndef CP_MIXTURE_SEARCH_H
#define CP_MIXTURE_SEARCH_H

#include "base/random.h"
#include "mixture/em.h"
#include "mixture/trace.h"

enum { CP_START_ROUNDS = 20 }; /* of k-means */

typedef struct {
    int starts;
    int rounds;       /* at most, for the best start */
    double tolerance; /* EM stops once a round gains less than this for each cell */
    double pseudocount;
    double sigma2; /* held during the search; 0 for no random effects */
    bool level;    /* see cp_make_starts */
} cp_search_options;

/* Fits from k-means on the first rows of `points`. Where random effects are strong, k-means sorts
 * the cells by those and not by type, and EM does not recover. So with `level`, every second start
 * is on the points of cp_regress_out_depth. */
cp_fit *cp_make_starts(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points,
                       int components, int starts, const cp_search_options *options,
                       cp_random random);

/* EM from several such starts. After each round the worse half is dropped. */
cp_fit cp_search_fit(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points,
                     int components, const cp_search_options *options, cp_random random,
                     cp_trace *trace);

#endif
