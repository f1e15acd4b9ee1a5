/* Queries go through the inverted index in tiles of near ones. A tile visits the lists from the
 * nearest outwards, and a query skips a list whose gap is beyond `reach` times the distance of
 * its k-th neighbour so far. A reach of 1 therefore misses nothing.
 *
 * A matrix product only screens the candidates, with an allowance for its rounding. Those that
 * pass are measured directly, so the result does not depend on the BLAS. */
#include "graph/knn.h"

#include "base/log.h"
#include "base/order.h"
#include "graph/inverted.h"
#include "linalg/blas.h"

#include <math.h>
#include <string.h>

enum {
    MOST_EXACT = 30000, /* references that an automatic search covers exactly */
    SAMPLE = 500,       /* queries that set the reach */
    TILE = 384,
    LEAST_TILE = 64, /* a tile this long ends where its queries' home list does */
    PANEL = 64,      /* queries in one product */
    BLOCK = 512,     /* references in one product */
    LANES = 32,
};
static const double sample_recall = 0.96;

/* The bits of a squared distance above those of an index, so that whole numbers order
 * candidates by distance and then by index. */
typedef uint64_t candidate;

typedef struct {
    const cp_inverted *index;
    const cp_dense *queries;
    const int32_t *home; /* each query's list */
    bool same_set;       /* query i is reference i, and is left out of its own neighbours */
    float reach;
    cp_neighbours *out;
} search_job;

/* One thread's space for a tile. */
typedef struct {
    int count;
    const int32_t *query;
    cp_dense points, gaps;
    candidate *heaps;  /* for each query, k candidates with the worst first */
    float worst[TILE]; /* squared distance of that one */
    float *offsets, *products;
    double *nearness;
    cp_arena *arena;
} tile;

CP_INLINE candidate make_candidate(float squared, int32_t index)
{
    uint32_t bits;
    memcpy(&bits, &squared, sizeof bits);
    return (candidate)bits << 32 | (uint32_t)index;
}

CP_INLINE float squared_distance_of(candidate c)
{
    const uint32_t bits = (uint32_t)(c >> 32);
    float squared;
    memcpy(&squared, &bits, sizeof squared);
    return squared;
}

CP_INLINE void replace_worst(candidate *heap, int size, candidate better)
{
    int at = 0;
    for (int child = 1; child < size; child = 2 * at + 1) {
        child += heap[CP_MIN(child + 1, size - 1)] > heap[child];
        if (heap[child] <= better)
            break;
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = better;
}

/* Bit j is set if norm[j] + product[j] <= limit. */
CP_INLINE uint32_t screen(const float *norm, const float *product, int count, float limit)
{
    uint32_t passed = 0;
#pragma omp simd reduction(| : passed)
    for (int j = 0; j < count; j++)
        passed |= (uint32_t) !(norm[j] + product[j] > limit) << j;
    return passed;
}

/* Offers query q of the tile the `count` references from position `first` of the index. */
CP_VECTORISED static void offer(const search_job *job, tile *t, int q, const float *offset,
                                const float *product, int64_t first, int count)
{
    const cp_inverted *index = job->index;
    const int k = job->out->k;
    const int64_t dims = index->points.cols;
    const int32_t self = job->same_set ? t->query[q] : -1;
    const float slack = cp_rounding_slack(dims), own = cp_dot(offset, offset, dims) * (1 - slack);
    const float *norm = index->norm + first, *point = cp_row(&t->points, q);
    candidate *heap = t->heaps + (int64_t)q * k;
    for (int j = 0; j < count; j += LANES) {
        const float limit = t->worst[q] * (1 + slack) - own;
        uint32_t passed = count - j >= LANES ? screen(norm + j, product + j, LANES, limit)
                                             : screen(norm + j, product + j, count - j, limit);
        for (; passed; passed &= passed - 1) {
            const int64_t at = first + j + __builtin_ctz(passed);
            const int32_t item = index->members.item[at];
            const float squared = cp_squared_distance(point, cp_row(&index->points, at), dims);
            const candidate found = make_candidate(squared, item);
            if (found < heap[0] && item != self)
                replace_worst(heap, k, found);
        }
        t->worst[q] = squared_distance_of(heap[0]);
    }
}

CP_VECTORISED static void search_panel(const search_job *job, tile *t, const int *panel, int size,
                                       int32_t list, int64_t first, int count)
{
    const int64_t dims = t->points.cols;
    const float *centre = cp_row(&job->index->centres, list);
    const cp_dense offsets = {size, dims, t->offsets};
    for (int p = 0; p < size; p++) {
        const float *point = cp_row(&t->points, panel[p]);
#pragma omp simd
        for (int64_t d = 0; d < dims; d++)
            cp_row(&offsets, p)[d] = point[d] - centre[d];
    }
    const cp_dense references = cp_row_range(&job->index->offsets, first, count);
    cp_dense products = {size, count, t->products};
    cp_gemm(CP_ABT, -2, &offsets, &references, 0, &products);
    for (int p = 0; p < size; p++)
        offer(job, t, panel[p], cp_row(&offsets, p), cp_row(&products, p), first, count);
}

static void search_list(const search_job *job, tile *t, int32_t list)
{
    const cp_members *members = &job->index->members;
    int wanted[TILE], count = 0;
    for (int q = 0; q < t->count; q++) {
        const float gap = cp_row(&t->gaps, list)[q];
        wanted[count] = q;
        count += !(gap * gap > job->reach * job->reach * t->worst[q]);
    }
    const int64_t end = members->start[list + 1];
    for (int64_t first = members->start[list]; first < end && count > 0; first += BLOCK) {
        /* A list rises by index, so a query that has k earlier copies of itself is done. */
        const candidate best_left = make_candidate(0, members->item[first]);
        int open = 0;
        for (int w = 0; w < count; w++)
            if (t->worst[wanted[w]] > 0 || t->heaps[(int64_t)wanted[w] * job->out->k] > best_left)
                wanted[open++] = wanted[w];
        count = open;
        for (int w = 0; w < count; w += PANEL)
            search_panel(job, t, wanted + w, CP_MIN(PANEL, count - w), list, first,
                         (int)CP_MIN(BLOCK, end - first));
    }
}

static void start_tile(const search_job *job, tile *t)
{
    const cp_inverted *index = job->index;
    float *gap = CP_RAW(t->arena, float, index->across.cols);
    memset(t->nearness, 0, (size_t)index->lists * sizeof(double));
    for (int q = 0; q < t->count; q++) {
        const float *point = cp_row(job->queries, t->query[q]);
        memcpy(cp_row(&t->points, q), point, (size_t)t->points.cols * sizeof(float));
        cp_list_gaps(index, point, job->home[t->query[q]], gap);
        for (int32_t c = 0; c < index->lists; c++) {
            cp_row(&t->gaps, c)[q] = gap[c];
            t->nearness[c] += gap[c];
        }
        t->worst[q] = INFINITY;
    }
    for (int64_t i = 0; i < (int64_t)t->count * job->out->k; i++)
        t->heaps[i] = make_candidate(INFINITY, INT32_MAX);
    cp_release(gap);
}

static void search_tile(const search_job *job, tile *t)
{
    start_tile(job, t);
    int32_t *order = cp_order(t->arena, t->nearness, job->index->lists);
    for (int32_t c = 0; c < job->index->lists; c++)
        search_list(job, t, order[c]);
    cp_release(order);

    const int k = job->out->k;
    for (int q = 0; q < t->count; q++) {
        candidate *heap = t->heaps + (int64_t)q * k;
        for (int last = k - 1; last >= 0; last--) {
            const int64_t at = (int64_t)t->query[q] * k + last;
            job->out->index[at] = (int32_t)(heap[0] & INT32_MAX);
            job->out->distance[at] = sqrtf(squared_distance_of(heap[0]));
            replace_worst(heap, last, heap[last]);
        }
    }
}

static tile new_tile(cp_arena *parent, const search_job *job)
{
    cp_arena *arena = cp_arena_new(parent);
    const int64_t dims = job->queries->cols;
    return (tile){.points = cp_dense_new(arena, TILE, dims),
                  .gaps = cp_dense_new(arena, job->index->lists, TILE),
                  .heaps = CP_RAW(arena, candidate, (int64_t)TILE * job->out->k),
                  .offsets = CP_RAW(arena, float, PANEL *dims),
                  .products = CP_RAW(arena, float, (int64_t)PANEL *BLOCK),
                  .nearness = CP_RAW(arena, double, job->index->lists),
                  .arena = arena};
}

/* Fills the rows of job->out for the given queries, which are sorted by home list. */
static void search_all(cp_arena *arena, const search_job *job, const int32_t *query, int64_t count)
{
    int64_t *start = CP_NEW(arena, int64_t, count / LEAST_TILE + 2), tiles = 0, done = 0;
    for (int64_t i = 1; i <= count; i++) {
        const int64_t length = i - start[tiles];
        if (i == count || length == TILE ||
            (length >= LEAST_TILE && job->home[query[i]] != job->home[query[i - 1]]))
            start[++tiles] = i;
    }
#pragma omp parallel if (tiles > 1)
    {
        tile t = new_tile(arena, job);
#pragma omp for schedule(dynamic)
        for (int64_t i = 0; i < tiles; i++) {
            t.query = query + start[i];
            t.count = (int)(start[i + 1] - start[i]);
            search_tile(job, &t);
            int64_t so_far;
#pragma omp atomic capture
            so_far = done += t.count;
            cp_progress("finding neighbours", so_far, job->queries->rows);
        }
        cp_arena_free(t.arena);
    }
}

/* Searches exactly for a sample of the queries, and returns the least reach at which most of
 * their neighbours would have been found. */
static float sufficient_reach(cp_arena *arena, const search_job *exact, const int32_t *query)
{
    int32_t sample[SAMPLE];
    for (int s = 0; s < SAMPLE; s++)
        sample[s] = query[(2 * s + 1) * exact->queries->rows / (2 * SAMPLE)];
    search_all(arena, exact, sample, SAMPLE);

    const int k = exact->out->k;
    double *needed = CP_NEW(arena, double, (int64_t)SAMPLE *k);
    float *gap = CP_RAW(arena, float, exact->index->across.cols);
    for (int s = 0; s < SAMPLE; s++) {
        const int64_t row = (int64_t)sample[s] * k;
        const float farthest = exact->out->distance[row + k - 1];
        cp_list_gaps(exact->index, cp_row(exact->queries, sample[s]), exact->home[sample[s]], gap);
        for (int j = 0; j < k && farthest > 0; j++)
            needed[s * k + j] = gap[exact->index->list[exact->out->index[row + j]]] / farthest;
    }
    return (float)fmax(cp_quantile(needed, (int64_t)SAMPLE * k, sample_recall), 1e-3);
}

static cp_neighbours find(cp_arena *arena, const cp_dense *references, const cp_dense *queries,
                          bool same_set, int k, cp_search search)
{
    k = (int)CP_MAX(0, CP_MIN(k, references->rows - same_set));
    cp_neighbours out = {queries->rows, k, CP_RAW(arena, int32_t, queries->rows * k),
                         CP_RAW(arena, float, queries->rows *k)};
    if (k == 0 || queries->rows == 0)
        return out;

    cp_arena *scratch = cp_arena_new(arena);
    const cp_inverted index = cp_inverted_new(scratch, references);
    const int32_t *home = same_set ? index.list : cp_home_lists(scratch, &index, queries);
    const int32_t *query = cp_group_members(scratch, home, queries->rows, index.lists).item;
    search_job job = {&index, queries, home, same_set, 1, &out};
    if (search == CP_SEARCH_AUTO && references->rows > MOST_EXACT && queries->rows > 4L * SAMPLE)
        job.reach = sufficient_reach(scratch, &job, query);
    search_all(scratch, &job, query, queries->rows);
    cp_arena_free(scratch);
    return out;
}

cp_neighbours cp_knn(cp_arena *arena, const cp_dense *points, int k, cp_search search)
{
    return find(arena, points, points, true, k, search);
}

cp_neighbours cp_knn_query(cp_arena *arena, const cp_dense *references, const cp_dense *queries,
                           int k, cp_search search)
{
    return find(arena, references, queries, false, k, search);
}

CP_VECTORISED static void sort_by_index(const int32_t *index, const float *value, int k,
                                        int32_t *sorted_index, float *sorted_value)
{
    for (int j = 0; j < k; j++) {
        int rank = 0;
#pragma omp simd reduction(+ : rank)
        for (int other = 0; other < k; other++)
            rank += index[other] < index[j];
        sorted_index[rank] = index[j];
        sorted_value[rank] = value[j];
    }
}

cp_sparse cp_neighbour_graph(cp_arena *arena, const cp_neighbours *neighbours, const float *value)
{
    const int64_t n = neighbours->rows, k = neighbours->k;
    const cp_sparse graph = cp_sparse_new(arena, n, n, n * k);
#pragma omp parallel for if (n > 4096)
    for (int64_t i = 0; i < n; i++) {
        sort_by_index(neighbours->index + i * k, value + i * k, neighbours->k, graph.index + i * k,
                      graph.value + i * k);
        graph.start[i + 1] = (i + 1) * k;
    }
    return graph;
}
