#include "simulate/design.h"

#include "base/limits.h"
#include "base/names.h"
#include "base/number.h"

#include <math.h>
#include <string.h>

static cp_words split(cp_arena *arena, const char *text, const char *separator)
{
    cp_words parts = {0};
    char *rest = cp_format(arena, "%s", text);
    do
        cp_words_add(arena, &parts, strsep(&rest, separator));
    while (rest);
    return parts;
}

static cp_status read_number(const char *option, const char *text, double least, double most,
                             double *out)
{
    if (!cp_parse_number(text, out) || *out < least || *out > most)
        return cp_misuse("--%s: \"%s\" is not a number from %.0f to %.0f", option, text, least,
                         most);
    return CP_OK;
}

cp_status cp_batch_values(cp_arena *arena, const char *option, const char *list, double least,
                          double most, int batches, double **out)
{
    const cp_words parts = split(arena, list, ",");
    *out = CP_NEW(arena, double, CP_MAX(batches, parts.count));
    for (int64_t i = 0; i < CP_MAX(batches, parts.count); i++)
        CP_TRY(read_number(option, parts.item[i % parts.count], least, most, &(*out)[i]));
    return CP_OK;
}

static cp_status read_spans(cp_arena *arena, const char *list, cp_simulated_design *design)
{
    const cp_words parts = split(arena, list, ",");
    const int64_t count = CP_MAX(design->batches, parts.count);
    design->span = CP_NEW(arena, double, 2 * count);
    for (int64_t b = 0; b < count; b++) {
        const char *part = parts.item[b % parts.count];
        const cp_words ends = split(arena, part, ":");
        double *span = design->span + 2 * b;
        for (int end = 0; end < 2 && ends.count == 2; end++)
            CP_TRY(read_number("span", ends.item[end], 0, 1, &span[end]));
        if (span[0] >= span[1])
            return cp_misuse("--span: \"%s\" is not FROM:TO with FROM before TO", part);
    }
    return CP_OK;
}

/* Gives the weight of each type in one batch, and the number of cells that the row asks for. */
static cp_status read_row(cp_arena *arena, const char *row, int64_t columns,
                          const cp_population *population, double *weight, double *total)
{
    const cp_words parts = split(arena, row, ",");
    if (parts.count != columns)
        return cp_misuse("--layout: \"%s\" does not have %lld types, as the first batch does", row,
                         (long long)columns);
    *total = 0;
    for (int64_t t = 0; t < columns; t++) {
        CP_TRY(read_number("layout", parts.item[t], 0, CP_MAX_CELLS, &weight[t]));
        *total += weight[t];
    }
    for (int t = 0; t < population->types; t++)
        weight[t] = 1;
    return CP_OK;
}

/* Specific types are dealt to the batches from the last backwards. */
static void remove_types(const cp_population *population, const cp_simulated_design *design,
                         int batch, cp_random random, double *weight)
{
    const int shared = design->types - population->specific;
    for (int t = shared; t < design->types; t++)
        if ((design->types - 1 - t) % design->batches != design->batches - 1 - batch)
            weight[t] = 0;

    int32_t order[CP_MAX_SIMULATED_TYPES];
    for (int t = 0; t < shared; t++)
        order[t] = t;
    cp_random_shuffle(&random, order, shared);
    for (int i = 0; i < population->missing; i++)
        weight[order[i]] = 0;
}

/* Rounds the running sum, so that the parts add up to the total. False if all weights are 0. */
static bool apportion(const double *weight, int types, double total, int32_t *cells)
{
    double sum = 0, running = 0;
    for (int t = 0; t < types; t++)
        sum += weight[t];
    int32_t dealt = 0;
    for (int t = 0; t < types && sum > 0; t++) {
        running += weight[t];
        cells[t] = (int32_t)lround(total * running / sum) - dealt;
        dealt += cells[t];
    }
    return dealt > 0;
}

static int64_t count_batches(cp_arena *arena, const cp_population *population, int64_t rows)
{
    const int64_t totals = population->cells ? split(arena, population->cells, ",").count : 0;
    const int64_t spans = population->span ? split(arena, population->span, ",").count : 0;
    return population->batches ? population->batches : CP_MAX(rows, CP_MAX(totals, spans));
}

static cp_status check_population(const cp_population *population, int64_t batches, int64_t types)
{
    if (batches > CP_MAX_BATCHES || types > CP_MAX_SIMULATED_TYPES)
        return cp_misuse("the limits are %d batches and %d types", CP_MAX_BATCHES,
                         CP_MAX_SIMULATED_TYPES);
    if ((int64_t)population->specific + population->missing > types)
        return cp_misuse("--specific and --missing add up to more than the %lld types",
                         (long long)types);
    if (population->span && (population->specific || population->missing))
        return cp_misuse("on a trajectory, --span says what a batch lacks: leave out --specific "
                         "and --missing");
    if (population->span && types < 2)
        return cp_misuse("a trajectory needs at least two types to run between");
    return CP_OK;
}

cp_status cp_plan_design(cp_arena *arena, const cp_population *population, cp_random random,
                         cp_simulated_design *out)
{
    const cp_words rows = split(arena, population->layout, "/");
    const int64_t columns = split(arena, rows.item[0], ",").count;
    const int64_t batches = count_batches(arena, population, rows.count);
    const int64_t types = population->types ? population->types : columns;
    CP_TRY(check_population(population, batches, types));
    *out = (cp_simulated_design){(int)batches, (int)types, CP_NEW(arena, int32_t, batches * types),
                                 NULL};
    if (population->span)
        CP_TRY(read_spans(arena, population->span, out));
    double *totals = NULL;
    if (population->cells)
        CP_TRY(cp_batch_values(arena, "cells", population->cells, 1, CP_MAX_CELLS, out->batches,
                               &totals));

    for (int b = 0; b < out->batches; b++) {
        cp_arena *scratch = cp_arena_new(arena);
        double *weight = CP_NEW(scratch, double, CP_MAX(types, columns)), total;
        CP_TRY(read_row(scratch, rows.item[b % rows.count], columns, population, weight, &total));
        total = totals ? totals[b] : total;
        if (total > CP_MAX_CELLS)
            return cp_misuse("--layout: a batch may have at most %d cells", CP_MAX_CELLS);
        remove_types(population, out, b, cp_random_fork(&random, b), weight);
        if (!apportion(weight, out->types, total, out->cells + b * types))
            return cp_misuse("batch %d would have no cells", b + 1);
        cp_arena_free(scratch);
    }
    return CP_OK;
}

cp_census cp_draw_census(cp_arena *arena, const cp_simulated_design *design, int batch,
                         cp_random random)
{
    const int32_t *cells = design->cells + (int64_t)batch * design->types;
    cp_census census = {0};
    for (int t = 0; t < design->types; t++)
        census.count += cells[t];
    census.type = CP_NEW(arena, int32_t, census.count);

    if (design->span) {
        const double *span = design->span + 2 * (int64_t)batch;
        census.time = CP_NEW(arena, double, census.count);
        for (int64_t c = 0; c < census.count; c++) {
            census.time[c] = span[0] + (span[1] - span[0]) * cp_random_uniform(&random);
            census.type[c] = (int32_t)lround(census.time[c] * (design->types - 1));
        }
        return census;
    }
    int32_t *next = census.type;
    for (int t = 0; t < design->types; t++)
        for (int32_t i = 0; i < cells[t]; i++)
            *next++ = t;
    cp_random_shuffle(&random, census.type, census.count);
    return census;
}
