#include "clean/hashtags.h"

#include "base/fastmath.h"
#include "clean/tag_model.h"

#include <math.h>
#include <string.h>

enum { LEVELS = CP_TAG_LEVELS, AMBIENT = 0, STAINED = 1 };

/* The first rounds of EM need only a few hundred cells for each tag. */
enum { ROUGH_ROUNDS = 12, ROUGH_CELLS = 300, FINE_ROUNDS = 4, FINE_CELLS = 20000 };

/* Two things that genotypes show and tag counts cannot, and so enter the calls but not the fit:
 * most droplets that seem negative hold a faintly stained cell, and a faint second tag is often
 * debris and not a second cell. */
static const double truly_unstained = 1.0 / 3, with_debris = 0.1;

typedef struct {
    cp_tag_component part[2];
    double share; /* of the stained cells; 0 once the tag is found unused */
    int bins;
    cp_tag_table log_ambient, odds; /* odds: share * P(count | stained) / P(count | ambient) */
    /* Expected numbers of droplets, from the E step. */
    cp_tag_table droplets[2];
    double stained, alone;
} tag;

typedef struct {
    int64_t cells, tags;
    uint8_t *bin; /* a row for each cell */
    tag *tag;
    double negative, doublet; /* prior shares; doublets within one sample count too */
    double log_prior[LEVELS];
} mixture;

static void bin_chunk(const cp_chunk *chunk, void *context)
{
    const mixture *model = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
            model->bin[(chunk->first + r) * model->tags + x->index[e]] =
                (uint8_t)cp_tag_bin(x->value[e]);
}

typedef struct {
    double count[CP_TAG_BINS], total;
} histogram;

static double quantile(const histogram *of, double share, double otherwise)
{
    double sum = 0;
    for (int b = 0; b < CP_TAG_BINS && of->total > 0; b++)
        if ((sum += of->count[b]) >= share * of->total)
            return cp_tag_log(b);
    return otherwise;
}

/* Counts each droplet as stained by the tag that stands highest above its centre, and as ambient
 * for the others. A lone tag stains the droplets that lie above it. */
static void split_by_top_tag(const mixture *model, histogram (*seen)[2])
{
    double value[CP_TAG_BINS];
    for (int b = 0; b < CP_TAG_BINS; b++)
        value[b] = cp_tag_log(b);
    memset(seen, 0, (size_t)model->tags * sizeof *seen);
    for (int64_t i = 0; i < model->cells; i++) {
        const uint8_t *bin = model->bin + i * model->tags;
        int64_t top = -1;
        double most = 0;
        for (int64_t t = 0; t < model->tags; t++) {
            const double rise = value[bin[t]] - model->tag[t].part[AMBIENT].centre;
            top = rise > most ? t : top;
            most = CP_MAX(most, rise);
        }
        for (int64_t t = 0; t < model->tags; t++) {
            seen[t][t == top].count[bin[t]]++;
            seen[t][t == top].total++;
        }
    }
}

/* The first split measures each tag from its lowest counts, or with `from_zero` from none. */
static void start(cp_arena *arena, mixture *model, bool from_zero)
{
    histogram(*seen)[2] = cp_alloc(arena, model->tags, sizeof *seen);
    for (int64_t i = 0; i < model->cells; i++)
        for (int64_t t = 0; t < model->tags; t++) {
            const int bin = model->bin[i * model->tags + t];
            model->tag[t].bins = CP_MAX(model->tag[t].bins, bin + 1);
            seen[t]->count[bin]++;
            seen[t]->total++;
        }
    const bool lone = model->tags == 1;
    for (int64_t t = 0; t < model->tags; t++) {
        const double low = quantile(seen[t], 0.02, 0), high = quantile(seen[t], 0.98, 0);
        model->tag[t].part[AMBIENT].centre = lone ? (low + high) / 2 : from_zero ? 0 : low;
    }
    for (int round = 0; round < (lone ? 1 : 3); round++) {
        split_by_top_tag(model, seen);
        for (int64_t t = 0; t < model->tags; t++) {
            tag *own = &model->tag[t];
            const double ambient = quantile(&seen[t][AMBIENT], 0.5, cp_tag_log(0));
            const double signal = quantile(&seen[t][STAINED], 0.5, 0), slope = lone ? 0 : 0.2;
            own->part[AMBIENT] = (cp_tag_component){ambient, slope, 0.4};
            own->part[STAINED] = (cp_tag_component){fmax(signal, ambient + 1), slope, 0.8};
            own->share = seen[t][STAINED].total + 1;
        }
    }
    for (int l = 0; l < LEVELS; l++)
        model->log_prior[l] = -cp_tag_level(l) * cp_tag_level(l) / 2;
    model->negative = lone ? 0.5 : 0.05;
    model->doublet = 0.1;
    cp_release(seen);
}

/* Debris of a stained cell gives a droplet any share of that cell's tag, evenly on the log scale.
 * `debris` is the chance of that. */
static void add_debris(const tag *own, double debris, cp_tag_table stained, cp_tag_table ambient)
{
    const cp_tag_component *low = &own->part[AMBIENT];
    const double range = fmax(own->part[STAINED].centre - low->centre, 1);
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
static void tabulate_tag(tag *own, double debris)
{
    cp_tag_probabilities(&own->part[AMBIENT], own->bins, own->log_ambient);
    cp_tag_probabilities(&own->part[STAINED], own->bins, own->odds);
    if (debris > 0)
        add_debris(own, debris * own->share, own->odds, own->log_ambient);
    const int signal = cp_tag_bin(cp_tag_count(own->part[STAINED].centre));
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

static void tabulate(const mixture *model, double debris)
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

CP_INLINE double singlet_prior(const mixture *model, const tag *own)
{
    return 1 - model->negative - model->doublet * (1 - own->share);
}

CP_INLINE void infer(const mixture *model, const uint8_t *bin, posterior *out)
{
    double log_weight[LEVELS], singlets[LEVELS] = {0}, pairs[LEVELS] = {0}, odds[LEVELS] = {0};
    memcpy(log_weight, model->log_prior, sizeof log_weight);
    for (int64_t t = 0; t < model->tags; t++) {
        const tag *own = &model->tag[t];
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

CP_INLINE double stained_alone(const mixture *model, const tag *own, int bin, const posterior *of)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int l = 0; l < LEVELS; l++)
        sum += of->weight[l] * own->odds[bin][l];
    return sum * singlet_prior(model, own);
}

/* Adds one droplet to the tags' expected numbers. */
CP_VECTORISED static void expect(const mixture *model, const uint8_t *bin, posterior *of)
{
    infer(model, bin, of);
    for (int64_t t = 0; t < model->tags; t++) {
        tag *own = &model->tag[t];
        const double prior = singlet_prior(model, own);
#pragma omp simd
        for (int l = 0; l < LEVELS; l++) {
            const double odds = own->odds[bin[t]][l], others = of->odds[l] - odds;
            const double stained = of->weight[l] * odds * (prior + 2 * model->doublet * others);
            own->droplets[STAINED][bin[t]][l] += stained;
            own->droplets[AMBIENT][bin[t]][l] += CP_MAX(of->level[l] - stained, 0);
        }
        own->alone += stained_alone(model, own, bin[t], of);
    }
}

/* One round of EM, on at most `most` evenly spaced cells. */
static void improve(mixture *model, int64_t most)
{
    const int64_t fitted = CP_MIN(model->cells, most);
    double negatives = 1, doublets = 1, same_sample = 0;
    tabulate(model, 0);
    for (tag *own = model->tag; own < model->tag + model->tags; own++) {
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
    for (tag *own = model->tag; own < model->tag + model->tags; own++) {
        for (int b = 0; b < own->bins; b++)
            for (int l = 0; l < LEVELS; l++)
                own->stained += own->droplets[STAINED][b][l];
        own->share = own->share > 0 ? own->stained + 1e-3 : 0;
        for (int part = AMBIENT; part <= STAINED; part++) {
            cp_tag_update(&own->part[part], own->bins, own->droplets[part]);
            own->part[part].slope *= model->tags > 1;
        }
    }
    model->negative = negatives / (double)(fitted + 3);
    model->doublet = fmin(doublets / (double)(fitted + 3) / fmax(1 - same_sample, 1e-3),
                          0.6 * (1 - model->negative));
}

/* The distance between the components, in their standard deviations (Ashman's D). */
static double separation(const tag *own)
{
    const cp_tag_component *ambient = &own->part[AMBIENT], *stained = &own->part[STAINED];
    return (stained->centre - ambient->centre) * M_SQRT2 / hypot(ambient->spread, stained->spread);
}

/* Of a tag that stains nothing, the upper component either sinks into the ambient one, or takes
 * stray high counts. Those fall on the other samples' cells, and so are seldom alone. */
static void retire_unused(const mixture *model)
{
    double alone = 0, stained = 0;
    for (const tag *own = model->tag; own < model->tag + model->tags; own++) {
        alone += own->alone;
        stained += own->stained;
    }
    for (tag *own = model->tag; own < model->tag + model->tags; own++) {
        const double rise = own->part[STAINED].centre - own->part[AMBIENT].centre;
        if (separation(own) < (model->tags > 1 ? 1.5 : 2) || rise < M_LN2 || own->alone < 2 ||
            own->alone * stained < own->stained * alone / 3)
            own->share = 0;
    }
}

/* Returns the number of tags in use. */
static int64_t fit(cp_arena *arena, mixture *model, bool from_zero)
{
    start(arena, model, from_zero);
    for (int round = 0; round < ROUGH_ROUNDS; round++)
        improve(model, CP_MIN(ROUGH_CELLS * CP_MAX(model->tags, 8), FINE_CELLS));
    for (int round = 0; round < FINE_ROUNDS; round++) {
        improve(model, FINE_CELLS);
        if (round % 2)
            retire_unused(model);
    }
    int64_t used = 0;
    for (int64_t t = 0; t < model->tags; t++)
        used += model->tag[t].share > 0;
    return used;
}

CP_VECTORISED static int32_t call(const mixture *model, const uint8_t *bin, double *probability)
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

static cp_tag_summary summarise(const tag *own)
{
    const double ambient = cp_tag_count(own->part[AMBIENT].centre);
    if (own->share == 0)
        return (cp_tag_summary){CP_TAG_UNUSED, ambient, NAN};
    return (cp_tag_summary){separation(own) < 3 ? CP_TAG_WEAK : CP_TAG_OK, ambient,
                            cp_tag_count(own->part[STAINED].centre)};
}

cp_status cp_call_hashtags(cp_arena *arena, const cp_rows *counts, cp_hashtag_calls *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    mixture model = {.cells = counts->rows,
                     .tags = counts->cols,
                     .bin = CP_NEW(scratch, uint8_t, counts->rows * counts->cols),
                     .tag = CP_NEW(scratch, tag, counts->cols)};
    CP_TRY(cp_rows_each(counts, bin_chunk, &model));
    /* The cells of a single sample show their tag only by its height above the others. */
    if (fit(scratch, &model, false) < 2 && model.tags > 1)
        fit(scratch, &model, true);
    if (model.tags > 1)
        model.negative *= truly_unstained;
    tabulate(&model, model.tags > 1 ? with_debris : 0);

    *out =
        (cp_hashtag_calls){CP_RAW(arena, int32_t, model.cells), CP_RAW(arena, double, model.cells),
                           CP_RAW(arena, cp_tag_summary, model.tags)};
#pragma omp parallel for
    for (int64_t i = 0; i < model.cells; i++)
        out->call[i] = call(&model, model.bin + i * model.tags, &out->probability[i]);
    for (int64_t t = 0; t < model.tags; t++)
        out->tag[t] = summarise(&model.tag[t]);
    cp_arena_free(scratch);
    return CP_OK;
}
