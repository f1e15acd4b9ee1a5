#include "clean/ambient_null.h"

#include "base/fastmath.h"
#include "stats/special.h"

#include <math.h>

enum { LANES = 16 };

/* Walker's alias table: a slot gives its own gene with chance `own`, and otherwise `other`. */
typedef struct {
    float own;
    int32_t other;
} alias_slot;

static alias_slot *alias_table(cp_arena *arena, const double *share, int32_t genes)
{
    alias_slot *slot = CP_RAW(arena, alias_slot, genes);
    double *height = CP_RAW(arena, double, genes);
    int32_t *work = CP_RAW(arena, int32_t, genes), shorts = 0, first_tall = genes;
    for (int32_t g = 0; g < genes; g++) {
        height[g] = share[g] * genes;
        slot[g] = (alias_slot){1, g};
        work[height[g] < 1 ? shorts++ : --first_tall] = g;
    }
    while (shorts > 0 && first_tall < genes) {
        const int32_t low = work[--shorts], tall = work[first_tall];
        slot[low] = (alias_slot){(float)height[low], tall};
        height[tall] -= 1 - height[low];
        if (height[tall] < 1)
            work[shorts++] = work[first_tall++];
    }
    return slot;
}

typedef struct {
    float weight, count; /* alpha share, and the molecules so far */
} urn_gene;

typedef struct {
    const alias_slot *slot;
    int32_t genes;
    int64_t most;
    double alpha;
    urn_gene *gene;
    int32_t *drawn;
    float *gain;
} urn;

/* Polya's urn: a molecule is new with chance alpha / (alpha + n), and else repeats an earlier one.
 * Sets gain[n] to the change that molecule n makes to the log likelihood. */
CP_VECTORISED static void grow_droplet(const urn *from, cp_random random)
{
    for (int64_t n = 0; n < from->most; n++) {
        const uint64_t bits = cp_random_bits(&random);
        const double place = (double)(uint32_t)bits * 0x1p-32 * (from->alpha + (double)n);
        if (place < (double)n) {
            from->drawn[n] = from->drawn[(int64_t)place];
        } else {
            const uint64_t spot = (bits >> 32) * (uint64_t)from->genes;
            const alias_slot slot = from->slot[spot >> 32];
            const bool own = place - (double)n < slot.own * from->alpha;
            from->drawn[n] = own ? (int32_t)(spot >> 32) : slot.other;
        }
    }
    for (int64_t n = 0; n < from->most; n++) {
        urn_gene *gene = &from->gene[from->drawn[n]];
        from->gain[n] = (gene->weight + gene->count) / (gene->count + 1);
        gene->count++;
    }
    for (int64_t n = 0; n < from->most; n++)
        from->gene[from->drawn[n]].count = 0;
    for (int64_t n = 0; n < from->most; n++)
        from->gain[n] = cp_logf(from->gain[n]);
}

typedef struct {
    double first, second, third;
} power_sums;

static void run_lane(cp_arena *arena, urn own, const cp_ambient *ambient, int droplets,
                     cp_random random, power_sums *sums)
{
    cp_arena *scratch = cp_arena_new(arena);
    own.gene = CP_NEW(scratch, urn_gene, own.genes);
    own.drawn = CP_RAW(scratch, int32_t, own.most);
    own.gain = CP_RAW(scratch, float, own.most);
    for (int32_t g = 0; g < own.genes; g++)
        own.gene[g].weight = (float)fmax(ambient->alpha * ambient->share[g], 1e-30);
    for (int d = 0; d < droplets; d++) {
        grow_droplet(&own, cp_random_fork(&random, (uint64_t)d));
        double likelihood = 0;
        for (int64_t n = 0; n < own.most; n++) {
            likelihood += own.gain[n];
            sums[n].first += likelihood;
            sums[n].second += likelihood * likelihood;
            sums[n].third += likelihood * likelihood * likelihood;
        }
    }
    cp_arena_free(scratch);
}

cp_null_moments *cp_simulate_empties(cp_arena *arena, const cp_ambient *ambient, int64_t most,
                                     int droplets, cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int32_t genes = (int32_t)ambient->genes, each = (droplets + LANES - 1) / LANES;
    const urn shared = {.slot = alias_table(scratch, ambient->share, genes),
                        .genes = genes,
                        .most = most,
                        .alpha = ambient->alpha};
    power_sums *all = CP_NEW(scratch, power_sums, most);
#pragma omp parallel for ordered schedule(static, 1)
    for (int lane = 0; lane < LANES; lane++) {
        power_sums *sums = CP_NEW(scratch, power_sums, most);
        run_lane(scratch, shared, ambient, each, cp_random_fork(&random, (uint64_t)lane), sums);
#pragma omp ordered
        for (int64_t n = 0; n < most; n++) {
            all[n].first += sums[n].first;
            all[n].second += sums[n].second;
            all[n].third += sums[n].third;
        }
        cp_release(sums);
    }

    cp_null_moments *null = CP_NEW(arena, cp_null_moments, most + 1);
    const double count = (double)each * LANES;
    for (int64_t n = 0; n < most; n++) {
        const double mean = all[n].first / count;
        const double variance = fmax(all[n].second / count - mean * mean, 1e-4);
        const double third = all[n].third / count - mean * (3 * variance + mean * mean);
        null[n + 1] = (cp_null_moments){mean, sqrt(variance), third / pow(variance, 1.5)};
    }
    cp_arena_free(scratch);
    return null;
}

double cp_ambient_likelihood(const cp_ambient *ambient, const cp_sparse *counts, int64_t row)
{
    double sum = 0, product = 1;
    for (int64_t e = counts->start[row]; e < counts->start[row + 1]; e++) {
        const double weight = ambient->alpha * ambient->share[counts->index[e]];
        for (int k = 0; k < (int)counts->value[e]; k++) {
            product *= (weight + k) / (k + 1);
            if (product < 1e-200 || product > 1e200) {
                sum += log(product);
                product = 1;
            }
        }
    }
    return sum + log(product);
}

double cp_null_p_value(const cp_null_moments *null, double likelihood)
{
    /* A lower tail that is lighter than the normal's is taken as nearly normal, to be safe. */
    const double skewness = fmax(-null->skewness, 0.05), shape = 4 / (skewness * skewness);
    const double x = shape + sqrt(shape) * (null->mean - likelihood) / null->deviation;
    return x > 0 ? cp_upper_gamma(shape, x) : 1;
}
