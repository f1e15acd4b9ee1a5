#include "atac/genescore.h"

#include "base/order.h"

#include <math.h>

/* The part of a track that lies within `window` of the site. */
static cp_track peaks_near(cp_track all, double site, int window)
{
    if (all.count == 0)
        return all;
    const int64_t first = cp_count_up_to(all.position, all.count, site - window - 1);
    const int64_t end = cp_count_up_to(all.position, all.count, site + window);
    return (cp_track){end - first, all.region + first, all.position + first};
}

cp_gene_weights cp_weigh_peaks(cp_arena *arena, const cp_regions *peaks, const cp_regions *genes,
                               const cp_genescore_options *options)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_region_map map = cp_map_regions(scratch, peaks, CP_BY_CENTRE);
    cp_track *near = CP_NEW(scratch, cp_track, genes->count);
    double *site = CP_NEW(scratch, double, genes->count);
    int32_t *column = CP_NEW(scratch, int32_t, genes->count);
    cp_index *names = cp_index_new(arena);
    cp_gene_weights result = {.genes = cp_index_names(names)};
    int64_t entries = 0;
    for (int64_t g = 0; g < genes->count; g++) {
        const cp_region *gene = &genes->item[g];
        const cp_track chromosome = cp_find_track(&map, gene->chromosome);
        result.chromosome_shared |= chromosome.count > 0;
        site[g] = (double)(gene->reverse ? gene->last : gene->first);
        near[g] = peaks_near(chromosome, site[g], options->window);
        column[g] = near[g].count > 0 ? cp_index_add(names, gene->name) : -1;
        entries += near[g].count;
    }

    cp_sparse by_line = cp_sparse_new(scratch, genes->count, peaks->count, entries);
    for (int64_t g = 0, at = 0; g < genes->count; g++) {
        for (int64_t i = 0; i < near[g].count; i++, at++) {
            by_line.index[at] = near[g].region[i];
            by_line.value[at] = (float)exp(-fabs(near[g].position[i] - site[g]) / options->decay);
        }
        by_line.start[g + 1] = at;
    }
    result.weights = cp_sparse_transpose(arena, &by_line);
    for (int64_t e = 0; e < entries; e++)
        result.weights.index[e] = column[result.weights.index[e]];
    result.weights.cols = result.genes->count;
    cp_sparse_tidy(&result.weights);
    for (int64_t p = 0; p < peaks->count; p++)
        result.peaks_used += result.weights.start[p + 1] > result.weights.start[p];
    cp_arena_free(scratch);
    return result;
}

typedef struct {
    const cp_rows *counts;
    const cp_sparse *weights;
} product;

static void add_row(const cp_sparse *x, int64_t row, const cp_sparse *weights, float *sum)
{
    for (int64_t e = x->start[row]; e < x->start[row + 1]; e++)
        for (int64_t w = weights->start[x->index[e]]; w < weights->start[x->index[e] + 1]; w++)
            sum[weights->index[w]] += x->value[e] * weights->value[w];
}

static cp_status read_product(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const product *factors = self->state;
    cp_chunk source = {.arena = cp_arena_new(chunk->arena)};
    CP_TRY(factors->counts->read(factors->counts, number, &source));
    float *sum = CP_NEW(source.arena, float, self->cols);

    cp_sparse *x = &chunk->x;
    cp_chunk_reserve(chunk, source.x.rows, 0);
    x->start[0] = 0;
    for (int64_t r = 0, entries = 0; r < source.x.rows; r++) {
        add_row(&source.x, r, factors->weights, sum);
        cp_chunk_reserve(chunk, source.x.rows, entries + self->cols);
        for (int32_t gene = 0; gene < self->cols; gene++) {
            x->index[entries] = gene;
            x->value[entries] = sum[gene];
            entries += sum[gene] > 0;
            sum[gene] = 0;
        }
        x->start[r + 1] = entries;
    }
    x->rows = source.x.rows;
    x->cols = self->cols;
    chunk->first = source.first;
    cp_arena_free(source.arena);
    return CP_OK;
}

const cp_rows *cp_gene_scores(cp_arena *arena, const cp_rows *counts, const cp_sparse *weights)
{
    const product factors = {counts, weights};
    const cp_rows rows = {counts->rows, weights->cols, counts->chunks, read_product,
                          CP_COPY(arena, product, &factors, 1)};
    return CP_COPY(arena, cp_rows, &rows, 1);
}
