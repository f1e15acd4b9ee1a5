/* The results that have a row for each feature. See result_frames.h. */
#include "mixture/profiles.h"
#include "mixture/result_frames.h"
#include "stream/values.h"

/* A table in long form: a row for each feature of each source in each group. */
typedef struct {
    cp_words group, modality, id, name;
    double *value, *scaled;
} long_table;

static long_table new_long_table(cp_block *block, const cp_mixture_data *data, int groups)
{
    int64_t rows = 0;
    for (int s = 0; s < data->sources; s++)
        rows += groups * data->source[s].x.cols;
    return (long_table){.value = CP_NEW(block->scratch, double, rows),
                        .scaled = CP_NEW(block->scratch, double, rows)};
}

/* `values` is the source's features by groups. `scale` has one for each group, or is NULL. */
static cp_status add_source(cp_block *block, long_table *table, const cp_source_origin *origin,
                            const cp_labels *groups, const cp_dense *values, const double *scale)
{
    const char **id, **name;
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), origin->modality), &id));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), origin->modality), &name));
    for (int g = 0; g < groups->levels; g++)
        for (int64_t feature = 0, i = 0; feature < origin->features; feature++) {
            if (!origin->used[feature])
                continue;
            const double value = cp_row(values, i++)[g];
            table->value[table->id.count] = value;
            table->scaled[table->id.count] = scale ? value * scale[g] : 0;
            cp_words_add(block->scratch, &table->group, groups->name[g]);
            cp_words_add(block->scratch, &table->modality, origin->modality);
            cp_words_add(block->scratch, &table->id, id[feature]);
            cp_words_add(block->scratch, &table->name, name[feature]);
        }
    return CP_OK;
}

static void put_long_table(cp_block *block, const long_table *table, const char *title,
                           const char *group, const char *value)
{
    const int64_t rows = table->id.count;
    cp_put_text(block, CP_NAME(block, "%s/%s", title, group), table->group.item, rows);
    cp_put_text(block, CP_NAME(block, "%s/modality", title), table->modality.item, rows);
    cp_put_text(block, CP_NAME(block, "%s/id", title), table->id.item, rows);
    cp_put_text(block, CP_NAME(block, "%s/name", title), table->name.item, rows);
    cp_put_doubles(block, CP_NAME(block, "%s/%s", title, value), table->value, rows, 1);
}

/* Features that were not fitted get 0. */
static void put_shares(cp_block *block, const cp_source_origin *origin, const cp_dense *share)
{
    const cp_dense all = cp_dense_new(block->scratch, origin->features, share->cols);
    for (int64_t feature = 0, i = 0; feature < origin->features; i += origin->used[feature++])
        for (int64_t c = 0; c < share->cols && origin->used[feature]; c++)
            cp_row(&all, feature)[c] = cp_row(share, i)[c];
    cp_put_dense(block, CP_NAME(block, CP_VARM_PROFILE("%s"), origin->modality), &all);
}

cp_status cp_put_profiles(cp_block *block, const cp_sources *sources, const cp_brem_result *result)
{
    const cp_mixture_data *data = &sources->data;
    const cp_labels *clusters = &result->cells.clusters;
    long_table shares = new_long_table(block, data, clusters->levels);
    long_table factors = new_long_table(block, data, data->batches);
    for (int s = 0; s < data->sources; s++) {
        const cp_source_origin *origin = &sources->origin[s];
        const cp_profiles own =
            cp_cluster_profiles(block->scratch, &result->fit.model, s, &result->cells.grouping);
        put_shares(block, origin, &own.share);
        CP_TRY(add_source(block, &shares, origin, clusters, &own.share, own.sum));
        if (data->batches > 1)
            CP_TRY(add_source(block, &factors, origin, &sources->batches, &own.factor, NULL));
    }
    put_long_table(block, &shares, CP_UNS_PROFILES, "cluster", "share");
    cp_put_doubles(block, CP_UNS_PROFILES "/alpha", shares.scaled, shares.id.count, 1);
    if (data->batches > 1)
        put_long_table(block, &factors, CP_UNS_FACTORS, "batch", "factor");
    return CP_OK;
}
