#include "clean/hashtags.h"

#include "clean/tag_mixture.h"

#include <math.h>
#include <string.h>

/* The first rounds of EM need only a few hundred cells for each tag. */
enum { ROUGH_ROUNDS = 12, ROUGH_CELLS = 300, FINE_ROUNDS = 4, FINE_CELLS = 20000 };

/* Two things that genotypes show and tag counts cannot, and so enter the calls but not the fit:
 * most droplets that seem negative hold a faintly stained cell, and a faint second tag is often
 * debris and not a second cell. */
static const double truly_unstained = 1.0 / 3, with_debris = 0.1;

static void bin_chunk(const cp_chunk *chunk, void *context)
{
    const cp_tag_mixture *model = context;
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
static void split_by_top_tag(const cp_tag_mixture *model, histogram (*seen)[2])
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
            const double rise = value[bin[t]] - model->tag[t].part[CP_AMBIENT].centre;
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
static void start(cp_arena *arena, cp_tag_mixture *model, bool from_zero)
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
        model->tag[t].part[CP_AMBIENT].centre = lone ? (low + high) / 2 : from_zero ? 0 : low;
    }
    for (int round = 0; round < (lone ? 1 : 3); round++) {
        split_by_top_tag(model, seen);
        for (int64_t t = 0; t < model->tags; t++) {
            cp_tag_fit *own = &model->tag[t];
            const double ambient = quantile(&seen[t][CP_AMBIENT], 0.5, cp_tag_log(0));
            const double signal = quantile(&seen[t][CP_STAINED], 0.5, 0), slope = lone ? 0 : 0.2;
            own->part[CP_AMBIENT] = (cp_tag_component){ambient, slope, 0.4};
            own->part[CP_STAINED] = (cp_tag_component){fmax(signal, ambient + 1), slope, 0.8};
            own->share = seen[t][CP_STAINED].total + 1;
        }
    }
    for (int l = 0; l < CP_TAG_LEVELS; l++)
        model->log_prior[l] = -cp_tag_level(l) * cp_tag_level(l) / 2;
    model->negative = lone ? 0.5 : 0.05;
    model->doublet = 0.1;
    cp_release(seen);
}

/* The distance between the components, in their standard deviations (Ashman's D). */
static double separation(const cp_tag_fit *own)
{
    const cp_tag_component *ambient = &own->part[CP_AMBIENT], *stained = &own->part[CP_STAINED];
    return (stained->centre - ambient->centre) * M_SQRT2 / hypot(ambient->spread, stained->spread);
}

/* Of a tag that stains nothing, the upper component either sinks into the ambient one, or takes
 * stray high counts. Those fall on the other samples' cells, and so are seldom alone. */
static void retire_unused(const cp_tag_mixture *model)
{
    double alone = 0, stained = 0;
    for (const cp_tag_fit *own = model->tag; own < model->tag + model->tags; own++) {
        alone += own->alone;
        stained += own->stained;
    }
    for (cp_tag_fit *own = model->tag; own < model->tag + model->tags; own++) {
        const double rise = own->part[CP_STAINED].centre - own->part[CP_AMBIENT].centre;
        if (separation(own) < (model->tags > 1 ? 1.5 : 2) || rise < M_LN2 || own->alone < 2 ||
            own->alone * stained < own->stained * alone / 3)
            own->share = 0;
    }
}

/* Returns the number of tags in use. */
static int64_t fit(cp_arena *arena, cp_tag_mixture *model, bool from_zero)
{
    start(arena, model, from_zero);
    for (int round = 0; round < ROUGH_ROUNDS; round++)
        cp_improve_tags(model, CP_MIN(ROUGH_CELLS * CP_MAX(model->tags, 8), FINE_CELLS));
    for (int round = 0; round < FINE_ROUNDS; round++) {
        cp_improve_tags(model, FINE_CELLS);
        if (round % 2)
            retire_unused(model);
    }
    int64_t used = 0;
    for (int64_t t = 0; t < model->tags; t++)
        used += model->tag[t].share > 0;
    return used;
}

static cp_tag_summary summarise(const cp_tag_fit *own)
{
    const double ambient = cp_tag_count(own->part[CP_AMBIENT].centre);
    if (own->share == 0)
        return (cp_tag_summary){CP_TAG_UNUSED, ambient, NAN};
    return (cp_tag_summary){separation(own) < 3 ? CP_TAG_WEAK : CP_TAG_OK, ambient,
                            cp_tag_count(own->part[CP_STAINED].centre)};
}

cp_status cp_call_hashtags(cp_arena *arena, const cp_rows *counts, cp_hashtag_calls *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_tag_mixture model = {.cells = counts->rows,
                            .tags = counts->cols,
                            .bin = CP_NEW(scratch, uint8_t, counts->rows * counts->cols),
                            .tag = CP_NEW(scratch, cp_tag_fit, counts->cols)};
    CP_TRY(cp_rows_each(counts, bin_chunk, &model));
    /* The cells of a single sample show their tag only by its height above the others. */
    if (fit(scratch, &model, false) < 2 && model.tags > 1)
        fit(scratch, &model, true);
    if (model.tags > 1)
        model.negative *= truly_unstained;
    cp_tabulate_tags(&model, model.tags > 1 ? with_debris : 0);

    *out =
        (cp_hashtag_calls){CP_RAW(arena, int32_t, model.cells), CP_RAW(arena, double, model.cells),
                           CP_RAW(arena, cp_tag_summary, model.tags)};
#pragma omp parallel for
    for (int64_t i = 0; i < model.cells; i++)
        out->call[i] = cp_likeliest_tag(&model, model.bin + i * model.tags, &out->probability[i]);
    for (int64_t t = 0; t < model.tags; t++)
        out->tag[t] = summarise(&model.tag[t]);
    cp_arena_free(scratch);
    return CP_OK;
}
