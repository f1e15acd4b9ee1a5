#include "load/scale.h"

#include "base/compiler.h"

#include <string.h>

/* Without its sign, a float orders as an integer does, with infinity and NaN on top. */
CP_VECTORISED static void look(cp_survey *survey, const float *value, int64_t count)
{
    const float whole_above = 1 << 23; /* adding this to a smaller float drops its fraction */
    int32_t largest, signs = 0, fractions = 0;
    memcpy(&largest, &survey->largest, sizeof largest);
    for (int64_t i = 0; i < count; i++) {
        int32_t bits;
        memcpy(&bits, &value[i], sizeof bits);
        largest = CP_MAX(largest, bits & INT32_MAX);
        signs |= bits;
        fractions |=
            (value[i] < whole_above) & ((value[i] + whole_above) - whole_above != value[i]);
    }
    memcpy(&survey->largest, &largest, sizeof largest);
    survey->negative |= signs < 0;
    survey->fractional |= fractions != 0;
}

void cp_survey_add(cp_survey *survey, const float *value, int64_t count)
{
    survey->count += count;
    look(survey, value, count);
}

cp_scale cp_survey_scale(const cp_survey *survey)
{
    const float largest_log = 20;
    if (survey->count == 0)
        return CP_UNKNOWN_SCALE;
    return survey->negative || (survey->fractional && survey->largest <= largest_log)
               ? CP_LOG_SCALE
               : CP_COUNT_SCALE;
}
