/* Named lists of genes, such as pathways or the markers of cell types, read from a file.
 *
 * Three layouts are taken:
 *   - GMT: a line for each list, with its name, a description and its genes;
 *   - a table with a column of names (set, type, cell_type, pathway, ...) and one of genes (gene,
 *     symbol, markers, ...), one or several to a field. It may have the columns direction (+ or -),
 *     negative (more genes, which should be absent) and weight;
 *   - one gene to a line, as one list named after the file.
 * In any of them, "CD3D-" or "-CD3D" is a gene that should be absent. */
#ifndef CP_GENESETS_LISTS_H
#define CP_GENESETS_LISTS_H

#include "base/names.h"
#include "base/status.h"

typedef struct {
    const char *name;
    bool negative; /* it should be absent */
    double weight; /* positive; 1 unless the table has weights */
} cp_listed_gene;

typedef struct {
    const char *name;
    cp_listed_gene *gene;
    int64_t count, capacity;
} cp_gene_list;

typedef struct {
    const char *path;
    cp_gene_list *item; /* in the file's order; names are distinct, and none is empty of genes */
    int64_t count, capacity;
} cp_gene_lists;

/* The file may be gzipped, or a pipe. */
cp_status cp_read_gene_lists(cp_arena *arena, const char *path, cp_gene_lists *out);

/* Whether the letters and digits of text[0 .. length), in lower case, spell one of the headings.
 * NULL ends those. */
bool cp_spells_any(const char *text, size_t length, const char *const *headings);

#endif
