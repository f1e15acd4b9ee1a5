/* The entries of a matrix as text gives them: found run by run, in any order. */
#ifndef CP_FORMATS_ENTRIES_H
#define CP_FORMATS_ENTRIES_H

#include "linalg/matrix.h"
#include "text/lines.h"

typedef struct {
    int32_t *cell, *feature;
    float *value;
    int64_t count, capacity;
} cp_triples;

void cp_triples_reserve(cp_arena *arena, cp_triples *triples, int64_t count);

CP_INLINE void cp_triples_add(cp_triples *triples, int32_t cell, int32_t feature, float value)
{
    triples->cell[triples->count] = cell;
    triples->feature[triples->count] = feature;
    triples->value[triples->count++] = value;
}

/* Start from {.arena = ...}. Entries that come cell by cell cost 8 bytes each, others 20. */
typedef struct {
    cp_arena *arena;
    cp_triples all; /* `cell` stays NULL while the entries come in order */
    int64_t *size;  /* for each cell */
    int64_t cells, cell_capacity;
} cp_entries;

void cp_entries_add(cp_entries *entries, const cp_triples *more);
/* Groups the entries by cell, each of which is below `cells`. The rows are not tidy. */
cp_sparse cp_entries_finish(cp_entries *entries, int64_t cells, int64_t features);

#endif
