#include "mixture/source_weight.h"

#include "mixture/density.h"
#include "mixture/sufficient_stats.h"

static const double LEVEL[] = {1, 0.8, 0.63, 0.5, 0.4, 0.31, 0.25, 0.2, 0.16, 0.125, 0.1};
enum { LEVELS = CP_LENGTH(LEVEL), PASSES = 3 };

/* The least gain in log likelihood for which a source weight is changed. */
#define CLEAR_GAIN 5.0

typedef struct {
    const cp_mixture *model;
    const double *density;
    int64_t cells;
} evidence;

/* Adds ln(p_s(k) / pi_k) to each score. */
static void add_source(const cp_mixture *model, const double *density, double source_weight,
                       double *score)
{
    double alone[CP_MAX_COMPONENTS];
    for (int k = 0; k < model->components; k++)
        alone[k] = model->log_weight[k] + source_weight * density[k];
    const double total = cp_log_total(alone, model->components);
    for (int k = 0; k < model->components; k++)
        score[k] += source_weight * density[k] - total;
}

static void add_cells(const evidence *all, int source, int part, double *value)
{
    const cp_mixture *model = all->model;
    const int64_t end = cp_part_start(all->cells, part + 1);
    for (int64_t j = cp_part_start(all->cells, part); j < end; j++) {
        const double *density = all->density + j * model->sources * model->width;
        double others[CP_MAX_COMPONENTS], score[CP_MAX_COMPONENTS];
        for (int k = 0; k < model->components; k++)
            others[k] = model->log_weight[k];
        for (int64_t s = 0; s < model->sources; s++)
            if (s != source)
                add_source(model, density + s * model->width, model->source[s].source_weight,
                           others);
        for (int level = 0; level < LEVELS; level++) {
            for (int k = 0; k < model->components; k++)
                score[k] = others[k];
            add_source(model, density + (int64_t)source * model->width, LEVEL[level], score);
            value[level] += cp_log_total(score, model->components);
        }
    }
}

/* The objective for each level of one source's source weight, with the others held. */
static void try_levels(const evidence *all, int source, double *value)
{
    double of_part[CP_PARTS][LEVELS] = {0};
#pragma omp parallel for schedule(dynamic)
    for (int part = 0; part < CP_PARTS; part++)
        add_cells(all, source, part, of_part[part]);
    for (int part = 0; part < CP_PARTS; part++)
        for (int level = 0; level < LEVELS; level++)
            value[level] += of_part[part][level];
}

void cp_estimate_source_weights(cp_arena *arena, cp_mixture *model, const double *density,
                                int64_t cells)
{
    const evidence all = {model, density, cells};
    int *level = CP_NEW(arena, int, model->sources);
    for (int pass = 0; pass < PASSES; pass++)
        for (int s = 0; s < model->sources; s++) {
            double value[LEVELS] = {0};
            try_levels(&all, s, value);
            const int best = cp_best_score(value, LEVELS);
            if (value[best] > value[level[s]] + CLEAR_GAIN)
                level[s] = best;
            model->source[s].source_weight = LEVEL[level[s]];
        }
    cp_release(level);
}
