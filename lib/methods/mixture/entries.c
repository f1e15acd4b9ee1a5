#include "mixture/entries.h"

#include "mixture/rising.h"

cp_mixture_entries cp_entries_new(cp_arena *arena, const cp_mixture *model)
{
    const int64_t room = cp_whole_lanes(cp_most_features(model));
    return (cp_mixture_entries){
        .feature = CP_RAW(arena, int32_t, room),
        .a = CP_RAW(arena, double, room),
        .x = CP_RAW(arena, double, room),
        .slope = CP_RAW(arena, double, room),
        .bend = CP_RAW(arena, double, room),
    };
}

void cp_entries_load(cp_mixture_entries *entries, const cp_mixture *model, int source,
                     const cp_cell_counts *cell, int component)
{
    const cp_source_model own = model->source[source];
    const cp_cell_counts counts = *cell;
    const cp_mixture_entries to = *entries;
    const int width = model->width;
    int64_t front = 0, back = counts.entries - 1;
    for (int64_t e = 0; e < counts.entries; e++) {
        /* Arithmetic in place of a branch, which the processor could not predict. */
        const int64_t tailed = counts.count[e] > CP_HEAD, at = back + tailed * (front - back);
        front += tailed;
        back -= 1 - tailed;
        to.feature[at] = counts.feature[e];
        to.a[at] = cp_dirichlet(&own, width, &counts, counts.feature[e], component);
        to.x[at] = counts.count[e];
    }
    entries->count = counts.entries;
    entries->tailed = cp_whole_lanes(front);
    entries->filled = cp_whole_lanes(counts.entries);
    for (int64_t at = counts.entries; at < entries->filled; at++) {
        to.feature[at] = 0;
        to.a[at] = 1;
        to.x[at] = 0;
    }
    entries->sum = cp_dirichlet_sum(&own, width, cell, component);
    entries->total = counts.total;
}

CP_VECTORISED static double sum_log_rising(const cp_mixture_entries *entries)
{
    const double *a = entries->a, *x = entries->x;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t e = 0; e < entries->filled; e++)
        sum += cp_log(cp_rising_head(a[e], x[e]));
#pragma omp simd reduction(+ : sum)
    for (int64_t e = 0; e < entries->tailed; e++)
        sum += cp_log_rising_tail(a[e], CP_MAX(x[e], CP_HEAD));
    return sum;
}

double cp_entries_density(const cp_mixture_entries *entries)
{
    return sum_log_rising(entries) - cp_log_rising(entries->sum, entries->total);
}

CP_VECTORISED static void fill_slopes(const cp_mixture_entries all)
{
#pragma omp simd
    for (int64_t e = 0; e < all.filled; e++) {
        const cp_rising_slopes head = cp_head_slopes(all.a[e], all.x[e]);
        all.slope[e] = head.slope;
        all.bend[e] = head.bend;
    }
#pragma omp simd
    for (int64_t e = 0; e < all.tailed; e++) {
        const cp_rising_slopes tail = cp_tail_slopes(all.a[e], CP_MAX(all.x[e], CP_HEAD));
        all.slope[e] += tail.slope;
        all.bend[e] += tail.bend;
    }
}

void cp_entries_slopes(const cp_mixture_entries *entries)
{
    fill_slopes(*entries);
}
