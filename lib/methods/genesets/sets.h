/* Lists of genes, found among the features of a data set. */
#ifndef CP_GENESETS_SETS_H
#define CP_GENESETS_SETS_H

#include "genesets/lists.h"

typedef struct {
    int32_t feature;
    bool negative;
    double weight;
} cp_set_member;

typedef struct {
    const char *name;
    cp_set_member *member; /* no feature twice */
    int64_t count;         /* may be 0 */
    int64_t listed;        /* genes in the list, found or not */
} cp_gene_set;

typedef struct {
    cp_gene_set *item; /* one for each list, in order */
    int64_t count;
    /* For the stage's line: "found 93 of 97 genes, 90 by letter case (not A, B and 2 more)". */
    const char *summary;
} cp_gene_sets;

/* A gene is sought among the names, then the ids. Failing that, letter case, an Ensembl id's
 * version and the marks - . _ are ignored, if that leaves one candidate. Lists of another species
 * or kind of id are refused, with a name from each side. */
cp_status cp_match_gene_lists(cp_arena *arena, const cp_gene_lists *lists, const char *const *id,
                              const char *const *name, int64_t features, cp_gene_sets *out);

#endif
