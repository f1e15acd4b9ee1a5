#include "graph/frames.h"

#include "base/log.h"
#include "linalg/signal.h"
#include "stream/cells.h"

#include <float.h>
#include <string.h>

enum { MOST_VALUES_SHOWN = 100 }; /* beyond those that count as clusters */

cp_status cp_get_search_space(cp_block *block, const char *wanted, bool denoise, cp_dense *out)
{
    const char *name;
    double *signal = NULL;
    CP_TRY(cp_find_embedding(block, wanted, &name));
    CP_TRY(cp_get_embedding(block, wanted, out));
    if (denoise)
        CP_TRY(cp_get_signal(block, name, &signal));
    if (signal)
        cp_weigh_by_signal(out, signal);
    return CP_OK;
}

void cp_warn_if_fewer(const cp_block *block, const cp_neighbours *neighbours, int asked)
{
    if (neighbours->k + 1 < asked)
        cp_warn("%s: only %lld cell%s, so neighbours are lowered from %d to %d", block->name,
                (long long)block->cells, cp_plural(block->cells), asked, neighbours->k + 1);
}

void cp_put_neighbours(cp_block *block, const cp_neighbours *neighbours)
{
    cp_arena *scratch = cp_arena_new(block->scratch);
    const cp_sparse distances = cp_neighbour_graph(scratch, neighbours, neighbours->distance);
    for (int64_t e = 0; e < distances.start[distances.rows]; e++)
        distances.value[e] = CP_MAX(distances.value[e], FLT_MIN);
    cp_put_sparse(block, CP_OBSP_DISTANCES, &distances);
    cp_arena_free(scratch);
}

/* Keeps the k nearest of a row that is sorted by index. */
CP_VECTORISED static void keep_nearest(const int32_t *index, const float *distance, int count,
                                       cp_neighbours *out, int64_t row)
{
    for (int e = 0; e < count; e++) {
        int rank = 0;
#pragma omp simd reduction(+ : rank)
        for (int other = 0; other < count; other++)
            rank +=
                (distance[other] < distance[e]) | ((distance[other] == distance[e]) & (other < e));
        if (rank < out->k) {
            out->index[row * out->k + rank] = index[e];
            out->distance[row * out->k + rank] = distance[e] > FLT_MIN ? distance[e] : 0;
        }
    }
}

cp_status cp_get_neighbours(cp_block *block, const char *embedding, int k, cp_neighbours *out)
{
    const int64_t n = block->cells;
    *out = (cp_neighbours){.rows = n, .k = (int)CP_MIN(k, n - 1)};
    const cp_frame *frame = cp_block_find(block, CP_OBSP_DISTANCES);
    if (!frame || frame->user_supplied || cp_words_find(&frame->from, embedding) < 0)
        return CP_OK;
    cp_sparse stored;
    CP_TRY(cp_get_sparse(block, CP_OBSP_DISTANCES, &stored));
    bool enough = true;
    for (int64_t i = 0; i < n; i++)
        enough &= stored.start[i + 1] - stored.start[i] >= out->k;
    if (enough) {
        out->index = CP_NEW(block->scratch, int32_t, n * out->k);
        out->distance = CP_NEW(block->scratch, float, n * out->k);
#pragma omp parallel for if (n > 4096)
        for (int64_t i = 0; i < n; i++)
            keep_nearest(stored.index + stored.start[i], stored.value + stored.start[i],
                         (int)(stored.start[i + 1] - stored.start[i]), out, i);
    }
    cp_release(stored.index);
    cp_release(stored.value);
    return CP_OK;
}

/* The mean of a matrix and its transpose, off the diagonal. */
static cp_sparse symmetric_part(cp_arena *arena, const cp_sparse *matrix)
{
    const int64_t n = matrix->rows;
    const cp_sparse sides[] = {*matrix, cp_sparse_transpose(arena, matrix)};
    cp_sparse both = cp_sparse_new(arena, n, n, 2 * matrix->start[n]);
    for (int64_t i = 0, at = 0; i < n; both.start[++i] = at)
        for (const cp_sparse *side = sides; side < sides + 2; side++)
            for (int64_t e = side->start[i]; e < side->start[i + 1]; e++, at++) {
                both.index[at] = side->index[e];
                both.value[at] = side->index[e] == i ? 0 : side->value[e] / 2;
            }
    cp_sparse_tidy(&both);
    return both;
}

cp_status cp_get_graph(cp_block *block, cp_sparse *out)
{
    CP_TRY(cp_get_sparse(block, CP_OBSP_SNN, out));
    const int64_t entries = out->start[out->rows];
    const float *weight = out->value;
    int faults = 0;
#pragma omp parallel for simd reduction(| : faults) if (parallel : entries > 1 << 20)
    for (int64_t e = 0; e < entries; e++)
        faults |= weight[e] <= 0; /* decoding has refused all that is not finite */
    if (faults)
        return cp_fail("%s has a weight that is not a positive number: run snn again", CP_OBSP_SNN);
    if (cp_block_find(block, CP_OBSP_SNN)->user_supplied)
        *out = symmetric_part(block->scratch, out);
    return CP_OK;
}

cp_status cp_get_join_input(cp_block *block, const cp_sparse *graph, cp_join_input *out)
{
    *out = (cp_join_input){.graph = graph};
    const cp_words embeddings = cp_block_sources(block, CP_OBSP_SNN, "obsm/");
    if (embeddings.count == 0)
        return CP_OK;
    cp_dense *points = CP_NEW(block->scratch, cp_dense, 1);
    out->points = points;
    CP_TRY(cp_get_search_space(block, embeddings.item[0], true, points));
    const char *modality = "rna"; /* its depths may outlive the matrix */
    if (cp_block_newest(block, "X/*", NULL) && cp_find_modality(block, NULL, &modality) != CP_OK)
        return CP_OK;
    return cp_get_sizes(block, modality, &out->depth);
}

const char *cp_cluster_column(const cp_block *block, const char *wanted)
{
    if (wanted)
        return wanted;
    const cp_frame *newest = cp_block_newest(block, "obs/*", CP_ROLE_CLUSTERS);
    const bool usual = !newest || cp_block_find(block, CP_OBS_CLUSTER);
    return (usual ? CP_OBS_CLUSTER : newest->name) + strlen("obs/");
}

void cp_put_clusters(cp_block *block, const char *column, const cp_labels *clusters)
{
    cp_put_labels(block, CP_NAME(block, "obs/%s", column), clusters)->role = CP_ROLE_CLUSTERS;
}

void cp_put_consensus(cp_block *block, const cp_clustering *clustering)
{
    const cp_consensus_result *consensus = &clustering->consensus;
    const int64_t rows = CP_MIN(consensus->values, consensus->chosen + MOST_VALUES_SHOWN);
    int32_t *rank = CP_RAW(block->scratch, int32_t, rows);
    double *value = CP_RAW(block->scratch, double, rows);
    bool *counted = CP_RAW(block->scratch, bool, rows);
    for (int32_t i = 0; i < rows; i++) {
        rank[i] = i + 1;
        value[i] = consensus->share[i] * (double)block->cells;
        counted[i] = i < consensus->chosen;
    }
    cp_put_ints(block, CP_UNS_CONSENSUS "/rank", rank, rows, 1);
    cp_put_doubles(block, CP_UNS_CONSENSUS "/singular_value", value, rows, 1);
    cp_put_doubles(block, CP_UNS_CONSENSUS "/share", consensus->share, rows, 1);
    cp_put_flags(block, CP_UNS_CONSENSUS "/counted", counted, rows);
    cp_put_doubles(block, CP_UNS_RESOLUTIONS "/resolution", clustering->resolution,
                   clustering->runs, 1);
    cp_put_ints(block, CP_UNS_RESOLUTIONS "/clusters", clustering->communities, clustering->runs,
                1);
}
