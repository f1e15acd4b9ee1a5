#include "text/decimal.h"
#include "base/random.h"
#include "support/suite.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

START_TEST(agrees_with_strtod)
{
    cp_random random = cp_random_seed(1, "decimal");
    for (int i = 0; i < 20000; i++) {
        const double x = cp_random_normal(&random) * pow(10, i % 7 - 1);
        char text[64];
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*e", i % 13, x);
        float value = NAN;
        const char *end = cp_scan_count(text, 0, &value);
        if (!end || *end || value != (float)strtod(text, NULL))
            ck_abort_msg("%s read as %.9g", text, value);
    }
}

START_TEST(declines_what_it_cannot_hold)
{
    const char *const odd[] = {"", "-", "nan", "1e", "1e39", "1e-30", "18446744073709551617"};
    float value;
    for (int i = 0; i < CP_LENGTH(odd); i++)
        ck_assert_ptr_null(cp_scan_count(odd[i], 0, &value));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, agrees_with_strtod);
    tcase_add_test(tests, declines_what_it_cannot_hold);
}
