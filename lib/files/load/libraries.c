#include "load/libraries.h"

#include "base/limits.h"
#include "formats/table.h"
#include "load/columns.h"
#include "text/paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cp_file *find_file(cp_arena *arena, const char *prefix, const cp_listing *archive)
{
    static const char *const names[] = {"aggregation.csv", "aggregation.csv.gz",
                                        "aggregation_csv.csv"};
    for (int i = 0; i < CP_LENGTH(names); i++) {
        const cp_file file = {.path = cp_format(arena, "%s%s", prefix, names[i])};
        if (!archive && access(file.path, F_OK) == 0)
            return CP_COPY(arena, cp_file, &file, 1);
        for (int64_t f = 0; archive && f < archive->count; f++)
            if (strcmp(archive->file[f].path, file.path) == 0)
                return &archive->file[f];
    }
    return NULL;
}

/* The file lies in "outs", above the folders that Cell Ranger makes there, or on GEO beside the
 * matrix under the same prefix. */
static const cp_file *find_near(cp_arena *arena, const char *matrix, const cp_listing *archive)
{
    const cp_words parts = cp_path_components(arena, matrix);
    const char *folder = cp_folder_of(arena, matrix);
    const cp_file *found =
        find_file(arena, cp_format(arena, "%s%s_", folder, cp_sample_name(arena, matrix)), archive);
    for (int64_t at = parts.count - 2; !found && at > 0; at--) {
        found = find_file(arena, folder, archive);
        if (!strstr(parts.item[at], "bc_matri") && !strstr(parts.item[at - 1], "gene_bc_matri") &&
            strcmp(parts.item[at], "count") != 0)
            break;
        folder =
            archive ? cp_folder_of(arena, cp_format(arena, "%.*s", (int)strlen(folder) - 1, folder))
                    : cp_format(arena, "%s../", folder);
    }
    return found;
}

const cp_file *cp_find_aggregation(cp_arena *arena, const char *matrix, const cp_listing *archive)
{
    const cp_file *found = find_near(arena, matrix, archive);
    char *real = found || archive ? NULL : realpath(matrix, NULL); /* a link may lead into a run */
    if (real)
        found = find_near(arena, real, NULL);
    free(real);
    return found;
}

/* Each cell's library, from 0, and how many there must be. NULL unless every barcode reads like
 * ACGT-2 and two of the numbers differ. */
static int32_t *number_cells(cp_arena *arena, const cp_dataset *data, int32_t *count)
{
    int32_t *library = CP_RAW(arena, int32_t, data->cells);
    bool several = false;
    for (int64_t i = 0; i < data->cells; i++) {
        const char *dash = data->barcode[i] + strspn(data->barcode[i], "ACGT");
        char *end = NULL;
        const long number =
            *dash == '-' && dash > data->barcode[i] ? strtol(dash + 1, &end, 10) : 0;
        if (number < 1 || number > CP_MAX_BATCHES || *end)
            return NULL;
        library[i] = (int32_t)number - 1;
        several |= library[i] != library[0];
        *count = CP_MAX(*count, library[i] + 1);
    }
    return several ? library : NULL;
}

/* Leaves out the columns of paths. */
static cp_status read_aggregation(cp_arena *arena, const cp_file *file, cp_words *names,
                                  cp_columns *rest)
{
    cp_table table;
    CP_TRY(cp_read_table_file(arena, file, &table));
    const int64_t key = CP_TABLE_FIND_ANY(&table, "sample_id", "library_id");
    if (key < 0)
        return cp_table_lacks(arena, &table, "sample_id");
    *names = (cp_words){table.field[key], table.rows, 0};
    for (int64_t c = 0; c < table.cols; c++)
        if (c != key && *table.name[c] &&
            !strcasestr(
                " molecule_h5 sample_outs fragments cells atac_fragments per_barcode_metrics "
                "gex_molecule_info ",
                cp_format(arena, " %s ", table.name[c])))
            cp_columns_add(arena, rest, cp_column_in_row_order(arena, &table, c));
    return CP_OK;
}

cp_status cp_add_libraries(cp_arena *arena, const cp_file *aggregation, cp_dataset *data)
{
    int32_t count = 0;
    cp_words names = data->libraries;
    cp_columns rest = {0};
    data->libraries = (cp_words){0};
    const int32_t *library = number_cells(arena, data, &count);
    if (!library || cp_columns_find(&data->cell_columns, CP_LIBRARY_COLUMN))
        return CP_OK;
    if (aggregation)
        CP_TRY(read_aggregation(arena, aggregation, &names, &rest));
    if (aggregation && names.count < count)
        return cp_fail("%s lists %d libraries, but a barcode of %s ends in -%d", aggregation->path,
                       (int)names.count, data->path, count);
    if (names.count >= count) {
        data->libraries = names;
    } else {
        names = (cp_words){0};
        while (names.count < count)
            cp_words_add(arena, &names, cp_format(arena, "%d", (int)names.count + 1));
    }
    const cp_labels distinct = cp_labels_from_text(arena, names.item, names.count, CP_FIRST_SEEN);
    const cp_column column = {CP_LIBRARY_COLUMN, names.item,
                              .categories.names = {distinct.name, distinct.levels, 0}};
    cp_columns_add(arena, &data->cell_columns,
                   cp_column_take(arena, &column, library, data->cells));
    for (int64_t c = 0; c < rest.count; c++)
        cp_columns_add(arena, &data->cell_columns,
                       cp_column_take(arena, &rest.item[c], library, data->cells));
    return CP_OK;
}
