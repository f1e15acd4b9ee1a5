#include "trajectory/frames.h"

#include "base/order.h"
#include "stats/tails.h"
#include "stream/features.h"
#include "stream/structs.h"
#include "trajectory/trends.h"

#include <math.h>

static void put_times(cp_block *block, const char *column, const cp_lineage *lineage)
{
    double *time = CP_RAW(block->scratch, double, block->cells);
    for (int64_t i = 0; i < block->cells; i++)
        time[i] = NAN;
    for (int64_t i = 0; i < lineage->cells; i++)
        time[lineage->cell[i]] = lineage->time[i];
    cp_put_doubles(block, CP_NAME(block, "obs/%s", column), time, block->cells, 1);
    cp_release(time);
}

static const char *path_text(cp_arena *arena, const cp_lineage *lineage, const cp_labels *clusters)
{
    const char *text = clusters->name[lineage->cluster[0]];
    for (int32_t step = 1; step < lineage->steps; step++)
        text = cp_format(arena, "%s > %s", text, clusters->name[lineage->cluster[step]]);
    return text;
}

void cp_put_trajectory(cp_block *block, const char *column, const cp_trajectory *trajectory,
                       const cp_labels *clusters)
{
    cp_arena *arena = block->scratch;
    const int32_t count = trajectory->count;
    int32_t *number = CP_RAW(arena, int32_t, count), *cells = CP_RAW(arena, int32_t, count);
    double *length = CP_RAW(arena, double, count);
    cp_words columns = {0}, ends = {0}, paths = {0};
    cp_put_doubles(block, CP_NAME(block, "obs/%s", column), trajectory->time, block->cells, 1);
    for (int32_t i = 0; i < count; i++) {
        const cp_lineage *lineage = &trajectory->lineage[i];
        number[i] = i + 1;
        cells[i] = (int32_t)lineage->cells;
        length[i] = lineage->length;
        cp_words_add(arena, &columns, cp_format(arena, "%s_%d", column, number[i]));
        cp_words_add(arena, &ends, clusters->name[lineage->cluster[lineage->steps - 1]]);
        cp_words_add(arena, &paths, path_text(arena, lineage, clusters));
        put_times(block, columns.item[i], lineage);
    }
    cp_put_ints(block, CP_UNS_LINEAGES "/lineage", number, count, 1);
    cp_put_text(block, CP_UNS_LINEAGES "/column", columns.item, count);
    cp_put_text(block, CP_UNS_LINEAGES "/end", ends.item, count);
    cp_put_ints(block, CP_UNS_LINEAGES "/cells", cells, count, 1);
    cp_put_doubles(block, CP_UNS_LINEAGES "/length", length, count, 1);
    cp_put_text(block, CP_UNS_LINEAGES "/path", paths.item, count);
}

typedef struct {
    int32_t lineage;
    const char *end, *id, *name, *pattern;
    double peak_time, change, explained, p, p_adjusted;
} trend_row;

static const cp_field trend_columns[] = {
    CP_FIELD(trend_row, lineage),
    CP_FIELD(trend_row, end),
    CP_FIELD(trend_row, id),
    CP_FIELD(trend_row, name),
    CP_FIELD(trend_row, pattern),
    CP_FIELD(trend_row, peak_time),
    CP_FIELD(trend_row, change),
    CP_FIELD(trend_row, explained),
    CP_FIELD(trend_row, p),
    CP_FIELD(trend_row, p_adjusted),
    {0},
};

/* Fills `rows` with the significant trends, the strongest first, and returns their number. */
static int64_t list_trends(cp_arena *arena, const cp_trend *trend, const cp_features *features,
                           double most_p, trend_row *rows)
{
    double *p = CP_RAW(arena, double, features->count);
    double *key = CP_RAW(arena, double, features->count);
    for (int64_t f = 0; f < features->count; f++) {
        p[f] = trend[f].p;
        key[f] = -trend[f].explained;
    }
    const double *adjusted = cp_benjamini_hochberg(arena, p, features->count);
    const int32_t *order = cp_order(arena, key, features->count);
    int64_t count = 0;
    for (int64_t i = 0; i < features->count; i++) {
        const int32_t f = order[i];
        if (adjusted[f] <= most_p)
            rows[count++] = (trend_row){.id = features->id[f],
                                        .name = features->name[f],
                                        .pattern = trend[f].pattern,
                                        .peak_time = trend[f].peak_time,
                                        .change = trend[f].change,
                                        .explained = trend[f].explained,
                                        .p = p[f],
                                        .p_adjusted = adjusted[f]};
    }
    return count;
}

cp_status cp_put_trends(cp_block *block, const cp_trajectory *trajectory, const cp_labels *clusters,
                        double most_p, int64_t *count)
{
    const char *modality;
    *count = -1;
    if (!cp_block_newest(block, "X/*", NULL))
        return CP_OK;
    CP_TRY(cp_find_modality(block, NULL, &modality));
    if (!cp_is_normalized(block, modality))
        return CP_OK;
    cp_features features;
    cp_labels batches;
    const cp_rows *values;
    CP_TRY(cp_get_common_features(block, modality, &features));
    CP_TRY(cp_get_expression(block, modality, features.keep, &values));
    CP_TRY(cp_get_batches(block, &batches));
    trend_row *rows = NULL;
    int64_t capacity = 0;
    *count = 0;
    for (int32_t n = 0; n < trajectory->count; n++) {
        const cp_lineage *lineage = &trajectory->lineage[n];
        cp_arena *scratch = cp_arena_new(block->scratch);
        cp_trend *trend;
        CP_TRY(cp_find_trends(scratch, values, &batches, lineage, &trend));
        rows = cp_reserve(block->scratch, rows, &capacity, *count + features.count, sizeof *rows);
        const int64_t last = *count + list_trends(scratch, trend, &features, most_p, rows + *count);
        for (; *count < last; ++*count) {
            rows[*count].lineage = n + 1;
            rows[*count].end = clusters->name[lineage->cluster[lineage->steps - 1]];
        }
        cp_arena_free(scratch);
    }
    cp_put_structs(block, CP_UNS_TRENDS, trend_columns, rows, *count);
    return CP_OK;
}
