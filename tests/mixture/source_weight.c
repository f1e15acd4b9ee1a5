#include "mixture/source_weight.h"
#include "mixture/density.h"
#include "mixture/planted.h"

START_TEST(undoes_evidence_that_was_counted_several_times)
{
    const double times = (const double[]){1, 4}[_i];
    planted all = plant((planting){2000, 3, 1, 20, 0.4, 0.2});
    const int width = all.truth.width;
    double *density = CP_NEW(test_arena, double, all.data.cells * 2 * width);
    for (int64_t j = 0; j < all.data.cells; j++)
        for (int s = 0; s < 2; s++) {
            double *own = density + (j * 2 + s) * width;
            const cp_cell_counts cell = cp_counts_of(&all.data, &all.truth, s, j);
            cp_add_densities(&all.truth, s, &cell, own);
            for (int k = 0; k < width && s == 0; k++)
                own[k] *= times;
        }
    cp_estimate_source_weights(test_arena, &all.truth, density, all.data.cells);
    ck_assert_double_eq_tol(all.truth.source[0].source_weight * times, 1, 0.25);
    ck_assert_double_eq_tol(all.truth.source[1].source_weight, 1, 0.25);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, undoes_evidence_that_was_counted_several_times, 0, 2);
}
