/* chromVAR's choice of peaks, and of the background peaks that each is compared with. */
#ifndef CP_ATAC_BACKGROUND_H
#define CP_ATAC_BACKGROUND_H

#include "base/names.h"
#include "base/random.h"
#include "formats/regions.h"

/* Of two flagged peaks that overlap, unflags the one with the lower total, or on a tie the later
 * one. Neighbours are compared in rounds until none overlap. Returns how many went. */
int64_t cp_drop_overlaps(cp_arena *arena, const cp_regions *peaks, const double *total, bool *keep);

typedef struct {
    int draws; /* 0 for none, and their exact moments instead: no noise, and far less time */
    int bins;  /* on each axis */
    double bandwidth;
} cp_background_options;

#define CP_BACKGROUND_DEFAULTS ((cp_background_options){.bins = 50, .bandwidth = 0.1})

/* The peaks by total count and GC content. The two are whitened (the total on a log scale) and
 * rounded to a square grid. */
typedef struct {
    int bins;
    double step[2];
    int32_t *node;    /* of each peak */
    cp_members peaks; /* of each node */
} cp_peak_grid;

/* Totals are > 0. */
cp_peak_grid cp_lay_peak_grid(cp_arena *arena, const double *total, const double *gc, int64_t peaks,
                              int bins);
/* The Gaussian weight of a node at this distance. */
double cp_node_weight(double distance, double bandwidth);

/* For each peak, draws peaks of like GC content and total count, with replacement: a node of the
 * grid by its weight, and then one of its peaks. Returns draws by peaks. */
int32_t *cp_draw_backgrounds(cp_arena *arena, const double *total, const double *gc, int64_t peaks,
                             const cp_background_options *options, cp_random random);

#endif
