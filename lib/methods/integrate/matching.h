/* The clusters of all batches, and which of them are the same kind of cell. */
#ifndef CP_INTEGRATE_MATCHING_H
#define CP_INTEGRATE_MATCHING_H

#include "base/names.h"
#include "integrate/same_type.h"

typedef struct {
    int32_t batch;
    const char *name;
    int32_t cells, confident, markers;
    bool is_type; /* it holds the cells of a type that the user named */
} cp_batch_cluster;

typedef enum {
    CP_BY_PROFILE, /* the model of same_type.h */
    CP_BY_LABEL,   /* both have the same known type */
    CP_BY_USER,    /* a row of the user's table */
    CP_BY_MARKERS, /* the published rule */
    CP_MATCH_KINDS
} cp_match_evidence;

/* A figure that does not apply to the evidence is NaN. */
typedef struct {
    int32_t a, b; /* clusters; a's batch comes first */
    cp_match_evidence evidence;
    float probability; /* 1 unless the model gave it */
    float similarity, term[CP_MATCH_TERMS], overlap, cosine;
} cp_match;

typedef struct {
    double threshold; /* to exceed */
    int partners;     /* see cp_compare_batches */
} cp_match_options;

/* More likely than not; and enough partners to link all batches, in a time that grows with their
 * number and not with its square. */
#define CP_MATCH_DEFAULTS ((cp_match_options){.threshold = 0.5, .partners = 32})

/* The features of all batches, in one list. */
typedef struct {
    int64_t count;
    const bool *common;          /* measured in every batch */
    const int32_t *const *place; /* of each feature of each batch */
} cp_feature_union;

/* Start from {0}. A batch's clusters follow each other. */
typedef struct {
    cp_words batches;
    cp_batch_cluster *cluster;
    int64_t clusters, cluster_capacity;
    cp_match *match;
    int64_t matches, match_capacity;
} cp_matching;

/* A certain match. */
cp_match cp_match_of(int32_t one, int32_t other, cp_match_evidence evidence);
void cp_add_cluster(cp_arena *arena, cp_matching *matching, cp_batch_cluster cluster);
void cp_add_match(cp_arena *arena, cp_matching *matching, cp_match match);
/* The same clusters, with no matches. */
cp_matching cp_without_matches(const cp_matching *matching);
/* By batches, then by clusters; of several matches of one pair, the most probable stays. */
void cp_sort_matches(cp_matching *matching);
/* Once sorted, where the matches end that are between the same two batches as match `first`. */
int64_t cp_end_of_batch_pair(const cp_matching *matching, int64_t first);

/* Batch b's clusters are first[b] .. first[b + 1]. */
int32_t *cp_first_clusters(cp_arena *arena, const cp_matching *matching);
/* The number of matches of each cluster. */
int32_t *cp_match_degrees(cp_arena *arena, const cp_matching *matching);
/* Flags the batches that have a match. */
bool *cp_matched_batches(cp_arena *arena, const cp_matching *matching);

#endif
