/* Putting a new batch into a finished integration, which does not move. */
#ifndef CP_PLACE_PLACE_H
#define CP_PLACE_PLACE_H

#include "integrate/align.h"
#include "place/reference.h"

typedef struct {
    double least_likeness; /* a cell below this is unknown */
    cp_align_options align;
} cp_place_options;

typedef struct {
    cp_dense embedding; /* through the reference's rescaling */
    double *likeness;   /* from 0 to 1 */
    bool *unknown;
} cp_placement;

/* `values` has a column for each row of the reference's vectors.
 *
 * The cells are projected on the vectors. The batch's shift is the geometric median of the gaps
 * between its pieces (see pieces.h) and the reference cells nearest to each, and is no longer
 * than the batch is wide. What is left is removed as by cp_align, guided by the known cells,
 * and only as far as the batch differs from the reference at all.
 *
 * The vectors see only genes that vary in the reference, so a new type may land on an old one.
 * Its genes give it away. A piece's fit is the cosine between its genes, less the batch's shift
 * and sampling noise, and those that the vectors predict at its place; times the squared cosine
 * between it and that place. Its likeness is its fit over that of the batch's median cell. */
cp_status cp_place(cp_arena *arena, const cp_reference *reference, const cp_rows *values,
                   const cp_place_options *options, cp_random random, cp_placement *out);

#endif
