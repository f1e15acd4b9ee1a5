/* Printing columns side by side as TSV. */
#ifndef CP_SHOW_SHEET_H
#define CP_SHOW_SHEET_H

#include "stream/array.h"

#include <stdio.h>

/* Start from {0}. An array of one row is repeated, and a wide one fills several columns. */
typedef struct {
    cp_array *array;
    int64_t count, capacity;
} cp_show_sheet;

void cp_sheet_add(cp_arena *arena, cp_show_sheet *sheet, cp_array array);
/* A column that holds `text` in every row. "" prints as NA. */
void cp_sheet_add_constant(cp_arena *arena, cp_show_sheet *sheet, const char *text);
/* A view of the rows from `first` on. */
cp_show_sheet cp_sheet_from(cp_arena *arena, const cp_show_sheet *sheet, int64_t first);

void cp_print_line(FILE *out, const cp_words *names);
/* Formats on all threads. */
void cp_print_sheet(FILE *out, const cp_show_sheet *sheet, int64_t rows);

#endif
