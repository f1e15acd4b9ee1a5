#include "compare/depth.h"

#include "base/order.h"
#include "base/random.h"
#include "compare/classifier.h"
#include "compare/pseudobulk.h"
#include "linalg/moments.h"

#include <math.h>

enum {
    MANY_COUNTS = 256, /* from here on, a binomial draw is taken to be normal */
    POOREST = 21,      /* cells that show how many counts go with the fewest genes */
};

/* Depth goes with the condition if the sides differ by this factor, and by this t. */
#define UNLIKE_DEPTH 1.15
#define UNLIKE_T 1.5

static double confounded_ratio(cp_arena *arena, const cp_design *design, const double *log_value)
{
    double sum[2] = {0}, samples[2] = {0};
    for (int32_t s = 0; s < design->samples; s++) {
        sum[design->side[s]] += log_value[s];
        samples[design->side[s]]++;
    }
    const double gap = sum[1] / samples[1] - sum[0] / samples[0];
    const bool sure = fabs(cp_least_squares_t(arena, design, log_value)) > UNLIKE_T;
    return sure && fabs(gap) > log(UNLIKE_DEPTH) ? exp(gap) : 1;
}

cp_depth_gap cp_find_depth_gap(cp_arena *arena, const cp_study *study, const cp_contrast *contrast)
{
    const cp_sample_sums *sums = &study->sums;
    int32_t *chosen;
    const cp_design design = cp_design_of(arena, study, contrast, sums->size, &chosen);
    double *depth = CP_NEW(arena, double, design.samples);
    double *survival = CP_NEW(arena, double, design.samples);
    for (int32_t s = 0; s < design.samples; s++) {
        double counts = 1;
        for (int32_t k = 0; k < sums->clusters; k++) {
            const double *row = cp_sums_in(sums, k, chosen[s]);
            counts += row ? cp_total(row, sums->features) : 0;
        }
        depth[s] = log(counts / design.size[s]);
        survival[s] = study->dropped ? -log1p(study->dropped[chosen[s]] / design.size[s]) : 0;
    }
    return (cp_depth_gap){confounded_ratio(arena, &design, depth),
                          confounded_ratio(arena, &design, survival)};
}

typedef struct {
    const cp_study *study;
    int32_t *sample; /* for each cell; -1 outside the contrast */
    double *keep;    /* for each sample, the chance that a count stays */
    double least_total, least_genes;
    cp_count_classifier classifier;
    cp_labels clusters; /* as assigned anew */
} thinning;

/* Sets the two limits from the poorest cells that were kept. Returns the total at which a cell is
 * about as likely to meet them as not. */
static double find_limits(cp_arena *arena, thinning *t, const double *total, const int32_t *genes)
{
    double *key = CP_RAW(arena, double, t->clusters.count), poorest[POOREST];
    double *own_total = CP_RAW(arena, double, t->clusters.count);
    int64_t cells = 0;
    t->least_total = INFINITY;
    for (int64_t i = 0; i < t->clusters.count; i++)
        if (t->sample[i] >= 0) {
            t->least_total = fmin(t->least_total, total[i]);
            own_total[cells] = total[i];
            key[cells++] = genes[i];
        }
    const int32_t *order = cp_order(arena, key, cells);
    for (int64_t r = 0; r < CP_MIN(cells, POOREST); r++)
        poorest[r] = own_total[order[r]];
    t->least_genes = key[order[0]];
    return cp_quantile(poorest, CP_MIN(cells, POOREST), 0.5);
}

/* The upper quartile of the rising totals, among those above a limit. */
static double depth_above(const double *total, int64_t count, double limit)
{
    const int64_t lost = CP_MIN(cp_count_up_to(total, count, limit), count - 1);
    return fmax(total[lost + 3 * (count - lost) / 4], 1);
}

/* Samples are thinned to the lower quartile of their depths. Those of that depth have lost their
 * poor cells already, so a deeper one is measured on the cells that it would keep. */
static void choose_rates(cp_arena *arena, thinning *t, const double *total, double limit)
{
    const int32_t samples = t->study->samples.groups;
    const cp_members members = cp_group_members(arena, t->sample, t->clusters.count, samples);
    double *sorted = CP_RAW(arena, double, members.start[samples]);
    double *depth = CP_RAW(arena, double, samples);
    int32_t present = 0;
    for (int64_t m = 0; m < members.start[samples]; m++)
        sorted[m] = total[members.item[m]];
    for (int32_t s = 0; s < samples; s++) {
        const int64_t count = members.start[s + 1] - members.start[s];
        cp_sort(sorted + members.start[s], count);
        if (count > 0)
            depth[present++] = depth_above(sorted + members.start[s], count, limit);
    }
    cp_sort(depth, present);
    const double target = depth[(present - 1) / 4];
    for (int32_t s = 0; s < samples; s++) {
        const int64_t count = members.start[s + 1] - members.start[s];
        t->keep[s] = 1;
        for (int round = 0; round < 20 && count > 0; round++)
            t->keep[s] =
                fmin(target / depth_above(sorted + members.start[s], count, limit / t->keep[s]), 1);
    }
}

/* The same cell always keeps the same counts. `out` may be `count`. */
static void thin_cell(const thinning *t, int64_t cell, const float *count, int64_t entries,
                      float *out)
{
    const double keep = t->keep[t->sample[cell]];
    const uint32_t bound = (uint32_t)(keep * 65536);
    cp_random random = cp_random_fork(&(cp_random){0}, (uint64_t)cell);
    uint64_t bits = 0, drawn = 0;
    for (int64_t e = 0; e < entries; e++) {
        const double x = count[e];
        if (keep == 1 || !(x >= 0 && x < MANY_COUNTS)) {
            const double spread = keep < 1 ? sqrt(fabs(x) * keep * (1 - keep)) : 0;
            out[e] = (float)fmax(x * keep + (spread ? spread * cp_random_normal(&random) : 0), 0);
            continue;
        }
        int kept = 0;
        for (int molecule = 0; molecule < (int)x; molecule++, bits >>= 16) {
            bits = drawn++ % 4 ? bits : cp_random_bits(&random);
            kept += (bits & 0xffff) < bound;
        }
        out[e] = (float)(kept + (x - (int)x) * keep);
    }
}

static void assign_chunk(const cp_chunk *chunk, void *context)
{
    const thinning *t = context;
    float *thinned = CP_RAW(chunk->arena, float, chunk->x.cols + t->clusters.levels);
    for (int64_t r = 0, i = chunk->first; r < chunk->x.rows; r++, i++) {
        t->clusters.code[i] = -1;
        if (t->sample[i] < 0)
            continue;
        const cp_sparse cell = cp_sparse_range(&chunk->x, r, 1);
        const int64_t entries = cell.start[1] - cell.start[0];
        thin_cell(t, i, cell.value + cell.start[0], entries, thinned);
        double total = 0;
        int64_t genes = 0;
        for (int64_t e = 0; e < entries; e++) {
            total += thinned[e];
            genes += thinned[e] > 0;
        }
        if (total >= t->least_total && (double)genes >= t->least_genes)
            t->clusters.code[i] = cp_classify_counts(
                &t->classifier, &cell, thinned, t->study->clusters.code[i], thinned + cell.cols);
    }
    cp_release(thinned);
}

static void thin_chunk(cp_chunk *chunk, const void *context)
{
    const thinning *t = context;
    const int64_t *start = chunk->x.start;
    for (int64_t r = 0; r < chunk->x.rows; r++) {
        float *count = chunk->x.value + start[r];
        if (t->clusters.code[chunk->first + r] >= 0)
            thin_cell(t, chunk->first + r, count, start[r + 1] - start[r], count);
    }
}

cp_status cp_sum_at_equal_depth(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                                cp_sample_sums *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t cells = study->clusters.count;
    thinning t = {.study = study,
                  .sample = cp_contrast_samples(scratch, study, contrast),
                  .keep = CP_RAW(scratch, double, study->samples.groups),
                  .classifier = cp_fit_count_classifier(scratch, &study->sums, contrast->side),
                  .clusters = {.count = cells,
                               .levels = study->clusters.levels,
                               .code = CP_NEW(scratch, int32_t, cells)}};
    const cp_rows *values = cp_study_values(scratch, study, t.sample);
    double *total;
    int32_t *genes;
    CP_TRY(cp_row_totals(scratch, values, &total, &genes));
    choose_rates(scratch, &t, total, find_limits(scratch, &t, total, genes));
    CP_TRY(cp_rows_each(values, assign_chunk, &t));
    CP_TRY(cp_sum_samples(arena, cp_rows_edit(scratch, values, thin_chunk, &t), &t.clusters,
                          t.sample, study->samples.groups, out));
    cp_arena_free(scratch);
    return CP_OK;
}
