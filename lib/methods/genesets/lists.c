#include "genesets/lists.h"

#include "formats/table.h"
#include "text/paths.h"
#include "text/records.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { SAMPLE = 40 }; /* lines in which a header is sought */

/* Column names, best first, in lower case and with only their letters and digits. */
static const char *const gene_headings[] = {
    "gene",    "genes",       "genesymbol",         "symbol",          "genename", "marker",
    "markers", "markergenes", "officialgenesymbol", "genesymbolmore1", "positive", "feature",
    "target",  "geneid",      "ensemblgene",        "ensembl",         NULL};
static const char *const name_headings[] = {
    "set",  "geneset",   "gsname", "type",  "celltype", "cellname", "pathway", "term",
    "list", "signature", "label",  "phase", "cluster",  "name",     "source",  NULL};
static const char *const negative_headings[] = {"negative", "negativemarkers", "genesymbolmore2",
                                                NULL};
static const char *const direction_headings[] = {"direction", "sign", NULL};
static const char *const weight_headings[] = {"weight", "groupweight", NULL};

static const char *const positive_words[] = {"",   "+",    "1",       "+1",       "pos",
                                             "up", "high", "present", "positive", NULL};
static const char *const negative_words[] = {"-",   "-1",     "neg",      "down",
                                             "low", "absent", "negative", NULL};

typedef struct {
    cp_arena *arena;
    cp_index *names;
    cp_gene_lists *out;
} builder;

/* Whether the letters and digits of text[0 .. length) spell the heading. */
static bool spells(const char *text, size_t length, const char *heading)
{
    for (size_t i = 0; i < length; i++)
        if (isalnum((unsigned char)text[i]) && tolower((unsigned char)text[i]) != *heading++)
            return false;
    return !*heading;
}

bool cp_spells_any(const char *text, size_t length, const char *const *headings)
{
    while (*headings && !spells(text, length, *headings))
        headings++;
    return *headings;
}

static bool is_word(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words;
}

/* Text pasted from a web page has no-break spaces. They become plain, and go from its ends. */
static char *with_plain_spaces(cp_arena *arena, const char *text)
{
    char *plain = cp_format(arena, "%s", text), *end = plain;
    for (; *text; text++) {
        const bool no_break = strncmp(text, "\xc2\xa0", 2) == 0;
        text += no_break;
        *end = (char)(no_break ? ' ' : *text);
        end += end > plain || *end != ' ';
    }
    while (end > plain && end[-1] == ' ')
        end--;
    *end = 0;
    return plain;
}

/* Names that differ only in letter case are one list's, and the first spelling stays. */
static cp_gene_list *list_called(builder *b, const char *name)
{
    cp_gene_lists *out = b->out;
    char *key = with_plain_spaces(b->arena, name);
    for (char *c = key; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const int32_t at = cp_index_add(b->names, key);
    cp_release(key);
    if (at == out->count) {
        out->item = cp_reserve(b->arena, out->item, &out->capacity, at + 1, sizeof *out->item);
        out->item[out->count++] = (cp_gene_list){.name = with_plain_spaces(b->arena, name)};
    }
    return &out->item[at];
}

/* Adds each gene of a field, with the sign and weight of `model` unless it has its own sign.
 * False if it has none. */
static bool add_genes(builder *b, const char *list_name, const char *field, cp_listed_gene model)
{
    static const char *const between = ",;| \t\n";
    if (cp_is_missing(field))
        return false;
    cp_gene_list *list = NULL;
    field = strstr(field, "\xc2\xa0") ? with_plain_spaces(b->arena, field) : field;
    for (size_t span = 0; *(field += span + strspn(field + span, between));) {
        span = strcspn(field, between);
        const bool before = strchr("+-", *field), after = strchr("+-", field[span - 1]);
        const int length = (int)span - before - after;
        if (length <= 0)
            continue;
        list = list ? list : list_called(b, list_name);
        list->gene =
            cp_reserve(b->arena, list->gene, &list->capacity, list->count + 1, sizeof model);
        list->gene[list->count++] = (cp_listed_gene){
            cp_format(b->arena, "%.*s", length, field + before),
            model.negative || *field == '-' || field[span - 1] == '-', model.weight};
    }
    return list;
}

static int64_t find_column(const cp_table *table, const char *const *headings)
{
    for (; *headings; headings++)
        for (int64_t c = 0; c < table->cols; c++)
            if (spells(table->name[c], strlen(table->name[c]), *headings))
                return c;
    return -1;
}

static cp_status read_table(builder *b, cp_lines *lines)
{
    cp_table t;
    CP_TRY(cp_read_table_lines(b->arena, lines, &t));
    const int64_t gene = find_column(&t, gene_headings), name = find_column(&t, name_headings),
                  negative = find_column(&t, negative_headings),
                  direction = find_column(&t, direction_headings),
                  weight = find_column(&t, weight_headings);
    if (gene < 0 || name < 0)
        return cp_table_lacks(b->arena, &t, gene < 0 ? "gene" : "set\" or \"type");
    double *weights = NULL;
    if (weight >= 0)
        CP_TRY(cp_table_numbers(b->arena, &t, weight, &weights));
    for (int64_t r = 0; r < t.rows; r++) {
        const char *list = t.field[name][r], *sign = direction < 0 ? "" : t.field[direction][r];
        const double size = weights && !isnan(weights[r]) ? weights[r] : 1;
        const bool absent = is_word(sign, negative_words);
        if (!absent && !is_word(sign, positive_words))
            return cp_fail_at(lines, t.line[r], "the direction \"%s\" is neither + nor -", sign);
        if (!*list && *t.field[gene][r])
            return cp_fail_at(lines, t.line[r], "%s has no %s", t.field[gene][r], t.name[name]);
        if (size == 0 || !*list)
            continue;
        add_genes(b, list, t.field[gene][r],
                  (cp_listed_gene){NULL, absent || size < 0, fabs(size)});
        if (negative >= 0)
            add_genes(b, list, t.field[negative][r], (cp_listed_gene){NULL, true, fabs(size)});
    }
    return CP_OK;
}

/* A line with no genes, such as a title, adds no list. */
static cp_status read_gmt(builder *b, cp_lines *lines, char separator)
{
    cp_splitter *splitter = cp_splitter_new(b->arena, separator);
    for (;;) {
        cp_words fields;
        CP_TRY(cp_next_record(lines, splitter, &fields));
        if (fields.count == 0)
            return CP_OK;
        const char *name = fields.item[0];
        if (*name == '#' || cp_record_width(&fields) < 3)
            continue;
        if (!*name)
            return cp_fail_at(lines, cp_lines_number(lines), "the gene set has no name");
        const int64_t known = b->out->count;
        bool any = false;
        for (int64_t f = 2; f < fields.count; f++)
            any |= add_genes(b, name, fields.item[f], (cp_listed_gene){.weight = 1});
        if (any && b->out->count == known)
            return cp_fail_at(lines, cp_lines_number(lines),
                              "the gene set \"%s\" comes twice; a table needs a header with the "
                              "columns set and gene",
                              name);
    }
}

static cp_status read_column(builder *b, cp_lines *lines)
{
    const char *file = cp_base_name(cp_lines_name(lines));
    const int stem = (int)strcspn(file, ".");
    const char *name = stem ? cp_format(b->arena, "%.*s", stem, file) : "genes";
    cp_splitter *splitter = cp_splitter_new(b->arena, '\t');
    for (;;) {
        cp_words fields;
        CP_TRY(cp_next_record(lines, splitter, &fields));
        if (fields.count == 0)
            return CP_OK;
        const char *gene = fields.item[0];
        if (cp_record_width(&fields) > 1)
            return cp_fail_at(lines, cp_lines_number(lines), "one gene to a line was expected");
        if (*gene != '#' && !cp_spells_any(gene, strlen(gene), gene_headings))
            add_genes(b, name, gene, (cp_listed_gene){.weight = 1});
    }
}

/* Whether some field of the tab-separated text is one of the headings. */
static bool has_heading(const char *text, const char *const *headings)
{
    for (const char *end; *text; text = end + (*end != 0)) {
        end = text + strcspn(text, "\t\n");
        if (cp_spells_any(text, (size_t)(end - text), headings))
            return true;
    }
    return false;
}

static cp_status read_any_layout(builder *b, cp_lines *lines)
{
    const char *ahead, *path = cp_lines_name(lines);
    int64_t size;
    CP_TRY(cp_lines_ahead(lines, SAMPLE, &ahead, &size));
    const char *text = cp_format(b->arena, "%.*s", (int)size, ahead);
    const char *separator = strchr(text, '\t') ? "\t" : strpbrk(text, ",;|");
    if (!separator)
        return read_column(b, lines);
    const bool gmt = cp_has_ending(path, ".gmt") || cp_has_ending(path, ".gmt.gz");
    const bool headed = has_heading(text, gene_headings) && has_heading(text, name_headings);
    if (!gmt && (headed || *separator != '\t' || cp_has_ending(path, ".tsv")))
        return read_table(b, lines);
    return read_gmt(b, lines, *separator);
}

cp_status cp_read_gene_lists(cp_arena *arena, const char *path, cp_gene_lists *out)
{
    cp_lines *lines;
    CP_TRY(cp_lines_open(arena, path, &lines));
    *out = (cp_gene_lists){.path = cp_lines_name(lines)};
    CP_TRY(read_any_layout(&(builder){arena, cp_index_new(arena), out}, lines));
    if (out->count == 0)
        return cp_fail("%s: no gene list; a line of GMT has a name, a description and genes, and "
                       "a table has a header with the columns set and gene",
                       out->path);
    return CP_OK;
}
