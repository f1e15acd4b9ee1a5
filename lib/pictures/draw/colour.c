#include "draw/colour.h"

#include "draw/palettes.h"

#include <math.h>

enum { SIGHTS = 4, LEVELS = 16, CANDIDATES = LEVELS * LEVELS * LEVELS };

/* Linear RGB as each kind of sight sees it (Machado, Oliveira and Fernandes, 2009). */
static const double SIGHT[SIGHTS][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{0.1523, 1.0526, -0.2049}, {0.1145, 0.7863, 0.0992}, {-0.0039, -0.0481, 1.0520}},
    {{0.3673, 0.8606, -0.2280}, {0.2801, 0.6725, 0.0474}, {-0.0118, 0.0429, 0.9689}},
    {{1.2555, -0.0767, -0.1788}, {-0.0784, 0.9308, 0.1476}, {0.0047, 0.6914, 0.3039}},
};

/* The two linear steps from RGB to Oklab, where distance follows perceived difference. */
static const double TO_CONES[3][3] = {
    {0.4122, 0.5363, 0.0514}, {0.2119, 0.6807, 0.1074}, {0.0883, 0.2817, 0.6300}};
static const double TO_OKLAB[3][3] = {
    {0.2105, 0.7936, -0.0041}, {1.9780, -2.4286, 0.4506}, {0.0259, 0.7828, -0.8087}};

typedef struct {
    cp_colour colour;
    double seen[SIGHTS][3]; /* in Oklab */
    double clearance;       /* squared distance to the nearest colour in use */
} candidate;

double cp_channel(cp_colour colour, int channel)
{
    static const int shift[] = {16, 8, 0, 24};
    return (colour >> shift[channel] & 0xff) / 255.0;
}

cp_colour cp_blend(cp_colour from, cp_colour to, double share)
{
    cp_colour mixed = 0xff000000;
    for (int shift = 0; shift < 24; shift += 8) {
        const double a = from >> shift & 0xff, b = to >> shift & 0xff;
        mixed |= (cp_colour)(a + (b - a) * share + 0.5) << shift;
    }
    return mixed;
}

cp_colour cp_ramp_colour(const cp_colours *ramp, double share)
{
    const double place = fmin(fmax(share, 0), 1) * (ramp->count - 1);
    const int stop = (int)place;
    return cp_blend(ramp->colour[stop], ramp->colour[CP_MIN(stop + 1, ramp->count - 1)],
                    place - stop);
}

static void transform(const double matrix[3][3], const double *in, double *out)
{
    for (int i = 0; i < 3; i++)
        out[i] = matrix[i][0] * in[0] + matrix[i][1] * in[1] + matrix[i][2] * in[2];
}

static candidate appearance(cp_colour colour)
{
    candidate result = {.colour = colour, .clearance = INFINITY};
    double linear[3];
    for (int i = 0; i < 3; i++) {
        const double value = cp_channel(colour, i);
        linear[i] = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    }
    for (int sight = 0; sight < SIGHTS; sight++) {
        double rgb[3], cones[3];
        transform(SIGHT[sight], linear, rgb);
        for (int i = 0; i < 3; i++)
            rgb[i] = fmin(fmax(rgb[i], 0), 1);
        transform(TO_CONES, rgb, cones);
        for (int i = 0; i < 3; i++)
            cones[i] = cbrt(cones[i]);
        transform(TO_OKLAB, cones, result.seen[sight]);
    }
    return result;
}

static void keep_clear_of(candidate *pool, int count, cp_colour colour)
{
    const candidate taken = appearance(colour);
    for (int c = 0; c < count; c++)
        for (int sight = 0; sight < SIGHTS; sight++) {
            double squared = 0;
            for (int i = 0; i < 3; i++)
                squared += pow(pool[c].seen[sight][i] - taken.seen[sight][i], 2);
            pool[c].clearance = fmin(pool[c].clearance, squared);
        }
}

/* A grid over sRGB, less what is too dark, too pale, too grey or too loud for a figure. */
static int list_candidates(candidate *pool)
{
    int count = 0;
    for (cp_colour i = 0; i < CANDIDATES; i++) {
        const cp_colour digits = (i & 0xf00) << 8 | (i & 0xf0) << 4 | (i & 0xf);
        const candidate next = appearance(0xff000000 | digits * 0x11);
        const double lightness = next.seen[0][0], chroma = hypot(next.seen[0][1], next.seen[0][2]);
        if (lightness > 0.33 && lightness < 0.87 && chroma > 0.05 && chroma < 0.2)
            pool[count++] = next;
    }
    return count;
}

cp_colour *cp_extend_palette(cp_arena *arena, cp_colours first, int count)
{
    cp_colour *palette = CP_NEW(arena, cp_colour, count);
    candidate *pool = CP_NEW(arena, candidate, CANDIDATES);
    const int choices = count > first.count ? list_candidates(pool) : 0;
    keep_clear_of(pool, choices, CP_FAINT);
    for (int i = 0; i < count; i++) {
        int best = 0;
        for (int c = 1; c < choices; c++)
            if (pool[c].clearance > pool[best].clearance)
                best = c;
        palette[i] = i < first.count ? first.colour[i] : pool[best].colour;
        keep_clear_of(pool, choices, palette[i]);
    }
    cp_release(pool);
    return palette;
}

cp_colour *cp_palette(cp_arena *arena, int count)
{
    return cp_extend_palette(arena, CP_OKABE_ITO, count);
}
