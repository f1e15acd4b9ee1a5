#include "clean/own_genes.h"

#include "clean/quality.h"

#include <math.h>

enum { LEAST_MARKERS = 3, LEAST_CELLS = 5 };

typedef struct {
    const cp_cell_role *role;
    bool *marker, *member;
    double least_share;
} search;

enum { IN_USUAL, IN_CANDIDATES, CANDIDATES, SUMS };

static void add_counts(const cp_chunk *chunk, const void *context, double *sums)
{
    const search *among = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++)
        if (among->role[chunk->first + r] == CP_USUAL_CELL) {
            for (int64_t e = x->start[r]; e < x->start[r + 1]; e++)
                sums[IN_USUAL * x->cols + x->index[e]] += x->value[e];
        } else if (among->role[chunk->first + r] == CP_CANDIDATE_CELL) {
            for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
                sums[IN_CANDIDATES * x->cols + x->index[e]] += x->value[e];
                sums[CANDIDATES * x->cols + x->index[e]]++;
            }
        }
}

/* Markers have several times the share in the candidates that they have in the other cells, and
 * not by chance. Returns false if they are too few. */
static bool find_markers(const double *sums, const char *const *names, int64_t genes, search *among)
{
    const double fold = 4, z = 5;
    const double *usual = sums + IN_USUAL * genes, *own = sums + IN_CANDIDATES * genes;
    double usual_total = 0, own_total = 0, usual_share = 0;
    int64_t markers = 0;
    for (int64_t g = 0; g < genes; g++) {
        usual_total += usual[g];
        own_total += cp_is_mitochondrial(names[g]) ? 0 : own[g];
    }
    for (int64_t g = 0; g < genes && usual_total > 0; g++) {
        const double expected = own_total * usual[g] / usual_total;
        among->marker[g] =
            sums[CANDIDATES * genes + g] >= LEAST_CELLS && own[g] >= fold * expected &&
            own[g] >= expected + z * sqrt(expected + 1) && !cp_is_mitochondrial(names[g]);
        markers += among->marker[g];
        usual_share += among->marker[g] ? usual[g] / usual_total : 0;
    }
    among->least_share = fmax(0.05, 3 * usual_share);
    return markers >= LEAST_MARKERS;
}

static void flag_members(const cp_chunk *chunk, void *context)
{
    const search *among = context;
    const cp_sparse *x = &chunk->x;
    for (int64_t r = 0; r < x->rows; r++) {
        if (among->role[chunk->first + r] == CP_IGNORED_CELL)
            continue;
        double total = 0, own = 0;
        int markers = 0;
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            total += x->value[e];
            own += among->marker[x->index[e]] ? x->value[e] : 0;
            markers += among->marker[x->index[e]];
        }
        among->member[chunk->first + r] =
            markers >= LEAST_MARKERS && own >= among->least_share * total;
    }
}

cp_status cp_find_own_type(cp_arena *arena, const cp_rows *counts, const char *const *names,
                           const cp_cell_role *role, bool **member)
{
    *member = CP_NEW(arena, bool, counts->rows);
    search among = {.role = role, .member = *member};
    int64_t candidates = 0;
    for (int64_t i = 0; i < counts->rows; i++)
        candidates += role[i] == CP_CANDIDATE_CELL;
    if (candidates < LEAST_CELLS)
        return CP_OK;
    cp_arena *scratch = cp_arena_new(arena);
    double *sums = cp_new_sums(scratch, SUMS * counts->cols);
    among.marker = CP_NEW(scratch, bool, counts->cols);
    CP_TRY(cp_rows_sum(counts, add_counts, &among, sums, SUMS * counts->cols));
    if (find_markers(sums, names, counts->cols, &among))
        CP_TRY(cp_rows_each(counts, flag_members, &among));
    cp_arena_free(scratch);
    return CP_OK;
}
