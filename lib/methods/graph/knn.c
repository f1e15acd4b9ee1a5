/* Queries go through the inverted index in tiles of near ones. A tile visits the lists from the
 * nearest outwards, and each query passes over the slabs that are beyond its limit. */
#include "graph/knn.h"

#include "base/log.h"
#include "base/names.h"
#include "base/order.h"
#include "graph/search_limit.h"
#include "graph/top_k.h"
#include "linalg/kmeans.h"

#include <float.h>

enum {
    MOST_EXACT = 30000, /* references that an automatic search covers exactly */
    SAMPLE = 800,       /* queries that set the limit */
    TILE = 1024,
    LEAST_TILE = 64, /* a tile this long ends where its queries' home list does */
};

typedef struct {
    const cp_inverted *index;
    const cp_dense *queries;
    const int32_t *home; /* each query's list */
    bool same_set;       /* query i is reference i, and is left out of its own neighbours */
    cp_search_limit limit;
    cp_neighbours *out;
} search_job;

/* One thread's space for a tile. */
typedef struct {
    int count;
    const int32_t *query;
    cp_top_k top_k[TILE];
    float worst[TILE];  /* of each top-k list, side by side for vector loops */
    float worst_of_all; /* no less than any of those */
    cp_dense points, columns;
    cp_quantised rounded;                /* their offsets from the centre of a list, */
    int32_t rounded_for[TILE / CP_SPAN]; /* and for each span, which list that is */
    cp_dense gaps;                       /* lists by queries */
    double *nearness;                    /* of each list: the sum of its gaps */
    float *least_gap;                    /* of each list */
    double *keys;
    float *scores;
    cp_arena *arena;
} tile;

/* Offers a slab to `size` of the tile's queries. */
static void search_slab(tile *t, const int *query, int size, const cp_slab *slab,
                        const float *centre)
{
    int strip[CP_STRIP];
    for (int p = 0; p < CP_STRIP; p++) {
        const int q = strip[p] = query[CP_MIN(p, size - 1)]; /* the last makes up the number */
        if (t->rounded_for[q / CP_SPAN] != slab->list)
            cp_quantise_span(&t->columns, centre, q, &t->rounded);
        t->rounded_for[q / CP_SPAN] = slab->list;
    }
    cp_quantised_scores(&t->rounded, strip, &slab->rounded, t->scores);
    for (int p = 0; p < size; p++) {
        const int q = query[p];
        cp_top_k_offer(&t->top_k[q], slab, t->scores + p * slab->rounded.width,
                       t->rounded.length[q], t->rounded.error[q]);
        t->worst[q] = t->top_k[q].worst;
    }
}

/* Lists the tile's queries that a slab may serve, and counts them. */
CP_VECTORISED static int list_wanting(tile *t, cp_search_limit limit, const cp_slab *slab,
                                      int *wanted)
{
    const float *gap = cp_row(&t->gaps, slab->list), outness = slab->outness;
    int within[TILE], any = 0, count = 0;
    float worst = 0;
#pragma omp simd reduction(| : any) reduction(max : worst)
    for (int q = 0; q < t->count; q++) {
        within[q] = !cp_is_beyond(limit, gap[q], outness, t->worst[q]);
        any |= within[q];
        worst = CP_MAX(worst, t->worst[q]);
    }
    t->worst_of_all = worst;
    for (int q = 0; any && q < t->count; q++) {
        wanted[count] = q;
        count += within[q] & cp_top_k_is_open(&t->top_k[q], slab);
    }
    return count;
}

static void search_list(const search_job *job, tile *t, int32_t list)
{
    const cp_inverted *index = job->index;
    for (int64_t s = index->start[list]; s < index->start[list + 1]; s++) {
        const cp_slab *slab = &index->slab[s];
        if (cp_is_beyond(job->limit, t->least_gap[list], slab->outness, t->worst_of_all))
            return;
        int wanted[TILE];
        const int count = list_wanting(t, job->limit, slab, wanted);
        for (int w = 0; w < count; w += CP_STRIP)
            search_slab(t, wanted + w, CP_MIN(CP_STRIP, count - w), slab,
                        cp_row(&index->centres, list));
    }
}

CP_VECTORISED static void survey_lists(tile *t)
{
    for (int64_t c = 0; c < t->gaps.rows; c++) {
        const float *gap = cp_row(&t->gaps, c);
        float sum = 0, least = FLT_MAX;
#pragma omp simd reduction(+ : sum) reduction(min : least)
        for (int q = 0; q < t->count; q++) {
            sum += gap[q];
            least = CP_MIN(least, gap[q]);
        }
        t->nearness[c] = sum;
        t->least_gap[c] = least;
    }
}

static void start_tile(cp_arena *arena, const search_job *job, tile *t)
{
    int32_t home[TILE];
    t->points = cp_dense_take(arena, job->queries, t->query, t->count);
    t->columns = cp_as_columns(arena, &t->points);
    t->worst_of_all = INFINITY;
    for (int q = 0; q < t->count; q++) {
        home[q] = job->home[t->query[q]];
        t->top_k[q] = (cp_top_k){.k = job->out->k,
                                 .self = job->same_set ? t->query[q] : -1,
                                 .point = cp_row(&t->points, q),
                                 .key = t->keys + q * cp_top_k_room(job->out->k)};
        cp_top_k_start(&t->top_k[q]);
        t->worst[q] = t->top_k[q].worst;
        t->rounded_for[q / CP_SPAN] = -1;
    }
    t->gaps = cp_list_gaps(job->index, &t->columns, t->count, home, t->gaps.value);
    survey_lists(t);
}

static void search_tile(const search_job *job, tile *t)
{
    cp_arena *scratch = cp_arena_new(t->arena);
    start_tile(scratch, job, t);
    const int32_t *order = cp_order(scratch, t->nearness, job->index->lists);
    for (int32_t c = 0; c < job->index->lists; c++)
        search_list(job, t, order[c]);
    cp_arena_free(scratch);
    for (int q = 0; q < t->count; q++) {
        const int64_t row = (int64_t)t->query[q] * job->out->k;
        cp_top_k_write(&t->top_k[q], job->out->index + row, job->out->distance + row);
    }
}

static tile new_tile(cp_arena *parent, const search_job *job)
{
    cp_arena *arena = cp_arena_new(parent);
    return (tile){.gaps.value =
                      cp_alloc_aligned(arena, (int64_t)TILE * job->index->lists, sizeof(float)),
                  .nearness = CP_RAW(arena, double, job->index->lists),
                  .least_gap = CP_RAW(arena, float, job->index->lists),
                  .keys = CP_RAW(arena, double, TILE *cp_top_k_room(job->out->k)),
                  .rounded = cp_quantised_new(arena, TILE, job->queries->cols, true),
                  .scores = cp_aligned_dense(arena, CP_STRIP, CP_SLAB).value,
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

/* Searches exactly for an even sample of the queries, to learn how far the rest must go. */
static cp_search_limit sufficient_limit(cp_arena *arena, const search_job *exact,
                                        const int32_t *query)
{
    int32_t sample[SAMPLE];
    for (int s = 0; s < SAMPLE; s++)
        sample[s] = query[(2 * s + 1) * exact->queries->rows / (2L * SAMPLE)];
    search_all(arena, exact, sample, SAMPLE);
    return cp_choose_search_limit(arena, exact->index, exact->queries, exact->home, sample, SAMPLE,
                                  exact->out);
}

static cp_neighbours find(cp_arena *arena, const cp_inverted *index, const cp_dense *queries,
                          bool same_set, int k, cp_search search)
{
    k = (int)CP_MAX(0, CP_MIN(k, index->points - same_set));
    cp_neighbours out = {queries->rows, k, CP_RAW(arena, int32_t, queries->rows * k),
                         CP_RAW(arena, float, queries->rows *k)};
    if (k == 0 || queries->rows == 0)
        return out;

    cp_arena *scratch = cp_arena_new(arena);
    int32_t *home = same_set ? index->list : CP_RAW(scratch, int32_t, queries->rows);
    if (!same_set)
        cp_nearest_centre(queries, &index->centres, home);
    const int32_t *query = cp_group_members(scratch, home, queries->rows, index->lists).item;
    search_job job = {index, queries, home, same_set, CP_EXACT_SEARCH, &out};
    if (search == CP_SEARCH_AUTO && index->points > MOST_EXACT && queries->rows > 4L * SAMPLE)
        job.limit = sufficient_limit(scratch, &job, query);
    search_all(scratch, &job, query, queries->rows);
    cp_arena_free(scratch);
    return out;
}

cp_neighbours cp_knn(cp_arena *arena, const cp_dense *points, int k, cp_search search)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_inverted index = cp_inverted_new(scratch, points);
    const cp_neighbours found = find(arena, &index, points, true, k, search);
    cp_arena_free(scratch);
    return found;
}

cp_neighbours cp_knn_query(cp_arena *arena, const cp_inverted *references, const cp_dense *queries,
                           int k, cp_search search)
{
    return find(arena, references, queries, false, k, search);
}
