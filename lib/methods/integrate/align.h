/* Removing what one linear map cannot: batch offsets that differ between cell types. */
#ifndef CP_INTEGRATE_ALIGN_H
#define CP_INTEGRATE_ALIGN_H

#include "base/names.h"
#include "base/random.h"
#include "linalg/matrix.h"

typedef struct {
    int centres, rounds;
    double sharpness;         /* a cell's weight at a centre goes as exp(sharpness * cosine) */
    double shrinkage;         /* an offset from this many cells is halved */
    bool anchored;            /* the first batch stays where it is, and the others move to it */
    const float *probability; /* of each matched cell's match; NULL if all are certain */
    const float *weight;      /* of each matched cell in the offsets; NULL for 1 */
} cp_align_options;

/* Several centres for each type, sharp enough that related types share none. The second round
 * sees batches that the first has brought together; a third changes little. */
#define CP_ALIGN_DEFAULTS                                                                          \
    ((cp_align_options){.centres = 100, .rounds = 2, .sharpness = 50, .shrinkage = 5})

/* Cells are softly assigned to centres, by their direction from the mean. At each centre, each
 * batch's offset from the others is estimated from the matched cells alone, shrunk by its
 * evidence, and subtracted from all its cells. So an unmatched type moves with its neighbours,
 * and exerts no pull of its own. Each round assigns the cells anew. */
cp_dense cp_align(cp_arena *arena, const cp_dense *points, const cp_labels *batches,
                  const bool *matched, const cp_align_options *options, cp_random random);

/* One such round on other values of the same cells, such as a gene's expression, with the cells
 * assigned by their place in `guide`. */
cp_dense cp_remove_offsets(cp_arena *arena, const cp_dense *guide, const cp_dense *values,
                           const cp_labels *batches, const bool *matched,
                           const cp_align_options *options, cp_random random);

#endif
