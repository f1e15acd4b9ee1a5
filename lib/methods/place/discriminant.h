/* Linear discriminant analysis of a reference's groups, allowing for the new batch's shift.
 *
 * In the reference's space, the cells of group k are normal about a centre m(k), with a covariance
 *     S = F'F + s I
 * that all groups share. F'F is what the principal components hold beyond the differences between
 * labels: depth, cell cycle and the reference's own batches, which therefore count for little. A
 * centre from few cells is drawn to the mean by the share of its length that is sampling noise.
 * A group's prior is its share of the reference. */
#ifndef CP_PLACE_DISCRIMINANT_H
#define CP_PLACE_DISCRIMINANT_H

#include "place/reference.h"

typedef struct {
    const cp_labels *labels; /* of the groups */
    cp_dense centres;        /* groups by genes */
    cp_dense weights;        /* genes by groups */
    /* A cell x has the log posteriors, up to a constant, x' weights + offset. */
    float *offset, *unshifted;
} cp_discriminant;

/* `shared` flags the genes of the space that the new batch measured. The others are left out of
 * the model, and of the cells' lengths. */
cp_status cp_fit_discriminant(cp_arena *arena, const cp_gene_space *space,
                              const cp_reference_groups *groups, const bool *shared,
                              cp_discriminant *out);

/* x' weights, for cells in the space. */
cp_status cp_score_cells(cp_arena *arena, const cp_discriminant *model, const cp_rows *cells,
                         cp_dense *out);

/* Moves the offsets by the batch's shift: the mean, over groups, of the gap between their new cells
 * and their centre. Each group counts once, and no gap counts as one more, so a batch of one type
 * loses only half of its gap. `known` weighs each cell. Returns each cell's probability of each
 * group. */
cp_dense cp_follow_shift(cp_arena *arena, cp_discriminant *model, const cp_dense *scores,
                         const float *known);

/* Fills in each cell's likeliest label, and its probability: the sum over its groups. */
void cp_classify(cp_arena *arena, const cp_discriminant *model, const cp_dense *scores,
                 int32_t *label, double *probability);

#endif
