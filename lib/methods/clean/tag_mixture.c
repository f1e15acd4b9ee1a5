#include "clean/tag_mixture.h"

#include "base/fastmath.h"

#include <math.h>
#include <string.h>

enum { LEVELS = CP_TAG_LEVELS };

/* Debris of a stained cell gives a droplet any share of that cell's tag, evenly on the log scale.
 * `debris` is the chance of that. */
static void add_debris(const cp_tag_fit *own, double debris, cp_tag_table stained,
                       cp_tag_table ambient)
{
    const cp_tag_component *low = &own->part[CP_AMBIENT];
    const double range = fmax(own->part[CP_STAINED].centre - low->centre, 1);
    double above[LEVELS] = {0};
    for (int b = own->bins - 1; b >= 0; b--) {
        const double value = cp_tag_log(b), width = cp_tag_log(b + 1) - value;
        for (int l = 0; l < LEVELS; l++) {
            if (value > low->centre + low->slope * cp_tag_level(l))
                ambient[b][l] += debris * (above[l] + stained[b][l] / 2) * width / range;
            above[l] += stained[b][l];
        }
    }
}

/* The tails of the two components cross again far from both. A higher count must never speak less
 * for a stain, so the odds are made to rise throughout. */
static void tabulate_tag(cp_tag_fit *own, double debris)
{
    cp_tag_probabilities(&own->part[CP_AMBIENT], own->bins, own->log_ambient);
    cp_tag_probabilities(&own->part[CP_STAINED], own->bins, own->odds);
    if (debris > 0)
        add_debris(own, debris * own->share, own->odds, own->log_ambient);
    const int signal = cp_tag_bin(cp_tag_count(own->part[CP_STAINED].centre));
    for (int l = 0; l < LEVELS; l++) {
        int lowest = 0;
        for (int b = 0; b < own->bins; b++) {
            own->odds[b][l] *= own->share / own->log_ambient[b][l];
            own->log_ambient[b][l] = log(own->log_ambient[b][l]);
            lowest = b < signal && own->odds[b][l] < own->odds[lowest][l] ? b : lowest;
        }
        for (int b = 0; b < own->bins; b++)
            own->odds[b][l] =
                b <= lowest ? own->odds[lowest][l] : fmax(own->odds[b][l], own->odds[b - 1][l]);
    }
}

void cp_tabulate_tags(const cp_tag_mixture *model, double debris)
{
    double sum = 0;
    for (int64_t t = 0; t < model->tags; t++)
        sum += model->tag[t].share;
    for (int64_t t = 0; t < model->tags; t++) {
        model->tag[t].share /= sum > 0 ? sum : 1;
        tabulate_tag(&model->tag[t], debris);
    }
}

/* One droplet's posterior. At level l it is negative with probability weight[l] times the prior,
 * and stained by tag t alone with weight[l] odds[t][l] singlet_prior(t). */
typedef struct {
    double weight[LEVELS], odds[LEVELS] /* summed over the tags */, level[LEVELS];
    double negative, doublet;
} posterior;

CP_INLINE double singlet_prior(const cp_tag_mixture *model, const cp_tag_fit *own)
{
    return 1 - model->negative - model->doublet * (1 - own->share);
}

CP_INLINE void infer(const cp_tag_mixture *model, const uint8_t *bin, posterior *out)
{
    double log_weight[LEVELS], singlets[LEVELS] = {0}, pairs[LEVELS] = {0}, odds[LEVELS] = {0};
    memcpy(log_weight, model->log_prior, sizeof log_weight);
    for (int64_t t = 0; t < model->tags; t++) {
        const cp_tag_fit *own = &model->tag[t];
        const double prior = singlet_prior(model, own);
#pragma omp simd
        for (int l = 0; l < LEVELS; l++) {
            log_weight[l] += own->log_ambient[bin[t]][l];
            singlets[l] += prior * own->odds[bin[t]][l];
            pairs[l] += 2 * model->doublet * odds[l] * own->odds[bin[t]][l];
            odds[l] += own->odds[bin[t]][l];
        }
    }
    double most = -INFINITY, sum = 0;
    for (int l = 0; l < LEVELS; l++)
        most = CP_MAX(most, log_weight[l]);
#pragma omp simd
    for (int l = 0; l < LEVELS; l++) {
        out->weight[l] = cp_expf((float)(log_weight[l] - most));
        out->level[l] = out->weight[l] * (model->negative + singlets[l] + pairs[l]);
    }
    for (int l = 0; l < LEVELS; l++)
        sum += out->level[l];
    out->negative = out->doublet = 0;
    for (int l = 0; l < LEVELS; l++) {
        out->odds[l] = odds[l];
        out->level[l] *= 1 / sum;
        out->weight[l] *= 1 / sum;
        out->negative += out->weight[l] * model->negative;
        out->doublet += out->weight[l] * pairs[l];
    }
}

CP_INLINE double stained_alone(const cp_tag_mixture *model, const cp_tag_fit *own, int bin,
                               const posterior *of)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int l = 0; l < LEVELS; l++)
        sum += of->weight[l] * own->odds[bin][l];
    return sum * singlet_prior(model, own);
}

/* Adds one droplet to the tags' expected numbers. */
CP_VECTORISED static void expect(const cp_tag_mixture *model, const uint8_t *bin, posterior *of)
{
    infer(model, bin, of);
    for (int64_t t = 0; t < model->tags; t++) {
        cp_tag_fit *own = &model->tag[t];
        const double prior = singlet_prior(model, own);
#pragma omp simd
        for (int l = 0; l < LEVELS; l++) {
            const double odds = own->odds[bin[t]][l], others = of->odds[l] - odds;
            const double stained = of->weight[l] * odds * (prior + 2 * model->doublet * others);
            own->droplets[CP_STAINED][bin[t]][l] += stained;
            own->droplets[CP_AMBIENT][bin[t]][l] += CP_MAX(of->level[l] - stained, 0);
        }
        own->alone += stained_alone(model, own, bin[t], of);
    }
}

void cp_improve_tags(cp_tag_mixture *model, int64_t most)
{
    const int64_t fitted = CP_MIN(model->cells, most);
    double negatives = 1, doublets = 1, same_sample = 0;
    cp_tabulate_tags(model, 0);
    for (cp_tag_fit *own = model->tag; own < model->tag + model->tags; own++) {
        memset(own->droplets, 0, sizeof own->droplets);
        own->stained = own->alone = 0;
        same_sample += own->share * own->share;
    }
    for (int64_t n = 0; n < fitted; n++) {
        posterior of;
        expect(model, model->bin + n * model->cells / fitted * model->tags, &of);
        negatives += of.negative;
        doublets += of.doublet;
    }
    for (cp_tag_fit *own = model->tag; own < model->tag + model->tags; own++) {
        for (int b = 0; b < own->bins; b++)
            for (int l = 0; l < LEVELS; l++)
                own->stained += own->droplets[CP_STAINED][b][l];
        own->share = own->share > 0 ? own->stained + 1e-3 : 0;
        for (int part = CP_AMBIENT; part <= CP_STAINED; part++) {
            cp_tag_update(&own->part[part], own->bins, own->droplets[part]);
            own->part[part].slope *= model->tags > 1;
        }
    }
    model->negative = negatives / (double)(fitted + 3);
    model->doublet = fmin(doublets / (double)(fitted + 3) / fmax(1 - same_sample, 1e-3),
                          0.6 * (1 - model->negative));
}

CP_VECTORISED static int32_t call(const cp_tag_mixture *model, const uint8_t *bin,
                                  double *probability)
{
    posterior of;
    infer(model, bin, &of);
    int32_t best = (int32_t)model->tags + (of.negative >= of.doublet);
    *probability = fmax(of.negative, of.doublet);
    for (int32_t t = 0; t < model->tags; t++) {
        const double alone = stained_alone(model, &model->tag[t], bin[t], &of);
        best = alone > *probability ? t : best;
        *probability = fmax(*probability, alone);
    }
    return best;
}

int32_t cp_likeliest_tag(const cp_tag_mixture *model, const uint8_t *bin, double *probability)
{
    return call(model, bin, probability);
}
