#include "simulate/draw.h"

#include "base/fastmath.h"
#include "base/limits.h"
#include "base/order.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Small counts are drawn by inversion: with u uniform, the count is the least k for which
 * P(X > k) <= u. Since P(X > 0) <= m, a feature with u >= m is 0 at once, and most are. */
enum {
    TILE = 1024,      /* candidates whose working arrays fit in the first cache */
    RUN = 256,        /* features that are screened together */
    VECTOR_STEPS = 4, /* steps of the inversion that a whole tile takes together */
    LARGE_MEAN = 40,  /* above it, a gamma and a Poisson draw are quicker */
};

typedef struct {
    float depth, bcv, trend;
    uint32_t key[2];
} cell_model;

/* A tile of the features that may be non-zero. */
typedef struct {
    int count;
    int32_t feature[TILE];
    float mean[TILE], excess[TILE]; /* the variance is mean * (1 + excess) */
    float value[TILE];              /* k so far */
    float mass[TILE];               /* P(X = k) */
    float left[TILE];               /* P(X > k) - u */
} candidates;

CP_INLINE uint32_t scramble(uint32_t x)
{
    x = (x ^ (x >> 16)) * 0x85ebca6bU;
    x = (x ^ (x >> 13)) * 0xc2b2ae35U;
    return x ^ (x >> 16);
}

/* A draw from the generator for every feature would cost ten times all the rest, so the
 * generator gives a cell one key, and a feature's uniform number is a hash under it. */
CP_INLINE float uniform_at(const cell_model *cell, int32_t feature)
{
    const uint32_t bits = scramble(scramble((uint32_t)feature + cell->key[0]) ^ cell->key[1]);
    return ((float)(int32_t)(bits >> 1) + 0.5f) * 0x1p-31f;
}

/* P(X = k + 1) / P(X = k). */
CP_INLINE float mass_ratio(float mean, float excess, float k)
{
    return (mean + k * excess) / ((k + 1) * (1 + excess));
}

/* A bit for each of 64 bytes that are 0 or 1. The product gathers eight in its top byte. */
CP_INLINE uint64_t as_bits(const uint8_t *flag)
{
    uint64_t bits = 0, eight;
    for (int i = 0; i < 64; i += 8) {
        memcpy(&eight, flag + i, sizeof eight);
        bits |= eight * 0x0102040810204080 >> 56 << i;
    }
    return bits;
}

/* Adds to the tile the candidates among `count` features. */
CP_VECTORISED static void screen(const cell_model *cell, const float *restrict share, int32_t first,
                                 int count, candidates *restrict out)
{
    uint8_t passes[RUN] = {0};
    for (int i = 0; i < count; i++)
        passes[i] = uniform_at(cell, first + i) < cell->depth * share[first + i];
    int kept = out->count;
    for (int word = 0; word < RUN; word += 64) {
        uint64_t bits = as_bits(passes + word);
        const int end = kept + __builtin_popcountll(bits);
        /* Eight at a time, and so often too many: the end of a loop by ones is hard to predict. */
        for (int32_t *next = out->feature + kept; next < out->feature + end; next += 8)
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++, bits &= bits - 1)
                next[i] = first + word + __builtin_ctzll(bits | UINT64_C(1) << 63);
        kept = end;
    }
    out->count = kept;
}

CP_VECTORISED static void start_inversion(const cell_model *cell, const float *restrict share,
                                          candidates *restrict tile)
{
    const int count = tile->count;
    for (int i = 0; i < count; i++)
        tile->mean[i] = cell->depth * share[tile->feature[i]];
    for (int i = 0; i < count; i++) {
        const float mean = tile->mean[i];
        const float noise = cell->bcv * sqrtf(mean) + cell->trend;
        /* Rounded to what 1 + excess can hold, so that the quotient below stays accurate. */
        const float excess = (1 + (noise * noise + 1e-6f)) - 1;
        float mass = cp_expf(-mean * cp_logf(1 + excess) / excess);
        float left = 1 - mass - uniform_at(cell, tile->feature[i]), value = 0;
#pragma GCC unroll 8
        for (int k = 0; k < VECTOR_STEPS; k++) {
            value += left > 0 ? 1.f : 0.f;
            mass *= mass_ratio(mean, excess, (float)k);
            left -= mass;
        }
        tile->excess[i] = excess;
        tile->value[i] = value;
        tile->mass[i] = mass;
        tile->left[i] = left;
    }
}

static float finish_draw(const candidates *tile, int i, cp_random *random)
{
    const float mean = tile->mean[i], excess = tile->excess[i];
    if (mean > LARGE_MEAN) {
        const double rate = excess * cp_random_gamma(random, mean / excess);
        const int64_t count = cp_random_poisson(random, rate);
        return (float)CP_MIN(count, CP_MAX_COUNT);
    }
    float k = tile->value[i], mass = tile->mass[i];
    /* Rounding can keep `left` above 0 for ever, so stop where the tail has nothing to give. */
    for (float left = tile->left[i]; left > 0 && (mass > 1e-9f || k < mean); left -= mass)
        mass *= mass_ratio(mean, excess, k++);
    return k;
}

static void finish_tile(candidates *tile, cp_random *random)
{
    int open[TILE] = {0}, count = 0;
    for (int i = 0; i < tile->count; i++) {
        open[count] = i;
        count += (tile->left[i] > 0) | (tile->mean[i] > LARGE_MEAN);
    }
    for (int o = 0; o < count; o++)
        tile->value[open[o]] = finish_draw(tile, open[o], random);
}

int64_t cp_draw_gamma_poisson(const float *share, int64_t features, double depth, double bcv,
                              double trend, cp_random *random, int32_t *index, float *value)
{
    const uint64_t key = cp_random_bits(random);
    const cell_model cell = {
        (float)depth, (float)bcv, (float)trend, {(uint32_t)key, (uint32_t)(key >> 32)}};
    candidates tile;
    int64_t entries = 0;
    for (int32_t first = 0; first < features;) {
        for (tile.count = 0; first < features && tile.count + RUN + 8 <= TILE; first += RUN)
            screen(&cell, share, first, (int)CP_MIN(RUN, features - first), &tile);
        start_inversion(&cell, share, &tile);
        finish_tile(&tile, random);
        for (int i = 0; i < tile.count; i++) {
            index[entries] = tile.feature[i];
            value[entries] = tile.value[i];
            entries += tile.value[i] > 0;
        }
    }
    return entries;
}

/* Polya's urn: after t draws, the next repeats one of them with probability t / (t + A), and is
 * otherwise a fresh draw from the shares. Unlike gamma draws it cannot underflow. */
int64_t cp_draw_dirichlet_multinomial(cp_arena *arena, const float *share, int64_t features,
                                      int64_t total, double concentration, cp_random *random,
                                      int32_t *index, float *value)
{
    double *running = CP_RAW(arena, double, features), sum = 0;
    int32_t *drawn = CP_RAW(arena, int32_t, total);
    for (int64_t f = 0; f < features; f++) {
        running[f] = sum += share[f];
        value[f] = 0;
    }
    for (int64_t t = 0; t < total; t++) {
        const double at = cp_random_uniform(random) * ((double)t + concentration);
        const double fresh = (at - (double)t) / concentration * sum;
        drawn[t] =
            fresh < 0 ? drawn[(int64_t)at] : (int32_t)cp_count_up_to(running, features - 1, fresh);
        value[drawn[t]]++;
    }
    cp_release(running);
    cp_release(drawn);

    int64_t entries = 0;
    for (int32_t f = 0; f < features; f++) {
        index[entries] = f;
        value[entries] = value[f];
        entries += value[f] > 0;
    }
    return entries;
}
