#include "export/ranking.h"

#include "base/log.h"

#include <math.h>
#include <string.h>

/* HDF5 allows the description of a record 64 KB. */
enum { RECORD_LIMIT = 60000, FIELD_OVERHEAD = 32 };

typedef struct {
    cp_h5_writer *writer;
    hid_t group;
    cp_labels clusters;
    int64_t ranks;
    int64_t *row; /* ranks by clusters: the row of the marker table, or -1 */
} ranking;

static void put_records(const ranking *r, const char *name, hid_t type, const void *values)
{
    const size_t size = H5Tget_size(type);
    const hid_t record =
        cp_h5_keep(r->writer->arena, H5Tcreate(H5T_COMPOUND, size * r->clusters.levels));
    for (int32_t c = 0; c < r->clusters.levels; c++)
        cp_h5_wrote(r->writer, H5Tinsert(record, r->clusters.name[c], c * size, type));
    cp_h5_put_data(r->writer, r->group, name, "rec-array",
                   (cp_h5_data){values, record, record, r->ranks, CP_H5_NONE});
}

static void put_numbers(const ranking *r, const char *name, const cp_series *column, double filler)
{
    if (!column || !column->number)
        return;
    const int64_t count = r->ranks * r->clusters.levels;
    double *value = CP_RAW(r->writer->arena, double, count);
    for (int64_t i = 0; i < count; i++)
        value[i] = r->row[i] < 0 ? filler : column->number[r->row[i]];
    put_records(r, name, H5T_NATIVE_DOUBLE, value);
    cp_release(value);
}

static void put_names(const ranking *r, const cp_export_view *view, const char **modality,
                      const char **id, const char *const *index)
{
    cp_arena *scratch = cp_arena_new(view->arena);
    cp_index **ids = CP_NEW(scratch, cp_index *, view->modalities.count);
    for (int64_t m = 0; m < view->modalities.count; m++) {
        ids[m] = cp_index_new(scratch);
        for (int64_t i = view->first[m]; i < view->first[m + 1]; i++)
            cp_index_add(ids[m], view->id[i]);
    }
    const int64_t count = r->ranks * r->clusters.levels;
    const char **name = CP_RAW(scratch, const char *, count);
    for (int64_t i = 0; i < count; i++) {
        const int64_t row = r->row[i];
        const int64_t m = row < 0 ? -1 : cp_words_find(&view->modalities, modality[row]);
        const int32_t place = m < 0 ? -1 : cp_index_find(ids[m], id[row]);
        name[i] = row < 0 ? "" : place < 0 ? id[row] : index[view->first[m] + place];
    }
    put_records(r, "names", r->writer->text_type, name);
    cp_arena_free(scratch);
}

static void put_params(const ranking *r, const cp_export_view *view)
{
    cp_h5_writer *writer = r->writer;
    const hid_t params = cp_h5_put_dict(writer, r->group, "params"), flag = writer->flag_type;
    const cp_words columns = cp_block_sources(view->block, CP_UNS_MARKERS "/cluster", "obs/");
    cp_h5_put_string(writer, params, "groupby", columns.count > 0 ? columns.item[0] : "batch");
    cp_h5_put_string(writer, params, "reference", "rest");
    cp_h5_put_string(writer, params, "method", "cellpipe");
    cp_h5_put_data(writer, params, "use_raw", "numeric-scalar",
                   (cp_h5_data){&(bool){false}, flag, flag, CP_H5_NONE, CP_H5_NONE});
}

static const char **text_of(const cp_export_sheet *sheet, const char *name)
{
    const cp_series *column = cp_sheet_find(sheet, name);
    return column ? column->text : NULL;
}

void cp_put_ranking(cp_h5_writer *writer, hid_t uns, const cp_export_view *view,
                    const cp_export_sheet *markers, const char *const *index)
{
    const char **cluster = text_of(markers, "cluster"), **id = text_of(markers, "id");
    const char **modality = text_of(markers, "modality");
    if (!cluster || !id || !modality)
        return;
    ranking r = {writer, 0,
                 cp_labels_from_text(view->arena, cluster, markers->rows, CP_NATURAL_ORDER), 0,
                 NULL};
    const int32_t levels = r.clusters.levels;
    size_t description = 0;
    for (int32_t c = 0; c < levels; c++) {
        r.ranks = CP_MAX(r.ranks, r.clusters.size[c]);
        description += strlen(r.clusters.name[c]) + FIELD_OVERHEAD;
    }
    if (description > RECORD_LIMIT)
        cp_warn("too many clusters for uns/rank_genes_groups; the markers are in uns/markers");
    if (description > RECORD_LIMIT || levels == 0)
        return;

    const cp_members members =
        cp_group_members(view->arena, r.clusters.code, markers->rows, levels);
    r.row = CP_RAW(view->arena, int64_t, r.ranks * levels);
    for (int64_t rank = 0; rank < r.ranks; rank++)
        for (int32_t c = 0; c < levels; c++)
            r.row[rank * levels + c] =
                rank < r.clusters.size[c] ? members.item[members.start[c] + rank] : -1;

    r.group = cp_h5_put_dict(writer, uns, "rank_genes_groups");
    put_params(&r, view);
    put_names(&r, view, modality, id, index);
    put_numbers(&r, "scores", cp_sheet_find(markers, "statistic"), 0);
    put_numbers(&r, "logfoldchanges", cp_sheet_find(markers, "log2_fold_change"), NAN);
    put_numbers(&r, "pvals", cp_sheet_find(markers, "p"), NAN);
    put_numbers(&r, "pvals_adj", cp_sheet_find(markers, "p_adjusted"), NAN);
}
