#include "atac/background_moments.h"

#include "linalg/blas.h"

#include <math.h>
#include <string.h>

/* A lighter node counts as 0, which keeps products clear of slow subnormal numbers. */
#define LEAST_WEIGHT 1e-9
/* A variance below this share of the mean square is the rounding of equal values. */
#define ROUNDING 1e-5f

struct cp_background_moments {
    cp_peak_grid grid;
    cp_dense kernel[2];    /* the weight of one bin as seen from another, on each axis */
    int64_t used;          /* nodes that have a peak */
    int32_t *node;         /* those nodes */
    double *share;         /* of each peak in all counts */
    double *sum, *squares; /* of the shares at each node */
    float *reach;          /* for each used node, 1 over the weight of all that it draws from */
    cp_dense peaks;        /* used nodes by k-mers */
    float *inverse;        /* for each k-mer, 1 over its background's mean share, or 0 */
};

/* A value for each node, with room to smooth them. */
typedef struct {
    cp_dense value, half;
} plane;

static plane new_plane(cp_arena *arena, int bins)
{
    return (plane){cp_dense_new(arena, bins, bins), cp_dense_new(arena, bins, bins)};
}

/* The Gaussian is a product of one on each axis. */
static void smooth(const cp_background_moments *self, plane *nodes)
{
    cp_gemm(CP_AB, 1, &self->kernel[0], &nodes->value, 0, &nodes->half);
    cp_gemm(CP_AB, 1, &nodes->half, &self->kernel[1], 0, &nodes->value);
}

/* From the sum of a value over the peaks of each node, to its mean in a draw by each used one. */
static void mean_of_draw(const cp_background_moments *self, const double *sum, plane *nodes,
                         float *out)
{
    const int64_t *start = self->grid.peaks.start;
    memset(nodes->value.value, 0, (size_t)(nodes->value.rows * nodes->value.cols) * sizeof(float));
    for (const int32_t *g = self->node; g < self->node + self->used; g++)
        nodes->value.value[*g] = (float)(sum[*g] / (double)(start[*g + 1] - start[*g]));
    smooth(self, nodes);
    for (int64_t u = 0; u < self->used; u++)
        out[u] = nodes->value.value[self->node[u]] * self->reach[u];
}

static cp_dense make_kernel(cp_arena *arena, int bins, double step, double bandwidth)
{
    const cp_dense kernel = cp_dense_new(arena, bins, bins);
    for (int from = 0; from < bins; from++)
        for (int to = 0; to < bins; to++) {
            const double weight = cp_node_weight((to - from) * step, bandwidth);
            cp_row(&kernel, from)[to] = weight < LEAST_WEIGHT ? 0 : (float)weight;
        }
    return kernel;
}

static void find_used_nodes(cp_arena *arena, cp_background_moments *self, plane *nodes)
{
    const int32_t count = self->grid.bins * self->grid.bins;
    self->node = CP_RAW(arena, int32_t, count);
    for (int32_t g = 0; g < count; g++)
        if (self->grid.peaks.start[g + 1] > self->grid.peaks.start[g]) {
            self->node[self->used++] = g;
            nodes->value.value[g] = 1;
        }
    smooth(self, nodes);
    self->reach = CP_RAW(arena, float, self->used);
    for (int64_t u = 0; u < self->used; u++)
        self->reach[u] = 1 / nodes->value.value[self->node[u]];
}

static cp_dense count_peaks(cp_arena *arena, const cp_background_moments *self,
                            const cp_kmer_table *table)
{
    const cp_members *members = &self->grid.peaks;
    const cp_dense peaks = cp_dense_new(arena, self->used, table->names.count);
#pragma omp parallel for schedule(dynamic, 16)
    for (int64_t u = 0; u < self->used; u++)
        for (int64_t m = members->start[self->node[u]]; m < members->start[self->node[u] + 1]; m++)
            for (int64_t word = 0; word < table->words; word++)
                for (uint32_t bits = table->bits[members->item[m] * table->words + word]; bits;
                     bits &= bits - 1)
                    cp_row(&peaks, u)[32 * word + __builtin_ctz(bits)]++;
    return peaks;
}

const cp_background_moments *cp_background_moments_new(cp_arena *arena, const cp_kmer_table *table,
                                                       const double *total,
                                                       const cp_background_options *options)
{
    const int bins = options->bins;
    cp_background_moments *self = CP_NEW(arena, cp_background_moments, 1);
    self->grid = cp_lay_peak_grid(arena, total, table->gc, table->peaks, bins);
    for (int axis = 0; axis < 2; axis++)
        self->kernel[axis] = make_kernel(arena, bins, self->grid.step[axis], options->bandwidth);
    plane nodes = new_plane(arena, bins);
    find_used_nodes(arena, self, &nodes);
    self->peaks = count_peaks(arena, self, table);

    double grand = 0;
    for (int64_t p = 0; p < table->peaks; p++)
        grand += total[p];
    self->share = CP_RAW(arena, double, table->peaks);
    self->sum = CP_NEW(arena, double, (int64_t)bins *bins);
    self->squares = CP_NEW(arena, double, (int64_t)bins *bins);
    for (int64_t p = 0; p < table->peaks; p++) {
        const double share = self->share[p] = total[p] / grand;
        self->sum[self->grid.node[p]] += share;
        self->squares[self->grid.node[p]] += share * share;
    }

    const cp_dense drawn = cp_dense_new(arena, 1, self->used);
    mean_of_draw(self, self->sum, &nodes, drawn.value);
    self->inverse = cp_multiply(arena, CP_AB, &drawn, &self->peaks).value;
    for (int64_t k = 0; k < table->names.count; k++)
        self->inverse[k] = self->inverse[k] > 0 ? 1 / self->inverse[k] : 0;
    return self;
}

/* Sets the sums of the residuals and of their squares at each used node. Returns the cell's total.
 */
static double sum_residuals(const cp_background_moments *self, const cp_peak_counts *cell,
                            double *sum, double *squares)
{
    double depth = 0;
    for (int64_t e = 0; e < cell->count; e++)
        depth += cell->value[e];
    for (const int32_t *g = self->node; g < self->node + self->used; g++) {
        sum[*g] = -depth * self->sum[*g];
        squares[*g] = depth * depth * self->squares[*g];
    }
    for (int64_t e = 0; e < cell->count; e++) {
        const int32_t peak = cell->index[e], g = self->grid.node[peak];
        const double x = cell->value[e];
        sum[g] += x;
        squares[g] += x * (x - 2 * depth * self->share[peak]);
    }
    return depth;
}

void cp_expect_backgrounds(cp_arena *arena, const cp_background_moments *moments,
                           const cp_peak_counts *cell, cp_dense *mean, cp_dense *variance)
{
    cp_arena *scratch = cp_arena_new(arena);
    const int64_t cells = mean->rows, bins = moments->grid.bins;
    const cp_dense first = cp_dense_new(scratch, cells, moments->used);
    const cp_dense second = cp_dense_new(scratch, cells, moments->used);
    double *sum = CP_RAW(scratch, double, bins *bins),
           *squares = CP_RAW(scratch, double, bins *bins);
    double *depth = CP_RAW(scratch, double, cells);
    plane nodes = new_plane(scratch, moments->grid.bins);
    for (int64_t c = 0; c < cells; c++) {
        float *one = cp_row(&first, c), *two = cp_row(&second, c);
        depth[c] = sum_residuals(moments, &cell[c], sum, squares);
        mean_of_draw(moments, sum, &nodes, one);
        mean_of_draw(moments, squares, &nodes, two);
        for (int64_t u = 0; u < moments->used; u++) {
            const float spread = two[u] - one[u] * one[u];
            two[u] = spread > ROUNDING * fabsf(two[u]) ? spread : 0;
        }
    }
    cp_gemm(CP_AB, 1, &first, &moments->peaks, 0, mean);
    cp_gemm(CP_AB, 1, &second, &moments->peaks, 0, variance);
    for (int64_t c = 0; c < cells; c++)
        for (int64_t k = 0; k < mean->cols; k++) {
            const float inverse = moments->inverse[k];
            cp_row(mean, c)[k] = (float)depth[c] + cp_row(mean, c)[k] * inverse;
            cp_row(variance, c)[k] *= inverse * inverse;
        }
    cp_arena_free(scratch);
}
