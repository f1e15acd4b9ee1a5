/* Writing the elements of an AnnData file. Nothing in it depends on the time.
 *
 * The first failure is remembered, later calls do nothing, and cp_h5_finish reports it. A name
 * must hold no slash and be new to its group. */
#ifndef CP_HDF5_WRITE_H
#define CP_HDF5_WRITE_H

#include "hdf5/node.h"
#include "stream/array.h"
#include "text/disk.h"

typedef struct {
    cp_arena *arena; /* holds the open groups */
    cp_h5 file;
    hid_t root, text_type, flag_type;
    bool gzip;
    const char *actual;
    bool regular; /* not a device */
    cp_growing_file disk;
    cp_status status;
} cp_h5_writer;

/* Creates `actual`. Messages call it `path`. */
cp_status cp_h5_create(cp_arena *arena, const char *path, const char *actual, bool gzip,
                       cp_h5_writer *out);
cp_status cp_h5_finish(cp_h5_writer *writer);
/* The bytes that have been given out so far, whether or not they are written. */
int64_t cp_h5_size(cp_h5_writer *writer);
/* Notes the result of a library call, and returns it. */
int64_t cp_h5_wrote(cp_h5_writer *writer, int64_t result);

/* A group with the given encoding. It stays open until the file is finished. */
hid_t cp_h5_put_group(cp_h5_writer *writer, hid_t parent, const char *name, const char *encoding,
                      const char *version);
hid_t cp_h5_put_dict(cp_h5_writer *writer, hid_t parent, const char *name);
/* The caller then puts each of `columns` in the result. */
hid_t cp_h5_put_dataframe(cp_h5_writer *writer, hid_t parent, const char *name,
                          const char *const *index, int64_t rows, const cp_words *columns);

/* Values in memory, and the type that they are to have in the file. */
typedef struct {
    const void *value;
    hid_t given, stored;
    int64_t rows, cols; /* CP_H5_NONE where there is no such dimension */
} cp_h5_data;

enum { CP_H5_NONE = -1 };

/* With no encoding, the dataset is a bare part of a larger element. */
void cp_h5_put_data(cp_h5_writer *writer, hid_t parent, const char *name, const char *encoding,
                    cp_h5_data data);
void cp_h5_put_attribute(cp_h5_writer *writer, hid_t object, const char *name, cp_h5_data data);
void cp_h5_put_string(cp_h5_writer *writer, hid_t parent, const char *name, const char *text);
void cp_h5_put_strings(cp_h5_writer *writer, hid_t parent, const char *name,
                       const char *const *text, int64_t count);
void cp_h5_put_flags(cp_h5_writer *writer, hid_t parent, const char *name, const bool *flag,
                     int64_t count);
void cp_h5_put_categorical(cp_h5_writer *writer, hid_t parent, const char *name,
                           const cp_labels *labels, bool ordered);
/* An array of records, with a field for each of `columns`, which are equally long. They hold text
 * or doubles. */
void cp_h5_put_records(cp_h5_writer *writer, hid_t parent, const char *name, const cp_words *fields,
                       const cp_array *columns);
/* Whole numbers; nullable if any is NaN. */
void cp_h5_put_integers(cp_h5_writer *writer, hid_t parent, const char *name, const double *value,
                        int64_t count);
/* Properties for a new dataset, which the caller closes. */
hid_t cp_h5_timeless_dataset(void);

#endif
