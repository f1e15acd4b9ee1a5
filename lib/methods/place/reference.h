/* All that naming new cells needs of a reference's matrix. It is small, so a reference can keep it
 * and drop the matrix. */
#ifndef CP_PLACE_REFERENCE_H
#define CP_PLACE_REFERENCE_H

#include "integrate/same_type.h"
#include "place/space.h"

typedef struct {
    int64_t features;
    cp_value_scale scale;
    cp_gene_space space;
    /* Each feature's mean normalised count and mean square, over all cells; NaN if some batch did
     * not measure it. Outside the space, where genes hardly vary, these stand for every group. */
    float *rate, *square;
} cp_reference_genes;

/* The cells of each label, cut into groups where the label holds several clusters. So new T cells
 * are found in a reference that calls them and the macrophages "immune". */
typedef struct {
    cp_labels labels; /* of the groups; a group with none is left out */
    cp_dense mean;    /* in the space */
    bool unnamed;     /* no label was asked for: all cells share one, and each cluster is a type */
    cp_group_profiles profiles; /* over the space's genes */
} cp_reference_groups;

cp_status cp_describe_genes(cp_arena *arena, const cp_place_survey *survey, cp_value_scale scale,
                            const bool *measured, cp_reference_genes *out);

/* `labels` and the survey's clusters cover the rows of `values`. */
cp_status cp_describe_groups(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                             const cp_place_survey *survey, const cp_labels *labels, bool unnamed,
                             cp_reference_groups *out);

#endif
