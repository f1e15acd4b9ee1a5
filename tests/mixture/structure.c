#include "mixture/structure.h"
#include "support/suite.h"

/* Normal noise about the two ends of each of the first three axes. */
static double structure_of(int dims, float apart)
{
    cp_random random = cp_random_seed(1, "structure");
    const cp_dense points = cp_dense_new(test_arena, 1200, dims);
    for (int64_t j = 0; j < points.rows; j++) {
        for (int d = 0; d < dims; d++)
            cp_row(&points, j)[d] = (float)cp_random_normal(&random);
        cp_row(&points, j)[j % 3] += j % 2 ? apart : -apart;
    }
    return cp_structure(test_arena, &points, random);
}

START_TEST(is_near_zero_for_noise_in_few_or_many_dimensions)
{
    const int dims = (const int[]){3, 20}[_i];
    ck_assert_double_lt(structure_of(dims, 0), 0.1);
    ck_assert_double_gt(structure_of(dims, 10), 1);
}

START_TEST(is_least_for_cells_that_coincide)
{
    const cp_dense points = cp_dense_new(test_arena, 30, 2);
    const double structure = cp_structure(test_arena, &points, cp_random_seed(1, "structure"));
    ck_assert(structure > 0 && structure < 0.1);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, is_near_zero_for_noise_in_few_or_many_dimensions, 0, 2);
    tcase_add_test(tests, is_least_for_cells_that_coincide);
}
