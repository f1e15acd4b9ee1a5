/* Writing an array of structs as a table of the stream. */
#ifndef CP_STREAM_STRUCTS_H
#define CP_STREAM_STRUCTS_H

#include "stream/values.h"

typedef struct {
    const char *name; /* NULL ends the list */
    cp_type type;
    size_t offset, stride;
} cp_field;

/* A member of type const char *, int32_t or double. The column takes its name. */
/* clang-format off */
#define CP_FIELD(row, member)                                                                   \
    {#member, _Generic(((row *)0)->member, const char *: CP_UTF8, int32_t: CP_I32, double: CP_F64), \
     offsetof(row, member), sizeof(row)}
/* clang-format on */

/* Puts "TABLE/FIELD" for each field, in order. NULL text is missing. */
void cp_put_structs(cp_block *block, const char *table, const cp_field *fields, const void *rows,
                    int64_t count);

#endif
