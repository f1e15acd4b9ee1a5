#include "draw/palettes.h"
#include "support/suite.h"

#include <math.h>

static double linear(cp_colour colour, int channel)
{
    const double value = cp_channel(colour, channel);
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double luminance(cp_colour colour)
{
    return 0.2126 * linear(colour, 0) + 0.7152 * linear(colour, 1) + 0.0722 * linear(colour, 2);
}

/* The distance in sRGB steps under the dichromat model of Vienot, Brettel and Mollon (1999), which
 * is not the one that chose the colours. Red and green both become one mixture of the two. */
static double dichromat_distance(cp_colour a, cp_colour b, double red_share)
{
    const double yellow[] = {red_share * linear(a, 0) + (1 - red_share) * linear(a, 1),
                             red_share * linear(b, 0) + (1 - red_share) * linear(b, 1)};
    const double step = pow(yellow[0], 1 / 2.2) - pow(yellow[1], 1 / 2.2);
    return 255 * hypot(sqrt(2) * step, cp_channel(a, 2) - cp_channel(b, 2));
}

START_TEST(twenty_colours_stay_apart_without_red_or_green_cones)
{
    const cp_colour *palette = cp_palette(test_arena, 20);
    for (int i = 0; i < 20; i++)
        for (int j = 0; j < i; j++) {
            ck_assert_double_gt(dichromat_distance(palette[i], palette[j], 0.1124), 20);
            ck_assert_double_gt(dichromat_distance(palette[i], palette[j], 0.2928), 20);
        }
}
END_TEST

START_TEST(a_longer_palette_extends_a_shorter_one_and_never_repeats)
{
    const cp_colour *all = cp_palette(test_arena, CP_MOST_GROUPS);
    ck_assert_uint_eq(all[0], 0xff0072b2);
    ck_assert_mem_eq(all, cp_palette(test_arena, 12), 12 * sizeof *all);
    for (int i = 0; i < CP_MOST_GROUPS; i++)
        for (int j = 0; j < i; j++)
            ck_assert(all[i] != all[j]);
}
END_TEST

START_TEST(sequential_ramps_can_be_read_in_grey)
{
    for (int i = 0; i < 20; i++) {
        const double here = i / 20.0, next = (i + 1) / 20.0;
        ck_assert(luminance(cp_ramp_colour(&CP_VIRIDIS, here)) <
                  luminance(cp_ramp_colour(&CP_VIRIDIS, next)));
        ck_assert(luminance(cp_ramp_colour(&CP_GLOW, here)) >
                  luminance(cp_ramp_colour(&CP_GLOW, next)));
    }
    ck_assert_uint_eq(cp_ramp_colour(&CP_VIRIDIS, -3), 0xff440154);
    ck_assert_uint_eq(cp_ramp_colour(&CP_VIRIDIS, 7), 0xfffde725);
    ck_assert_uint_eq(cp_ramp_colour(&CP_DIVERGING, 0.5), 0xfff7f7f7);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, twenty_colours_stay_apart_without_red_or_green_cones);
    tcase_add_test(tests, a_longer_palette_extends_a_shorter_one_and_never_repeats);
    tcase_add_test(tests, sequential_ramps_can_be_read_in_grey);
}
