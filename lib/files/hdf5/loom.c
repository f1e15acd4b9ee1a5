/* A loom file: a dense matrix of genes by cells, with attributes for its rows and columns. */
#include "base/log.h"
#include "hdf5/dataframe.h"
#include "hdf5/layouts.h"
#include "hdf5/matrix.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static char *put_utf8(char *to, unsigned long code)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *to++ = (char)(lead[tail] | code >> 6 * tail);
    while (tail-- > 0)
        *to++ = (char)(0x80 | (code >> 6 * tail & 0x3f));
    return to;
}

/* The character of the XML entity at `text`, and its end; 0 if there is none. */
static unsigned long read_entity(const char *text, const char **end)
{
    static const char *const named[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
    static const unsigned char meaning[] = "&<>\"'";
    for (int i = 0; i < CP_LENGTH(named); i++) {
        if (strncmp(text, named[i], strlen(named[i])) == 0) {
            *end = text + strlen(named[i]);
            return meaning[i];
        }
    }
    if (text[1] != '#')
        return 0;
    char *stop;
    const bool hex = text[2] == 'x';
    const unsigned long code = strtoul(text + 2 + hex, &stop, hex ? 16 : 10);
    *end = stop + 1;
    return *stop == ';' && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? code : 0;
}

static const char *unescape(cp_arena *arena, const char *text)
{
    if (!strchr(text, '&'))
        return text;
    char *plain = CP_NEW(arena, char, (int64_t)strlen(text) + 1);
    for (char *to = plain; *text;) {
        const char *end;
        const unsigned long code = *text == '&' ? read_entity(text, &end) : 0;
        if (code) {
            to = put_utf8(to, code);
            text = end;
        } else {
            *to++ = *text++;
        }
    }
    return plain;
}

/* Lists become columns. Matrices become embeddings of `cells`, unless it is NULL. */
static cp_status read_attributes(cp_arena *arena, cp_h5 root, const char *name, int64_t count,
                                 cp_columns *columns, cp_dataset *cells)
{
    cp_h5 group;
    cp_words names;
    CP_TRY(cp_h5_open_dict(arena, root, name, &group, &names));
    for (int64_t i = 0; i < names.count; i++) {
        cp_h5 node;
        CP_TRY(cp_h5_open(arena, group, names.item[i], &node));
        if (cp_h5_is_group(node))
            continue;
        cp_h5_values values;
        CP_TRY(cp_h5_find_values(arena, node, NULL, &values));
        if (!cp_h5_is_column(&values)) {
            CP_TRY(cells ? cp_h5_add_embedding(arena, &values, names.item[i], cells) : CP_OK);
            continue;
        }
        cp_column column;
        CP_TRY(cp_h5_read_column(arena, &values, count, &column));
        column.name = names.item[i];
        /* Before version 3, text is ASCII of a fixed width, with entities for the rest. */
        if (column.text && H5Tis_variable_str(values.type) <= 0)
            for (int64_t row = 0; row < count; row++)
                column.text[row] = unescape(arena, column.text[row]);
        cp_columns_add(arena, columns, column);
    }
    return CP_OK;
}

/* The first of the usual names that is present, or NULL. */
static const char **take_first(cp_arena *arena, cp_columns *columns, const char *const *usual,
                               int64_t count)
{
    const char **text = NULL;
    while (!text && *usual)
        text = cp_columns_take(arena, columns, *usual++, count);
    return text;
}

static const char **number_from_zero(cp_arena *arena, int64_t count)
{
    const char **text = CP_RAW(arena, const char *, count);
    for (int64_t i = 0; i < count; i++)
        text[i] = cp_format(arena, "%" PRId64, i);
    return text;
}

static void take_names(cp_arena *arena, cp_dataset *out)
{
    static const char *const barcodes[] = {"CellID", "obs_names", "Cell", "cell_names", NULL};
    static const char *const ids[] = {"Accession", "gene_ids", NULL};
    static const char *const names[] = {"Gene", "var_names", "gene_names", NULL};
    out->barcode = take_first(arena, &out->cell_columns, barcodes, out->cells);
    out->id = take_first(arena, &out->feature_columns, ids, out->features);
    out->name = take_first(arena, &out->feature_columns, names, out->features);
    out->type = cp_columns_take(arena, &out->feature_columns, "feature_types", out->features);
    /* Serial numbers start again in each of the files that loompy combined. They are no names. */
    const char *repeat = out->barcode ? cp_first_repeat(out->barcode, out->cells) : NULL;
    if (repeat && !repeat[strspn(repeat, "0123456789")]) {
        cp_warn("%s: the cells' numbers repeat, so they are numbered anew; the column number has "
                "the file's",
                out->path);
        cp_columns_add(arena, &out->cell_columns, (cp_column){"number", .text = out->barcode});
        out->barcode = NULL;
    }
    if (!out->barcode)
        out->barcode = number_from_zero(arena, out->cells);
    if (!out->id)
        out->id = out->name ? out->name : number_from_zero(arena, out->features);
}

static cp_status choose_matrix(cp_arena *arena, cp_h5 root, const char *wanted, cp_h5 *out)
{
    cp_h5 group;
    cp_words layers;
    CP_TRY(cp_h5_open_dict(arena, root, "layers", &group, &layers));
    const char *layer = wanted ? wanted : "counts";
    if (cp_words_find(&layers, layer) >= 0)
        return cp_h5_open(arena, group, layer, out);
    if (!wanted || strcmp(wanted, "X") == 0)
        return cp_h5_open(arena, root, "matrix", out);
    cp_words_add(arena, &layers, "X");
    return cp_h5_fail(root, "has no matrix \"%s\": --layer takes %s", wanted,
                      cp_words_summary(arena, &layers, 20));
}

static cp_status name_the_rest(cp_arena *arena, cp_h5 root, const char *chosen, cp_words *out)
{
    static const char *const groups[] = {"layers", "col_graphs", "row_graphs"};
    if (strcmp(chosen, "matrix") != 0)
        cp_words_add(arena, out, "matrix");
    for (int g = 0; g < CP_LENGTH(groups); g++) {
        cp_h5 group;
        cp_words names;
        CP_TRY(cp_h5_open_dict(arena, root, groups[g], &group, &names));
        for (int64_t i = 0; i < names.count; i++)
            if (strcmp(cp_h5_child(arena, group, names.item[i]).path, chosen) != 0)
                cp_words_add(arena, out, cp_h5_child(arena, group, names.item[i]).path);
    }
    return CP_OK;
}

cp_status cp_h5_read_loom(cp_arena *arena, cp_h5 root, const cp_read_options *options,
                          cp_dataset *out)
{
    cp_h5 dataset;
    cp_h5_layout layout;
    cp_h5_matrix matrix;
    CP_TRY(choose_matrix(arena, root, options->layer, &dataset));
    CP_TRY(cp_h5_describe(arena, dataset, &layout));
    out->source = cp_format(arena, "loom, %s", dataset.path);
    out->features = layout.rows;
    out->cells = layout.cols;
    CP_TRY(cp_check_shape(root.file, out->cells, out->features));
    CP_TRY(cp_h5_open_dense(arena, dataset, out->cells, out->features, true, &matrix));
    cp_h5_attach_matrix(&matrix, out);
    CP_TRY(name_the_rest(arena, root, dataset.path, &out->left_out));
    CP_TRY(read_attributes(arena, root, "col_attrs", out->cells, &out->cell_columns, out));
    CP_TRY(read_attributes(arena, root, "row_attrs", out->features, &out->feature_columns, NULL));
    take_names(arena, out);
    return CP_OK;
}
