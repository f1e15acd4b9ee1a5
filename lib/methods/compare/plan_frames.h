/* A study's design, from the cell columns that the user names or a sample sheet gave. */
#ifndef CP_COMPARE_PLAN_FRAMES_H
#define CP_COMPARE_PLAN_FRAMES_H

#include "compare/contrast.h"
#include "stream/block.h"

/* Text that is NULL has its default. */
typedef struct {
    const char *by, *clusters, *sample, *pair; /* cell columns */
    cp_words adjust, categories;               /* cell columns */
    const char *reference;                     /* a value of `by` */
    const char *modality;
    bool automatic; /* follow the columns condition and donor */
    cp_compare_options options;
} cp_compare_request;

typedef struct {
    cp_study study;       /* with its samples, but no values yet */
    const char *clusters; /* their column */
    cp_contrast *contrast;
    int32_t contrasts;
} cp_comparison_plan;

/* Fails if the design cannot be tested. An automatic plan has no contrast where there is plainly
 * nothing to compare, and leaves out with a warning each that is confounded. */
cp_status cp_plan_comparison(cp_block *block, const cp_compare_request *request,
                             cp_comparison_plan *out);

#endif
