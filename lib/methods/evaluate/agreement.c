#include "evaluate/agreement.h"

#include "stats/special.h"

#include <math.h>

static double pairs_among(int64_t count)
{
    return (double)count * (double)(count - 1) / 2;
}

static double pairs_within(const cp_labels *groups)
{
    double pairs = 0;
    for (int32_t g = 0; g < groups->levels; g++)
        pairs += pairs_among(groups->size[g]);
    return pairs;
}

static double entropy(const cp_labels *groups)
{
    double sum = 0;
    for (int32_t g = 0; g < groups->levels; g++) {
        const double share = (double)groups->size[g] / (double)groups->count;
        sum -= share * log(share);
    }
    return sum;
}

/* What `both` items, of a label of a and a cluster of b, add to the mutual information. */
static double information(int64_t both, int64_t a, int64_t b, int64_t n)
{
    return (double)both / (double)n * log((double)n * (double)both / ((double)a * (double)b));
}

/* The contingency table is made a row at a time, and never held. */
cp_agreement cp_agree(cp_arena *arena, const cp_labels *labels, const cp_labels *clusters)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t n = labels->count;
    const cp_members members = cp_group_members(scratch, labels->code, n, labels->levels);
    int64_t *row = CP_NEW(scratch, int64_t, clusters->levels);
    int64_t *commonest = CP_NEW(scratch, int64_t, clusters->levels);
    cp_agreement out = {.f1 = CP_NEW(arena, double, labels->levels)};
    double together = 0, mutual = 0;
    for (int32_t l = 0; l < labels->levels; l++) {
        for (int64_t m = members.start[l]; m < members.start[l + 1]; m++)
            row[clusters->code[members.item[m]]]++;
        for (int32_t c = 0; c < clusters->levels; c++) {
            if (row[c] == 0)
                continue;
            const int64_t a = labels->size[l], b = clusters->size[c];
            together += pairs_among(row[c]);
            mutual += information(row[c], a, b, n);
            commonest[c] = CP_MAX(commonest[c], row[c]);
            out.f1[l] = fmax(out.f1[l], 2 * (double)row[c] / (double)(a + b));
            row[c] = 0;
        }
    }
    for (int32_t c = 0; c < clusters->levels; c++)
        out.purity += (double)commonest[c];
    out.purity /= (double)n;
    cp_arena_free(scratch);

    const double p = pairs_within(labels), q = pairs_within(clusters);
    if (together == p && together == q) {
        out.nmi = out.ari = out.jaccard = 1;
        return out;
    }
    const double chance = p * (q / pairs_among(n));
    out.nmi = fmax(mutual, 0) / ((entropy(labels) + entropy(clusters)) / 2);
    out.ari = (together - chance) / ((p + q) / 2 - chance);
    out.jaccard = together / (p + q - together);
    return out;
}

/* The mean of `information` over a hypergeometric overlap. lf[x] is ln x!. */
static double expected_information(int64_t a, int64_t b, int64_t n, const double *lf)
{
    const double margins = lf[a] + lf[b] + lf[n - a] + lf[n - b] - lf[n];
    double sum = 0;
    for (int64_t x = CP_MAX(1, a + b - n); x <= CP_MIN(a, b); x++) {
        const double log_chance = margins - lf[x] - lf[a - x] - lf[b - x] - lf[n - a - b + x];
        if (log_chance > -50)
            sum += information(x, a, b, n) * exp(log_chance);
    }
    return sum;
}

double cp_adjusted_mutual_information(cp_arena *arena, const cp_labels *labels,
                                      const cp_labels *clusters)
{
    const double nmi = cp_agree(arena, labels, clusters).nmi;
    if (nmi == 1)
        return 1;
    const int64_t n = labels->count;
    double *log_factorial = CP_RAW(arena, double, n + 1), chance = 0;
    for (int64_t x = 0; x <= n; x++)
        log_factorial[x] = cp_log_gamma((double)x + 1);
    for (int32_t l = 0; l < labels->levels; l++)
        for (int32_t c = 0; c < clusters->levels; c++)
            chance += expected_information(labels->size[l], clusters->size[c], n, log_factorial);
    cp_release(log_factorial);
    chance /= (entropy(labels) + entropy(clusters)) / 2;
    return (nmi - chance) / (1 - chance);
}
