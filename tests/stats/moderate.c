#include "stats/moderate.h"
#include "base/random.h"
#include "support/suite.h"

#include <math.h>

enum { COUNT = 20000 };

/* True variances with 8 degrees of freedom about a trend, each seen with 4. */
START_TEST(the_prior_and_its_trend_are_recovered)
{
    cp_random random = cp_random_seed(0, "moderate");
    double *variance = CP_RAW(test_arena, double, COUNT),
           *degrees = CP_RAW(test_arena, double, COUNT);
    double *x = CP_RAW(test_arena, double, COUNT);
    for (int i = 0; i < COUNT; i++) {
        x[i] = (double)i / COUNT;
        const double truth = exp(2 * x[i]) / (cp_random_gamma(&random, 4) / 4);
        variance[i] = truth * cp_random_gamma(&random, 2) / 2;
        degrees[i] = i % (COUNT / 4) ? 4 : 0;
    }
    const double seen = variance[1];
    ck_assert_ok(cp_moderate(test_arena, variance, degrees, x, COUNT));
    ck_assert_double_eq_tol(degrees[0], 8, 0.6);
    for (int i = 0; i < COUNT; i += COUNT / 4)
        ck_assert_double_eq_tol(log(variance[i]), 2 * x[i], 0.06);
    ck_assert_double_eq_tol(variance[1], (degrees[0] * variance[0] + 4 * seen) / degrees[1], 1e-3);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_prior_and_its_trend_are_recovered);
}
