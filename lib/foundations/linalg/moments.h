/* Sums and moments along the rows and columns of a matrix in chunks. Zeros count as values. */
#ifndef CP_LINALG_MOMENTS_H
#define CP_LINALG_MOMENTS_H

#include "linalg/rows.h"

/* The variance has divisor n - 1. It is exactly 0 where a column varies by no more than the
 * rounding of its values. */
cp_status cp_column_moments(cp_arena *arena, const cp_rows *matrix, double **mean,
                            double **variance);
/* The number of entries in each column. */
cp_status cp_column_entries(cp_arena *arena, const cp_rows *matrix, double **entries);
/* Each row's sum and, unless `entries` is NULL, its number of entries. */
cp_status cp_row_totals(cp_arena *arena, const cp_rows *matrix, double **total, int32_t **entries);

#endif
