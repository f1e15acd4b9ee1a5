#include "genesets/sets.h"
#include "support/files.h"
#include "support/suite.h"

#include <string.h>

static cp_status read_text(const char *text, cp_gene_lists *lists)
{
    return cp_read_gene_lists(test_arena, test_file(test_arena, text, strlen(text)), lists);
}

static const char *spell(const cp_gene_lists *lists)
{
    const char *text = "";
    for (const cp_gene_list *l = lists->item; l < lists->item + lists->count; l++) {
        text = cp_format(test_arena, "%s[%s]", text, l->name);
        for (const cp_listed_gene *g = l->gene; g < l->gene + l->count; g++)
            text = cp_format(test_arena, "%s%c%s", text, g->negative ? '!' : ' ', g->name);
    }
    return text;
}

static const char *const layouts[] = {
    "NK cell\turl\tGNLY\tHLA-E\tCD3D-\t\nB\t\tSET\n",
    "\xef\xbb\xbfMy sets\r\n\r\nNK cell\tna\tGNLY+\tHLA-E\t-CD3D\r\nB\tna\tSET",
    "tissue\tCell Type\tGene\tdirection\nx\tNK cell\tGNLY\t+\nx\tB\tSET\t\n"
    "x\tNK cell\tHLA-E\tup\nx\tNK cell\tCD3D\t-\n",
    "Blood\n\ntype;markers;negative\nNK cell;GNLY, HLA-E;CD3D\n;;\nB;SET;NA\n",
    "set,gene\nNK\u00a0cell\u00a0,GNLY\nnk Cell,HLA-E\u00a0CD3D-\nB,SET\n",
    "gene,set,weight\nGNLY,NK cell,1\nHLA-E,NK cell,2\nCD3D,NK cell,-1\nSET,B,\nX,B,0\n",
};

START_TEST(every_layout_gives_the_same_lists)
{
    cp_gene_lists lists;
    ck_assert_ok(read_text(layouts[_i], &lists));
    ck_assert_str_eq(spell(&lists), "[NK cell] GNLY HLA-E!CD3D[B] SET");
}
END_TEST

static const char *const faults[][2] = {
    {"", "no gene list"},
    {"A\tx\tG1\nA\tx\tG2\n", "line 2: the gene set \"A\" comes twice"},
    {"kind,what\nB,CD19\n", "no column \"gene\""},
    {"type,gene,direction\nB,CD19,maybe\n", "line 2: the direction \"maybe\""},
    {"type,gene\nB,CD19\n,CD79A\n", "line 3: CD79A has no type"},
};

START_TEST(a_fault_is_named)
{
    cp_gene_lists lists;
    ck_assert_int_eq(read_text(faults[_i][0], &lists), CP_FAILED);
    ck_assert_msg(strstr(cp_error(), faults[_i][1]), "%s", cp_error());
}
END_TEST

static cp_status match(const char *text, cp_gene_sets *sets)
{
    static const char *const name[] = {"Cd3d", "H2.Aa", "Dl", "dl", "Actb"};
    static const char *const id[] = {"a", "b", "c", "d", "ENSMUSG00000029580.7"};
    cp_gene_lists lists;
    CP_TRY(read_text(text, &lists));
    return cp_match_gene_lists(test_arena, &lists, id, name, 5, sets);
}

START_TEST(genes_are_found_loosely_where_one_fits)
{
    cp_gene_sets sets;
    ck_assert_ok(match("gene\nCD3D\nCd3d\nH2-Aa\nDL\ndl\nENSMUSG00000029580\nXIST\n", &sets));
    ck_assert_int_eq(sets.item->count, 4);
    ck_assert_int_eq(sets.item->listed, 6);
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(sets.item->member[i].feature, i + (i > 1));
    ck_assert_str_eq(sets.summary, "found 5 of 7 genes, 3 by letter case (not DL, XIST)");
}
END_TEST

START_TEST(other_ids_are_refused_with_a_name_from_each_side)
{
    cp_gene_sets sets;
    ck_assert_int_eq(match("915\n916\n", &sets), CP_FAILED);
    ck_assert_ptr_nonnull(strstr(cp_error(), "it has \"915\", and the data has \"Dl\""));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_layout_gives_the_same_lists, 0, CP_LENGTH(layouts));
    tcase_add_loop_test(tests, a_fault_is_named, 0, CP_LENGTH(faults));
    tcase_add_test(tests, genes_are_found_loosely_where_one_fits);
    tcase_add_test(tests, other_ids_are_refused_with_a_name_from_each_side);
}
