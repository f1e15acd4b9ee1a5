#include "formats/pairs.h"

#include "formats/entries.h"

#include <float.h>
#include <math.h>
#include <strings.h>

enum { GENE, CELL, COUNT, COLUMNS };

static bool find_columns(const cp_words *header, int place[COLUMNS])
{
    static const char *const names[COLUMNS] = {"gene", "cell", "count"};
    int found = 0;
    for (int c = 0; c < COLUMNS && cp_record_width(header) == COLUMNS; c++) {
        for (place[c] = 0; place[c] < COLUMNS; place[c]++)
            if (strcasecmp(header->item[place[c]], names[c]) == 0)
                break;
        found += place[c] < COLUMNS;
    }
    return found == COLUMNS;
}

bool cp_is_pairs_header(const cp_words *header)
{
    int place[COLUMNS];
    return find_columns(header, place);
}

cp_status cp_read_pairs(cp_arena *arena, cp_lines *lines, char separator, const cp_words *header,
                        cp_dataset *out)
{
    int place[COLUMNS] = {0};
    find_columns(header, place);
    cp_splitter *splitter = cp_splitter_new(arena, separator);
    cp_index *genes = cp_index_new(arena), *cells = cp_index_new(arena);
    cp_entries entries = {.arena = arena};
    for (;;) {
        cp_words fields;
        CP_TRY(cp_next_record(lines, splitter, &fields));
        if (fields.count == 0)
            break;
        const int64_t line = cp_lines_number(lines);
        if (cp_record_width(&fields) != COLUMNS || !*fields.item[0] || !*fields.item[1])
            return cp_fail_at(lines, line, "expected a gene, a cell and a count");
        double count;
        if (!cp_parse_field(fields.item[place[COUNT]], separator, &count) || fabs(count) > FLT_MAX)
            return cp_fail_at(lines, line, "\"%.40s\" is not a finite number",
                              fields.item[place[COUNT]]);
        int32_t cell = cp_index_add(cells, fields.item[place[CELL]]);
        int32_t gene = cp_index_add(genes, fields.item[place[GENE]]);
        float value = (float)count;
        CP_TRY(cp_check_shape(cp_lines_name(lines), cell + 1, gene + 1));
        cp_entries_add(&entries, &(cp_triples){&cell, &gene, &value, 1, 1});
    }
    *out = (cp_dataset){.path = cp_lines_name(lines),
                        .source = "long table",
                        .cells = cp_index_names(cells)->count,
                        .features = cp_index_names(genes)->count,
                        .barcode = cp_index_names(cells)->item,
                        .id = cp_index_names(genes)->item};
    out->matrix = cp_entries_finish(&entries, out->cells, out->features);
    return CP_OK;
}
