#include "clean/perceptron.h"

#include "base/fastmath.h"

#include <math.h>
#include <string.h>

enum { NETWORKS = 4, HIDDEN = 16, BATCH = 64, STEPS = 800 };

/* The weights have a column for each hidden unit. There is a row for each input, then one for the
 * units' biases, one for their output weights, and one that starts with the output's bias. */
enum { BIAS_ROW, OUTPUT_ROW, OFFSET_ROW, FURTHER_ROWS };

typedef struct {
    cp_dense weight, gradient, momentum, power; /* the last two are Adam's running means */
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
    model->points = cp_dense_copy(arena, points);
    cp_dense_centre(&model->points);
    const double *variance = cp_dense_variances(arena, &model->points);
    for (int64_t i = 0; i < points->rows; i++)
        for (int64_t c = 0; c < points->cols; c++) {
            float *x = cp_row(&model->points, i) + c;
            *x = CP_MIN(CP_MAX(*x / sqrtf((float)variance[c] + 1e-12f), -outlying), outlying);
        }
    const int64_t rows = points->cols + FURTHER_ROWS;
    for (int n = 0; n < NETWORKS; n++) {
        network *net = &model->net[n];
        *net =
            (network){cp_aligned_dense(arena, rows, HIDDEN), cp_aligned_dense(arena, rows, HIDDEN),
                      cp_aligned_dense(arena, rows, HIDDEN), cp_aligned_dense(arena, rows, HIDDEN),
                      cp_random_fork(&random, (uint64_t)n)};
        for (int64_t w = 0; w < rows * HIDDEN; w++)
            net->weight.value[w] = (float)(cp_random_normal(&net->random) / sqrt((double)rows));
    }
    return model;
}

CP_INLINE float forward(const network *net, const float *x, int64_t inputs, float hidden[HIDDEN])
{
    memcpy(hidden, cp_row(&net->weight, inputs + BIAS_ROW), HIDDEN * sizeof *hidden);
    for (int64_t c = 0; c < inputs; c++) {
#pragma omp simd
        for (int h = 0; h < HIDDEN; h++)
            hidden[h] += x[c] * net->weight.value[c * HIDDEN + h];
    }
#pragma omp simd
    for (int h = 0; h < HIDDEN; h++)
        hidden[h] = CP_MAX(hidden[h], 0);
    return cp_dot(hidden, cp_row(&net->weight, inputs + OUTPUT_ROW), HIDDEN) +
           *cp_row(&net->weight, inputs + OFFSET_ROW);
}

/* Adds one point's part of the gradient of the mean log loss. */
CP_INLINE void backward(const network *net, const float *x, int64_t inputs, int label)
{
    float hidden[HIDDEN], blame[HIDDEN];
    const float log_odds = forward(net, x, inputs, hidden);
    const float error = (1 / (1 + cp_expf(CP_MIN(-log_odds, 30))) - (float)label) / BATCH;
    const float *output = cp_row(&net->weight, inputs + OUTPUT_ROW);
    float *restrict gradient = net->gradient.value;
#pragma omp simd
    for (int h = 0; h < HIDDEN; h++) {
        blame[h] = hidden[h] > 0 ? error * output[h] : 0;
        gradient[(inputs + BIAS_ROW) * HIDDEN + h] += blame[h];
        gradient[(inputs + OUTPUT_ROW) * HIDDEN + h] += error * hidden[h];
    }
    gradient[(inputs + OFFSET_ROW) * HIDDEN] += error;
    for (int64_t c = 0; c < inputs; c++)
#pragma omp simd
        for (int h = 0; h < HIDDEN; h++)
            gradient[c * HIDDEN + h] += x[c] * blame[h];
}

/* Adam (Kingma and Ba 2015), with a step that falls to 0. The penalty on the weights keeps the
 * networks from learning single cells by heart, and so is greater where those are few. */
CP_VECTORISED static void train(network *net, const cp_dense *points, int32_t *const point[2],
                                const int64_t count[2])
{
    const float penalty = 10 / (float)CP_MIN(CP_MIN(count[0], count[1]), 5000), first_rate = 0.02f;
    for (int step = 0; step < STEPS; step++) {
        for (int b = 0; b < BATCH; b++) {
            const int32_t i = point[b % 2][cp_random_below(&net->random, count[b % 2])];
            backward(net, cp_row(points, i), points->cols, b % 2);
        }
        const float rate = first_rate * (1 - (float)step / STEPS);
        float *restrict weight = net->weight.value, *restrict gradient = net->gradient.value;
        float *restrict momentum = net->momentum.value, *restrict power = net->power.value;
        for (int64_t w = 0; w < net->weight.rows * HIDDEN; w++) {
            const float slope = gradient[w] + penalty * weight[w];
            momentum[w] += 0.1f * (slope - momentum[w]);
            power[w] += 0.01f * (slope * slope + 1e-12f - power[w]);
            weight[w] -= rate * momentum[w] / sqrtf(power[w]);
            weight[w] = fabsf(weight[w]) < 1e-9f ? 1e-9f : weight[w]; /* subnormals are slow */
            gradient[w] = 0;
        }
    }
}

CP_VECTORISED static double predict(const cp_perceptron *model, int64_t i)
{
    float hidden[HIDDEN], sum = 0;
    for (int n = 0; n < NETWORKS; n++)
        sum += forward(&model->net[n], cp_row(&model->points, i), model->points.cols, hidden);
    return sum / NETWORKS;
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
        for (int64_t i = 0; i < model->points.rows; i++)
            log_odds[i] = predict(model, i);
    }
}
