/* The correction vectors: a linear map from genes to a space in which matched clusters meet. */
#ifndef CP_INTEGRATE_CORRECTION_H
#define CP_INTEGRATE_CORRECTION_H

#include "integrate/matching.h"
#include "linalg/pca.h"

typedef struct {
    int dimensions;
    double strength;    /* lambda: the weight of technical against total variation */
    cp_pca_options pca; /* the default method works within these components */
    bool lsi;           /* which for ATAC peaks are those of cp_lsi */
    double caution;     /* how far gaps along the variation within batches are discounted */
    double depth;       /* the weight of depth's variation beside that of the gaps */
} cp_correction_options;

/* A lambda of 3 removes a gap that is a third as large as the variation along it. The power of one
 * half keeps the markers of rare types without giving noisy genes their full weight. With no number
 * of components, there are CP_SPARE_COMPONENTS more than dimensions, since the gaps use some up.
 * More weight on depth blurs related types that differ in size, and less leaves a type drawn out.
 */
#define CP_CORRECTION_DEFAULTS                                                                     \
    ((cp_correction_options){.dimensions = 40,                                                     \
                             .strength = 3,                                                        \
                             .pca = {.power = 0.5, .cap = 10, .effort = 1},                        \
                             .caution = 0.1,                                                       \
                             .depth = 0.3})

enum { CP_SPARE_COMPONENTS = 24, CP_PUBLISHED_STRENGTH = 10, CP_PUBLISHED_FEATURES = 2000 };

typedef struct {
    const cp_rows *values;  /* all cells, over the genes to use */
    const int32_t *batch;   /* each cell's */
    const int32_t *cluster; /* each cell's, in the matching; or -1 */
    const int32_t *core;    /* the same, but -1 unless the cell is confident */
    const float *size;      /* each cell's size factor; NULL if the values are not from counts */
    cp_random random;
} cp_correction_input;

typedef struct {
    cp_scaling scaling;
    cp_dense vectors;        /* genes by dimensions */
    cp_dense embedding;      /* the scaled values times the vectors */
    cp_dense uncorrected;    /* as many plain principal components */
    cp_dense guide_weight;   /* each cell's, see cp_guide_weights; empty as published */
    double *variation;       /* for each dimension: the total variation that it keeps */
    double *signal;          /* the share of that above the noise; NULL as published */
    double *technical_ratio; /* for each dimension: technical over technical plus total variation */
    double overall_ratio;    /* the paper's R: the same over all dimensions */
    double total_variance;   /* of the scaled values */
} cp_correction;

/* The default. Z holds the principal components of all cells. A cluster's centre is midway between
 * the mean of its confident cells and that of all. For a matched pair, g is the gap between their
 * centres, less what overlap.h lays to their make-up, and w is its probability times the lesser of
 * each cluster's size over its number of matches. With S the scatter of Z once each batch has lost
 * its shift, and D that of depth.h, the vectors are the top eigenvectors of S - lambda (sum(w g g')
 * + depth D). */
cp_status cp_correct_gaps(cp_arena *arena, const cp_correction_input *input,
                          const cp_correction_options *options, const cp_matching *matching,
                          cp_correction *out);

/* As published. X holds the confident cells, centred, and each column of Y sets one random cell
 * of a matched pair's first cluster against one of its second. The vectors are the top
 * eigenvectors, with positive eigenvalues, of
 *     X'X - lambda X'YY'X. */
cp_status cp_correct_published(cp_arena *arena, const cp_correction_input *input,
                               const cp_correction_options *options, const cp_matching *matching,
                               cp_correction *out);

/* For the two methods. The top `count` eigenvectors of total - strength * technical, as columns,
 * and the technical ratios. With `positive`, only those with a positive eigenvalue, but at least
 * one. */
cp_status cp_solve_correction(cp_arena *arena, const cp_dense *total, const cp_dense *technical,
                              double strength, int64_t count, bool positive, cp_correction *out);

/* Column j of Y is +1 at cell plus[j] and -1 at cell minus[j]. Returns their number. */
int64_t cp_pair_cells(cp_arena *arena, const cp_members *cores, const cp_match *match,
                      cp_random random, int32_t **plus, int32_t **minus);

#endif
