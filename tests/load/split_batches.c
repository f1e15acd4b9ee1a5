#include "load/split_batches.h"
#include "stream/values.h"
#include "support/suite.h"

enum { CELLS = 6 };

static int rows_read;

/* Cell c has c + 1 counts of gene 0, as two entries with a zero between them. */
static cp_status one_row_at_a_time(const cp_dataset *self, cp_row_sink sink, void *context)
{
    for (rows_read = 1; rows_read <= self->cells; rows_read++) {
        cp_sparse row = {1, 2, (int64_t[]){0, 3}, (int32_t[]){0, *(int *)self->state, 0},
                         (float[]){1, 0, (float)rows_read - 1}};
        CP_TRY(sink(&row, context));
    }
    return CP_OK;
}

typedef struct {
    int handed_after[2];
    float counts[2][CELLS];
} findings;

static cp_status record(cp_block *block, int32_t batch, const cp_survey *surveys, void *context)
{
    findings *found = context;
    cp_sparse x;
    found->handed_after[batch] = rows_read;
    CP_TRY(cp_get_sparse(block, "X/rna", &x));
    ck_assert_int_eq(surveys[0].count, block->cells);
    memcpy(found->counts[batch], x.value, x.start[x.rows] * sizeof(float));
    return CP_OK;
}

static cp_status deal(const char **label, int zero_at, findings *found)
{
    cp_dataset data = {.path = "test",
                       .cells = CELLS,
                       .features = 2,
                       .barcode = (const char *[]){"a", "b", "c", "d", "e", "f"},
                       .id = (const char *[]){"g", "h"},
                       .scan = one_row_at_a_time,
                       .state = &zero_at};
    cp_columns_add(test_arena, &data.cell_columns, (cp_column){"day", .text = label});
    cp_plan plan;
    cp_modalities modalities = {0};
    CP_TRY(cp_plan_cells(test_arena, &data, NULL, "day", NULL, &plan));
    CP_TRY(cp_add_modalities(test_arena, &data, &modalities));
    return cp_split_batches(test_arena, &plan, &modalities, true, record, found);
}

START_TEST(a_batch_leaves_with_its_last_row)
{
    findings found = {0};
    ck_assert_ok(deal((const char *[]){"y", "x", "y", "x", "x", "x"}, 1, &found));
    const findings wanted = {{3, 6}, {{1, 3}, {2, 4, 5, 6}}};
    ck_assert_mem_eq(&found, &wanted, sizeof found);
}

START_TEST(an_index_out_of_range_is_refused)
{
    findings found;
    ck_assert(deal((const char *[]){"x", "x", "x", "x", "x", "x"}, _i ? 2 : -1, &found));
    ck_assert_ptr_nonnull(strstr(cp_error(), "feature index"));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_batch_leaves_with_its_last_row);
    tcase_add_loop_test(tests, an_index_out_of_range_is_refused, 0, 2);
}
