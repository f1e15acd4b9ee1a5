/* From the peaks of several blocks to their k-mer scores. */
#ifndef CP_ATAC_CHROMVAR_FRAMES_H
#define CP_ATAC_CHROMVAR_FRAMES_H

#include "atac/background.h"
#include "stream/block.h"

typedef enum { CP_Z_SCORES, CP_DEVIATIONS } cp_kmer_values;

typedef struct {
    const char *genome, *modality;
    bool zero_based;
    int k;
    int width;  /* of the window about each peak's centre; 0 for the peak itself */
    int values; /* a cp_kmer_values */
    cp_background_options background;
} cp_chromvar_options;

#define CP_CHROMVAR_DEFAULTS                                                                       \
    ((cp_chromvar_options){.modality = "peaks", .k = 6, .background = CP_BACKGROUND_DEFAULTS})

/* Adds "X/kmers" to each block, with 0 for missing values. The expectation and the backgrounds
 * come from all blocks together, on the peaks that they share. So do the feature columns: the
 * standard deviation of z over the cells ("z_deviation"), and its chi-squared test against 1
 * ("p" and "p_adjusted"). */
cp_status cp_add_kmer_scores(cp_arena *arena, cp_block *const *blocks, int64_t count,
                             const cp_chromvar_options *options, cp_random random);

#endif
