#include "base/tsv.h"

#include <string.h>

void cp_tsv_field(FILE *out, const char *text)
{
    if (!strpbrk(text, "\t\r\n\"")) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    for (const char *c = text; *c; c++) {
        if (*c == '"')
            fputc('"', out);
        fputc(*c, out);
    }
    fputc('"', out);
}
