#include "draw/render.h"
#include "base/random.h"
#include "support/suite.h"

/* Dots of random colours in random places: nothing compresses worse. */
static cp_canvas *noise(int64_t count, double side)
{
    cp_random random = cp_random_seed(1, "noise");
    cp_dot_mark *dot = CP_NEW(test_arena, cp_dot_mark, count);
    for (int64_t i = 0; i < count; i++) {
        dot[i].x = (float)cp_random_uniform(&random);
        dot[i].y = (float)cp_random_uniform(&random);
        dot[i].colour = (cp_colour)cp_random_bits(&random) | 0xff000000;
    }
    cp_canvas *canvas = cp_canvas_new(test_arena, CP_FONT_FAMILY);
    cp_draw_cloud(canvas, (cp_box){0, 0, side, side}, (cp_cloud){dot, count, 0.2});
    return canvas;
}

START_TEST(a_million_dots_stay_under_five_megabytes)
{
    cp_render_options options = CP_RENDER_DEFAULTS;
    options.format = (cp_image_format)_i;
    cp_image image;
    ck_assert_ok(cp_render(test_arena, noise(1000000, 220), &options, &image));
    ck_assert_int_lt(image.size, 5000000);
    ck_assert_int_eq(image.dpi, 300);
}
END_TEST

START_TEST(the_resolution_falls_until_the_file_fits)
{
    const cp_canvas *canvas = noise(50000, 100);
    cp_image unbounded, bounded;
    ck_assert_ok(cp_render(test_arena, canvas, &(cp_render_options){(cp_image_format)_i, 300, 0},
                           &unbounded));
    ck_assert_ok(cp_render(test_arena, canvas, &(cp_render_options){(cp_image_format)_i, 300, 0.1},
                           &bounded));
    ck_assert(unbounded.size > 100000 && unbounded.dpi == 300);
    ck_assert(bounded.size < 100000 && bounded.dpi < 300);
}
END_TEST

START_TEST(a_vast_figure_is_refused)
{
    cp_image image;
    ck_assert_int_eq(cp_render(test_arena, noise(1, 1e6), &CP_RENDER_DEFAULTS, &image), CP_FAILED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_million_dots_stay_under_five_megabytes, CP_PNG, CP_PDF + 1);
    tcase_add_loop_test(tests, the_resolution_falls_until_the_file_fits, CP_PNG, CP_PDF + 1);
    tcase_add_test(tests, a_vast_figure_is_refused);
}
