#include "simulate/draw.h"
#include "support/suite.h"

#include <math.h>

enum { FEATURES = 1500, CELLS = 100 };

static double negative_binomial(int k, double mean, double variance)
{
    const double p = mean / variance, r = mean * p / (1 - p);
    return exp(lgamma(k + r) - lgamma(r) - lgamma(k + 1) + r * log(p) + k * log1p(-p));
}

/* Kolmogorov's distance must stay below its 0.1% point. */
static void assert_distribution(const double *seen, const double *expected, int size, double draws)
{
    double gap = 0;
    for (int k = 0; k < size; k++) {
        gap += seen[k] / draws - expected[k];
        ck_assert_msg(fabs(gap) < 1.95 / sqrt(draws), "off by %g at %d", gap, k);
    }
}

static const struct {
    double mean, bcv, trend;
} cases[] = {{0.01, 0.2, 0}, {0.7, 0.2, 0}, {0.7, 0.1, 1}, {4, 0.001, 0},
             {6, 1.5, 0},    {39, 0.01, 0}, {41, 0.1, 1},  {150, 0.2, 0}};

START_TEST(counts_are_negative_binomial)
{
    enum { SIZE = 400 };
    const double mean = cases[_i].mean;
    float share[FEATURES], value[FEATURES];
    int32_t index[FEATURES];
    for (int f = 0; f < FEATURES; f++)
        share[f] = 1.f / FEATURES;
    double seen[SIZE] = {0}, expected[SIZE];
    cp_random random = cp_random_seed(1, "draw");
    for (int c = 0; c < CELLS; c++) {
        const int64_t entries =
            cp_draw_gamma_poisson(share, FEATURES, mean * FEATURES, cases[_i].bcv, cases[_i].trend,
                                  &random, index, value);
        seen[0] += (double)(FEATURES - entries);
        for (int64_t e = 0; e < entries; e++) {
            if (value[e] <= 0 || (e > 0 && index[e] <= index[e - 1]))
                ck_abort_msg("the row is not tidy");
            seen[(int)CP_MIN(value[e], SIZE - 1)]++;
        }
    }
    const double noise = cases[_i].bcv * mean + cases[_i].trend * sqrt(mean);
    for (int k = 0; k < SIZE; k++)
        expected[k] = negative_binomial(k, mean, mean + noise * noise);
    assert_distribution(seen, expected, SIZE - 1, FEATURES * CELLS);
}
END_TEST

/* One feature of a Dirichlet-multinomial is beta-binomial. */
START_TEST(urn_counts_are_beta_binomial)
{
    enum { TOTAL = 12, DRAWS = 20000, KINDS = 5 };
    const float share[KINDS] = {0.1f, 0.3f, 0.05f, 0.35f, 0.2f};
    const double concentration = 3, a = concentration * share[_i], b = concentration - a;
    double seen[TOTAL + 1] = {0}, expected[TOTAL + 1];
    cp_random random = cp_random_seed(2, "urn");
    for (int d = 0; d < DRAWS; d++) {
        float value[KINDS], count[KINDS] = {0}, sum = 0;
        int32_t index[KINDS];
        const int64_t entries = cp_draw_dirichlet_multinomial(test_arena, share, KINDS, TOTAL,
                                                              concentration, &random, index, value);
        for (int64_t e = 0; e < entries; e++)
            sum += count[index[e]] = value[e];
        if (sum != TOTAL)
            ck_abort_msg("the counts add up to %g", sum);
        seen[(int)count[_i]]++;
    }
    for (int k = 0; k <= TOTAL; k++)
        expected[k] = exp(lgamma(TOTAL + 1) - lgamma(k + 1) - lgamma(TOTAL - k + 1) +
                          lgamma(k + a) + lgamma(TOTAL - k + b) - lgamma(TOTAL + a + b) +
                          lgamma(a + b) - lgamma(a) - lgamma(b));
    assert_distribution(seen, expected, TOTAL + 1, DRAWS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_are_negative_binomial, 0, CP_LENGTH(cases));
    tcase_add_loop_test(tests, urn_counts_are_beta_binomial, 0, 5);
}
