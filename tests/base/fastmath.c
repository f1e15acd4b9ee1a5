#include "base/fastmath.h"

#include "support/suite.h"

#include <float.h>
#include <math.h>

START_TEST(log_keeps_its_stated_error)
{
    int faults = 0;
    for (double x = FLT_MIN; x < FLT_MAX; x *= fabs(x - 1) < 0.01 ? 1 + 1e-7 : 1.0003)
        faults += !(fabs(cp_logf((float)x) - log((float)x)) <= 3e-7 * fabs(log((float)x)));
    ck_assert_int_eq(faults, 0);
    ck_assert_float_eq(cp_logf(1), 0);
}
END_TEST

START_TEST(exp_keeps_its_stated_error)
{
    int faults = 0;
    for (int step = -870000; step <= 880000; step++) {
        const float x = (float)step / 10000;
        faults += !(fabs(cp_expf(x) / exp(x) - 1) < 3e-7);
    }
    ck_assert_int_eq(faults, 0);
    ck_assert_float_eq(cp_expf(0), 1);
    ck_assert_float_eq(cp_expf(-INFINITY), cp_expf(-87));
}
END_TEST

START_TEST(rough_power_keeps_its_stated_error)
{
    int faults = 0;
    for (int step = -27000; step <= 20000; step++) {
        const float x = expf((float)step / 1000), b = 0.5f + (float)(step & 15) / 11;
        faults += !(fabs(cp_rough_powf(x, b) / pow(x, b) - 1) < 0.001 * (b + 0.2));
    }
    ck_assert_int_eq(faults, 0);
    ck_assert_float_eq(cp_rough_powf(FLT_MAX, 2), 0x1p57f);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, rough_power_keeps_its_stated_error);
    tcase_add_test(tests, log_keeps_its_stated_error);
    tcase_add_test(tests, exp_keeps_its_stated_error);
}
