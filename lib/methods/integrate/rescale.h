/* The last step of an integration: a change of scale under which distance follows cell type
 * more than noise or depth. It is the same for every batch, and can be undone. */
#ifndef CP_INTEGRATE_RESCALE_H
#define CP_INTEGRATE_RESCALE_H

#include "linalg/matrix.h"

/* With y = weight * (x - centre), a point x goes to y / sqrt(1 + |y|^2 / radius^2). So noisy
 * dimensions count for less, and so does how far out a cell lies, which owes much to its depth.
 * Near the centre the map is linear. A radius of 0 stands for no limit. */
typedef struct {
    int64_t dims;
    double *centre, *weight, radius;
} cp_rescale;

/* A rescaling that changes nothing. */
cp_rescale cp_identity_rescale(cp_arena *arena, int64_t dims);
/* The weights are the roots of `signal`, or 1 if it is NULL. The radius is `radius_factor` times
 * the median of |y|. */
cp_rescale cp_fit_rescale(cp_arena *arena, const cp_dense *points, const double *signal,
                          double radius_factor);
void cp_apply_rescale(const cp_rescale *rescale, cp_dense *points);
void cp_undo_rescale(const cp_rescale *rescale, cp_dense *points);

#endif
