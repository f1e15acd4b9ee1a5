#include "expression/loess.h"

#include <math.h>

enum { GRID = 60, BINS = 2048 };

/* The points, pooled into narrow bins along x. */
typedef struct {
    double count, x, y; /* the last two are means */
} bin;

/* The distance from `centre` within which `wanted` points lie. */
static double window_radius(const bin *bins, int count, double centre, double wanted)
{
    int right = 0;
    while (right < count && bins[right].x < centre)
        right++;
    double distance = 0;
    for (int left = right - 1; wanted > 0 && (left >= 0 || right < count);) {
        const int leftwards =
            right == count || (left >= 0 && centre - bins[left].x < bins[right].x - centre);
        const bin *next = leftwards ? &bins[left--] : &bins[right++];
        distance = fabs(next->x - centre);
        wanted -= next->count;
    }
    return distance;
}

static double fit_at(const bin *bins, int count, double centre, double window)
{
    double m[5] = {0}, b[3] = {0}; /* sums of w u^p and of w u^p y */
    for (int i = 0; i < count; i++) {
        const double u = (bins[i].x - centre) / window, near = 1 - fabs(u * u * u);
        double term = near * near * near * bins[i].count;
        for (int p = 0; near > 0 && p < 5; p++, term *= u) {
            m[p] += term;
            if (p < 3)
                b[p] += term * bins[i].y;
        }
    }
    /* A touch of ridge settles the slope and the bend where few x are distinct. */
    const double slope = m[2] + 1e-10 * m[0], bend = m[4] + 1e-8 * m[0];
    const double cofactor[3] = {slope * bend - m[3] * m[3], m[2] * m[3] - m[1] * bend,
                                m[1] * m[3] - m[2] * slope};
    return (cofactor[0] * b[0] + cofactor[1] * b[1] + cofactor[2] * b[2]) /
           (cofactor[0] * m[0] + cofactor[1] * m[1] + cofactor[2] * m[2]);
}

double *cp_loess(cp_arena *arena, const double *x, const double *y, int64_t count, double span,
                 double least_window)
{
    double least = x[0], most = x[0];
    for (int64_t i = 0; i < count; i++) {
        least = fmin(least, x[i]);
        most = fmax(most, x[i]);
    }
    const double range = fmax(most - least, 1e-12);
    bin *bins = CP_NEW(arena, bin, BINS + 1);
    for (int64_t i = 0; i < count; i++) {
        bin *own = &bins[(int)((x[i] - least) / range * BINS)];
        *own = (bin){own->count + 1, own->x + x[i], own->y + y[i]};
    }
    int filled = 0;
    for (int i = 0; i <= BINS; i++)
        if (bins[i].count > 0)
            bins[filled++] =
                (bin){bins[i].count, bins[i].x / bins[i].count, bins[i].y / bins[i].count};

    double fit[GRID + 1] = {0};
    for (int g = 0; g < GRID; g++) {
        const double centre = least + range * g / (GRID - 1);
        const double window = 1.001 * window_radius(bins, filled, centre, span * (double)count);
        fit[g] = fit_at(bins, filled, centre, fmax(window, least_window));
    }
    double *trend = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++) {
        const double position = (x[i] - least) / range * (GRID - 1);
        const int g = (int)position;
        trend[i] = fit[g] + (position - g) * (fit[g + 1] - fit[g]);
    }
    return trend;
}
