#include "integrate/confident.h"

#include "base/order.h"

#include <math.h>

static double *measure_cohesion(cp_arena *arena, const cp_sparse *graph, const cp_labels *clusters)
{
    const int32_t *code = clusters->code;
    double *cohesion = CP_NEW(arena, double, graph->rows);
#pragma omp parallel for if (graph->rows > 20000)
    for (int64_t i = 0; i < graph->rows; i++) {
        double sum = 0;
        for (int64_t e = graph->start[i]; e < graph->start[i + 1]; e++)
            sum += code[graph->index[e]] == code[i] ? graph->value[e] : 0;
        if (code[i] >= 0)
            cohesion[i] = sum / (double)CP_MAX(1, clusters->size[code[i]] - 1);
    }
    return cohesion;
}

/* The cohesion to exceed, given the cluster's values. */
static double threshold(double *values, int64_t count, const cp_confident_options *options)
{
    const double quantile = cp_quantile(values, count, options->quantile);
    const int64_t needed = CP_MAX(options->least, CP_MIN(options->enough, 3 * count / 4));
    if (count < needed)
        return INFINITY;
    const double last_needed = values[count - needed];
    if (last_needed > quantile)
        return quantile;
    const bool topped_up = needed <= CP_MIN(options->enough, 3 * count / 4);
    return topped_up || last_needed == quantile ? nextafter(last_needed, -1) : INFINITY;
}

cp_confident_result cp_find_confident(cp_arena *arena, const cp_sparse *graph,
                                      const cp_labels *clusters,
                                      const cp_confident_options *options)
{
    cp_confident_result result = {.cohesion = measure_cohesion(arena, graph, clusters),
                                  .confident = CP_NEW(arena, bool, graph->rows)};
    const cp_members members =
        cp_group_members(arena, clusters->code, clusters->count, clusters->levels);
    double *values = CP_RAW(arena, double, graph->rows);
    for (int32_t c = 0; c < clusters->levels; c++) {
        const int32_t *cell = members.item + members.start[c];
        for (int64_t i = 0; i < clusters->size[c]; i++)
            values[i] = result.cohesion[cell[i]];
        const double least = threshold(values, clusters->size[c], options);
        result.skipped += isinf(least) != 0;
        for (int64_t i = 0; i < clusters->size[c]; i++)
            result.count += result.confident[cell[i]] = result.cohesion[cell[i]] > least;
    }
    return result;
}
