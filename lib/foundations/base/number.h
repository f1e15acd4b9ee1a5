/* Numbers as text, the same in every locale. */
#ifndef CP_BASE_NUMBER_H
#define CP_BASE_NUMBER_H

#include <stdbool.h>

enum { CP_NUMBER_SIZE = 32 };

/* Each writes up to 8 or 15 significant digits, or "NA" for NaN, and returns the length. */
int cp_print_float(char text[CP_NUMBER_SIZE], float value);
int cp_print_double(char text[CP_NUMBER_SIZE], double value);

/* True if the whole of `text` is one finite decimal number. */
bool cp_parse_number(const char *text, double *value);

#endif
