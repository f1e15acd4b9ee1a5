/* The clusters of all batches, and which of them are the same kind of cell. */
#ifndef CP_INTEGRATE_MATCHING_H
#define CP_INTEGRATE_MATCHING_H

#include "base/names.h"

typedef struct {
    int32_t batch;
    const char *name;
    int32_t cells, confident, markers;
} cp_batch_cluster;

typedef enum { CP_BY_MARKERS, CP_BY_NEARNESS, CP_EVIDENCE_KINDS } cp_evidence;

typedef struct {
    int32_t a, b;          /* clusters; a's batch comes first */
    float overlap, cosine; /* NaN unless the markers matched */
    cp_evidence evidence;
} cp_match;

/* Start from {0}. A batch's clusters follow each other. */
typedef struct {
    cp_words batches;
    cp_batch_cluster *cluster;
    int64_t clusters, cluster_capacity;
    cp_match *match;
    int64_t matches, match_capacity;
} cp_matching;

void cp_add_cluster(cp_arena *arena, cp_matching *matching, cp_batch_cluster cluster);
void cp_add_match(cp_arena *arena, cp_matching *matching, cp_match match);

/* Batch b's clusters are first[b] .. first[b + 1]. */
int32_t *cp_first_clusters(cp_arena *arena, const cp_matching *matching);
/* The number of matches of each cluster. */
int32_t *cp_match_degrees(cp_arena *arena, const cp_matching *matching);
/* Flags the batches that have a match. */
bool *cp_matched_batches(cp_arena *arena, const cp_matching *matching);

/* Scores two clusters of different batches, and fills in what else is known of the pair. */
typedef float (*cp_match_score)(const void *context, cp_match *pair);

/* Adds a match for each pair of clusters, from two batches, that scores above `least`. With
 * `mutual`, each must also be the other's best in its batch. Scores on all threads. */
void cp_match_above(cp_arena *arena, cp_matching *matching, cp_match_score score,
                    const void *context, float least, bool mutual);

#endif
