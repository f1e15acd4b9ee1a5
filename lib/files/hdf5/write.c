#include "hdf5/write.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int64_t cp_h5_wrote(cp_h5_writer *writer, int64_t result)
{
    if (writer->status == CP_OK)
        writer->status = cp_h5_check(writer->file, result);
    return result;
}

static hid_t keep(cp_h5_writer *writer, hid_t id)
{
    return cp_h5_keep(writer->arena, cp_h5_wrote(writer, id));
}

static hid_t timeless(hid_t class)
{
    const hid_t properties = H5Pcreate(class);
    H5Pset_obj_track_times(properties, false);
    return properties;
}

hid_t cp_h5_timeless_dataset(void)
{
    return timeless(H5P_DATASET_CREATE);
}

static hid_t new_space(cp_h5_data data)
{
    const hsize_t extent[] = {data.rows, data.cols};
    return H5Screate_simple((data.rows != CP_H5_NONE) + (data.cols != CP_H5_NONE), extent, NULL);
}

void cp_h5_put_attribute(cp_h5_writer *writer, hid_t object, const char *name, cp_h5_data data)
{
    if (writer->status != CP_OK)
        return;
    const hid_t space = new_space(data);
    const hid_t attribute =
        cp_h5_wrote(writer, H5Acreate2(object, name, data.stored, space, H5P_DEFAULT, H5P_DEFAULT));
    if (data.rows != 0)
        cp_h5_wrote(writer, H5Awrite(attribute, data.given, data.value));
    cp_h5_wrote(writer, H5Aclose(attribute));
    H5Sclose(space);
}

static cp_h5_data list_of(hid_t type, const void *values, int64_t count)
{
    return (cp_h5_data){values, type, type, count, CP_H5_NONE};
}

static void tag(cp_h5_writer *writer, hid_t object, const char *name, const char *text)
{
    cp_h5_put_attribute(writer, object, name, list_of(writer->text_type, &text, CP_H5_NONE));
}

static void tag_encoding(cp_h5_writer *writer, hid_t object, const char *type, const char *version)
{
    tag(writer, object, "encoding-type", type);
    tag(writer, object, "encoding-version", version);
}

cp_status cp_h5_create(cp_arena *arena, const char *path, const char *actual, bool gzip,
                       cp_h5_writer *out)
{
    cp_h5_start();
    *out = (cp_h5_writer){
        .arena = cp_arena_new(arena), .file = {0, path, ""}, .gzip = gzip, .actual = actual};
    const hid_t access = keep(out, H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    /* The format of HDF5 1.8 checksums its own records, and allows any number of columns. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    H5Pset_alignment(access, 1 << 20,
                     CP_DISK_BLOCK); /* for large tiles, which csr.c writes itself */
    const hid_t creation = keep(out, timeless(H5P_FILE_CREATE));
    out->file.id = cp_h5_wrote(out, H5Fcreate(actual, H5F_ACC_TRUNC, creation, access));
    /* When a file that was truncated is first closed, ext4 waits for all of it to be queued for
     * the disk. So that happens now, while it is empty. */
    const int again = open(actual, O_RDONLY);
    if (again >= 0)
        close(again);
    void *handle;
    CP_TRY(out->status);
    CP_TRY(cp_h5_check(out->file, H5Fget_vfd_handle(out->file.id, access, &handle)));
    struct stat about;
    out->disk.descriptor = *(const int *)handle;
    out->regular = fstat(out->disk.descriptor, &about) == 0 && S_ISREG(about.st_mode);
    out->root = keep(out, H5Gopen2(out->file.id, "/", H5P_DEFAULT));

    out->text_type = keep(out, H5Tcopy(H5T_C_S1));
    H5Tset_size(out->text_type, H5T_VARIABLE);
    H5Tset_cset(out->text_type, H5T_CSET_UTF8);
    out->flag_type = keep(out, H5Tenum_create(H5T_NATIVE_INT8));
    H5Tenum_insert(out->flag_type, "FALSE", &(int8_t){0});
    H5Tenum_insert(out->flag_type, "TRUE", &(int8_t){1});
    tag_encoding(out, out->root, "anndata", "0.1.0");
    return out->status;
}

int64_t cp_h5_size(cp_h5_writer *writer)
{
    hsize_t size = 0;
    cp_h5_wrote(writer, H5Fget_filesize(writer->file.id, &size));
    return (int64_t)size;
}

cp_status cp_h5_finish(cp_h5_writer *writer)
{
    CP_TRY(writer->status);
    CP_TRY(cp_h5_check(writer->file, H5Fflush(writer->file.id, H5F_SCOPE_LOCAL)));
    if (!cp_file_stopped_growing(&writer->disk))
        return cp_h5_fail(writer->file, "%s", strerror(errno));
    cp_arena_free(writer->arena);
    return cp_h5_check(writer->file, H5Fclose(writer->file.id));
}

hid_t cp_h5_put_group(cp_h5_writer *writer, hid_t parent, const char *name, const char *encoding,
                      const char *version)
{
    if (writer->status != CP_OK)
        return H5I_INVALID_HID;
    /* The order of the embeddings tells `load` which is the newest. */
    const hid_t creation = keep(writer, timeless(H5P_GROUP_CREATE));
    H5Pset_link_creation_order(creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
    const hid_t group = keep(writer, H5Gcreate2(parent, name, H5P_DEFAULT, creation, H5P_DEFAULT));
    tag_encoding(writer, group, encoding, version);
    return group;
}

hid_t cp_h5_put_dict(cp_h5_writer *writer, hid_t parent, const char *name)
{
    return cp_h5_put_group(writer, parent, name, "dict", "0.1.0");
}

hid_t cp_h5_put_dataframe(cp_h5_writer *writer, hid_t parent, const char *name,
                          const char *const *index, int64_t rows, const cp_words *columns)
{
    const hid_t group = cp_h5_put_group(writer, parent, name, "dataframe", "0.2.0");
    tag(writer, group, "_index", "_index");
    cp_h5_put_attribute(writer, group, "column-order",
                        list_of(writer->text_type, columns->item, columns->count));
    cp_h5_put_strings(writer, group, "_index", index, rows);
    return group;
}

void cp_h5_put_data(cp_h5_writer *writer, hid_t parent, const char *name, const char *encoding,
                    cp_h5_data data)
{
    if (writer->status != CP_OK)
        return;
    const hid_t space = new_space(data), creation = cp_h5_timeless_dataset();
    const hid_t dataset = cp_h5_wrote(
        writer, H5Dcreate2(parent, name, data.stored, space, H5P_DEFAULT, creation, H5P_DEFAULT));
    if (data.rows != 0 && data.cols != 0)
        cp_h5_wrote(writer,
                    H5Dwrite(dataset, data.given, H5S_ALL, H5S_ALL, H5P_DEFAULT, data.value));
    if (encoding)
        tag_encoding(writer, dataset, encoding, "0.2.0");
    cp_h5_wrote(writer, H5Dclose(dataset));
    H5Pclose(creation);
    H5Sclose(space);
}

void cp_h5_put_string(cp_h5_writer *writer, hid_t parent, const char *name, const char *text)
{
    cp_h5_put_data(writer, parent, name, "string", list_of(writer->text_type, &text, CP_H5_NONE));
}

void cp_h5_put_strings(cp_h5_writer *writer, hid_t parent, const char *name,
                       const char *const *text, int64_t count)
{
    cp_h5_put_data(writer, parent, name, "string-array", list_of(writer->text_type, text, count));
}

void cp_h5_put_flags(cp_h5_writer *writer, hid_t parent, const char *name, const bool *flag,
                     int64_t count)
{
    cp_h5_put_data(writer, parent, name, "array", list_of(writer->flag_type, flag, count));
}

void cp_h5_put_categorical(cp_h5_writer *writer, hid_t parent, const char *name,
                           const cp_labels *labels, bool ordered)
{
    const hid_t group = cp_h5_put_group(writer, parent, name, "categorical", "0.2.0");
    cp_h5_put_attribute(writer, group, "ordered", list_of(writer->flag_type, &ordered, CP_H5_NONE));
    cp_h5_data codes = list_of(H5T_NATIVE_INT32, labels->code, labels->count);
    if (labels->levels < INT8_MAX)
        codes.stored = H5T_NATIVE_INT8;
    cp_h5_put_data(writer, group, "codes", "array", codes);
    cp_h5_put_strings(writer, group, "categories", labels->name, labels->levels);
}

void cp_h5_put_records(cp_h5_writer *writer, hid_t parent, const char *name, const cp_words *fields,
                       const cp_array *columns)
{
    const size_t slot = CP_MAX(sizeof(double), sizeof(char *)), size = slot * fields->count;
    const hid_t record = keep(writer, H5Tcreate(H5T_COMPOUND, size));
    char *values = cp_alloc(writer->arena, columns->rows, size);
    for (int64_t f = 0; f < fields->count; f++) {
        const size_t width = (size_t)cp_type_size(columns[f].type);
        cp_h5_wrote(writer,
                    H5Tinsert(record, fields->item[f], f * slot,
                              columns[f].type == CP_UTF8 ? writer->text_type : H5T_NATIVE_DOUBLE));
        for (int64_t r = 0; r < columns->rows; r++)
            memcpy(values + r * size + f * slot, (const char *)columns[f].data + r * width, width);
    }
    cp_h5_put_data(writer, parent, name, "rec-array", list_of(record, values, columns->rows));
    cp_release(values);
}

void cp_h5_put_integers(cp_h5_writer *writer, hid_t parent, const char *name, const double *value,
                        int64_t count)
{
    int64_t *whole = CP_RAW(writer->arena, int64_t, count);
    bool *missing = CP_RAW(writer->arena, bool, count), any_missing = false;
    for (int64_t i = 0; i < count; i++) {
        any_missing |= missing[i] = isnan(value[i]);
        whole[i] = missing[i] ? 0 : (int64_t)value[i];
    }
    if (any_missing) {
        parent = cp_h5_put_group(writer, parent, name, "nullable-integer", "0.1.0");
        cp_h5_put_flags(writer, parent, "mask", missing, count);
        name = "values";
    }
    cp_h5_put_data(writer, parent, name, "array", list_of(H5T_NATIVE_INT64, whole, count));
    cp_release(missing);
    cp_release(whole);
}
