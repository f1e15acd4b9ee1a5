/* What is written must be read back, and what is then spoiled must be refused. */
#include "stream/reader.h"

#include "stream/values.h"
#include "support/matrices.h"
#include "support/suite.h"

#include <unistd.h>

static cp_array random_array(cp_random *random, cp_type type, int64_t rows, int64_t cols)
{
    static const char *const words[] = {"", "a", "tab\tand\nline", "\xc3\xa9t\xc3\xa9", "end\t"};
    const cp_array array = cp_array_new(test_arena, type, rows, type == CP_UTF8 ? 1 : cols);
    for (int64_t i = 0; type == CP_UTF8 && i < rows; i++)
        ((const char **)array.data)[i] = words[cp_random_below(random, CP_LENGTH(words))];
    for (int64_t i = 0; type != CP_UTF8 && i < rows * cols * cp_type_size(type); i++)
        ((uint8_t *)array.data)[i] = (uint8_t)cp_random_below(random, type == CP_BOOL ? 2 : 256);
    return array;
}

/* The last entry alone has the value `last`, so that the pieces differ in type. */
static cp_sparse random_sparse(cp_random *random, int64_t rows, int64_t cols, float last)
{
    const int64_t stride = cols / 20 + 1;
    cp_sparse x = cp_sparse_new(test_arena, rows, cols, rows * 21);
    int64_t e = 0;
    for (int64_t r = 0; r < rows; x.start[++r] = e)
        for (int64_t c = (cols - 1) % stride; r % 7 != 3 && c < cols; c += stride)
            if (cp_random_below(random, 3)) {
                x.index[e] = (int32_t)c;
                x.value[e++] = (float)(1 + cp_random_below(random, 255));
            }
    if (e)
        x.value[e - 1] = last;
    return x;
}

typedef struct {
    cp_array array[CP_UTF8 + 1];
    cp_sparse matrix;
    int file;
    int64_t size;
} sample;

static const char *name_for(cp_type type)
{
    return cp_format(test_arena, "%s/%s", type == CP_UTF8 ? "obs" : "obsm", cp_type_name(type));
}

/* A stream with an array of every type, a matrix, and a table outside the block. */
static sample write_sample(int seed, int64_t cells, int64_t cols, float last)
{
    cp_random random = cp_random_seed((uint64_t)seed, "stream");
    sample made = {.matrix = random_sparse(&random, cells, cols, last)};
    cp_block *block = cp_block_new(test_arena, "a=b c", cells);
    for (cp_type type = CP_BOOL; type <= CP_UTF8; type++) {
        made.array[type] = random_array(&random, type, cells, type == CP_F64 ? 1 + seed : 2);
        cp_put_array(block, name_for(type), &made.array[type]);
    }
    cp_put_array(block, "obs/barcode", &made.array[CP_UTF8]);
    const cp_array names = random_array(&random, CP_UTF8, cols, 1);
    cp_put_array(block, "var/rna/id", &names);
    cp_put_array(block, "var/rna/name", &names);
    cp_frame *matrix = cp_put_sparse(block, "X/rna", &made.matrix);
    matrix->role = CP_ROLE_COUNTS;
    matrix->by = "test";
    matrix->origin = 0xfeed0001;
    cp_words_add(test_arena, &matrix->from, "obsm/u8");
    cp_words_add(test_arena, &matrix->from, "obsm/f32");
    cp_block *common = cp_block_new(test_arena, NULL, 0);
    cp_put_doubles(common, "uns/none/value", NULL, 0, 1);
    cp_put_ints(common, "uns/one/value", (int32_t[]){-5}, 1, 1);

    ck_assert_ok(cp_temporary_file(test_arena, &made.file));
    cp_writer *writer = cp_writer_new(test_arena, made.file, "the sample");
    ck_assert_ok(cp_writer_block(writer, block));
    ck_assert_ok(cp_writer_finish(writer, common));
    made.size = lseek(made.file, 0, SEEK_END);
    return made;
}

/* Reads a stream of one block to its end. */
static cp_status read_back(cp_arena *arena, int file, cp_block **block, cp_block **common)
{
    cp_block *next;
    *common = cp_block_new(arena, NULL, 0);
    cp_reader *reader = cp_reader_new(arena, NULL, *common);
    lseek(file, 0, SEEK_SET);
    cp_reader_open(reader, file);
    CP_TRY(cp_reader_next(reader, block));
    return cp_reader_next(reader, &next);
}

static bool same_arrays(const cp_array *a, const cp_array *b)
{
    bool same = a->type == b->type && a->rows == b->rows && a->cols == b->cols;
    for (int64_t r = 0; same && a->type == CP_UTF8 && r < a->rows; r++)
        same = !strcmp(((const char **)a->data)[r], ((const char **)b->data)[r]);
    const size_t bytes = (size_t)(a->rows * a->cols * cp_type_size(a->type));
    return same && (a->type == CP_UTF8 || !memcmp(a->data, b->data, bytes));
}

static bool same_matrices(const cp_sparse *a, const cp_sparse *b)
{
    const size_t entries = (size_t)a->start[a->rows];
    return a->rows == b->rows && a->cols == b->cols &&
           !memcmp(a->start, b->start, (size_t)(a->rows + 1) * sizeof *a->start) &&
           !memcmp(a->index, b->index, entries * sizeof *a->index) &&
           !memcmp(a->value, b->value, entries * sizeof *a->value);
}

/* Each side of each limit of a type. */
static const struct {
    int cells, cols;
    float last;
    cp_type index, type;
} cases[] = {
    {1, 1, 255, CP_U8, CP_U8},
    {2, 256, 256, CP_U8, CP_U16},
    {50, 257, 65535, CP_U16, CP_U16},
    {50, 65536, 65536, CP_U16, CP_U32},
    {50, 65537, 16777216, CP_U32, CP_U32},
    {50, 30, 3e9f, CP_U8, CP_F32},
    {50, 30, -1, CP_U8, CP_F32},
    {40000, 300, 0.5f, CP_U16, CP_F32},
};

START_TEST(every_frame_comes_back_as_it_was)
{
    const sample made = write_sample(_i, cases[_i].cells, cases[_i].cols, cases[_i].last);
    cp_block *block, *common;
    ck_assert_ok(read_back(test_arena, made.file, &block, &common));
    ck_assert_str_eq(block->name, "a=b c");
    cp_array array;
    for (cp_type type = CP_BOOL; type <= CP_UTF8; type++) {
        ck_assert_ok(cp_get_array(block, name_for(type), &array));
        ck_assert(same_arrays(&array, &made.array[type]));
    }
    cp_sparse matrix;
    ck_assert_ok(cp_get_sparse(block, "X/rna", &matrix));
    ck_assert(same_matrices(&matrix, &made.matrix));

    const cp_frame *frame = cp_block_find(block, "X/rna");
    const cp_piece *last = &frame->piece[frame->pieces - 1];
    ck_assert(last->index == cases[_i].index && last->type == cases[_i].type);
    if (block->cells > 1000)
        ck_assert(frame->type == CP_U8 && cp_block_find(block, "obsm/f64")->pieces > 1);
    ck_assert(cp_frame_has_role(frame, CP_ROLE_COUNTS) && frame->origin == 0xfeed0001);
    ck_assert_str_eq(frame->by, "test");
    ck_assert_str_eq(cp_words_summary(test_arena, &frame->from, 9), "obsm/u8, obsm/f32");
    ck_assert_int_eq(cp_block_find(common, "uns/none/value")->rows, 0);
    ck_assert_ok(cp_get_array(common, "uns/one/value", &array));
    ck_assert_double_eq(cp_array_number(&array, 0), -5);
}
END_TEST

START_TEST(pieces_do_not_depend_on_how_the_rows_arrive)
{
    cp_random random = cp_random_seed(0, "runs");
    const cp_sparse x = random_sparse(&random, 40000, 300, 1);
    cp_block *block = cp_block_new(test_arena, "a", x.rows);
    const cp_frame *whole = cp_put_sparse(block, "X/whole", &x);
    cp_matrix_writer *writer = cp_matrix_begin(block, "X/runs", x.cols);
    for (int64_t r = 0, count; r < x.rows; r += count) {
        count = cp_random_below(&random, (int64_t)1 << cp_random_below(&random, 16));
        count = CP_MIN(count, x.rows - r);
        cp_matrix_append(writer, &(cp_sparse){count, x.cols, x.start + r, x.index, x.value});
    }
    const cp_frame *runs = cp_matrix_end(writer);
    ck_assert(whole->pieces > 1 && whole->pieces == runs->pieces);
    for (int64_t p = 0; p < whole->pieces; p++)
        ck_assert_uint_eq(whole->piece[p].crc, runs->piece[p].crc);
}
END_TEST

static bool is_accepted(int file)
{
    cp_arena *arena = cp_arena_new(NULL);
    cp_block *block[2];
    bool sound = read_back(arena, file, &block[0], &block[1]) == CP_OK;
    for (int b = 0; sound && b < 2; b++)
        for (int64_t f = 0; sound && f < block[b]->frames; f++) {
            const cp_frame *frame = block[b]->frame[f];
            sound = (frame->kind == CP_SPARSE
                         ? cp_get_sparse(block[b], frame->name, &(cp_sparse){0})
                         : cp_get_array(block[b], frame->name, &(cp_array){0})) == CP_OK;
        }
    cp_arena_free(arena);
    return sound;
}

START_TEST(a_cut_at_any_byte_is_refused)
{
    const sample made = write_sample(0, 3, 4, 1);
    ck_assert(is_accepted(made.file));
    for (int64_t size = made.size - 1; size >= 0; size--)
        ck_assert_msg(!ftruncate(made.file, size) && !is_accepted(made.file), "cut at %lld",
                      (long long)size);
}
END_TEST

START_TEST(a_changed_bit_in_any_byte_is_refused)
{
    const sample made = write_sample(0, 3, 4, 1);
    for (int64_t at = 0; at < made.size; at++) {
        uint8_t byte = 0;
        bool done = pread(made.file, &byte, 1, at) == 1;
        done &= pwrite(made.file, &(uint8_t){byte ^ (uint8_t)(1 << at % 8)}, 1, at) == 1;
        ck_assert_msg(done && !is_accepted(made.file), "byte %lld", (long long)at);
        ck_assert(pwrite(made.file, &byte, 1, at) == 1);
    }
    ck_assert(is_accepted(made.file));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_frame_comes_back_as_it_was, 0, CP_LENGTH(cases));
    tcase_add_test(tests, pieces_do_not_depend_on_how_the_rows_arrive);
    tcase_add_test(tests, a_cut_at_any_byte_is_refused);
    tcase_add_test(tests, a_changed_bit_in_any_byte_is_refused);
}
