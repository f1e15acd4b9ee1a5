/* BREM-SC from counts to clusters: the order in which the parts of this folder are used. */
#ifndef CP_MIXTURE_BREM_H
#define CP_MIXTURE_BREM_H

#include "graph/joins.h"
#include "mixture/assign.h"
#include "mixture/search.h"
#include "mixture/space.h"

typedef struct {
    /* K, or the range from which BIC chooses it. Both 0 leave the choice to the joins. */
    int least_clusters, most_clusters;
    int components; /* 0 for the default */
    bool no_random_effect;
    bool equal_weights; /* implied if there are only K components, which is the paper's model */

    cp_search_options search;
    int settle; /* rounds of cp_settle */
    int sample; /* cells on which the starts and the space are found */

    bool mcmc;
    int chains, sweeps;
    double burn_in; /* a share of the sweeps, below 1 */

    int dims;
    /* most_mixing and least_touch were chosen with each data set left out: see brem.md. The first
     * is below leiden's, since components are cut without regard to the graph. Pieces of one cloud
     * keep less than least_inside, and real types more. */
    cp_join_options joins;
    double resolution; /* multiplies that limit */
    double vague;      /* the share of cells to flag */
} cp_brem_options;

#define CP_BREM_DEFAULTS                                                                           \
    ((cp_brem_options){.search = {.starts = 8,                                                     \
                                  .rounds = 30,                                                    \
                                  .tolerance = 0.02,                                               \
                                  .pseudocount = 0.1,                                              \
                                  .sigma2 = 0.25,                                                  \
                                  .level = true},                                                  \
                       .settle = 4,                                                                \
                       .sample = 10000,                                                            \
                       .chains = 3,                                                                \
                       .sweeps = 500,                                                              \
                       .burn_in = 0.5,                                                             \
                       .dims = 20,                                                                 \
                       .joins = {.most_mixing = 0.045,                                             \
                                 .most_depth = CP_JOIN_DEFAULTS.most_depth,                        \
                                 .least_inside = 0.3,                                              \
                                 .least_touch = 0.005},                                            \
                       .resolution = 1,                                                            \
                       .vague = 0.05})

/* The model with K components, for each K of a range. */
typedef struct {
    int count, best; /* the best has the lowest BIC */
    int32_t *k;
    double *loglik, *parameters, *aic, *bic;
} cp_selection;

typedef struct {
    cp_selection selection; /* empty unless a range was given */
    cp_fit fit;
    cp_trace trace;
    cp_space space;
    cp_cluster_tree tree; /* its leaves are the components */
    int cut;              /* the number of clusters into which it was cut */
    cp_assignment cells;
    double *confidence;
    cp_evidence *evidence; /* of each source */
} cp_brem_result;

/* There may be fewer clusters than were asked for, if the cells do not fill that many. */
cp_status cp_brem(cp_arena *arena, const cp_mixture_data *data, const cp_brem_options *options,
                  cp_random random, cp_brem_result *out);

#endif
