#include "formats/table.h"
#include "support/files.h"
#include "support/suite.h"

#include <math.h>

static cp_status read_text(const char *text, cp_table *out)
{
    return cp_read_table(test_arena, test_file(test_arena, text, strlen(text)), out);
}

static const char *const spellings[] = {
    "id,type,x\na,CD4 T,1.5\nb,B,2\n",
    "id\ttype\tx\r\na\tCD4 T\t1.5\r\n\r\nb\tB\t2",
    "id;type;x\na;CD4 T;1,5\nb;B;2\n;;\n",
    "sep=;\nid;type;x;\na;CD4 T;1,5;\nb;B;2;\n",
    "id, type, x\na, \"CD4 T\" , \"1,5\"\n  \nb, B, 2\n",
    "id,type,x\na,CD4 T,1.5,\nb,B,2,\n",
    "Cell types,,\nMade on,Monday\n\nid,type,x\na,CD4 T,1.5\nb,B,2\n",
    "\"type\" \"x\"\n\"a\" \"CD4 T\" 1.5\n\"b\" \"B\" 2\n",
};

START_TEST(one_table_however_it_is_saved)
{
    cp_table table;
    double *x;
    ck_assert_ok(read_text(spellings[_i], &table));
    ck_assert(table.rows == 2 && table.cols == 3);
    ck_assert_str_eq(table.field[0][1], "b");
    ck_assert_str_eq(table.field[cp_table_find(&table, "TYPE")][0], "CD4 T");
    ck_assert_ok(cp_table_numbers(test_arena, &table, 2, &x));
    ck_assert(x[0] == 1.5 && x[1] == 2);
}

START_TEST(quotes_hold_separators_and_line_breaks)
{
    cp_table table;
    ck_assert_ok(read_text("id,note\na,\"x; \"\"y\"\",\n\nz\"\nb,p;q\n", &table));
    ck_assert_str_eq(table.field[1][0], "x; \"y\",\n\nz");
    ck_assert_str_eq(table.field[1][1], "p;q");
    ck_assert_int_eq(table.line[1], 5);
}

static const char *const faults[][2] = {
    {"a,b,c\n1,2,3\n1,2\n1,2,3\n", "line 3: 2 fields"},
    {"a,b\n1,2\n1,2,3\n1,2\n", "line 3: 3 fields"},
    {"a,b\n1,2\n3,\"4\n5,6\n", "line 3: a quote is never closed"},
    {"a,b\n1,caf\xe9\n", "line 2: the text is not UTF-8"},
    {"a,a\n1,2\n", "\"a\" twice"},
    {"a,,c\n1,2,3\n", "column 2 has no name"},
    {"\n\n", "empty"},
};

START_TEST(faults_are_named)
{
    cp_table table;
    ck_assert(read_text(faults[_i][0], &table));
    ck_assert_msg(strstr(cp_error(), faults[_i][1]), "%s", cp_error());
}

START_TEST(columns_take_the_type_of_their_contents)
{
    cp_table table;
    double *unused;
    ck_assert_ok(read_text("n\tflag\tcode\tsum\n1e3\tTRUE\t007\t1,234\nNA\tfalse\t8\t5\n", &table));
    const cp_column n = cp_table_column(test_arena, &table, 0);
    ck_assert(n.number[0] == 1000 && isnan(n.number[1]));
    ck_assert(cp_table_column(test_arena, &table, 1).flag[0]);
    ck_assert_str_eq(cp_table_column(test_arena, &table, 2).text[0], "007");
    ck_assert(cp_table_numbers(test_arena, &table, 3, &unused));
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_table_however_it_is_saved, 0, CP_LENGTH(spellings));
    tcase_add_test(tests, quotes_hold_separators_and_line_breaks);
    tcase_add_loop_test(tests, faults_are_named, 0, CP_LENGTH(faults));
    tcase_add_test(tests, columns_take_the_type_of_their_contents);
}
