/* chromVAR's deviations (Schep et al. 2017): how much more open a cell is at the peaks that hold
 * a k-mer than at peaks like them.
 *
 * For a set of peaks, O is the cell's count in them and E is the cell's total times their share
 * of all counts; y = (O - E) / E. A background set replaces each peak by one of its draws. The
 * deviation is y less the mean y of the background sets, and z divides it by their standard
 * deviation. Both are missing where E < 1, and z is 0 where the background does not vary. */
#ifndef CP_ATAC_DEVIATIONS_H
#define CP_ATAC_DEVIATIONS_H

#include "atac/background_moments.h"
#include "linalg/rows.h"

/* The peaks under one replacement: the true sets, or one draw of backgrounds. */
typedef struct {
    int32_t *start; /* the peaks that q stands in for are peak[start[q] .. start[q + 1]) */
    int32_t *peak;  /* padded, so that CP_STAND_IN_STRIDE may be read from any start */
    float *inverse; /* for each k-mer, 1 over its set's share of all counts, or 0 */
} cp_stand_ins;

enum { CP_STAND_IN_STRIDE = 8 };

typedef struct {
    const cp_kmer_table *table;
    int draws;
    cp_stand_ins *set;                    /* the true sets, then each draw */
    int64_t widest;                       /* the most peaks that one stands in for */
    const cp_background_moments *moments; /* to be set if there are no draws */
} cp_deviation_model;

/* `background` is draws by peaks, with draws >= 2 or 0. `table` is not copied. */
cp_deviation_model cp_deviation_model_new(cp_arena *arena, const cp_kmer_table *table,
                                          const double *total, const int32_t *background,
                                          int draws);

/* Takes the next cells' values, with NaN where they are missing. */
typedef void (*cp_deviation_sink)(const cp_dense *deviations, const cp_dense *z, void *context);

/* Hands every cell to `sink`, in order. The counts must be whole numbers below 2^31. */
cp_status cp_deviations(cp_arena *arena, const cp_deviation_model *model, const cp_rows *counts,
                        cp_deviation_sink sink, void *context);

#endif
