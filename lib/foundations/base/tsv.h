/* Writing tab-separated text. */
#ifndef CP_BASE_TSV_H
#define CP_BASE_TSV_H

#include <stdio.h>

/* Writes one field. Text with a tab, a line break or a double quote is quoted as in CSV, which
 * R, pandas and spreadsheets all read back. */
void cp_tsv_field(FILE *out, const char *text);

#endif
