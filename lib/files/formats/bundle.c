#include "formats/bundle.h"

#include "base/log.h"
#include "base/number.h"
#include "formats/list.h"
#include "formats/market_rows.h"
#include "formats/orientation.h"
#include "formats/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* alevin-fry's USA mode gives each gene a spliced, an unspliced and an ambiguous column. */
enum { SPLICED, UNSPLICED, AMBIGUOUS, STATES };

static bool is_marked(const char *text, const char *gene, const char *mark)
{
    return strncmp(text, gene, strlen(gene)) == 0 && strcmp(text + strlen(gene), mark) == 0;
}

/* The number of genes if the matrix is in USA mode, or else 0. */
static int64_t usa_genes(const cp_market *header, const cp_list *features)
{
    const int64_t genes = header->cols / STATES;
    if (header->cols % STATES != 0 || (features->count != genes && features->count != header->cols))
        return 0;
    const char *const *id = features->column[0];
    for (int64_t g = 0; features->count > genes && g < genes; g++)
        if (!is_marked(id[UNSPLICED * genes + g], id[g], "-U") ||
            !is_marked(id[AMBIGUOUS * genes + g], id[g], "-A"))
            return 0;
    return genes;
}

typedef struct {
    cp_market_file market;
    int64_t usa_genes;
    int splicing;
    cp_row_sink sink; /* during a scan */
    void *context;
} counts;

static cp_status sum_states(cp_sparse *x, void *context)
{
    const counts *self = context;
    for (int64_t i = 0; x && i < x->start[x->rows]; i++) {
        if (self->splicing == CP_WITHOUT_UNSPLICED && x->index[i] / self->usa_genes == UNSPLICED)
            x->value[i] = 0;
        x->index[i] %= (int32_t)self->usa_genes;
    }
    if (x)
        x->cols = self->usa_genes;
    return self->sink(x, self->context);
}

static cp_status scan(const cp_dataset *data, cp_row_sink sink, void *context)
{
    counts *self = data->state;
    self->sink = sink;
    self->context = context;
    return self->usa_genes > 0 ? cp_market_rows(&self->market, sum_states, self)
                               : cp_market_rows(&self->market, sink, context);
}

static bool lists_fit(const cp_market *header, bool cells_in_rows, const cp_list *barcodes,
                      const cp_list *features)
{
    return cp_list_fits(barcodes, cells_in_rows ? header->rows : header->cols) &&
           cp_list_fits(features, cells_in_rows ? header->cols : header->rows);
}

static cp_status orient(const cp_bundle *bundle, const cp_market *header, const cp_list *barcodes,
                        const cp_list *features, int rows, bool *cells_in_rows)
{
    const char *path = bundle->matrix->path;
    const bool usual = rows == CP_ROWS_BY_NAMES
                           ? bundle->kind != CP_CELL_RANGER && bundle->kind != CP_RENAMED
                           : rows == CP_ROWS_ARE_CELLS;
    *cells_in_rows = usual;
    if (lists_fit(header, usual, barcodes, features))
        return CP_OK;
    const bool turned = lists_fit(header, !usual, barcodes, features);
    const char *other = usual ? "genes" : "cells";
    if (turned && rows == CP_ROWS_BY_NAMES && bundle->kind != CP_CELL_RANGER) {
        cp_note("%s looks transposed, by the numbers of names: read with %s in rows", path, other);
        *cells_in_rows = !usual;
        return CP_OK;
    }
    if (turned)
        return cp_fail("%s is %" PRId64 " x %" PRId64 ", for %" PRId64 " features and %" PRId64
                       " barcodes: it looks transposed; if so, give --rows %s",
                       path, header->rows, header->cols, features->count, barcodes->count, other);
    const int64_t cells = usual ? header->rows : header->cols;
    const bool blame_barcodes = !cp_list_fits(barcodes, cells);
    const cp_list *odd = blame_barcodes ? barcodes : features;
    return cp_fail("%s lists %" PRId64 " %s, but %s has %" PRId64 " (its size line is %" PRId64
                   " %" PRId64 " %" PRId64 ")",
                   odd->path, odd->count, blame_barcodes ? "barcodes" : "features", path,
                   blame_barcodes == usual ? header->rows : header->cols, header->rows,
                   header->cols, header->entries);
}

/* Renamed files may have anything in a third column, such as a chromosome or a biotype. */
static bool has_types(const cp_list *features)
{
    static const char *const marks[] = {"Expression", "Capture", CP_PEAKS, "Custom", CP_UNMAPPED};
    for (int64_t i = 0; features->columns > 2 && i < features->count; i++)
        for (int m = 0; m < CP_LENGTH(marks); m++)
            if (strcasestr(features->column[2][i], marks[m]))
                return true;
    return false;
}

/* A list that was rearranged may have its types before the third column. */
static void move_types_last(cp_list *features)
{
    for (int c = 0; c < 2 && features->columns == 3 && features->count > 0; c++) {
        const char **types = features->column[c];
        if (strcmp(types[0], CP_GENES) == 0) {
            features->column[c] = features->column[c + 1];
            features->column[c + 1] = types;
        }
    }
}

/* Gives NULL unless every text is a number or empty. */
static double *as_positions(cp_arena *arena, const char *const *text, int64_t count)
{
    double *position = CP_RAW(arena, double, count);
    for (int64_t i = 0; i < count; i++) {
        if (!*text[i])
            position[i] = NAN;
        else if (!cp_parse_number(text[i], &position[i]))
            return NULL;
    }
    return position;
}

/* Cell Ranger ARC puts a chromosome, a start and an end after the type. */
static void add_places(cp_arena *arena, const cp_list *features, cp_dataset *out)
{
    double *start = as_positions(arena, features->column[4], out->features);
    double *end = as_positions(arena, features->column[5], out->features);
    if (!start || !end)
        return;
    cp_columns_add(arena, &out->feature_columns, (cp_column){"chrom", .text = features->column[3]});
    cp_columns_add(arena, &out->feature_columns, (cp_column){"start", .number = start});
    cp_columns_add(arena, &out->feature_columns, (cp_column){"end", .number = end});
}

static void name_features(cp_arena *arena, const cp_list *features, cp_dataset *out)
{
    const int64_t count = out->features;
    const char **const *column = features->column;
    out->id = column[0];
    if (has_types(features)) {
        out->name = column[1];
        out->type = column[2];
        if (features->columns == CP_LIST_COLUMNS)
            add_places(arena, features, out);
    } else if (features->columns > 2 && as_positions(arena, column[1], count) &&
               as_positions(arena, column[2], count)) {
        for (int64_t i = 0; i < count; i++)
            out->id[i] = cp_format(arena, "%s:%s-%s", column[0][i], column[1][i], column[2][i]);
        out->type = cp_repeat_text(arena, CP_PEAKS, count);
    } else if (features->columns > 1) {
        out->name = column[1];
    } else if (count > 0 && strcmp(out->id[count - 1], "unmapped") == 0) {
        out->type = cp_repeat_text(arena, CP_ANTIBODIES, count);
        out->type[count - 1] = CP_UNMAPPED;
        out->source = "CITE-seq-Count";
    }
    if (out->name && cp_are_gene_ids(out->name, count) && !cp_are_gene_ids(out->id, count)) {
        cp_note("%s: the names come before the ids", features->path);
        out->id = column[1];
        out->name = column[0];
    }
}

static cp_status read_symbols(cp_arena *arena, const cp_file *file, cp_dataset *out)
{
    cp_list symbols;
    CP_TRY(cp_read_list(arena, file, false, &symbols));
    if (symbols.count != out->features)
        return cp_fail("%s lists %" PRId64 " names for %" PRId64 " genes", file->path,
                       symbols.count, out->features);
    out->name = symbols.column[0];
    return CP_OK;
}

/* The columns `key` and, if it is there, `name` form the list. The others go to `rest`. */
static cp_status read_parse_table(cp_arena *arena, const cp_file *file, const char *key,
                                  const char *name, cp_list *out, cp_columns *rest)
{
    cp_table table;
    CP_TRY(cp_read_table_file(arena, file, &table));
    const int64_t keys = cp_table_find(&table, key),
                  names = name ? cp_table_find(&table, name) : -1;
    if (keys < 0)
        return cp_table_lacks(arena, &table, key);
    *out = (cp_list){file->path, table.rows, 1, {table.field[keys]}};
    if (names >= 0)
        out->column[out->columns++] = table.field[names];
    for (int64_t c = 0; c < table.cols; c++)
        if (c != keys && c != names && *table.name[c])
            cp_columns_add(arena, rest, cp_table_column(arena, &table, c));
    return CP_OK;
}

cp_status cp_read_bundle(cp_arena *arena, const cp_bundle *bundle, const cp_read_options *options,
                         cp_dataset *out)
{
    static const char *const sources[] = {"Matrix Market", "Matrix Market", "kallisto-bustools",
                                          "alevin-fry", "Parse Biosciences"};
    *out = (cp_dataset){.path = bundle->matrix->path, .source = sources[bundle->kind]};
    cp_bytes *bytes;
    cp_market header;
    cp_list barcodes, features;
    CP_TRY(cp_bytes_open(arena, bundle->matrix, &bytes));
    cp_lines *lines = cp_lines_of(arena, bytes);
    CP_TRY(cp_market_header(lines, &header));
    if (bundle->kind == CP_PARSE) {
        CP_TRY(read_parse_table(arena, bundle->barcodes, "bc_wells", NULL, &barcodes,
                                &out->cell_columns));
        CP_TRY(read_parse_table(arena, bundle->features, "gene_id", "gene_name", &features,
                                &out->feature_columns));
    } else {
        CP_TRY(cp_read_list(arena, bundle->barcodes, false, &barcodes));
        CP_TRY(cp_read_list(arena, bundle->features, true, &features));
    }

    const int64_t genes = bundle->kind == CP_ALEVIN ? usa_genes(&header, &features) : 0;
    cp_market named = header;
    if (genes > 0)
        named.cols = features.count = genes;
    bool cells_in_rows;
    CP_TRY(orient(bundle, &named, &barcodes, &features, options->rows, &cells_in_rows));
    if (genes > 0 && !cells_in_rows)
        return cp_fail("%s: alevin-fry's splicing states need cells in rows", out->path);
    out->cells = cells_in_rows ? named.rows : named.cols;
    out->features = cells_in_rows ? named.cols : named.rows;
    CP_TRY(cp_check_shape(out->path, out->cells, out->features));
    if (bundle->kind == CP_PARSE && (barcodes.count > out->cells || features.count > out->features))
        return cp_fail("%s: its tables have a second header", out->path);
    cp_list_trim(&barcodes, out->cells);
    cp_list_trim(&features, out->features);
    out->barcode = barcodes.column[0];
    move_types_last(&features);
    name_features(arena, &features, out);
    if (bundle->symbols)
        CP_TRY(read_symbols(arena, bundle->symbols, out));

    const counts state = {{arena, bundle->matrix, lines, header, cells_in_rows},
                          genes,
                          .splicing = options->splicing};
    out->state = CP_COPY(arena, counts, &state, 1);
    out->scan = scan;
    out->may_restart = true;
    if (genes > 0)
        out->source = options->splicing == CP_WITHOUT_UNSPLICED
                          ? "alevin-fry, spliced + ambiguous"
                          : "alevin-fry, spliced + unspliced + ambiguous";
    return CP_OK;
}
