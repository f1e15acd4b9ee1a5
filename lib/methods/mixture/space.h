/* The joint space: each source's principal components, side by side.
 *
 * A dense source enters as ln(1 + x / geometric mean), any other as scaled log-normalised values.
 * Counts are first divided by their batch's factors. Each source then gets a share of the variance
 * in proportion to its structure (see structure.h), however many features it has. The variances
 * add up to the number of sources. */
#ifndef CP_MIXTURE_SPACE_H
#define CP_MIXTURE_SPACE_H

#include "base/random.h"
#include "base/status.h"
#include "mixture/model.h"

typedef struct {
    cp_dense points;
    /* The plain components, each source with variance 1, as the paper's starts have them. */
    cp_dense unweighted;
    int64_t *first; /* source s has the columns first[s] .. first[s + 1] */
    double *share;  /* of each source in the variance */
} cp_space;

/* At most `dims` components of each source, learnt from the first `sample` cells. `model` gives
 * the batch factors, or is NULL for the first ones. */
cp_status cp_joint_space(cp_arena *arena, const cp_mixture_data *data, const cp_mixture *model,
                         int dims, int64_t sample, cp_random random, cp_space *out);

/* The first data->cells points, without the traces of the random effect. A cell with a low one
 * shows fewer features for its depth and lies further out, so the log of each source's total and
 * number of features is regressed out, and each point is scaled to length 1. */
cp_dense cp_regress_out_depth(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points);

typedef struct {
    double explained; /* the share of the source's variance that lies between clusters */
    double p;         /* of so great a difference by chance (Pillai's trace) */
} cp_evidence;

/* How far one source tells the clusters apart. */
cp_evidence cp_source_evidence(cp_arena *arena, const cp_space *space, int source,
                               const int32_t *cluster, int clusters);

#endif
