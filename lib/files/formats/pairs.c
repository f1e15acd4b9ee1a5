#include "formats/pairs.h"

#include "formats/entries.h"
#include "text/marks.h"

#include <float.h>
#include <math.h>

enum { GENE, CELL, COUNT, COLUMNS };

static bool is_called(const char *name, int column)
{
    /* The last of each are BD Rhapsody's. */
    static const char *const names[COLUMNS][6] = {
        {"gene", "feature", "gene_id", "gene_name", "feature_id", "bioproduct"},
        {"cell", "barcode", "cell_id", "cell_barcode", "cb", "cell_index"},
        {"count", "counts", "umi_count", "umis", "value", "rsec_adjusted_molecules"}};
    for (int i = 0; i < CP_LENGTH(names[column]); i++)
        if (cp_are_same_words(name, names[column][i]))
            return true;
    return false;
}

static bool find_columns(const cp_words *header, int place[COLUMNS])
{
    int found = 0;
    for (int c = 0; c < COLUMNS; c++) {
        place[c] = 0;
        while (place[c] < header->count && !is_called(header->item[place[c]], c))
            place[c]++;
        found += place[c] < header->count;
    }
    return found == COLUMNS;
}

bool cp_is_pairs_header(const cp_words *header)
{
    int place[COLUMNS];
    return find_columns(header, place);
}

static bool is_complete(const cp_words *header, const int place[COLUMNS], const cp_words *fields)
{
    for (int c = 0; c < COLUMNS; c++)
        if (place[c] >= fields->count || !*fields->item[place[c]])
            return false;
    return cp_record_width(fields) <= cp_record_width(header);
}

cp_status cp_read_pairs(cp_arena *arena, cp_lines *lines, char separator, const cp_words *header,
                        cp_dataset *out)
{
    int place[COLUMNS] = {0};
    find_columns(header, place);
    cp_splitter *splitter = cp_splitter_new(arena, separator);
    cp_index *genes = cp_index_new(arena), *cells = cp_index_new(arena);
    cp_entries entries = {.arena = arena};
    cp_marks marks = cp_marks_for(separator, true);
    for (;;) {
        cp_words fields;
        CP_TRY(cp_next_record(lines, splitter, &fields));
        if (fields.count == 0)
            break;
        const int64_t line = cp_lines_number(lines);
        if (!is_complete(header, place, &fields))
            return cp_fail_at(lines, line, "expected a gene, a cell and a count");
        double count;
        if (!cp_parse_field(fields.item[place[COUNT]], &count) || fabs(count) > FLT_MAX)
            return cp_fail_at(lines, line, "\"%.40s\" is not a plain, finite number",
                              fields.item[place[COUNT]]);
        cp_marks_add(&marks, fields.item[place[COUNT]], line);
        int32_t cell = cp_index_add(cells, fields.item[place[CELL]]);
        int32_t gene = cp_index_add(genes, fields.item[place[GENE]]);
        float value = (float)count;
        CP_TRY(cp_check_shape(cp_lines_name(lines), cell + 1, gene + 1));
        cp_entries_add(&entries, &(cp_triples){&cell, &gene, &value, 1, 1});
    }
    CP_TRY(cp_marks_check(&marks, lines));
    *out = (cp_dataset){.path = cp_lines_name(lines),
                        .source = "long table",
                        .detected_only = true,
                        .cells = cp_index_names(cells)->count,
                        .features = cp_index_names(genes)->count,
                        .barcode = cp_index_names(cells)->item,
                        .id = cp_index_names(genes)->item};
    out->matrix = cp_entries_finish(&entries, out->cells, out->features);
    return CP_OK;
}
