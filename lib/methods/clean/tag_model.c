#include "clean/tag_model.h"

#include <math.h>

enum { EXACT = 12, DEGREES = 10 };
static const double growth = 1.15, least_spread = 0.15, pseudocount = 2;

int cp_tag_bin(double count)
{
    if (count < EXACT - 0.5)
        return (int)(fmax(count, 0) + 0.5);
    return (int)fmin(EXACT + log(count / (EXACT - 0.5)) / log(growth), CP_TAG_BINS - 1);
}

/* The least whole count of a bin. */
static double first_count(int bin)
{
    return bin <= EXACT ? bin : ceil((EXACT - 0.5) * pow(growth, bin - EXACT));
}

double cp_tag_log(int bin)
{
    return log((first_count(bin) + first_count(bin + 1) - 1) / 2 + pseudocount);
}

double cp_tag_count(double log_count)
{
    return fmax(exp(log_count) - pseudocount, 0);
}

double cp_tag_level(int level)
{
    return 5.0 * level / (CP_TAG_LEVELS - 1) - 2.5;
}

/* With even degrees of freedom the distribution function is a short series. */
static double student_below(double t)
{
    const double rest = DEGREES / (DEGREES + t * t);
    double sum = 0, term = 1;
    for (int j = 0; j < DEGREES / 2; j++) {
        sum += term;
        term *= rest * (2 * j + 1) / (2 * j + 2);
    }
    return 0.5 + 0.5 * sum * t / sqrt(DEGREES + t * t);
}

void cp_tag_probabilities(const cp_tag_component *component, int bins, cp_tag_table out)
{
    double below[CP_TAG_LEVELS] = {0};
    for (int b = 0; b < bins; b++) {
        const double edge = log(first_count(b + 1) - 0.5 + pseudocount) - component->centre;
        for (int l = 0; l < CP_TAG_LEVELS; l++) {
            const double t = (edge - component->slope * cp_tag_level(l)) / component->spread;
            const double up_to = b + 1 < bins ? student_below(t) : 1;
            out[b][l] = fmax(up_to - below[l], 0) + 1e-12;
            below[l] = up_to;
        }
    }
}

void cp_tag_update(cp_tag_component *component, int bins, cp_tag_table droplets)
{
    /* Weighted least squares on the residuals. It starts from one imagined droplet that fits the
     * component as it is. */
    const double variance = component->spread * component->spread;
    double count = 1, n = 1, su = 0, sr = 0, suu = 1, sur = 0, srr = variance;
    for (int b = 0; b < bins; b++) {
        const double y = cp_tag_log(b) - component->centre;
        for (int l = 0; l < CP_TAG_LEVELS; l++) {
            const double u = cp_tag_level(l), r = y - component->slope * u;
            const double weight = droplets[b][l] * (DEGREES + 1) / (DEGREES + r * r / variance);
            count += droplets[b][l];
            n += weight;
            su += weight * u;
            sr += weight * r;
            suu += weight * u * u;
            sur += weight * u * r;
            srr += weight * r * r;
        }
    }
    const double uu = suu - su * su / n, ur = sur - su * sr / n, rr = srr - sr * sr / n;
    const double tilt = fmax(ur / uu, -component->slope);
    component->slope += tilt;
    component->centre += (sr - tilt * su) / n;
    component->spread =
        sqrt(fmax((rr - 2 * tilt * ur + tilt * tilt * uu) / count, least_spread * least_spread));
}
