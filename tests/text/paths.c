#include "text/paths.h"
#include "support/suite.h"

static const char *const names[][2] = {
    {"/data/ctrl/", "ctrl"},
    {"/data/day1.5", "day1.5"},
    {"/data/E4.5.CSV.gz", "E4.5"},
    {"/data/a/../b/.", "b"},
    {"/data/ctrl/outs/raw_feature_bc_matrix.h5", "ctrl"},
    {"/data/ctrl/outs/filtered_feature_bc_matrix/matrix.mtx.gz", "ctrl"},
    {"/run/outs/per_sample_outs/s1/count/sample_filtered_feature_bc_matrix", "s1"},
    {"/data/ctrl/filtered_gene_bc_matrices/hg19", "ctrl"},
    {"/geo/GSM1_filtered_feature_bc_matrix.tar.gz", "GSM1"},
    {"/geo/GSM1_draw_matrix.mtx", "GSM1_draw"},
    {"/geo/count_matrix.csv", "count_matrix"},
    {"/star/s1_Solo.out/GeneFull/filtered", "s1"},
    {"/kb/s1/counts_unfiltered/cells_x_genes.mtx", "s1"},
    {"/outs", "sample"},
};

START_TEST(generic_names_give_way)
{
    ck_assert_str_eq(cp_sample_name(test_arena, names[_i][0]), names[_i][1]);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, generic_names_give_way, 0, CP_LENGTH(names));
}
