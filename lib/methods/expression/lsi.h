/* Latent semantic indexing (LSI) of ATAC peaks: TF-IDF, then principal components without depth.
 *
 * The log-normalised values are the term frequencies. A peak that is open in a share p of the cells
 * is multiplied by its inverse document frequency, ln(1 + 1 / p).
 *
 * A deeper cell shows more of every peak, in proportion to the peak's mean m, and less so where the
 * peak is already seen in most cells. So depth moves a cell along m and along m p, and components
 * are sought at right angles to both. Regressing on depth would also wipe out the difference
 * between two cell types of unequal depth, and the first component is not always the depth. */
#ifndef CP_EXPRESSION_LSI_H
#define CP_EXPRESSION_LSI_H

#include "linalg/pca.h"

/* As cp_pca, with the weights in the result's scaling, so that cp_project places new cells. The
 * options' power and cap are not used. */
cp_status cp_lsi(cp_arena *arena, const cp_rows *values, const cp_pca_options *options,
                 cp_random random, cp_pca_result *out);

#endif
