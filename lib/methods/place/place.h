/* Giving new cells a reference's labels, where the reference has their type. */
#ifndef CP_PLACE_PLACE_H
#define CP_PLACE_PLACE_H

#include "place/reference.h"

typedef struct {
    const cp_reference_genes *reference;
    const cp_rows *values;
    int32_t *gene;    /* for each column of `values`: its gene of the reference's space, or -1 */
    bool *shared;     /* for each gene of that space: some column is it */
    double coverage;  /* those genes' share of the principal components' variance */
    int32_t *feature; /* the reference's features that the batch measured too */
    int64_t features;
    int32_t *column; /* for each column of `values`: its place among those, or -1 */
    cp_place_survey survey;
    cp_group_profiles profiles; /* of its clusters, over those features */
} cp_query;

/* `feature` gives each column's feature of the reference, or -1. Fills in all that needs no pass
 * over the cells, so that the caller may refuse a batch with too few genes. */
cp_query cp_match_query(cp_arena *arena, const cp_reference_genes *reference, const cp_rows *values,
                        const int32_t *feature);
/* Clusters the batch and profiles its clusters. */
cp_status cp_survey_query(cp_arena *arena, cp_random random, cp_query *query);

/* For each cell. */
typedef struct {
    int32_t *label; /* -1 for an unknown cell: one below the least likeness */
    /* The probability that the reference has the type of the cell's cluster: see likeness.h. */
    double *likeness;
    /* The likeness, times the label's probability among the others; 0 if unknown. */
    double *confidence;
} cp_transfer;

cp_status cp_transfer_labels(cp_arena *arena, const cp_query *query,
                             const cp_reference_groups *groups, double least_likeness,
                             cp_transfer *out);

#endif
