/* Reading small datasets and attributes whole. */
#ifndef CP_HDF5_VALUES_H
#define CP_HDF5_VALUES_H

#include "formats/dataset.h"
#include "hdf5/node.h"

/* A dataset, or one field of a dataset of records. */
typedef struct {
    cp_h5 node;
    const char *field; /* or NULL */
    hid_t type;        /* of one value */
    int rank;          /* a field that is itself an array adds to it */
    int64_t rows, cols;
} cp_h5_values;

cp_status cp_h5_find_values(cp_arena *arena, cp_h5 dataset, const char *field, cp_h5_values *out);
/* Opens the child of `group` and finds its values. */
cp_status cp_h5_open_values(cp_arena *arena, cp_h5 group, const char *name, cp_h5_values *out);
/* The names of the fields; none if the dataset does not hold records. */
cp_status cp_h5_list_fields(cp_arena *arena, cp_h5 dataset, cp_words *out);

bool cp_h5_is_numeric(const cp_h5_values *values);
/* True for a list of numbers, flags or strings. */
bool cp_h5_is_column(const cp_h5_values *values);

/* Reads a list that must have `count` values. The column's name is left NULL. Integers of more
 * than 15 digits become text. */
cp_status cp_h5_read_column(cp_arena *arena, const cp_h5_values *values, int64_t count,
                            cp_column *out);
cp_status cp_h5_read_text(cp_arena *arena, const cp_h5_values *values, int64_t count,
                          const char ***out);
cp_status cp_h5_read_integers(cp_arena *arena, const cp_h5_values *values, int64_t count,
                              int64_t **out);
/* Numbers of up to two dimensions. */
cp_status cp_h5_read_doubles(cp_arena *arena, const cp_h5_values *values, double **out);
cp_status cp_h5_read_dense(cp_arena *arena, const cp_h5_values *values, cp_dense *out);

/* The strings of an attribute: none if it is absent or holds something else. */
cp_status cp_h5_attribute_words(cp_arena *arena, cp_h5 node, const char *name, cp_words *out);
/* The first of them, or "". */
cp_status cp_h5_attribute_text(cp_arena *arena, cp_h5 node, const char *name, const char **out);
/* An attribute of one integer or flag; 0 if it is absent or holds something else. */
int64_t cp_h5_attribute_number(cp_arena *arena, cp_h5 node, const char *name);
/* An attribute that must hold two integers. */
cp_status cp_h5_attribute_shape(cp_arena *arena, cp_h5 node, const char *name, int64_t shape[2]);

#endif
