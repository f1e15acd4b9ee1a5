/* Finding the ids, names and types of features among the columns of AnnData's "var". */
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"
#include "stream/catalogue.h"

#include <string.h>

/* Takes the first of the columns that is there, in any letter case, with the index in place of its
 * gaps. NULL if none is. */
static const char **take_filled(cp_arena *arena, cp_h5_dataframe *var, const char *const *names)
{
    const char **text = NULL;
    for (; *names && !text; names++)
        for (int64_t c = 0; c < var->columns.count && !text; c++)
            if (strcasecmp(var->columns.item[c].name, *names) == 0)
                text = cp_columns_take(arena, &var->columns, var->columns.item[c].name, var->rows);
    for (int64_t i = 0; text && i < var->rows; i++)
        if (!*text[i])
            text[i] = var->index[i];
    return text;
}

#define TAKE_FILLED(arena, var, ...)                                                               \
    take_filled(arena, var, (const char *const[]){__VA_ARGS__, NULL})

/* The first column of text in which nearly every value is another. */
static const char **take_distinct(cp_arena *arena, cp_h5_dataframe *var)
{
    for (int64_t c = 0; c < var->columns.count; c++) {
        const cp_column *column = &var->columns.item[c];
        if (column->text &&
            10 * (int64_t)cp_labels_from_text(arena, column->text, var->rows, CP_FIRST_SEEN)
                        .levels >
                9 * var->rows)
            return TAKE_FILLED(arena, var, column->name);
    }
    return NULL;
}

static bool are_digits(const char *const *text, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (text[i][strspn(text[i], "0123456789")])
            return false;
    return count > 0;
}

void cp_h5_name_features(cp_arena *arena, cp_h5_dataframe *var, cp_dataset *out)
{
    const bool digits = are_digits(var->index, var->rows);
    const bool serial = cp_are_row_numbers(var->index, var->rows), numbered = serial && digits;
    const bool coded = digits || serial || (var->rows > 0 && cp_starts_with(var->index[0], "ENS"));
    out->features = var->rows;
    out->id = TAKE_FILLED(arena, var, "gene_ids");
    out->name = TAKE_FILLED(arena, var, "feature_name");
    out->type = cp_columns_take(arena, &var->columns, "feature_types", var->rows);
    if (out->saved)
        out->name = out->name ? out->name : var->index;
    if (coded && !out->name)
        out->name = TAKE_FILLED(arena, var, "gene_symbols", "gene_symbol", "gene_names",
                                "gene_name", "symbol", "hgnc_symbol", "gene_short_name");
    if (serial && !out->name)
        out->name = TAKE_FILLED(arena, var, "gene", "name");
    if (numbered && !out->id)
        out->id =
            TAKE_FILLED(arena, var, "gene_id", "feature_id", "ensembl_id", "ensembl", "accession");
    if (numbered && !out->name)
        out->name = take_distinct(arena, var);
    if (!out->id)
        out->id = numbered && out->name ? out->name : var->index;
    if (!out->name)
        out->name = numbered ? out->id : var->index;
    for (int64_t i = 0; out->type && i < var->rows; i++)
        if (!*out->type[i])
            out->type[i] = CP_GENES;
    out->feature_columns = var->columns;
}
