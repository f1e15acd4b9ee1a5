/* Did the integration work? The answer rests on the standing of every batch's every cluster. */
#ifndef CP_REPORT_VERDICT_H
#define CP_REPORT_VERDICT_H

#include "report/mixing.h"

#include <stdbool.h>

typedef struct {
    cp_cluster_mixing mixing;
    bool matched;
    /* If it is matched, that of its best match in the batch where this is lowest. If not, that of
     * its best refused pair, or NaN if that is not known. */
    double probability;
} cp_cluster_evidence;

typedef enum {
    CP_MIXED_CLUSTER,    /* surely matched, and mixes with its partners */
    CP_OWN_CLUSTER,      /* surely of a type that no other batch has */
    CP_UNMIXED_CLUSTER,  /* matched, but still apart */
    CP_DOUBTFUL_CLUSTER, /* mixes on the strength of a doubtful match */
    CP_MISSED_CLUSTER,   /* has no match and lies apart, though another batch may have its type */
    CP_STANDINGS
} cp_cluster_standing;

typedef enum { CP_VERDICT_YES, CP_VERDICT_PARTLY, CP_VERDICT_NO } cp_verdict_answer;

typedef struct {
    cp_verdict_answer answer;
    cp_cluster_standing *standing; /* of each cluster */
    double share[CP_STANDINGS];    /* of all cells */
    bool blurred;
} cp_integration_verdict;

/* `blurring` is the fall in cp_faithful_share that the correction caused. */
cp_integration_verdict cp_judge_clusters(cp_arena *arena, const cp_cluster_evidence *cluster,
                                         int32_t clusters, double blurring);

#endif
