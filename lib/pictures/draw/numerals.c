#include "draw/numerals.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

const char *cp_grouped(cp_arena *arena, double value, int decimals)
{
    const char *digits = cp_format(arena, "%.*f", decimals, fabs(value));
    const int whole = (int)strspn(digits, "0123456789");
    const bool negative = value < 0 && strpbrk(digits, "123456789");
    char *text = CP_NEW(arena, char, 2 * (int64_t)strlen(digits) + sizeof "−");
    char *end = stpcpy(text, negative ? "−" : "");
    for (int i = 0; digits[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            *end++ = ',';
        *end++ = digits[i];
    }
    return text;
}

const char *cp_counted(cp_arena *arena, int64_t count, const char *noun)
{
    const char *ending = count == 1 ? "" : g_str_has_suffix(noun, "ch") ? "es" : "s";
    return cp_format(arena, "%s %s%s", cp_grouped(arena, (double)count, 0), noun, ending);
}

const char *cp_p_text(cp_arena *arena, double p)
{
    return cp_format(arena, p > 0 && p < 0.001 ? "%.1e" : p < 0.1 ? "%.2g" : "%.2f", p);
}
