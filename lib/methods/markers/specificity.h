/* How much a feature belongs to one group of cells rather than to the groups closest to it.
 *
 * A level is the mean of a set of cells' values, with negative ones taken as 0. Let m be the
 * group's level, o that of all other cells, and r the mean level of the closer half of the other
 * groups: the highest half if m > o, or else the lowest. If m > o, the specificity is
 *     (m - o) (1 - r / m),
 * and otherwise (m - o) (1 - m / r). The second factor is at least 0.
 *
 * Ribosomal genes, which are high everywhere, lose by that factor. Half the groups are taken since
 * one cell type is often several: against the closest alone, CD3D would mark no T cells. */
#ifndef CP_MARKERS_SPECIFICITY_H
#define CP_MARKERS_SPECIFICITY_H

#include "markers/sums.h"

typedef struct cp_rivals cp_rivals;

/* Keeps a pointer to the sums. */
const cp_rivals *cp_find_rivals(cp_arena *arena, const cp_group_sums *sums);

typedef struct {
    double specificity;
    int32_t closest; /* the highest other group if m >= o, or else the lowest */
} cp_marker_specificity;

/* There must be two groups or more. */
cp_marker_specificity cp_specificity_of(const cp_rivals *rivals, int32_t group, int64_t feature);

#endif
