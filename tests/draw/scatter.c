#include "draw/scatter.h"
#include "support/suite.h"

#include <math.h>

enum { ITEMS = 10000 };

START_TEST(the_dots_on_top_are_a_fair_sample)
{
    float *value = CP_NEW(test_arena, float, ITEMS);
    for (int i = 0; i < ITEMS / 10; i++)
        value[ITEMS - 1 - i] = 5;
    value[ITEMS / 2] = NAN;
    const cp_variable rare = {
        .name = "rare", .value = value, .scale = {&CP_GLOW, cp_colour_span(value, ITEMS)}};
    const cp_shading shading = cp_shade(test_arena, &rare, ITEMS);
    int on_top = 0;
    for (int i = ITEMS - 1000; i < ITEMS; i++)
        on_top += value[shading.order[i]] > 0;
    ck_assert(on_top > 60 && on_top < 140);
    ck_assert_int_eq(shading.order[0], ITEMS / 2);
    ck_assert_uint_eq(shading.colour[ITEMS / 2], CP_FAINT);
    ck_assert_uint_eq(shading.colour[ITEMS - 1], cp_ramp_colour(&CP_GLOW, 1));
}
END_TEST

START_TEST(tags_of_one_spot_stay_apart_and_inside)
{
    const cp_axis_scale unit = {CP_BARE_SCALE, NULL, 0, 1, NULL};
    const cp_axes panel =
        cp_axes_new(cp_canvas_new(test_arena, CP_FONT_FAMILY), 150, 150, unit, unit);
    cp_tag tags[20];
    for (int i = 0; i < CP_LENGTH(tags); i++)
        tags[i] = (cp_tag){"gene", {0, 1}, 2};
    cp_axes_tags(&panel, tags, CP_LENGTH(tags));

    const cp_canvas *canvas = panel.canvas;
    int written = 0;
    for (const cp_draw_mark *a = canvas->mark; a < canvas->mark + canvas->marks; a++) {
        written += a->kind == CP_TEXT_MARK;
        for (const cp_draw_mark *b = canvas->mark; a->kind == CP_TEXT_MARK && b < a; b++)
            ck_assert(b->kind != CP_TEXT_MARK || !cp_boxes_overlap(a->box, b->box));
    }
    ck_assert_int_eq(written, CP_LENGTH(tags));
    ck_assert(canvas->box.left >= 0 && canvas->box.top >= 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_dots_on_top_are_a_fair_sample);
    tcase_add_test(tests, tags_of_one_spot_stay_apart_and_inside);
}
