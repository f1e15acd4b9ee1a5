/* Multinomial logistic regression of a label on an embedding. */
#ifndef CP_PLACE_LOGISTIC_H
#define CP_PLACE_LOGISTIC_H

#include "base/names.h"
#include "base/status.h"
#include "linalg/matrix.h"

typedef struct {
    cp_dense weights; /* a row for each level: a weight for each dimension, then the intercept */
} cp_logistic;

/* Maximises the log-likelihood less v |W|^2 / 6, with v the greatest variance of a dimension. Of
 * a large group, evenly spaced points stand for the rest. Points with no label are left out. */
cp_status cp_fit_logistic(cp_arena *arena, const cp_dense *points, const cp_labels *labels,
                          cp_logistic *out);

/* Fills in a probability for each level. */
void cp_logistic_predict(const cp_logistic *model, const float *point, float *probability);

#endif
