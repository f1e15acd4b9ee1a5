#include "draw/palettes.h"

#include <pango/pango.h>

/* clang-format off */
#define COLOURS(...) \
    {(const cp_colour[]){__VA_ARGS__}, sizeof (cp_colour[]){__VA_ARGS__} / sizeof(cp_colour)}
/* clang-format on */

const cp_colours CP_OKABE_ITO =
    COLOURS(0xff0072b2, 0xffe69f00, 0xff009e73, 0xffcc79a7, 0xff56b4e9, 0xffd55e00, 0xfff0e442);
static const cp_colours TABLEAU =
    COLOURS(0xff1f77b4, 0xffff7f0e, 0xff2ca02c, 0xffd62728, 0xff9467bd, 0xff8c564b, 0xffe377c2,
            0xff7f7f7f, 0xffbcbd22, 0xff17becf);

/* Matplotlib's, by van der Walt and Smith. */
const cp_colours CP_VIRIDIS = COLOURS(0xff440154, 0xff472d7b, 0xff3b528b, 0xff2c728e, 0xff21918c,
                                      0xff28ae80, 0xff5ec962, 0xffaddc30, 0xfffde725);
static const cp_colours MAGMA = COLOURS(0xff000004, 0xff1d1147, 0xff51127c, 0xff832681, 0xffb73779,
                                        0xffe75263, 0xfffc8961, 0xfffec488, 0xfffcfdbf);

/* Brewer's: YlGnBu and Reds, each from a grey start that shows on white; RdBu reversed; and three
 * for groups. */
const cp_colours CP_GLOW = COLOURS(0xffe4e4e4, 0xffc0dfc6, 0xff7fcdbb, 0xff41b6c4, 0xff1d91c0,
                                   0xff2076b4, 0xff225ea8, 0xff253494, 0xff081d58);
static const cp_colours REDS = COLOURS(0xffe4e4e4, 0xfff4d0c2, 0xfffcbba1, 0xfffc9272, 0xfffb6a4a,
                                       0xffef3b2c, 0xffcb181d, 0xffa50f15, 0xff67000d);
const cp_colours CP_DIVERGING = COLOURS(0xff2166ac, 0xff4393c3, 0xff92c5de, 0xffd1e5f0, 0xfff7f7f7,
                                        0xfffddbc7, 0xfff4a582, 0xffd6604d, 0xffb2182b);
static const cp_colours DARK2 = COLOURS(0xff1b9e77, 0xffd95f02, 0xff7570b3, 0xffe7298a, 0xff66a61e,
                                        0xffe6ab02, 0xffa6761d, 0xff666666);
static const cp_colours SET2 = COLOURS(0xff66c2a5, 0xfffc8d62, 0xff8da0cb, 0xffe78ac3, 0xffa6d854,
                                       0xffffd92f, 0xffe5c494, 0xffb3b3b3);
static const cp_colours PAIRED =
    COLOURS(0xffa6cee3, 0xff1f78b4, 0xffb2df8a, 0xff33a02c, 0xfffb9a99, 0xffe31a1c, 0xfffdbf6f,
            0xffff7f00, 0xffcab2d6, 0xff6a3d9a, 0xffffff99, 0xffb15928);

const cp_named_palette cp_named_palettes[] = {
    {"okabe-ito", &CP_OKABE_ITO, false},
    {"tab10", &TABLEAU, false},
    {"dark2", &DARK2, false},
    {"set2", &SET2, false},
    {"paired", &PAIRED, false},
    {"viridis", &CP_VIRIDIS, true},
    {"magma", &MAGMA, true},
    {"blues", &CP_GLOW, true},
    {"reds", &REDS, true},
    {"blue-red", &CP_DIVERGING, true},
    {0},
};

bool cp_parse_colour(const char *text, cp_colour *out)
{
    PangoColor colour;
    if (!pango_color_parse(&colour, text))
        return false;
    *out = 0xff000000 | (cp_colour)(colour.red >> 8) << 16 | (cp_colour)(colour.green >> 8) << 8 |
           (cp_colour)(colour.blue >> 8);
    return true;
}
