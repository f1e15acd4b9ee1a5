#include "integrate/discord.h"
#include "base/random.h"
#include "support/suite.h"

#include <math.h>

enum { GENES = 1000 };

/* Log fold changes are normal with deviation 0.3, but for `up` genes at 3 and `down` at -3. */
static cp_discord with_outliers(int up, int down)
{
    cp_random random = cp_random_seed(1, "");
    cp_profile_level a[GENES], b[GENES];
    for (int i = 0; i < GENES; i++) {
        const double change = i < up ? 3 : i < up + down ? -3 : 0.3 * cp_random_normal(&random);
        a[i] = cp_level_of(100 * exp(change + 0.5));
        b[i] = cp_level_of(100);
    }
    return cp_measure_discord(a, b, GENES);
}

START_TEST(only_outliers_on_both_sides_are_discord)
{
    ck_assert_double_eq_tol(with_outliers(0, 0).spread, 0.3, 0.03);
    ck_assert_double_eq_tol(with_outliers(0, 0).excess, 0, 0.1);
    ck_assert_double_eq_tol(with_outliers(20, 0).excess, 0, 0.1);
    /* The greatest 10 of 1,000 normal values average 2.66. */
    ck_assert_double_eq_tol(with_outliers(10, 10).excess, 3 - 2.66 * 0.3, 0.1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_outliers_on_both_sides_are_discord);
}
