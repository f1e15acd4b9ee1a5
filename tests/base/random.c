/* The draws against their distribution functions. */
#include "base/random.h"

#include "base/order.h"
#include "support/suite.h"

#include <math.h>

enum { DRAWS = 40000 };

/* Kolmogorov's bound, which a true sample passes 999 times in 1,000. */
#define MOST_GAP (1.95 / sqrt(DRAWS))

/* The distribution function of the gamma, by its power series. */
static double gamma_share(double shape, double x)
{
    double term = exp(shape * log(x) - x - lgamma(shape + 1)), sum = 0;
    for (int k = 1; term > 1e-12 * sum; term *= x / (shape + k++))
        sum += term;
    return sum;
}

static void check_uniform(double *share)
{
    cp_sort(share, DRAWS);
    double gap = 0;
    for (int i = 0; i < DRAWS; i++)
        gap = fmax(gap, fabs(share[i] - (i + 0.5) / DRAWS));
    ck_assert(share[0] > 0 && share[DRAWS - 1] < 1);
    ck_assert_double_lt(gap, MOST_GAP);
}

START_TEST(normal_and_gamma)
{
    const double shape = (double[]){0, 0.3, 1, 7.5}[_i];
    cp_random random = cp_random_seed(0, "draws");
    double *share = CP_NEW(test_arena, double, DRAWS);
    for (int i = 0; i < DRAWS; i++)
        share[i] = shape > 0 ? gamma_share(shape, cp_random_gamma(&random, shape))
                             : erfc(-cp_random_normal(&random) / M_SQRT2) / 2;
    check_uniform(share);
}
END_TEST

START_TEST(poisson)
{
    const double mean = (double[]){0.2, 9.9, 10, 400}[_i];
    cp_random random = cp_random_seed(0, "draws");
    int times[1000] = {0};
    for (int i = 0; i < DRAWS; i++)
        times[cp_random_poisson(&random, mean)]++;
    double excess = 0, gap = 0;
    for (int k = 0; k < 1000; k++) {
        excess += (double)times[k] / DRAWS - exp(k * log(mean) - mean - lgamma(k + 1));
        gap = fmax(gap, fabs(excess));
    }
    ck_assert_double_lt(gap, MOST_GAP);
}
END_TEST

START_TEST(forks_are_uniform_and_ignore_what_the_parent_drew)
{
    cp_random parent = cp_random_seed(3, "ctrl");
    double *first = CP_NEW(test_arena, double, DRAWS);
    for (int i = 0; i < DRAWS; i++) {
        cp_random child = cp_random_fork(&parent, (uint64_t)i);
        first[i] = cp_random_uniform(&child);
    }
    cp_random_bits(&parent);
    cp_random again = cp_random_fork(&parent, 5);
    ck_assert_double_eq(cp_random_uniform(&again), first[5]);
    check_uniform(first);
    ck_assert(parent.key != cp_random_seed(4, "ctrl").key);
    ck_assert(parent.key != cp_random_seed(3, "ctlr").key);
}
END_TEST

START_TEST(every_order_of_three_is_as_likely)
{
    cp_random random = cp_random_seed(0, "draws");
    int times[3][3] = {{0}};
    for (int i = 0; i < 60000; i++) {
        int32_t item[] = {0, 1, 2};
        cp_random_shuffle(&random, item, 3);
        times[item[0]][item[1]]++;
    }
    for (int i = 0; i < 9; i++)
        ck_assert_double_eq_tol(times[i / 3][i % 3], i / 3 == i % 3 ? 0 : 10000, 365); /* 4 sd */
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, normal_and_gamma, 0, 4);
    tcase_add_loop_test(tests, poisson, 0, 4);
    tcase_add_test(tests, forks_are_uniform_and_ignore_what_the_parent_drew);
    tcase_add_test(tests, every_order_of_three_is_as_likely);
}
