#include "graph/fuzzy.h"

#include "base/fastmath.h"

#include <float.h>
#include <math.h>

enum { MOST_STEPS = 64, LEAST_THREADED = 2048 };

/* The sum of the strengths is convex and falls with 1 / sigma, so Newton's steps from 0 climb to
 * the root without passing it. Ties at rho may leave no root; sigma then stops at its floor. */
CP_VECTORISED static void find_strengths(const float *distance, int k, float *strength)
{
    float rho = 0, total = 0;
    for (int j = k - 1; j >= 0; j--) {
        rho = distance[j] > 0 ? distance[j] : rho;
        total += distance[j];
    }
    const float target = log2f((float)k + 1), ceiling = 1000 * ((float)k + 1) / (total + 1e-30f);
    float rate = 0;
    for (int step = 0; step < MOST_STEPS; step++) {
        float sum = 0, slope = 0;
#pragma omp simd reduction(+ : sum, slope)
        for (int j = 0; j < k; j++) {
            const float beyond = CP_MAX(distance[j] - rho, 0);
            strength[j] = cp_expf(-beyond * rate);
            sum += strength[j];
            slope += beyond * strength[j];
        }
        if (sum - target < 1e-5f || rate >= ceiling)
            break;
        rate = fminf(rate + (sum - target) / (slope + FLT_MIN), ceiling);
    }
}

/* Merges row i of a matrix and of its transpose. With `out` NULL it only counts. */
static int64_t unite_rows(const cp_sparse *a, const cp_sparse *b, int64_t i, const cp_sparse *out)
{
    int64_t e = a->start[i], f = b->start[i], count = 0;
    for (; e < a->start[i + 1] || f < b->start[i + 1]; count++) {
        const int32_t in_a = e < a->start[i + 1] ? a->index[e] : INT32_MAX;
        const int32_t in_b = f < b->start[i + 1] ? b->index[f] : INT32_MAX;
        if (out) {
            const float p = in_a <= in_b ? a->value[e] : 0, q = in_b <= in_a ? b->value[f] : 0;
            out->index[out->start[i] + count] = CP_MIN(in_a, in_b);
            out->value[out->start[i] + count] = p + q - p * q;
        }
        e += in_a <= in_b;
        f += in_b <= in_a;
    }
    return count;
}

cp_sparse cp_fuzzy_graph(cp_arena *arena, const cp_neighbours *neighbours)
{
    const int64_t n = neighbours->rows, k = neighbours->k;
    cp_arena *scratch = cp_arena_new(arena);
    float *strength = CP_RAW(scratch, float, n *k);
#pragma omp parallel for if (n > LEAST_THREADED)
    for (int64_t i = 0; i < n; i++)
        find_strengths(neighbours->distance + i * k, neighbours->k, strength + i * k);
    const cp_sparse held = cp_neighbour_graph(scratch, neighbours, strength);
    cp_release(strength);
    const cp_sparse holders = cp_sparse_transpose(scratch, &held);

    cp_sparse graph = {n, n, CP_NEW(arena, int64_t, n + 1), NULL, NULL};
#pragma omp parallel for if (n > LEAST_THREADED)
    for (int64_t i = 0; i < n; i++)
        graph.start[i + 1] = unite_rows(&held, &holders, i, NULL);
    for (int64_t i = 0; i < n; i++)
        graph.start[i + 1] += graph.start[i];
    graph.index = CP_RAW(arena, int32_t, graph.start[n]);
    graph.value = CP_RAW(arena, float, graph.start[n]);
#pragma omp parallel for if (n > LEAST_THREADED)
    for (int64_t i = 0; i < n; i++)
        unite_rows(&held, &holders, i, &graph);
    cp_arena_free(scratch);
    return graph;
}
