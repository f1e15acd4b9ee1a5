#include "naming/naming.h"

#include "base/order.h"

#include <math.h>

/* In counts per 10,000: a gene is specific as it rises far beyond `faint` above the baseline. One
 * that all clusters have counts up to `common_worth`, and half that at the rate `plentiful`. */
static const double faint = 1, plentiful = 5, common_worth = 0.8;
/* A cluster's rate is drawn to the overall mean by this many cells, so that a handful of cells
 * cannot set a gene's highest level. */
static const double steadying_cells = 5;

void cp_cluster_rates(const cp_sums *sums, int64_t genes, float *rate)
{
    double total = 0;
    for (int64_t g = 0; g < genes; g++) {
        const double cells = sums[g].expressed;
        total += rate[g] = cells > 0 ? (float)(cells * expm1(fmin(sums[g].sum / cells, 50))) : 0;
    }
    for (int64_t g = 0; g < genes && total > 0; g++)
        rate[g] = (float)(1e4 * rate[g] / total);
}

cp_dense cp_marker_levels(cp_arena *arena, const cp_dense *rates, const int64_t *cells)
{
    const cp_dense level = cp_dense_new(arena, rates->rows, rates->cols);
    double *steady = CP_RAW(arena, double, rates->rows);
    for (int64_t g = 0; g < rates->cols; g++) {
        double mean = 0, all = 0;
        for (int64_t c = 0; c < rates->rows; c++) {
            mean += (double)cells[c] * cp_row(rates, c)[g];
            all += (double)cells[c];
        }
        if (!(mean > 0))
            continue;
        for (int64_t c = 0; c < rates->rows; c++)
            steady[c] = ((double)cells[c] * cp_row(rates, c)[g] + steadying_cells * mean / all) /
                        ((double)cells[c] + steadying_cells);
        const double baseline = cp_quantile(steady, rates->rows, 0.25);
        const double top = steady[rates->rows - 1];
        for (int64_t c = 0; c < rates->rows; c++) {
            const double rate = cp_row(rates, c)[g];
            const double on = fmin(1, fmax(0, (sqrt(rate / top) - 0.3) / 0.5));
            const double specific = pow(fmax(0, rate - baseline) / (rate + faint), 4);
            cp_row(&level, c)[g] = (float)(on * (specific + (1 - specific) * common_worth * rate /
                                                                (rate + plentiful)));
        }
    }
    return level;
}

/* What each type's sum of levels is divided by; 0 if the data have none of its markers. */
static double *full_marks(cp_arena *arena, const cp_gene_lists *lists, const cp_gene_sets *types)
{
    double *full = CP_NEW(arena, double, types->count);
    double *lacking = CP_NEW(arena, double, types->count), all_found = 0, all_listed = 0;
    for (int64_t t = 0; t < types->count; t++) {
        const cp_gene_set *type = &types->item[t];
        const cp_gene_list *list = &lists->item[t];
        double found = 0, listed = 0, heaviest = 0;
        for (const cp_set_member *m = type->member; m < type->member + type->count; m++)
            if (!m->negative) {
                found += m->weight;
                heaviest = fmax(heaviest, m->weight);
            }
        for (const cp_listed_gene *gene = list->gene; gene < list->gene + list->count; gene++)
            listed += gene->negative ? 0 : gene->weight;
        /* A gene that is listed twice is found once, and is not lacking. */
        lacking[t] = (double)(type->listed - type->count) /
                     (double)CP_MAX(1, list->count - type->count) * (listed - found);
        full[t] = found + heaviest / 2;
        all_found += found;
        all_listed += found + lacking[t];
    }
    for (int64_t t = 0; t < types->count; t++)
        if (full[t] > 0)
            full[t] += lacking[t] * all_found / all_listed;
    return full;
}

static double score_type(const float *level, const cp_gene_set *type, double full, double spared)
{
    double on = 0, negative_on = 0, negative = 0;
    for (const cp_set_member *m = type->member; m < type->member + type->count; m++) {
        *(m->negative ? &negative_on : &on) += m->weight * level[m->feature];
        negative += m->negative ? m->weight : 0;
    }
    const double kept = negative > 0 ? 1 - (1 - spared) * negative_on / negative : 1;
    return full > 0 ? kept * on / full : 0;
}

/* How far the markers that are on bear a name out, from 0 to 1. */
static double corroboration(const float *level, const cp_gene_list *list, const cp_gene_set *type)
{
    double sum = 0, squares = 0, listed = (double)type->listed;
    for (const cp_set_member *m = type->member; m < type->member + type->count; m++) {
        const double part = m->negative ? 0 : m->weight * level[m->feature];
        sum += part;
        squares += part * part;
    }
    for (const cp_listed_gene *gene = list->gene; gene < list->gene + list->count; gene++)
        listed -= gene->negative;
    const double agreeing = sum * sum / squares;
    return 1 - pow(1 - agreeing / (fmax(listed, agreeing) + 1), agreeing);
}

static cp_cluster_name name_cluster(const float *level, const cp_gene_lists *lists,
                                    const cp_gene_sets *types, const double *full,
                                    const cp_naming_options *options)
{
    cp_cluster_name name = {.best = -1, .second = -1};
    double total = exp(options->least_score / options->temperature);
    for (int32_t t = 0; t < types->count; t++) {
        const double score = score_type(level, &types->item[t], full[t], options->spared);
        total += score > 0 ? exp(score / options->temperature) : 0;
        if (score > name.score) {
            name = (cp_cluster_name){t, name.best, score, name.score, false, 0};
        } else if (score > name.second_score) {
            name.second = t;
            name.second_score = score;
        }
    }
    name.known = name.best >= 0 && name.score >= options->least_score;
    if (name.known)
        name.confidence = exp(name.score / options->temperature) / total *
                          corroboration(level, &lists->item[name.best], &types->item[name.best]);
    return name;
}

cp_cluster_name *cp_name_clusters(cp_arena *arena, const cp_dense *levels,
                                  const cp_gene_lists *lists, const cp_gene_sets *types,
                                  const cp_naming_options *options)
{
    const double *full = full_marks(arena, lists, types);
    cp_cluster_name *names = CP_RAW(arena, cp_cluster_name, levels->rows);
    for (int64_t c = 0; c < levels->rows; c++)
        names[c] = name_cluster(cp_row(levels, c), lists, types, full, options);
    return names;
}
