#include "export/ranking.h"

#include "base/log.h"
#include "base/order.h"

#include <math.h>
#include <string.h>

/* HDF5 allows the description of a record 64 KB. */
enum { RECORD_LIMIT = 60000, FIELD_OVERHEAD = 32 };

typedef struct {
    cp_h5_writer *writer;
    hid_t group;
    cp_labels clusters;
    int64_t ranks;
    cp_members rows; /* of the table, for each cluster */
} ranking;

/* The row of the table, or -1 past the end of the cluster's list. */
static int64_t row_at(const ranking *r, int32_t cluster, int64_t rank)
{
    return rank < r->clusters.size[cluster] ? r->rows.item[r->rows.start[cluster] + rank] : -1;
}

static void put_lists(const ranking *r, const char *name, const cp_array *lists)
{
    cp_h5_put_records(r->writer, r->group, name,
                      &(cp_words){r->clusters.name, r->clusters.levels, 0}, lists);
}

static void put_numbers(const ranking *r, const char *name, const cp_series *column, double filler)
{
    if (!column || !column->number)
        return;
    cp_arena *scratch = cp_arena_new(r->writer->arena);
    cp_array *list = CP_NEW(scratch, cp_array, r->clusters.levels);
    for (int32_t c = 0; c < r->clusters.levels; c++) {
        double *value = CP_RAW(scratch, double, r->ranks);
        for (int64_t i = 0; i < r->ranks; i++)
            value[i] = row_at(r, c, i) < 0 ? filler : column->number[row_at(r, c, i)];
        list[c] = (cp_array){CP_F64, r->ranks, 1, value};
    }
    put_lists(r, name, list);
    cp_arena_free(scratch);
}

/* Each row's feature in the view, or -1 if it has since been removed. */
static int32_t *find_features(const cp_export_view *view, const char **modality, const char **id,
                              int64_t rows)
{
    cp_index **ids = CP_NEW(view->arena, cp_index *, view->modalities.count);
    for (int64_t m = 0; m < view->modalities.count; m++) {
        ids[m] = cp_index_new(view->arena);
        for (int64_t i = view->first[m]; i < view->first[m + 1]; i++)
            cp_index_add(ids[m], view->id[i]);
    }
    int32_t *feature = CP_RAW(view->arena, int32_t, rows);
    for (int64_t row = 0; row < rows; row++) {
        const int64_t m = cp_words_find(&view->modalities, modality[row]);
        const int32_t place = m < 0 ? -1 : cp_index_find(ids[m], id[row]);
        feature[row] = place < 0 ? -1 : (int32_t)view->first[m] + place;
    }
    return feature;
}

/* The filling is from the features that mark no cluster, as far as they last. */
static void put_names(const ranking *r, const cp_export_view *view, const int32_t *feature,
                      const char *const *index)
{
    cp_arena *scratch = cp_arena_new(view->arena);
    double *marks = CP_NEW(scratch, double, view->features);
    for (int64_t row = 0; row < r->clusters.count; row++)
        if (feature[row] >= 0)
            marks[feature[row]] = 1;
    const int32_t *filling = cp_order(scratch, marks, view->features);
    int32_t *listed_by = CP_NEW(scratch, int32_t, view->features);
    cp_array *list = CP_NEW(scratch, cp_array, r->clusters.levels);
    for (int32_t c = 0; c < r->clusters.levels; c++) {
        const char **name = CP_RAW(scratch, const char *, r->ranks);
        for (int64_t i = 0, next = 0; i < r->ranks; i++) {
            while (row_at(r, c, i) < 0 && next + 1 < view->features &&
                   listed_by[filling[next]] == c + 1)
                next++;
            const int32_t f = row_at(r, c, i) < 0 ? filling[next] : feature[row_at(r, c, i)];
            listed_by[f] = c + 1;
            name[i] = index[f];
        }
        list[c] = (cp_array){CP_UTF8, r->ranks, 1, name};
    }
    put_lists(r, "names", list);
    cp_arena_free(scratch);
}

/* Leaves *out as it is for a stream from before `markers` recorded its settings. */
static cp_status get_setting(cp_block *block, const char *name, const char **out)
{
    const cp_frame *frame = cp_block_find(block, CP_NAME(block, CP_UNS_MARKERS_TEST "/%s", name));
    const char **text;
    if (frame && frame->rows > 0) {
        CP_TRY(cp_get_text(block, frame->name, &text));
        *out = text[0];
    }
    return CP_OK;
}

cp_status cp_ranking_column(cp_block *block, const char **out)
{
    const cp_words columns = cp_block_sources(block, CP_UNS_MARKERS "/cluster", "obs/");
    *out = columns.count > 0 ? columns.item[0] : NULL;
    return get_setting(block, "by", out);
}

/* The next word of a line of history, which quotes as the shell does. */
static const char *next_word(cp_arena *arena, const char **line)
{
    const char *at = *line + strspn(*line, " ");
    char *word = CP_NEW(arena, char, (int64_t)strlen(at) + 1), *to = word;
    for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
        if (*at == '\'')
            quoted = !quoted;
        else
            *to++ = *(at += !quoted && *at == '\\' && at[1]);
    }
    *line = at;
    return word;
}

/* A stream of version 0.1.0 has the reference only in the history of its last `markers`. */
static cp_status get_reference(cp_block *block, const char **out)
{
    const cp_frame *history = cp_block_find(block, CP_UNS_HISTORY);
    const char **lines = NULL, *last = "";
    if (history)
        CP_TRY(cp_get_text(block, history->name, &lines));
    for (int64_t i = 0; history && i < history->rows; i++)
        last = cp_starts_with(lines[i], "markers ") ? lines[i] : last;
    *out = "rest";
    while (*last)
        if (strcmp(next_word(block->scratch, &last), "--against") == 0)
            *out = next_word(block->scratch, &last);
    return get_setting(block, "reference", out);
}

static cp_status put_params(const ranking *r, cp_block *block)
{
    cp_h5_writer *writer = r->writer;
    const hid_t params = cp_h5_put_dict(writer, r->group, "params"), flag = writer->flag_type;
    const char *by, *reference;
    CP_TRY(cp_ranking_column(block, &by));
    CP_TRY(get_reference(block, &reference));
    cp_h5_put_string(writer, params, "groupby", by ? by : "batch");
    cp_h5_put_string(writer, params, "reference", reference);
    cp_h5_put_string(writer, params, "method", "cellpipe");
    cp_h5_put_data(writer, params, "use_raw", "numeric-scalar",
                   (cp_h5_data){&(bool){false}, flag, flag, CP_H5_NONE, CP_H5_NONE});
    return CP_OK;
}

static const char **text_of(const cp_export_sheet *sheet, const char *name)
{
    const cp_series *column = cp_sheet_find(sheet, name);
    return column ? column->text : NULL;
}

cp_status cp_put_ranking(cp_h5_writer *writer, hid_t uns, const char *key,
                         const cp_export_view *view, const cp_export_sheet *markers,
                         const char *const *index)
{
    const char **cluster = text_of(markers, "cluster"), **id = text_of(markers, "id");
    const char **modality = text_of(markers, "modality");
    if (!cluster || !id || !modality)
        return CP_OK;
    const int32_t *feature = find_features(view, modality, id, markers->rows);
    cluster = CP_COPY(view->arena, const char *, cluster, markers->rows);
    for (int64_t row = 0; row < markers->rows; row++)
        cluster[row] = feature[row] < 0 ? "" : cluster[row];
    ranking r = {writer, .clusters = cp_labels_from_text(view->arena, cluster, markers->rows,
                                                         CP_FIRST_SEEN)};
    const int32_t levels = r.clusters.levels;
    size_t description = 0;
    for (int32_t c = 0; c < levels; c++) {
        r.ranks = CP_MAX(r.ranks, r.clusters.size[c]);
        description += strlen(r.clusters.name[c]) + FIELD_OVERHEAD;
    }
    if (description > RECORD_LIMIT)
        cp_warn("too many clusters for uns/rank_genes_groups; the markers are in uns/markers");
    if (description > RECORD_LIMIT || levels == 0)
        return CP_OK;

    r.rows = cp_group_members(view->arena, r.clusters.code, markers->rows, levels);
    r.group = cp_h5_put_dict(writer, uns, key);
    CP_TRY(put_params(&r, view->block));
    put_names(&r, view, feature, index);
    put_numbers(&r, "scores", cp_sheet_find(markers, "statistic"), 0);
    put_numbers(&r, "logfoldchanges", cp_sheet_find(markers, "log2_fold_change"), NAN);
    put_numbers(&r, "pvals", cp_sheet_find(markers, "p"), NAN);
    put_numbers(&r, "pvals_adj", cp_sheet_find(markers, "p_adjusted"), NAN);
    return CP_OK;
}
