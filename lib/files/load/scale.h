/* Telling counts from values that are already on a log scale. */
#ifndef CP_LOAD_SCALE_H
#define CP_LOAD_SCALE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { CP_UNKNOWN_SCALE, CP_COUNT_SCALE, CP_LOG_SCALE } cp_scale;

/* What values have shown so far. Start from {0}. */
typedef struct {
    int64_t count;
    float largest; /* in size; infinite or NaN if any value was */
    bool negative, fractional;
} cp_survey;

void cp_survey_add(cp_survey *survey, const float *value, int64_t count);

/* Values are on a log scale if some are negative, or if some are fractional and none exceeds 20,
 * which is log2 of a million. Larger fractions, such as TPM, are counts. With no values the scale
 * is unknown. */
cp_scale cp_survey_scale(const cp_survey *survey);

#endif
