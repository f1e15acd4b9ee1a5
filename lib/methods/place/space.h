/* The space in which cells are compared with a reference's types: a few thousand genes, as logs of
 * counts per 1,000, with each cell scaled to length 1. Genes are not scaled, so that a few strong
 * markers outweigh the many small differences between batches or species. */
#ifndef CP_PLACE_SPACE_H
#define CP_PLACE_SPACE_H

#include "base/names.h"
#include "base/random.h"
#include "markers/sums.h"

typedef struct {
    int64_t genes;
    int32_t *gene; /* for each column of the matrix: its gene of the space, or -1 */
    float *mean, *variance;
    cp_dense factors; /* a row for each principal component, as long as its standard deviation */
} cp_gene_space;

/* A view of normalised values in the space. Signed values are only scaled to length 1. */
const cp_rows *cp_rows_in_space(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                                const int32_t *gene, int64_t genes);

/* What a first look at some cells gives. */
typedef struct {
    cp_gene_space space;
    cp_labels clusters; /* of all cells */
    /* A third of the cells, but from 3,000 to 12,000, drawn at random and held in memory, and the
     * cluster of each. The space and the clusters are found on these. */
    const cp_rows *sample;
    int32_t *sample_cluster;
} cp_place_survey;

/* A new batch is only clustered, which takes fewer components; of its space, only the genes are
 * set. */
typedef enum { CP_WHOLE_SPACE, CP_CLUSTERS_ONLY } cp_survey_aim;

cp_status cp_survey_cells(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                          cp_survey_aim aim, cp_random random, cp_place_survey *out);

#endif
