#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Several times faster than the C library's, which matters for an embedding of a million cells. */
#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#include <stb/stb_sprintf.h>

static int print(char *text, int digits, double value)
{
    return isnan(value) ? stbsp_sprintf(text, "NA") : stbsp_sprintf(text, "%.*g", digits, value);
}

int cp_print_float(char text[CP_NUMBER_SIZE], float value)
{
    return print(text, 8, value);
}

int cp_print_double(char text[CP_NUMBER_SIZE], double value)
{
    return print(text, 15, value);
}

bool cp_parse_number(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end != text && !text[strspn(text, "+-.0123456789eE")] && !*end && isfinite(*value);
}
