#include "atac/kmers.h"
#include "support/suite.h"

#include <math.h>

static const char *matched(const cp_kmer_table *table, int64_t peak)
{
    const char *list = "";
    for (int64_t k = 0; k < table->names.count; k++)
        if (table->bits[peak * table->words + k / 32] >> k % 32 & 1)
            list = cp_format(test_arena, "%s%s ", list, table->names.item[k]);
    return list;
}

START_TEST(strands_are_one_feature)
{
    const cp_kmer_table table = cp_kmer_table_new(test_arena, 6, 0);
    ck_assert_int_eq(table.names.count, (4096 + 64) / 2);
    ck_assert_str_eq(table.names.item[0], "AAAAAA");
    ck_assert_str_eq(table.names.item[2079], "TTTAAA");
}
END_TEST

START_TEST(windows_skip_unknown_bases)
{
    cp_kmer_table table = cp_kmer_table_new(test_arena, 3, 3);
    cp_match_kmers(0, "NNN", 3, &table);
    cp_match_kmers(2, "ttTGNacNGGc", 11, &table);
    ck_assert(isnan(table.gc[0]) && isnan(table.gc[1]));
    cp_keep_kmer_rows(&table, (const bool[]){false, false, true});
    ck_assert_str_eq(matched(&table, 0), "AAA CAA GCC ");
    ck_assert_str_eq(matched(&table, 1), "");
    ck_assert_double_eq_tol(table.gc[0], 5.0 / 9, 1e-12);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, strands_are_one_feature);
    tcase_add_test(tests, windows_skip_unknown_bases);
}
