#include "base/order.h"
#include "base/random.h"
#include "support/suite.h"

#include <math.h>
#include <stdbool.h>

static const int sizes[] = {0, 1, 100, 101, 5000};

START_TEST(ties_keep_their_order_and_nan_comes_last)
{
    static const double special[] = {0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 1, -1, 1e-310};
    const int count = sizes[_i];
    cp_random random = {0};
    double *key = CP_NEW(test_arena, double, count);
    for (int i = 0; i < count; i++)
        key[i] = i % 2 ? special[cp_random_below(&random, CP_LENGTH(special))]
                       : cp_random_normal(&random);
    const int32_t *order = cp_order(test_arena, key, count);
    double *sorted = CP_COPY(test_arena, double, key, count);
    cp_sort(sorted, count);
    for (int i = 1; i < count; i++) {
        const double a = key[order[i - 1]], b = key[order[i]];
        const bool tied = a == b || (isnan(a) && isnan(b));
        ck_assert(tied ? order[i - 1] < order[i] : a < b || isnan(b));
        ck_assert(isnan(b) ? isnan(sorted[i]) : sorted[i] == b);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, ties_keep_their_order_and_nan_comes_last, 0, CP_LENGTH(sizes));
}
