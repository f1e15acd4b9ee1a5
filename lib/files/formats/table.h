/* CSV and TSV tables as people save them, read whole.
 *
 * The separator (tab, comma, semicolon, bar or space) is found from the text. Quoting is that of
 * CSV. Title lines above the header, empty rows and empty unnamed columns are skipped, and spaces
 * around a field are dropped. A header one field short, as R writes it, leaves the first column
 * with the name "". The text must be UTF-8. Errors name the file and the line. */
#ifndef CP_FORMATS_TABLE_H
#define CP_FORMATS_TABLE_H

#include "formats/dataset.h"
#include "text/lines.h"

typedef struct {
    const char *path;
    int64_t rows, cols;
    const char **name;   /* for each column */
    const char ***field; /* field[column][row] */
    int64_t *line;       /* for each row, its line in the file */
    char separator;
} cp_table;

/* The file may be gzipped, and "-" is standard input. */
cp_status cp_read_table(cp_arena *arena, const char *path, cp_table *out);
cp_status cp_read_table_file(cp_arena *arena, const cp_file *file, cp_table *out);
/* The same, from lines that are open and still unread. */
cp_status cp_read_table_lines(cp_arena *arena, cp_lines *lines, cp_table *out);

/* The column of that name, failing that in any letter case or spacing, or -1. */
int64_t cp_table_find(const cp_table *table, const char *name);
/* The same for the first of several names that the table has. */
#define CP_TABLE_FIND_ANY(table, ...)                                                              \
    cp_table_find_any(table, (const char *const[]){__VA_ARGS__, NULL})
int64_t cp_table_find_any(const cp_table *table, const char *const *names);
/* The error for a column that is needed. It lists those that there are. */
cp_status cp_table_lacks(cp_arena *arena, const cp_table *table, const char *name);

/* A column as numbers, with NaN for an empty field or NA. Other text is an error. So is a number
 * whose decimal mark is in doubt (text/marks.h). */
cp_status cp_table_numbers(cp_arena *arena, const cp_table *table, int64_t column, double **out);
/* True if some field of the column could be a number. */
bool cp_table_has_number(const cp_table *table, int64_t column);
/* A column as what it holds: flags, numbers, or else text. Labels such as "01", which would not
 * survive as numbers, stay text. */
cp_column cp_table_column(cp_arena *arena, const cp_table *table, int64_t column);
/* The same, but text has its values as categories, in the order of the rows. */
cp_column cp_column_in_row_order(cp_arena *arena, const cp_table *table, int64_t number);

#endif
