#include "draw/raster.h"
#include "support/suite.h"

#include <math.h>

enum { SIDE = 40 };

START_TEST(a_dot_has_its_area_and_place)
{
    cp_colour pixel[SIDE * SIDE];
    const cp_dot_mark dot = {0.25f, 0.6f, 0xff000000};
    cp_raster_cloud(&(cp_raster){pixel, SIDE, SIDE}, &(cp_cloud){&dot, 1, 0}, 5);
    double ink = 0, x = 0, y = 0;
    for (int row = 0; row < SIDE; row++)
        for (int col = 0; col < SIDE; col++) {
            const double dark = 1 - cp_channel(pixel[row * SIDE + col], 0);
            ink += dark;
            x += dark * (col + 0.5);
            y += dark * (row + 0.5);
        }
    ck_assert_double_eq_tol(ink, M_PI * 25, 0.8);
    ck_assert_double_eq_tol(x / ink, 10, 0.01);
    ck_assert_double_eq_tol(y / ink, 24, 0.01);
}
END_TEST

START_TEST(later_dots_cover_earlier_ones_and_stop_at_the_edge)
{
    cp_colour pixel[SIDE * SIDE];
    const cp_dot_mark dots[] = {{1, 0.5f, 0xffff0000}, {1, 0.5f, 0xff0000ff}};
    cp_raster_cloud(&(cp_raster){pixel, SIDE, SIDE}, &(cp_cloud){dots, 2, 0}, 4);
    ck_assert_uint_eq(pixel[21 * SIDE - 1], 0xff0000ff);
    ck_assert_uint_eq(pixel[21 * SIDE], CP_WHITE);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_dot_has_its_area_and_place);
    tcase_add_test(tests, later_dots_cover_earlier_ones_and_stop_at_the_edge);
}
