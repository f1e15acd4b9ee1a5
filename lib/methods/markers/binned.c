#include "markers/binned.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum { OCTAVE_BITS = 5, LOG_OCTAVES = 4, SIGNED_OCTAVES = 8, RUN = 512 };

/* Tables have a row for each bin and a column for each feature. Most of a cell's values come from
 * counts of 1 and 2, so they meet few rows, and each from left to right. */
typedef struct {
    const int32_t *group;
    int64_t features;
    int32_t zero, bins; /* the bin of 0, and the number of all */
    int threads;
    int32_t **count; /* a table for each thread */
    int32_t *lead;   /* cells below the bin less cells above it, less the same for the bin of 0 */
} binning;

/* The leading bits of the float 1 + |value| rise with it, evenly within each octave. */
CP_INLINE void find_places(const binning *b, const int32_t *index, const float *value, int count,
                           int64_t *restrict place)
{
    const int32_t one = 0x3f800000, zero = b->zero, last = b->bins - 1;
    const int64_t features = b->features;
    for (int i = 0; i < count; i++) {
        const float size = 1 + fabsf(value[i]);
        int32_t bits;
        memcpy(&bits, &size, sizeof bits);
        const int32_t steps = ((bits - one) >> (23 - OCTAVE_BITS)) + 1;
        const int32_t bin = zero + (value[i] > 0 ? steps : value[i] < 0 ? -steps : 0);
        place[i] = CP_MAX(0, CP_MIN(bin, last)) * features + index[i];
    }
}

CP_VECTORISED static void count_chunk(cp_chunk *chunk, const void *context)
{
    const binning *b = context;
    const cp_sparse *x = &chunk->x;
    int32_t *restrict table = b->count[omp_get_thread_num()];
    int64_t place[RUN];
    for (int64_t r = 0; r < x->rows; r++)
        for (int64_t at = x->start[r]; b->group[chunk->first + r] >= 0 && at < x->start[r + 1];
             at += RUN) {
            const int count = (int)CP_MIN(RUN, x->start[r + 1] - at);
            find_places(b, x->index + at, x->value + at, count, place);
            for (int i = 0; i < count; i++)
                table[place[i]]++;
        }
}

CP_VECTORISED static void add_leads(const cp_chunk *chunk, const void *context, double *sums)
{
    const binning *b = context;
    const cp_sparse *x = &chunk->x;
    const int32_t *restrict lead = b->lead;
    int64_t place[RUN];
    for (int64_t r = 0; r < x->rows; r++) {
        const int32_t group = b->group[chunk->first + r];
        for (int64_t at = x->start[r]; group >= 0 && at < x->start[r + 1]; at += RUN) {
            const int count = (int)CP_MIN(RUN, x->start[r + 1] - at);
            const int32_t *index = x->index + at;
            double *restrict own = sums + group * b->features;
            find_places(b, index, x->value + at, count, place);
            for (int i = 0; i < count; i++)
                own[index[i]] += lead[place[i]];
        }
    }
}

/* Turns the counts of features `first` to `end` into their leads, in the first thread's table.
 * Fills in their ties, and the lead of their zeros. */
static void rank_bins(const binning *b, int first, int end, int32_t cells, double *ties,
                      int32_t *zero_lead)
{
    int32_t *table = b->count[0] + first, *zeros = table + b->zero * b->features;
    int32_t below[RUN] = {0};
    const int count = end - first;
    for (int f = 0; f < count; f++)
        zeros[f] = cells;
    for (int32_t bin = 0; bin < b->bins; bin++) {
        int32_t *row = table + bin * b->features;
        for (int t = 1; t < b->threads && bin != b->zero; t++)
            for (int f = 0; f < count; f++)
                row[f] += b->count[t][bin * b->features + first + f];
        for (int f = 0; f < count && bin != b->zero; f++)
            zeros[f] -= row[f];
    }
    for (int32_t bin = 0; bin < b->bins; bin++) {
        int32_t *row = table + bin * b->features;
        for (int f = 0; f < count; f++) {
            const int32_t tied = row[f];
            ties[first + f] += (double)tied * ((double)tied * tied - 1);
            row[f] = below[f] - (cells - below[f] - tied);
            below[f] += tied;
        }
    }
    memcpy(zero_lead + first, zeros, (size_t)count * sizeof *zeros);
    for (int32_t bin = 0; bin < b->bins; bin++)
        for (int f = 0; f < count; f++)
            table[bin * b->features + f] -= zero_lead[first + f];
}

cp_status cp_rank_in_bins(cp_arena *arena, const cp_rows *values, const int32_t *group,
                          int32_t groups, cp_value_scale scale, cp_group_sums *sums,
                          cp_ranking *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t features = values->cols;
    const bool is_signed = scale == CP_SIGNED_VALUES;
    const int32_t side = (is_signed ? SIGNED_OCTAVES : LOG_OCTAVES) << OCTAVE_BITS;
    binning b = {.group = group, .features = features, .zero = is_signed ? side : 0};
    b.bins = b.zero + 1 + side;
    b.threads = omp_get_max_threads();
    b.count = CP_RAW(scratch, int32_t *, b.threads);
    for (int t = 0; t < b.threads; t++)
        b.count[t] = CP_NEW(scratch, int32_t, b.bins * features);
    /* The pass for the sums reads each chunk once, so the values are counted on their way. */
    CP_TRY(cp_sum_groups(arena, cp_rows_edit(scratch, values, count_chunk, &b), group, groups,
                         scale, sums));

    *out = (cp_ranking){cp_new_sums(arena, groups * features), CP_NEW(arena, double, features)};
    int32_t *zero_lead = CP_RAW(scratch, int32_t, features);
#pragma omp parallel for if (features > RUN)
    for (int first = 0; first < features; first += RUN)
        rank_bins(&b, first, (int)CP_MIN(first + RUN, features), (int32_t)sums->total->cells,
                  out->ties, zero_lead);
    for (int t = 1; t < b.threads; t++)
        cp_release(b.count[t]);
    b.lead = b.count[0];
    CP_TRY(cp_rows_sum(values, add_leads, &b, out->lead, groups * features));
    for (int32_t g = 0; g < groups; g++)
        for (int64_t f = 0; f < features; f++)
            out->lead[g * features + f] += cp_sums_of(sums, g)[f].cells * zero_lead[f];
    cp_arena_free(scratch);
    return CP_OK;
}
