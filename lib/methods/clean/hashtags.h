/* Demultiplexing: which sample each droplet came from, by its hashtag counts.
 *
 * A mixture, fitted by EM, in which a droplet is stained by no tag, by one, or by two. Pairs of
 * tags are as common as their samples' shares imply. tag_model.h has the counts of each tag. */
#ifndef CP_CLEAN_HASHTAGS_H
#define CP_CLEAN_HASHTAGS_H

#include "linalg/rows.h"

enum { CP_MAX_TAGS = 1000, CP_LEAST_TAGGED_CELLS = 20 };

typedef enum {
    CP_TAG_OK,
    CP_TAG_WEAK,  /* its stained cells overlap the ambient counts */
    CP_TAG_UNUSED /* it stains no cells: it was left out, or it failed */
} cp_tag_status;

typedef struct {
    cp_tag_status status;
    double ambient, signal; /* typical counts; the signal of an unused tag is NaN */
} cp_tag_summary;

typedef struct {
    /* For each cell: its tag, or the number of tags for a doublet, or one more for a negative. */
    int32_t *call;
    double *probability;
    cp_tag_summary *tag;
} cp_hashtag_calls;

/* For one capture, within the limits above. */
cp_status cp_call_hashtags(cp_arena *arena, const cp_rows *counts, cp_hashtag_calls *out);

#endif
