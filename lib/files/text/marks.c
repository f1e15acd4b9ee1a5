#include "text/marks.h"

#include "base/number.h"

#include <string.h>

enum { POINT, COMMA };

bool cp_parse_field(const char *text, double *value)
{
    const char *comma = strchr(text, ',');
    char pointed[64];
    if (!comma || strlen(text) >= sizeof pointed)
        return cp_parse_number(text, value);
    memcpy(pointed, text, strlen(text) + 1);
    pointed[comma - text] = '.';
    return cp_parse_number(pointed, value);
}

cp_marks cp_marks_for(char separator, bool counts)
{
    return (cp_marks){.usual = (char)(separator == ';'              ? ','
                                      : separator == '\t' && counts ? 0
                                                                    : '.')};
}

void cp_marks_add(cp_marks *marks, const char *number, int64_t line)
{
    const char *at = strpbrk(number, ".,"), *digits = number + (*number == '-');
    if (!at)
        return;
    const int mark = *at == ',' ? COMMA : POINT;
    const bool like_thousands = at > digits && at - digits <= 3 && *digits != '0' &&
                                strspn(at + 1, "0123456789") == 3 && !at[4];
    marks->shown[mark] |= !like_thousands;
    if (like_thousands && !marks->first[mark].line) {
        marks->first[mark].line = line;
        memcpy(marks->first[mark].text, number, strlen(number) + 1);
    }
}

void cp_marks_join(cp_marks *marks, const cp_marks *later)
{
    for (int mark = POINT; mark <= COMMA; mark++) {
        marks->shown[mark] |= later->shown[mark];
        if (!marks->first[mark].line)
            marks->first[mark] = later->first[mark];
    }
}

bool cp_marks_doubt_points(const cp_marks *marks)
{
    return marks->usual != '.' && !marks->shown[POINT];
}

const cp_doubtful_number *cp_marks_doubt(const cp_marks *marks)
{
    for (int mark = POINT; mark <= COMMA; mark++) {
        const bool decimal =
            marks->shown[mark] || (!marks->shown[!mark] && marks->usual == ".,"[mark]);
        if (!decimal && marks->first[mark].line)
            return &marks->first[mark];
    }
    return NULL;
}

cp_status cp_marks_check(const cp_marks *marks, const cp_lines *lines)
{
    const cp_doubtful_number *doubt = cp_marks_doubt(marks);
    if (!doubt)
        return CP_OK;
    return cp_fail_at(lines, doubt->line,
                      "\"%s\" may have a separator of thousands; save the table without such "
                      "separators, or with more decimals",
                      doubt->text);
}
