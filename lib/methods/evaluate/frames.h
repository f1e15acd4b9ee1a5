/* Judging a block: the tables "uns/metrics" and "uns/lisi", and each cell's LISI. */
#ifndef CP_EVALUATE_FRAMES_H
#define CP_EVALUATE_FRAMES_H

#include "evaluate/scores.h"
#include "stream/block.h"

typedef struct {
    const char *batch, *label, *clusters; /* cell columns; the last two may be NULL */
    cp_words ignored, specific;           /* values of the label column */
    cp_words embeddings;                  /* none means the newest, if there is one */
    bool all;                             /* every embedding made for analysis */
    cp_words external;                    /* embeddings to judge as well; never the newest */
    const char *before;                   /* an embedding, or NULL for the usual */
    const char *pseudotime, *true_time, *time_alone; /* cell columns; the last two may be NULL */
    cp_score_options options;
} cp_metrics_request;

cp_status cp_put_metrics(cp_block *block, const cp_metrics_request *request, cp_random random);

#endif
