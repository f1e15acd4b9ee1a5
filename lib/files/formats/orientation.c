#include "formats/orientation.h"

#include "base/number.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <string.h>

enum { SAMPLE = 2000 }; /* names looked at, evenly spread */

/* Most names must match one of these two. */
static const char cell_names[] = "[acgt]{8}|^(cell|barcode|bc)[-_. ]?[0-9]";
#define GENE_IDS "(^|[-_])(ens[a-z]*[gt][0-9]|fbgn[0-9]{7}|wbgene[0-9]{8}|at[1-5cm]g[0-9]{5})"
static const char gene_names[] = GENE_IDS "|^(gene|feature)[-_. ]?[0-9]|"
                                          "^chr[0-9a-z]+[-:_][0-9]+[-_][0-9]+$";
/* A few suffice of these: large families and well-known genes that look nothing like a well of a
 * plate. A species may come first, and an antibody's tag last. */
static const char symbols[] =
    "^([a-z0-9]+_+)?(m?rp[ls][0-9]+[a-z]?|mt[-:][a-z]+[0-9]*|hla-[a-z]+[0-9]*|cd[0-9]{1,3}[a-z]{0,"
    "2}|"
    "slc[0-9]+[a-z][0-9]+|z(nf|fp)[0-9]+|c[0-9xy]+orf[0-9]+|linc[0-9]{5}|[0-9a-z]{7,}rik|"
    "(tmem|ccl|cxcl|ccr|krt|sox|gata|s100a|ms4a|ifit|isg|eif|ndufa|anxa|foxp|pax)[0-9]+[a-z]?|"
    "col[0-9]+a[0-9]|actb|actg1|gapdh|malat1|neat1|xist|b2m|tmsb4x|eef1a1|ft[lh]1?|lyz2?|nkg7|"
    "gnly|gzm[abk]|ptprc|epcam|pecam1|vim|mki67|top2a|tp53|myc|fos|jun|ins[12]?|gcg|sst|alb|"
    "hbb|hba[12]|ppbp|il7r|fcgr3a|cst3|apoe|gfap|a1bg|a2m|xkr4|samd11|noc2l)(_(adt|prot|totalseq).*"
    ")?$";

/* The share of the names that match. */
static double share(const char *pattern, const cp_words *names)
{
    regex_t compiled;
    if (names->count == 0 || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return 0;
    const int64_t looks = CP_MIN(names->count, SAMPLE);
    int64_t hits = 0;
    for (int64_t i = 0; i < looks; i++) {
        char name[100];
        snprintf(name, sizeof name, "%s", names->item[i * names->count / looks]);
        for (char *at = name; *at; at++)
            *at = (char)tolower((unsigned char)*at);
        hits += regexec(&compiled, name, 0, NULL, 0) == 0;
    }
    regfree(&compiled);
    return (double)hits / (double)looks;
}

/* 1 for genes, -1 for cells, 0 for no sign. Antibodies may carry a tag that reads like a barcode.
 */
static int lean(const cp_words *names)
{
    if (share(gene_names, names) >= 0.5 || share(symbols, names) >= 0.02)
        return 1;
    return share(cell_names, names) >= 0.5 ? -1 : 0;
}

static int lean_of_corner(const char *corner)
{
    const bool genes =
        strcasestr(corner, "gene") || strcasestr(corner, "symbol") || strcasestr(corner, "feature");
    return genes - (strcasestr(corner, "cell") || strcasestr(corner, "barcode"));
}

static cp_orientation by_sign(int lean_of_rows)
{
    return lean_of_rows > 0   ? CP_ROWS_ARE_GENES
           : lean_of_rows < 0 ? CP_ROWS_ARE_CELLS
                              : CP_ROWS_BY_NAMES;
}

cp_orientation cp_guess_orientation(const char *corner, const cp_words *rows, const cp_words *cols)
{
    const int of_rows = lean(rows), of_cols = lean(cols);
    return by_sign(of_rows || of_cols ? of_rows - of_cols : lean_of_corner(corner));
}

static bool has_any(const cp_index *known, const cp_words *names)
{
    for (int64_t i = 0; i < names->count; i++)
        if (cp_index_find(known, names->item[i]) >= 0)
            return true;
    return false;
}

cp_orientation cp_orientation_by_barcodes(cp_arena *arena, const cp_words *barcodes,
                                          const cp_words *rows, const cp_words *cols)
{
    cp_index *known = cp_index_new(arena);
    for (int64_t i = 0; i < barcodes->count; i++)
        cp_index_add(known, barcodes->item[i]);
    return by_sign(has_any(known, cols) - has_any(known, rows));
}

bool cp_are_values(cp_arena *arena, const char *corner, const cp_words *rows)
{
    cp_index *distinct = cp_index_new(arena);
    for (int64_t i = 0; i < rows->count; i++) {
        double unused;
        if (!cp_parse_number(rows->item[i], &unused))
            return false;
        cp_index_add(distinct, rows->item[i]);
    }
    return lean(&(cp_words){&corner, 1, 0}) || 2 * cp_index_names(distinct)->count <= rows->count;
}

bool cp_are_gene_ids(const char *const *names, int64_t count)
{
    const char *few[64]; /* enough to tell a half from none, and every load asks */
    const int64_t looks = CP_MIN(count, CP_LENGTH(few));
    for (int64_t i = 0; i < looks; i++)
        few[i] = names[i * count / looks];
    return share(GENE_IDS, &(cp_words){few, looks, 0}) >= 0.5;
}
