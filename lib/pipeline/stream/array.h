/* A dense or string frame in memory, whatever its element type: for code that moves columns
 * about without caring what they hold. */
#ifndef CP_STREAM_ARRAY_H
#define CP_STREAM_ARRAY_H

#include "base/status.h"
#include "stream/frame.h"

typedef struct {
    cp_type type;
    int64_t rows, cols;
    void *data; /* row-major; the elements of CP_UTF8 are `const char *` */
} cp_array;

cp_status cp_array_decode(cp_arena *arena, const cp_frame *frame, cp_array *out);
cp_frame *cp_array_encode(cp_arena *arena, const char *name, const cp_array *array);

/* Filled with missing values if the type has them, else with zeros. */
cp_array cp_array_new(cp_arena *arena, cp_type type, int64_t rows, int64_t cols);
/* Element `i`, counted along the rows, of an array of numbers. */
double cp_array_number(const cp_array *array, int64_t i);
/* Element `i` as text, "" if it is missing. Numbers are printed into `room`. */
const char *cp_array_text(const cp_array *array, int64_t i, char room[32]);
/* Numbers as another type that holds them, or as text. The same type is returned as it is. */
cp_array cp_array_convert(cp_arena *arena, const cp_array *array, cp_type type);
/* A type that holds the values of both. */
cp_type cp_common_type(cp_type a, cp_type b);
/* The given rows, in the given order. */
cp_array cp_array_take(cp_arena *arena, const cp_array *array, const int32_t *rows, int64_t count);
/* Copies row `from` of `source` to row `to` of `target`, which has the same type and width. */
void cp_array_copy_row(cp_array *target, int64_t to, const cp_array *source, int64_t from);

#endif
