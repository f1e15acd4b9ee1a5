/* The sampler against posteriors that are integrated on a grid, with a density of its own. */
#include "mixture/sampler.h"
#include "mixture/planted.h"

enum { CELLS = 3, SETS = 1 << CELLS, GRID = 30, SWEEPS = 150000, BURN_IN = 2000 };

static const int COUNTS[CELLS][2] = {{7, 0}, {5, 2}, {1, 9}};
static const cp_sampler_priors PRIORS = {
    .alpha_shape = 2, .mean_rate = 1, .sigma2_shape = 4, .sigma2_scale = 3};

/* The chance that an urn gives a cell's counts in one order. */
static double urn(int cell, double first, double second)
{
    double chance = 1;
    for (int t = 0; t < COUNTS[cell][0]; t++)
        chance *= (first + t) / (first + second + t);
    for (int t = 0; t < COUNTS[cell][1]; t++)
        chance *= (second + t) / (first + second + COUNTS[cell][0] + t);
    return chance;
}

/* Grid points are even in the logarithm. */
static double point(int index)
{
    return exp(0.5 * (index - 13));
}

/* In proportion to the mass near a grid point. */
static double gamma_mass(double x, double shape, double rate)
{
    return pow(x, shape) * exp(-rate * x);
}

/* Two gammas of shape s, with their rate integrated out. */
static double alpha_mass(double first, double second)
{
    const double s = PRIORS.alpha_shape;
    return pow(first * second, s) / pow(1 / PRIORS.mean_rate + first + second, 2 * s + 1);
}

/* Integrals over a cell's ln b of its density: plain, and times ln b. */
static void integrate_effect(int cell, double first, double second, double sigma2, double out[2])
{
    out[0] = out[1] = 0;
    for (int step = -10; step <= 10; step++) {
        const double z = step / 2.0, u = z * sqrt(sigma2);
        const double mass = exp(-z * z / 2) * urn(cell, exp(u) * first, exp(u) * second);
        out[0] += mass;
        out[1] += mass * u;
    }
}

/* Integrals over a component's alphas, for each set of cells that it might hold. */
typedef struct {
    double plain[SETS];
    double log_alpha[SETS], log_effect[SETS]; /* times those of the first feature, and cell 0 */
} integrals;

static integrals integrate_component(double sigma2)
{
    integrals sum = {0};
    for (int at = 0; at < GRID * GRID; at++) {
        const double first = point(at / GRID), second = point(at % GRID);
        double cell[CELLS][2];
        for (int j = 0; j < CELLS; j++)
            integrate_effect(j, first, second, sigma2, cell[j]);
        for (int set = 0; set < SETS; set++) {
            double mass = alpha_mass(first, second);
            for (int j = 0; j < CELLS; j++)
                mass *= set >> j & 1 ? cell[j][0] : 1;
            sum.plain[set] += mass;
            sum.log_alpha[set] += mass * log(first);
            sum.log_effect[set] += mass * cell[0][1] / cell[0][0];
        }
    }
    return sum;
}

/* Posterior means. `with_first` is the chance of each set of cells that holds cell 0. */
typedef struct {
    double with_first[SETS], log_alpha, log_effect, log_sigma2;
} summary;

static summary exact_summary(void)
{
    summary mean = {0};
    double total = 0;
    for (int step = -10; step <= 16; step++) {
        const double sigma2 = exp(0.25 * step);
        const integrals own = integrate_component(sigma2);
        for (int set = 1; set < SETS; set += 2) {
            /* Uniform weights give a split into n and 3 - n cells the odds n! (3 - n)!. */
            const double rest = gamma_mass(1 / sigma2, PRIORS.sigma2_shape, PRIORS.sigma2_scale) *
                                (set == SETS - 1 ? 6 : 2) * own.plain[SETS - 1 - set];
            total += rest * own.plain[set];
            mean.with_first[set] += rest * own.plain[set];
            mean.log_alpha += rest * own.log_alpha[set];
            mean.log_effect += rest * own.log_effect[set];
            mean.log_sigma2 += rest * own.plain[set] * log(sigma2);
        }
    }
    for (int set = 0; set < SETS; set++)
        mean.with_first[set] /= total;
    mean.log_alpha /= total;
    mean.log_effect /= total;
    mean.log_sigma2 /= total;
    return mean;
}

static cp_sampler burnt_in(const cp_mixture_data *data, int components, double sigma2)
{
    const cp_mixture start = cp_mixture_new(test_arena, data, components, sigma2);
    cp_sampler sampler = cp_sampler_new(test_arena, data, &start, &PRIORS, cp_random_seed(0, ""));
    sampler.tuning = true;
    for (int sweep = 0; sweep < BURN_IN; sweep++)
        cp_sweep(test_arena, &sampler);
    sampler.tuning = false;
    return sampler;
}

START_TEST(frequencies_match_the_exact_posterior)
{
    const cp_mixture_data data = by_hand(COUNTS, CELLS, NULL);
    cp_sampler sampler = burnt_in(&data, 2, 1);
    summary found = {0};
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        cp_sweep(test_arena, &sampler);
        const int32_t *z = sampler.component;
        found.with_first[1 + 2 * (z[1] == z[0]) + 4 * (z[2] == z[0])] += 1.0 / SWEEPS;
        found.log_alpha += log(sampler.model.source[0].alpha[z[0]]) / SWEEPS;
        found.log_effect += log(sampler.model.effect[0]) / SWEEPS;
        found.log_sigma2 += log(sampler.model.sigma2) / SWEEPS;
    }
    const summary exact = exact_summary();
    for (int set = 1; set < SETS; set += 2)
        ck_assert_double_eq_tol(found.with_first[set], exact.with_first[set], 0.01);
    ck_assert_double_eq_tol(found.log_alpha, exact.log_alpha, 0.025);
    ck_assert_double_eq_tol(found.log_effect, exact.log_effect, 0.025);
    ck_assert_double_eq_tol(found.log_sigma2, exact.log_sigma2, 0.025);
}

/* The mean ln f of the first feature in the second batch, which holds cell 2 alone. */
static double exact_log_factor(void)
{
    double prior[GRID], total = 0, sum = 0;
    for (int at = 0; at < GRID; at++)
        prior[at] = gamma_mass(point(at), CP_FACTOR_DRAWS, CP_FACTOR_DRAWS);
    for (int at = 0; at < GRID * GRID; at++) {
        const double first = point(at / GRID), second = point(at % GRID);
        double one = 0, two = 0, two_log = 0;
        for (int f = 0; f < GRID * GRID; f++) {
            const double a = first * point(f / GRID), b = second * point(f % GRID);
            const double mass = prior[f / GRID] * prior[f % GRID];
            one += mass * urn(0, a, b) * urn(1, a, b);
            two += mass * urn(2, a, b);
            two_log += mass * urn(2, a, b) * log(point(f / GRID));
        }
        const double mass = alpha_mass(first, second) * one;
        total += mass * two;
        sum += mass * two_log;
    }
    return sum / total;
}

START_TEST(batch_factors_match_the_exact_posterior)
{
    const cp_mixture_data data = by_hand(COUNTS, CELLS, (const int32_t[]){0, 0, 1});
    cp_sampler sampler = burnt_in(&data, 1, 0);
    double found = 0;
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        cp_sweep(test_arena, &sampler);
        found += log(sampler.model.source[0].factor[2]) / SWEEPS;
    }
    ck_assert_double_eq_tol(found, exact_log_factor(), 0.04);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, frequencies_match_the_exact_posterior);
    tcase_add_test(tests, batch_factors_match_the_exact_posterior);
}
