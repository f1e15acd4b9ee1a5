#include "base/random.h"

#include <Random123/philox.h>
#include <math.h>

/* Draws and forks take different lanes of the counter, so neither repeats the other. */
enum { DRAW_LANE, FORK_LANE };

static philox2x64_ctr_t philox(uint64_t key, uint64_t counter, uint64_t lane)
{
    const philox2x64_ctr_t position = {{counter, lane}};
    return philox2x64(position, (philox2x64_key_t){{key}});
}

cp_random cp_random_fork(const cp_random *parent, uint64_t index)
{
    return (cp_random){.key = philox(parent->key, index, FORK_LANE).v[0]};
}

cp_random cp_random_seed(uint64_t seed, const char *name)
{
    cp_random random = {.key = seed};
    for (const char *c = name; c && *c; c++)
        random = cp_random_fork(&random, (unsigned char)*c);
    return random;
}

uint64_t cp_random_bits(cp_random *random)
{
    if (random->counter++ % 2)
        return random->spare;
    const philox2x64_ctr_t pair = philox(random->key, random->counter, DRAW_LANE);
    random->spare = pair.v[1];
    return pair.v[0];
}

int64_t cp_random_below(cp_random *random, int64_t bound)
{
    uint64_t high;
    mulhilo64(cp_random_bits(random), (uint64_t)bound, &high);
    return (int64_t)high;
}

double cp_random_uniform(cp_random *random)
{
    return ((double)(cp_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* Marsaglia's polar method. */
double cp_random_normal(cp_random *random)
{
    for (;;) {
        const double x = 2 * cp_random_uniform(random) - 1, y = 2 * cp_random_uniform(random) - 1;
        const double radius = x * x + y * y;
        if (radius < 1)
            return x * sqrt(-2 * log(radius) / radius);
    }
}

/* Marsaglia and Tsang's method, with the usual boost for shapes below 1. */
double cp_random_gamma(cp_random *random, double shape)
{
    const double boost = shape < 1 ? pow(cp_random_uniform(random), 1 / shape) : 1;
    const double d = shape + (shape < 1) - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (;;) {
        const double x = cp_random_normal(random), root = 1 + c * x, v = root * root * root;
        if (v <= 0)
            continue;
        const double u = cp_random_uniform(random), square = x * x;
        if (u < 1 - 0.0331 * square * square || log(u) < square / 2 + d * (1 - v + log(v)))
            return boost * d * v;
    }
}

/* Hörmann's transformed rejection, for means of 10 and above. */
static int64_t large_poisson(cp_random *random, double mean)
{
    const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
    const double inverse_alpha = 1.1239 + 1.1328 / (b - 3.4), squeeze = 0.9277 - 3.6224 / (b - 2);
    for (;;) {
        const double u = cp_random_uniform(random) - 0.5, v = cp_random_uniform(random);
        const double edge = 0.5 - fabs(u), k = floor((2 * a / edge + b) * u + mean + 0.43);
        if (edge >= 0.07 && v <= squeeze)
            return (int64_t)k;
        if (k < 0 || (edge < 0.013 && v > edge))
            continue;
        int sign;
        if (log(v * inverse_alpha / (a / (edge * edge) + b)) <=
            k * log(mean) - mean - lgamma_r(k + 1, &sign))
            return (int64_t)k;
    }
}

int64_t cp_random_poisson(cp_random *random, double mean)
{
    if (mean >= 10)
        return large_poisson(random, mean);
    double left = cp_random_uniform(random), mass = exp(-mean);
    int64_t k = 0;
    while (left > mass && mass > 0) {
        left -= mass;
        mass *= mean / (double)++k;
    }
    return k;
}

void cp_random_shuffle(cp_random *random, int32_t *items, int64_t count)
{
    for (int64_t i = count - 1; i > 0; i--) {
        const int64_t j = cp_random_below(random, i + 1);
        const int32_t held = items[i];
        items[i] = items[j];
        items[j] = held;
    }
}
