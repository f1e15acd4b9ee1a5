#include "compare/genes.h"

#include "base/order.h"
#include "compare/pseudobulk.h"

/* A gene must reach the least count, at the median depth, in as many samples as the smaller side
 * has, or in ten. The rule is blind to the sides, so it does not bias the test. */
static void choose_genes(cp_arena *arena, const cp_design *design, const double *const *row,
                         int64_t features, double least_count, cp_gene_tests *out)
{
    const int32_t samples = design->samples, needed = CP_MIN(cp_replicates(design), 10);
    const double depth = cp_quantile(CP_COPY(arena, double, design->size, samples), samples, 0.5);
    out->feature = CP_RAW(arena, int32_t, features);
    for (int32_t f = 0; f < features; f++) {
        int32_t reached = 0;
        for (int32_t s = 0; s < samples; s++)
            reached += row[s][f] > 0 && row[s][f] * depth >= least_count * design->size[s];
        out->feature[out->count] = f;
        out->count += reached >= needed;
    }
}

static double *per_million(cp_arena *arena, const cp_design *design, const double *counts,
                           int64_t genes, int side)
{
    double *rate = CP_NEW(arena, double, genes), size = 0;
    for (int32_t s = 0; s < design->samples; s++)
        size += design->side[s] == side ? design->size[s] : 0;
    for (int64_t g = 0; g < genes; g++)
        for (int32_t s = 0; s < design->samples; s++)
            rate[g] += design->side[s] == side ? 1e6 * counts[g * design->samples + s] / size : 0;
    return rate;
}

cp_status cp_test_genes(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                        const cp_compare_options *options, const cp_sample_sums *sums,
                        int32_t cluster, const cp_gene_tests *like, cp_gene_tests *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    double *size = CP_NEW(scratch, double, sums->samples);
    for (int32_t s = 0; s < sums->samples; s++)
        if (contrast->side[s] >= 0 &&
            cp_cells_in(sums, cluster, s) >= (like ? 1 : options->least_cells))
            size[s] = cp_total(cp_sums_in(sums, cluster, s), sums->features);
    int32_t *chosen;
    cp_design design = cp_design_of(scratch, study, contrast, size, &chosen);
    *out = (cp_gene_tests){0};
    if (cp_replicates(&design) == 0) {
        cp_arena_free(scratch);
        return CP_OK;
    }
    const double **row = CP_NEW(scratch, const double *, design.samples);
    for (int32_t s = 0; s < design.samples; s++)
        row[s] = cp_sums_in(sums, cluster, chosen[s]);
    if (like)
        *out = (cp_gene_tests){.count = like->count, .feature = like->feature};
    else
        choose_genes(arena, &design, row, sums->features, options->least_count, out);
    double *counts = CP_RAW(scratch, double, (out->count * design.samples));
    for (int64_t g = 0; g < out->count; g++)
        for (int32_t s = 0; s < design.samples; s++)
            counts[g * design.samples + s] = row[s][out->feature[g]];

    cp_balance_sizes(scratch, counts, out->count, &design);
    for (int side = 0; side < 2; side++)
        out->per_million[side] = per_million(arena, &design, counts, out->count, side);
    out->residuals = cp_dense_new(arena, out->count, CP_MIN(design.samples, CP_MOST_RESIDUALS));
    out->degrees = cp_is_replicated(&design) ? cp_residual_degrees(scratch, &design, NULL) : 0;
    CP_TRY(cp_quasi_test(arena, counts, out->count, &design, &out->effect, &out->residuals));
    cp_arena_free(scratch);
    return CP_OK;
}
