/* A classifier of two classes: the mean of a few small neural networks with one hidden layer. */
#ifndef CP_CLEAN_PERCEPTRON_H
#define CP_CLEAN_PERCEPTRON_H

#include "base/random.h"
#include "linalg/matrix.h"

enum { CP_PERCEPTRON_INPUTS = 15 }; /* the most columns that a point may have */

typedef struct cp_perceptron cp_perceptron;

/* An untrained one for these points, which it copies and standardises. */
cp_perceptron *cp_perceptron_new(cp_arena *arena, const cp_dense *points, cp_random random);

/* Trains it further on the listed points of each class, which weigh the same in all. Neither list
 * may be empty. Sets log_odds[] for every point, in favour of class 1. The time that training
 * takes does not depend on the number of points. */
void cp_perceptron_train(cp_perceptron *model, int32_t *const point[2], const int64_t count[2],
                         double *log_odds);

#endif
