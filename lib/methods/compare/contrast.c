#include "compare/contrast.h"

#include "base/order.h"

/* A fit's time grows as the square of its terms. The column with the most levels is free. */
enum { MOST_TERMS = 100 };

int32_t *cp_contrast_samples(cp_arena *arena, const cp_study *study, const cp_contrast *contrast)
{
    int32_t *sample = CP_COPY(arena, int32_t, study->samples.code, study->clusters.count);
    for (int64_t i = 0; i < study->clusters.count; i++)
        sample[i] = sample[i] >= 0 && contrast->side[sample[i]] >= 0 ? sample[i] : -1;
    return sample;
}

cp_contrast cp_contrast_levels(cp_arena *arena, const cp_study *study, int32_t reference,
                               int32_t other)
{
    const char **name = study->condition.labels.name;
    const cp_contrast contrast = {cp_format(arena, "%s vs %s", name[other], name[reference]),
                                  {name[reference], name[other]},
                                  CP_NEW(arena, int, study->samples.groups),
                                  CP_NEW(arena, double, study->samples.groups),
                                  false};
    for (int32_t s = 0; s < study->samples.groups; s++) {
        const int32_t level = cp_level_in(study, &study->condition, s);
        contrast.value[s] = contrast.side[s] = level == reference ? 0 : level == other ? 1 : -1;
    }
    return contrast;
}

cp_contrast cp_contrast_slope(cp_arena *arena, const cp_study *study)
{
    const int32_t samples = study->samples.groups;
    const cp_study_column *by = &study->condition;
    double *value = CP_NEW(arena, double, samples);
    for (int32_t s = 0; s < samples; s++)
        value[s] = by->number[cp_level_in(study, by, s)];
    double *sorted = CP_COPY(arena, double, value, samples);
    cp_sort(sorted, samples);
    int32_t middle = (samples - 1) / 2;
    while (middle > 0 && sorted[middle] == sorted[samples - 1])
        middle--;
    int *side = CP_NEW(arena, int, samples);
    for (int32_t s = 0; s < samples; s++)
        side[s] = value[s] > sorted[middle];
    return (cp_contrast){cp_format(arena, "per unit of %s", by->name),
                         {cp_format(arena, "%s <= %g", by->name, sorted[middle]),
                          cp_format(arena, "%s > %g", by->name, sorted[middle])},
                         side,
                         value,
                         false};
}

/* `size` may be NULL, for all samples. */
static int32_t choose_samples(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                              const double *size, int32_t **chosen)
{
    const int32_t samples = study->samples.groups;
    int32_t *held = CP_NEW(arena, int32_t, study->source.labels.levels), usable = 0, count = 0;
    *chosen = CP_NEW(arena, int32_t, samples);
    for (int32_t s = 0; s < samples; s++)
        if (contrast->side[s] >= 0 && (!size || size[s] > 0)) {
            (*chosen)[usable++] = s;
            held[cp_level_in(study, &study->source, s)]++;
        }
    for (int32_t i = 0; i < usable; i++)
        if (!contrast->paired || held[cp_level_in(study, &study->source, (*chosen)[i])] > 1)
            (*chosen)[count++] = (*chosen)[i];
    return count;
}

int32_t cp_count_samples(const cp_study *study, const cp_contrast *contrast)
{
    int32_t count = 0;
    for (int32_t s = 0; s < study->samples.groups; s++)
        count += contrast->side[s] >= 0;
    return count;
}

int32_t cp_count_paired(cp_arena *arena, const cp_study *study, const cp_contrast *contrast)
{
    cp_contrast paired = *contrast;
    int32_t *chosen;
    paired.paired = true;
    return choose_samples(arena, study, &paired, NULL, &chosen);
}

/* The pairs, or else the categorical covariate with the most levels; NULL if there is neither. */
static const cp_study_column *blocking_column(const cp_study *study, const cp_contrast *contrast)
{
    const cp_study_column *best = NULL;
    for (int64_t i = 0; i < study->covariates; i++) {
        const cp_study_column *c = &study->covariate[i];
        if (!c->number && (!best || c->labels.levels > best->labels.levels))
            best = c;
    }
    return contrast->paired ? &study->source : best;
}

static int32_t terms_for(const cp_study_column *covariate, const cp_study_column *blocks)
{
    return covariate == blocks ? 0 : covariate->number ? 1 : covariate->labels.levels - 1;
}

static int32_t count_terms(const cp_study *study, const cp_study_column *blocks)
{
    int32_t terms = 1;
    for (int64_t c = 0; c < study->covariates; c++)
        terms += terms_for(&study->covariate[c], blocks);
    return terms;
}

static void fill_terms(const cp_study *study, const cp_contrast *contrast,
                       const cp_study_column *blocks, const int32_t *chosen, cp_design *d)
{
    double *next = d->term;
    for (int64_t i = 0; i < study->covariates; i++) {
        const cp_study_column *c = &study->covariate[i];
        for (int32_t t = 0; t < terms_for(c, blocks); t++)
            for (int32_t s = 0; s < d->samples; s++) {
                const int32_t level = cp_level_in(study, c, chosen[s]);
                *next++ = c->number ? c->number[level] : level == t;
            }
    }
    for (int32_t s = 0; s < d->samples; s++)
        *next++ = contrast->value[chosen[s]];
}

cp_design cp_design_of(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                       const double *size, int32_t **chosen)
{
    const cp_study_column *blocks = blocking_column(study, contrast);
    const int64_t samples = choose_samples(arena, study, contrast, size, chosen);
    const int32_t terms = count_terms(study, blocks);
    cp_design d = {.samples = (int32_t)samples,
                   .side = CP_NEW(arena, int32_t, samples),
                   .block = CP_NEW(arena, int32_t, samples),
                   .size = CP_NEW(arena, double, samples),
                   .terms = terms,
                   .term = CP_NEW(arena, double, (terms * samples))};
    int32_t *ordinal = CP_NEW(arena, int32_t, blocks ? blocks->labels.levels : 1);
    for (int32_t s = 0; s < samples; s++) {
        int32_t *own = &ordinal[blocks ? cp_level_in(study, blocks, (*chosen)[s]) : 0];
        *own = *own ? *own : ++d.blocks;
        d.block[s] = *own - 1;
        d.side[s] = contrast->side[(*chosen)[s]];
        d.size[s] = size ? size[(*chosen)[s]] : 1;
    }
    fill_terms(study, contrast, blocks, *chosen, &d);
    return cp_reduce_design(arena, &d) ? d : (cp_design){0};
}

/* Whether `count` covariates from `first` on leave nothing of the condition. */
static bool confounds(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                      int64_t first, int64_t count)
{
    cp_study part = *study;
    int32_t *chosen;
    part.covariate = count ? study->covariate + first : NULL;
    part.covariates = count;
    return cp_design_of(arena, &part, contrast, NULL, &chosen).samples == 0;
}

cp_status cp_check_contrast(cp_arena *arena, const cp_study *study, const cp_contrast *contrast)
{
    const int32_t terms = count_terms(study, blocking_column(study, contrast)) - 1;
    if (terms > MOST_TERMS)
        return cp_fail("the covariates make %d terms, and the limit is %d", terms, MOST_TERMS);
    if (confounds(arena, study, contrast, 0, 0))
        return contrast->paired
                   ? cp_fail("nothing to pair: no %s has cells in both \"%s\" and \"%s\"",
                             study->source.name, contrast->side_name[0], contrast->side_name[1])
                   : cp_fail("the samples all have one %s", study->condition.name);
    if (!confounds(arena, study, contrast, 0, study->covariates))
        return CP_OK;
    cp_words all = {0}, alone = {0};
    for (int64_t c = 0; c < study->covariates; c++) {
        cp_words_add(arena, &all, study->covariate[c].name);
        if (confounds(arena, study, contrast, c, 1))
            cp_words_add(arena, &alone, study->covariate[c].name);
    }
    return cp_fail("%s (%s) is confounded with %s%s, so no test can tell their effects apart",
                   study->condition.name, contrast->name,
                   cp_words_summary(arena, alone.count ? &alone : &all, 8),
                   alone.count ? "" : " together");
}
