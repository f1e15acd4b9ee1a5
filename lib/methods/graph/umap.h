/* The UMAP layout of a weighted graph (McInnes, Healy and Melville, 2018). */
#ifndef CP_GRAPH_UMAP_H
#define CP_GRAPH_UMAP_H

#include "base/random.h"
#include "base/status.h"
#include "linalg/matrix.h"

enum { CP_UMAP_MOST_DIMS = 16, CP_UMAP_BOX = 10 };

typedef enum { CP_START_PCA, CP_START_RANDOM } cp_umap_start;

typedef struct {
    int dims;
    double min_distance, spread; /* 0 <= min_distance <= spread */
    int epochs;                  /* 0 for 500, or 200 above 10,000 points */
    double learning_rate, repulsion;
    int negatives; /* random points that repel, for each edge that pulls */
    int start;     /* a cp_umap_start */
    int smoothing; /* rounds in which the start is averaged over the graph */
} cp_umap_options;

#define CP_UMAP_DEFAULTS                                                                           \
    ((cp_umap_options){.dims = 2,                                                                  \
                       .min_distance = 0.1,                                                        \
                       .spread = 1,                                                                \
                       .learning_rate = 1,                                                         \
                       .repulsion = 1,                                                             \
                       .negatives = 5,                                                             \
                       .smoothing = 30})

/* Points at distance d in the layout are alike by 1 / (1 + a d^2b). */
typedef struct {
    double a, b;
} cp_umap_curve;

/* The least-squares fit, up to three times the spread, to a curve that is 1 as far as
 * `min_distance` and then falls as exp(-(d - min_distance) / spread). */
cp_umap_curve cp_umap_fit_curve(double min_distance, double spread);

int cp_umap_epochs(const cp_umap_options *options, int64_t points);

/* Where the layout begins: the points' principal components, or noise, smoothed over the graph
 * and scaled to lie between 0 and CP_UMAP_BOX. */
cp_status cp_umap_begin(cp_arena *arena, const cp_dense *points, const cp_sparse *graph,
                        const cp_umap_options *options, cp_random random, cp_dense *layout);

/* Stochastic gradient descent on `layout`, at a rate that falls as the square of the epochs left.
 * Within an epoch a point takes its steps in turn, but sees the others where the epoch found
 * them, so threads cannot change the result. */
void cp_umap_descend(cp_arena *arena, const cp_sparse *graph, const cp_umap_options *options,
                     cp_random random, cp_dense *layout);

#endif
