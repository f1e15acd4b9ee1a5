/* Ranking features by how much they vary beyond what their mean explains. */
#ifndef CP_EXPRESSION_VARIABLE_H
#define CP_EXPRESSION_VARIABLE_H

#include "linalg/rows.h"

typedef struct {
    double *mean, *variance; /* of the values given */
    double *score;           /* higher is more variable */
    int32_t *rank;           /* 0 is the most variable; ties go to the earlier feature */
    int64_t candidates;      /* how many may be chosen; they hold the first ranks */
} cp_variability;

/* Seurat's vst. The score is the variance of the counts once they are standardised by a loess
 * trend of variance on mean, and capped at the square root of the number of cells. Candidates
 * are the features that vary and that `usable` flags (all, if it is NULL). */
cp_status cp_rank_vst(cp_arena *arena, const cp_rows *counts, const bool *usable, double span,
                      cp_variability *out);

#define CP_VST_SPAN 0.3

typedef struct {
    int bins;
    double least_score, least_mean;
} cp_fano_options;

#define CP_FANO_DEFAULTS ((cp_fano_options){.bins = 20, .least_score = 0.05, .least_mean = 0.01})

/* The scMC paper's rule, on log values. The score is the z-score of the Fano factor among
 * features of similar mean; candidates also pass both limits. */
cp_status cp_rank_fano(cp_arena *arena, const cp_rows *expression, const bool *usable,
                       const cp_fano_options *options, cp_variability *out);

/* For signed values, whose mean says nothing about their noise. The score is the variance. */
cp_status cp_rank_variance(cp_arena *arena, const cp_rows *values, const bool *usable,
                           cp_variability *out);

/* For ATAC peaks, whose counts are too low for a variance to tell anything. The score is the share
 * of cells in which the peak is open. */
cp_status cp_rank_open(cp_arena *arena, const cp_rows *counts, const bool *usable,
                       cp_variability *out);

#endif
