/* Whether the cells that break a quality limit are a cell type, with genes of its own. */
#ifndef CP_CLEAN_OWN_GENES_H
#define CP_CLEAN_OWN_GENES_H

#include "linalg/rows.h"

typedef enum { CP_USUAL_CELL, CP_CANDIDATE_CELL, CP_IGNORED_CELL } cp_cell_role;

/* Finds the genes, other than mitochondrial ones, that mark the candidates against the usual cells.
 * Flags the cells of either role that put much of their RNA into them. */
cp_status cp_find_own_type(cp_arena *arena, const cp_rows *counts, const char *const *names,
                           const cp_cell_role *role, bool **member);

#endif
