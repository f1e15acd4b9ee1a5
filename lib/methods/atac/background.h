/* chromVAR's choice of peaks, and of the background peaks that each is compared with. */
#ifndef CP_ATAC_BACKGROUND_H
#define CP_ATAC_BACKGROUND_H

#include "base/random.h"
#include "formats/regions.h"

/* Of two flagged peaks that overlap, unflags the one with the lower total, or on a tie the later
 * one. Neighbours are compared in rounds until none overlap. Returns how many went. */
int64_t cp_drop_overlaps(cp_arena *arena, const cp_regions *peaks, const double *total, bool *keep);

typedef struct {
    int draws;
    int bins; /* on each axis */
    double bandwidth;
} cp_background_options;

#define CP_BACKGROUND_DEFAULTS ((cp_background_options){.draws = 50, .bins = 50, .bandwidth = 0.1})

/* For each peak, draws peaks of like GC content and total count, with replacement. The two are
 * whitened (the total on a log scale) and rounded to a grid. A node is drawn with a Gaussian
 * weight on its distance, and then one of its peaks. Returns draws by peaks; totals are > 0. */
int32_t *cp_draw_backgrounds(cp_arena *arena, const double *total, const double *gc, int64_t peaks,
                             const cp_background_options *options, cp_random random);

#endif
