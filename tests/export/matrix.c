#include "export/matrix.h"
#include "support/matrices.h"
#include "support/suite.h"

static void add_modality(cp_block *block, const char *modality, const cp_sparse *matrix)
{
    const char *const names[] = {"a", "b", "c"};
    cp_put_sparse(block, CP_NAME(block, "X/%s", modality), matrix)->role = CP_ROLE_COUNTS;
    cp_put_text(block, CP_NAME(block, "var/%s/id", modality), names, matrix->cols);
    cp_put_text(block, CP_NAME(block, "var/%s/name", modality), names, matrix->cols);
}

START_TEST(modalities_stand_side_by_side)
{
    cp_block *block = cp_block_new(test_arena, "one", 3);
    add_modality(
        block, "rna",
        &(cp_sparse){3, 3, (int64_t[]){0, 2, 2, 3}, (int32_t[]){0, 2, 1}, (float[]){1, 2, 3}});
    add_modality(block, "protein",
                 &(cp_sparse){3, 2, (int64_t[]){0, 0, 1, 2}, (int32_t[]){1, 0}, (float[]){4, 5}});
    cp_put_text(block, "obs/barcode", (const char *[]){"x", "y", "z"}, 3);
    cp_export_view view;
    cp_export_matrix matrix;
    ck_assert_ok(cp_view_of(test_arena, block, NULL, &view));
    ck_assert_ok(cp_view_matrix(&view, false, &matrix));
    const cp_dense found = dense_of(test_arena, matrix.values);
    const float expected[3][5] = {{1, 0, 2, 0, 0}, {0, 0, 0, 0, 4}, {0, 3, 0, 5, 0}};
    ck_assert_int_eq(found.cols, 5);
    ck_assert_mem_eq(found.value, expected, sizeof expected);
    ck_assert_str_eq(view.type[2], "Gene Expression");
    ck_assert_str_eq(view.type[3], "Antibody Capture");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, modalities_stand_side_by_side);
}
