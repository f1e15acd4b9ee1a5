#include "clean/perceptron.h"

#include "base/fastmath.h"
#include "linalg/across.h"

#include <math.h>
#include <string.h>

/* The last input is 1 in every point, so that its weights are the hidden units' biases. */
enum { NETWORKS = 4, INPUTS = CP_PERCEPTRON_INPUTS + 1, HIDDEN = CP_SPAN, BATCH = 64, STEPS = 800 };

/* The weights have a column for each hidden unit. There is a row for each input, then one for the
 * units' output weights, and one that starts with the output's bias. */
enum { OUTPUT_ROW = INPUTS, OFFSET_ROW, ROWS };

typedef struct {
    cp_dense weight, momentum, power; /* the last two are Adam's running means */
    cp_random random;
} network;

struct cp_perceptron {
    cp_dense points;
    network net[NETWORKS];
};

cp_perceptron *cp_perceptron_new(cp_arena *arena, const cp_dense *points, cp_random random)
{
    const float outlying = 6; /* standard deviations, beyond which a network only extrapolates */
    cp_perceptron *model = CP_NEW(arena, cp_perceptron, 1);
    model->points = cp_aligned_dense(arena, points->rows, INPUTS);
    const float *mean = cp_group_means(arena, points, NULL, 1).value;
    const double *variance = cp_dense_variances(arena, points);
    for (int64_t i = 0; i < points->rows; i++) {
        float *x = cp_row(&model->points, i);
        for (int64_t c = 0; c < points->cols; c++) {
            const float z = (cp_row(points, i)[c] - mean[c]) / sqrtf((float)variance[c] + 1e-12f);
            x[c] = CP_MIN(CP_MAX(z, -outlying), outlying);
        }
        x[INPUTS - 1] = 1;
    }
    for (int n = 0; n < NETWORKS; n++) {
        network *net = &model->net[n];
        *net =
            (network){cp_aligned_dense(arena, ROWS, HIDDEN), cp_aligned_dense(arena, ROWS, HIDDEN),
                      cp_aligned_dense(arena, ROWS, HIDDEN), cp_random_fork(&random, (uint64_t)n)};
        for (int w = 0; w < ROWS * HIDDEN; w++)
            net->weight.value[w] = (float)(cp_random_normal(&net->random) / sqrt(ROWS));
    }
    return model;
}

/* For at most BATCH points. */
CP_INLINE void forward(const network *net, const cp_dense *x, float hidden[BATCH][HIDDEN],
                       float log_odds[BATCH])
{
    cp_products_across(x, &net->weight, *hidden);
    for (int64_t b = 0; b < x->rows; b++) {
#pragma omp simd
        for (int h = 0; h < HIDDEN; h++)
            hidden[b][h] = CP_MAX(hidden[b][h], 0);
        log_odds[b] = cp_dot(hidden[b], cp_row(&net->weight, OUTPUT_ROW), HIDDEN) +
                      *cp_row(&net->weight, OFFSET_ROW);
    }
}

/* The gradient of the mean log loss of a batch, whose odd rows are of class 1. */
CP_INLINE void backward(const network *net, float x[BATCH][INPUTS], float gradient[ROWS][HIDDEN])
{
    _Alignas(64) float hidden[BATCH][HIDDEN], error[BATCH], turned[INPUTS][BATCH];
    forward(net, &(cp_dense){BATCH, INPUTS, *x}, hidden, error);
    for (int b = 0; b < BATCH; b++)
        error[b] = (1 / (1 + cp_expf(CP_MIN(-error[b], 30))) - (float)(b % 2)) / BATCH;
    const float *output = cp_row(&net->weight, OUTPUT_ROW);
    memset(gradient, 0, ROWS * sizeof *gradient);
    for (int b = 0; b < BATCH; b++) {
        gradient[OFFSET_ROW][0] += error[b];
#pragma omp simd
        for (int h = 0; h < HIDDEN; h++) {
            gradient[OUTPUT_ROW][h] += error[b] * hidden[b][h];
            hidden[b][h] = hidden[b][h] > 0 ? error[b] * output[h] : 0; /* now its blame */
        }
        for (int c = 0; c < INPUTS; c++)
            turned[c][b] = x[b][c];
    }
    cp_products_across(&(cp_dense){INPUTS, BATCH, *turned}, &(cp_dense){BATCH, HIDDEN, *hidden},
                       *gradient);
}

/* Adam (Kingma and Ba 2015), with a step that falls to 0. The penalty on the weights keeps the
 * networks from learning single cells by heart, and so is greater where those are few. */
CP_VECTORISED static void train(network *net, const cp_dense *points, int32_t *const point[2],
                                const int64_t count[2])
{
    const float penalty = 10 / (float)CP_MIN(CP_MIN(count[0], count[1]), 5000), first_rate = 0.02f;
    for (int step = 0; step < STEPS; step++) {
        _Alignas(64) float x[BATCH][INPUTS], gradient[ROWS][HIDDEN];
        for (int b = 0; b < BATCH; b++)
            memcpy(x[b], cp_row(points, point[b % 2][cp_random_below(&net->random, count[b % 2])]),
                   sizeof x[b]);
        backward(net, x, gradient);
        const float rate = first_rate * (1 - (float)step / STEPS);
        for (int r = 0; r < ROWS; r++) {
            float *restrict weight = cp_row(&net->weight, r);
            float *restrict momentum = cp_row(&net->momentum, r);
            float *restrict power = cp_row(&net->power, r);
#pragma omp simd
            for (int h = 0; h < HIDDEN; h++) {
                const float slope = gradient[r][h] + penalty * weight[h];
                momentum[h] += 0.1f * (slope - momentum[h]);
                power[h] += 0.01f * (slope * slope + 1e-12f - power[h]);
                weight[h] -= rate * momentum[h] / sqrtf(power[h]);
                weight[h] = fabsf(weight[h]) < 1e-9f ? 1e-9f : weight[h]; /* subnormals are slow */
            }
        }
    }
}

CP_VECTORISED static void predict(const cp_perceptron *model, int64_t first, double *log_odds)
{
    const cp_dense x =
        cp_row_range(&model->points, first, CP_MIN(BATCH, model->points.rows - first));
    _Alignas(64) float hidden[BATCH][HIDDEN], own[BATCH];
    for (int n = 0; n < NETWORKS; n++) {
        forward(&model->net[n], &x, hidden, own);
        for (int64_t b = 0; b < x.rows; b++)
            log_odds[first + b] = (n ? log_odds[first + b] : 0) + own[b] / NETWORKS;
    }
}

void cp_perceptron_train(cp_perceptron *model, int32_t *const point[2], const int64_t count[2],
                         double *log_odds)
{
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int n = 0; n < NETWORKS; n++)
            train(&model->net[n], &model->points, point, count);
#pragma omp for
        for (int64_t first = 0; first < model->points.rows; first += BATCH)
            predict(model, first, log_odds);
    }
}
