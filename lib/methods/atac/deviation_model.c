/* The part of the deviations that is the same for all cells. See deviations.h. */
#include "atac/deviations.h"

#include "graph/sets.h"

/* Adds to the share of each k-mer of one word, in every set, that of each peak's stand-in. */
CP_VECTORISED static void add_shares(const cp_kmer_table *table, int64_t word,
                                     const float *restrict share, int sets, double *restrict sum)
{
    for (int64_t p = 0; p < table->peaks; p++)
        for (uint32_t bits = table->bits[p * table->words + word]; bits; bits &= bits - 1) {
            double *kmer = sum + (32 * word + __builtin_ctz(bits)) * sets;
            for (int s = 0; s < sets; s++)
                kmer[s] += share[p * sets + s];
        }
}

static void expect(cp_arena *arena, const cp_deviation_model *model, const double *total,
                   const int32_t *background)
{
    const cp_kmer_table *table = model->table;
    const int sets = model->draws + 1;
    cp_arena *scratch = cp_arena_new(arena);
    float *share = CP_RAW(scratch, float, table->peaks *sets);
    double grand = 0;
    for (int64_t p = 0; p < table->peaks; p++) {
        grand += total[p];
        for (int s = 0; s < sets; s++)
            share[p * sets + s] = (float)total[s ? background[(s - 1) * table->peaks + p] : p];
    }
    double *sum = CP_NEW(scratch, double, 32 * table->words * sets);
#pragma omp parallel for schedule(dynamic)
    for (int64_t word = 0; word < table->words; word++)
        add_shares(table, word, share, sets, sum);

    for (int s = 0; s < sets; s++) {
        float *inverse = model->set[s].inverse = CP_NEW(arena, float, table->names.count);
        for (int64_t k = 0; k < table->names.count; k++)
            inverse[k] = sum[k * sets + s] > 0 ? (float)(grand / sum[k * sets + s]) : 0;
    }
    cp_arena_free(scratch);
}

/* `stand_in` has each peak's replacement. Returns the most peaks that one replaces. */
static int64_t invert(cp_arena *arena, const int32_t *stand_in, int64_t peaks, cp_stand_ins *out)
{
    const cp_members members = cp_group_members(arena, stand_in, peaks, (int32_t)peaks);
    out->peak = cp_resize(arena, members.item, peaks + CP_STAND_IN_STRIDE, sizeof(int32_t));
    out->start = CP_NEW(arena, int32_t, peaks + 1);
    int64_t widest = 0;
    for (int64_t q = 0; q < peaks; q++) {
        out->start[q + 1] = (int32_t)members.start[q + 1];
        widest = CP_MAX(widest, members.start[q + 1] - members.start[q]);
    }
    cp_release(members.start);
    return widest;
}

cp_deviation_model cp_deviation_model_new(cp_arena *arena, const cp_kmer_table *table,
                                          const double *total, const int32_t *background, int draws)
{
    const int64_t peaks = table->peaks;
    int32_t *itself = cp_identity(arena, peaks);
    cp_stand_ins *set = CP_NEW(arena, cp_stand_ins, draws + 1);
    int64_t widest = 0;
#pragma omp parallel for reduction(max : widest)
    for (int s = 0; s <= draws; s++) {
        const int64_t most =
            invert(arena, s ? background + (s - 1) * peaks : itself, peaks, &set[s]);
        widest = CP_MAX(widest, most);
    }
    cp_release(itself);
    const cp_deviation_model model = {table, draws, set, widest, NULL};
    expect(arena, &model, total, background);
    return model;
}
