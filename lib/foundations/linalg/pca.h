/* Principal components of a sparse matrix, with implicit centring and scaling. */
#ifndef CP_LINALG_PCA_H
#define CP_LINALG_PCA_H

#include "base/random.h"
#include "linalg/rows.h"

typedef struct {
    int components;
    double power;  /* each column is divided by its standard deviation to this power */
    double cap;    /* scaled values are cut off this far above the mean; 0 for no limit */
    double effort; /* scales the number of passes, and of sampled rows; 0 counts as 1 */
} cp_pca_options;

#define CP_PCA_DEFAULTS ((cp_pca_options){.components = 40, .power = 1, .cap = 10, .effort = 1})

/* A value x of column c becomes min(x * scale[c], ceiling[c]) - centre[c]. A constant column
 * has scale 0. */
typedef struct {
    float *scale, *ceiling, *centre;
} cp_scaling;

typedef struct {
    cp_dense scores;   /* rows by components */
    cp_dense loadings; /* columns by components */
    cp_scaling scaling;
    double *variance; /* of each component */
    double total_variance;
} cp_pca_result;

/* Gives fewer components than asked if the matrix is too small, but always at least one. The
 * scaling and loadings come from at most 40,000 rows, which are held in memory, so select the
 * columns first. */
cp_status cp_pca(cp_arena *arena, const cp_rows *matrix, const cp_pca_options *options,
                 cp_random random, cp_pca_result *out);
/* The same, among the loadings that are at right angles to the rows of `avoided`. Those are
 * orthonormal, and 0 in every constant column. */
cp_status cp_pca_avoiding(cp_arena *arena, const cp_rows *matrix, const cp_pca_options *options,
                          const cp_dense *avoided, cp_random random, cp_pca_result *out);

/* A view of the values scaled and cut off, but not centred. */
const cp_rows *cp_scale_rows(cp_arena *arena, const cp_rows *matrix, const cp_scaling *scaling);
/* The scores of any rows under a known scaling and loadings. */
cp_status cp_project(cp_arena *arena, const cp_rows *matrix, const cp_scaling *scaling,
                     const cp_dense *loadings, cp_dense *out);

#endif
