#include "hdf5/array.h"
#include "support/suite.h"

#include <stdlib.h>
#include <unistd.h>

enum { ROWS = 23, COLS = 17, WRITTEN_ROWS = 15, FILL = 7 };
enum { CONTIGUOUS, TILED, GZIP, SHUFFLED_GZIP, CHECKSUMMED, STORAGES };

static int value_at(int64_t row, int64_t col)
{
    return row < WRITTEN_ROWS ? (int)(row * 5 + col * 3) % 101 : FILL;
}

/* A dataset written by the library, whose last rows are left to the fill value. */
static cp_h5 write_example(hid_t type, int storage)
{
    char path[] = "/tmp/cellpipe-test-XXXXXX";
    close(mkstemp(path));
    cp_h5_start();
    const hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_fill_value(creation, H5T_NATIVE_INT, &(int){FILL});
    if (storage >= TILED)
        H5Pset_chunk(creation, 2, (hsize_t[]){5, 6});
    if (storage >= SHUFFLED_GZIP)
        H5Pset_shuffle(creation);
    if (storage >= GZIP)
        H5Pset_deflate(creation, 4);
    if (storage == CHECKSUMMED)
        H5Pset_fletcher32(creation);
    int value[WRITTEN_ROWS][COLS];
    for (int i = 0; i < WRITTEN_ROWS * COLS; i++)
        value[i / COLS][i % COLS] = value_at(i / COLS, i % COLS);
    const hsize_t written[] = {WRITTEN_ROWS, COLS};
    const hid_t space = H5Screate_simple(2, (hsize_t[]){ROWS, COLS}, NULL);
    const hid_t id = H5Dcreate2(file, "x", type, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, (hsize_t[]){0, 0}, NULL, written, NULL);
    H5Dwrite(id, H5T_NATIVE_INT, H5Screate_simple(2, written, NULL), space, H5P_DEFAULT, value);
    H5Dclose(id);
    H5Fclose(file);

    cp_h5 root, dataset;
    ck_assert_ok(cp_h5_open_file(test_arena, cp_format(test_arena, "%s", path), &root));
    unlink(path);
    ck_assert_ok(cp_h5_open(test_arena, root, "x", &dataset));
    return dataset;
}

START_TEST(any_box_reads_as_written)
{
    cp_h5_start();
    const hid_t types[] = {H5T_STD_I8LE,  H5T_STD_U8LE,   H5T_STD_I16LE,  H5T_STD_U16LE,
                           H5T_STD_I32LE, H5T_STD_U32LE,  H5T_STD_I64LE,  H5T_STD_U64LE,
                           H5T_STD_I32BE, H5T_IEEE_F32LE, H5T_IEEE_F64LE, H5T_IEEE_F32BE};
    const cp_h5_box boxes[] = {{0, ROWS, 0, COLS}, {3, 9, 4, 10}, {5, 5, 6, 6}, {14, 7, 16, 1}};
    for (int t = 0; t < CP_LENGTH(types); t++) {
        cp_h5_array array;
        ck_assert_ok(cp_h5_array_open(test_arena, write_example(types[t], _i), 2, &array));
        const bool whole = H5Tget_class(types[t]) == H5T_INTEGER;
        for (const cp_h5_box *box = boxes; box < boxes + CP_LENGTH(boxes); box++) {
            float value[ROWS * COLS];
            int32_t index[ROWS * COLS];
            ck_assert_ok(cp_h5_array_floats(test_arena, &array, *box, value));
            ck_assert((cp_h5_array_indices(test_arena, &array, *box, index) == CP_OK) == whole);
            for (int64_t i = 0; i < box->rows * box->cols; i++) {
                const int expected = value_at(box->row + i / box->cols, box->col + i % box->cols);
                if (value[i] != (float)expected || (whole && index[i] != expected))
                    ck_abort_msg("type %d, element %d", t, (int)i);
            }
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_box_reads_as_written, 0, STORAGES);
}
