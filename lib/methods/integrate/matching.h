/* The clusters of all batches, and which of them are the same kind of cell. */
#ifndef CP_INTEGRATE_MATCHING_H
#define CP_INTEGRATE_MATCHING_H

#include "base/names.h"

typedef struct {
    int32_t batch;
    const char *name;
    int32_t cells, confident, markers;
} cp_batch_cluster;

typedef enum {
    CP_BY_MARKERS,   /* each has the other's markers */
    CP_BY_PROFILE,   /* one comes from a batch of a single type, and shows the other's markers */
    CP_BY_NEARNESS,  /* they are each other's nearest once the batch shift is gone */
    CP_BY_INCLUSION, /* one then lies within the other; such a pair does not measure the shift */
    CP_MATCH_KINDS
} cp_match_evidence;

/* A figure that does not apply to the evidence is NaN. */
typedef struct {
    int32_t a, b; /* clusters; a's batch comes first */
    cp_match_evidence evidence;
    float similarity, overlap, cosine, contrast;
    float distance; /* between their centres without the batch shift, in units of their spread */
} cp_match;

/* Start from {0}. A batch's clusters follow each other. */
typedef struct {
    cp_words batches;
    cp_batch_cluster *cluster;
    int64_t clusters, cluster_capacity;
    cp_match *match;
    int64_t matches, match_capacity;
} cp_matching;

cp_match cp_match_of(int32_t one, int32_t other, cp_match_evidence evidence);
void cp_add_cluster(cp_arena *arena, cp_matching *matching, cp_batch_cluster cluster);
void cp_add_match(cp_arena *arena, cp_matching *matching, cp_match match);
/* The same clusters, with no matches. */
cp_matching cp_without_matches(const cp_matching *matching);
/* By batches, then by clusters; of several matches of one pair, the best evidence stays. */
void cp_sort_matches(cp_matching *matching);

/* Batch b's clusters are first[b] .. first[b + 1]. */
int32_t *cp_first_clusters(cp_arena *arena, const cp_matching *matching);
/* The number of matches of each cluster. */
int32_t *cp_match_degrees(cp_arena *arena, const cp_matching *matching);
/* Flags the batches that have a match. */
bool *cp_matched_batches(cp_arena *arena, const cp_matching *matching);

#endif
