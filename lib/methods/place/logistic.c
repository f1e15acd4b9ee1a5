#include "place/logistic.h"

#include "base/fastmath.h"
#include "linalg/blas.h"

#include <math.h>
#include <string.h>

enum { SAMPLE = 20000, LEAST_OF_A_GROUP = 30, STEPS = 150 };

typedef struct {
    cp_dense x; /* the points, and then a 1 */
    int32_t *level;
    float *weight; /* the points that each stands for */
} training;

static training take_sample(cp_arena *arena, const cp_dense *points, const cp_labels *labels)
{
    const cp_members members = cp_group_members(arena, labels->code, labels->count, labels->levels);
    const int64_t each = CP_MAX(LEAST_OF_A_GROUP, SAMPLE / labels->levels);
    const int64_t most = CP_MIN(points->rows, each * labels->levels);
    training set = {cp_dense_new(arena, most, points->cols + 1), CP_RAW(arena, int32_t, most),
                    CP_RAW(arena, float, most)};
    set.x.rows = 0;
    for (int32_t g = 0; g < labels->levels; g++) {
        const int64_t size = labels->size[g], taken = CP_MIN(size, each);
        for (int64_t i = 0; i < taken; i++, set.x.rows++) {
            float *row = cp_row(&set.x, set.x.rows);
            memcpy(row, cp_row(points, members.item[members.start[g] + i * size / taken]),
                   (size_t)points->cols * sizeof(float));
            row[points->cols] = 1;
            set.level[set.x.rows] = g;
            set.weight[set.x.rows] = (float)size / (float)taken;
        }
    }
    return set;
}

CP_VECTORISED static void to_probabilities(float *score, int64_t count)
{
    float best = -INFINITY, sum = 0;
    for (int64_t k = 0; k < count; k++)
        best = CP_MAX(best, score[k]);
    for (int64_t k = 0; k < count; k++)
        sum += score[k] = cp_expf(CP_MAX(score[k] - best, -30.0f));
    for (int64_t k = 0; k < count; k++)
        score[k] /= sum;
}

/* The inverse of X'X / 2 + ridge, which bounds the curvature everywhere. */
static cp_status invert_bound(cp_arena *arena, const training *set, double ridge, cp_dense *out)
{
    const int64_t n = set->x.cols;
    const cp_dense halved = cp_dense_new(arena, set->x.rows, n);
    for (int64_t i = 0; i < halved.rows * n; i++)
        halved.value[i] = set->x.value[i] * set->weight[i / n] / 2;
    *out = cp_multiply(arena, CP_ATB, &halved, &set->x);
    double *bound = CP_RAW(arena, double, n *n), *inverse = CP_NEW(arena, double, n *n);
    for (int64_t i = 0; i < n * n; i++)
        bound[i] = out->value[i];
    for (int64_t d = 0; d < n; d++) {
        bound[d * n + d] = 1.001 * bound[d * n + d] + ridge;
        inverse[d * n + d] = 1;
    }
    CP_TRY(cp_solve(bound, inverse, n, n));
    for (int64_t i = 0; i < n * n; i++)
        out->value[i] = (float)inverse[i];
    return CP_OK;
}

static cp_dense gradient_at(cp_arena *arena, const training *set, double ridge,
                            const cp_dense *weights)
{
    const cp_dense error = cp_multiply(arena, CP_ABT, &set->x, weights);
#pragma omp parallel for if (error.rows * error.cols > 100000)
    for (int64_t i = 0; i < error.rows; i++) {
        float *row = cp_row(&error, i);
        to_probabilities(row, error.cols);
        row[set->level[i]] -= 1;
        for (int64_t k = 0; k < error.cols; k++)
            row[k] *= set->weight[i];
    }
    const cp_dense gradient = cp_multiply(arena, CP_ATB, &error, &set->x);
    for (int64_t i = 0; i < gradient.rows * gradient.cols; i++)
        gradient.value[i] += (i + 1) % gradient.cols ? (float)ridge * weights->value[i] : 0;
    return gradient;
}

/* Newton's method with the bound for a Hessian, and Nesterov's momentum. */
cp_status cp_fit_logistic(cp_arena *arena, const cp_dense *points, const cp_labels *labels,
                          cp_logistic *out)
{
    const cp_dense weights = out->weights = cp_dense_new(arena, labels->levels, points->cols + 1);
    if (labels->levels < 2)
        return CP_OK;
    cp_arena *scratch = cp_arena_new(arena);
    const training set = take_sample(scratch, points, labels);
    const double *variance = cp_dense_variances(scratch, points);
    double ridge = 1e-6;
    for (int64_t d = 0; d < points->cols; d++)
        ridge = fmax(ridge, variance[d] / 3);
    cp_dense inverse, ahead = cp_dense_new(scratch, weights.rows, weights.cols);
    CP_TRY(invert_bound(scratch, &set, ridge, &inverse));
    for (int step = 0; step < STEPS; step++) {
        cp_arena *once = cp_arena_new(scratch);
        const cp_dense gradient = gradient_at(once, &set, ridge, &ahead);
        cp_gemm(CP_AB, -1, &gradient, &inverse, 1, &ahead);
        for (int64_t i = 0; i < weights.rows * weights.cols; i++) {
            const float move = ahead.value[i] - weights.value[i];
            weights.value[i] = ahead.value[i];
            ahead.value[i] += move * (float)step / (float)(step + 3);
        }
        cp_arena_free(once);
    }
    cp_arena_free(scratch);
    return CP_OK;
}

void cp_logistic_predict(const cp_logistic *model, const float *point, float *probability)
{
    const int64_t dims = model->weights.cols - 1;
    for (int64_t k = 0; k < model->weights.rows; k++)
        probability[k] =
            cp_dot(cp_row(&model->weights, k), point, dims) + cp_row(&model->weights, k)[dims];
    to_probabilities(probability, model->weights.rows);
}
