#include "mixture/source_weight.h"
#include "mixture/planted.h"

/* Two cells, each in its own of two equal components. The first source's densities differ by 40
 * and the second's by 10, so their contrasts are 20 and 5. */
static cp_mixture weighed(double share_of_first, double sign)
{
    cp_mixture model = plant((planting){2, 2, 1, 4, 0.4, 0.2}).truth;
    double *density = CP_NEW(test_arena, double, 4L * model.width);
    for (int64_t j = 0; j < 2; j++) {
        density[(2 * j) * model.width + j] = j ? sign * 40 : 40;
        density[(2 * j + 1) * model.width + j] = 10;
    }
    cp_weigh_sources(&model, &(cp_heldout_scores){0, density, 2}, (const int32_t[]){0, 1},
                     (const double[]){share_of_first, 1 - share_of_first});
    return model;
}

/* The second time round, the first source is as often wrong as right. */
START_TEST(lowers_a_source_that_says_more_than_its_share)
{
    const cp_mixture model = weighed(0.2, _i ? -1 : 1);
    ck_assert_double_eq_tol(model.source[0].source_weight, 5 * (0.2 / 0.8) / 20, 1e-12);
    ck_assert_double_eq(model.source[1].source_weight, 1);
}

START_TEST(raises_none_above_one)
{
    const cp_mixture model = weighed(0.6, 1);
    ck_assert_double_eq(model.source[0].source_weight, 1);
    ck_assert_double_eq(model.source[1].source_weight, 1);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, lowers_a_source_that_says_more_than_its_share, 0, 2);
    tcase_add_test(tests, raises_none_above_one);
}
