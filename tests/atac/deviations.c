#include "atac/deviations.h"
#include "base/random.h"
#include "support/suite.h"

#include <math.h>

enum { CELLS = 9, DRAWS = 4 };

typedef struct {
    cp_kmer_table table;
    cp_dense counts;
    double *total, grand;
    int32_t *background;
    int64_t checked, missing, next_cell;
} problem;

static cp_kmer_table random_table(int k, int64_t peaks, cp_random *random)
{
    cp_kmer_table table = cp_kmer_table_new(test_arena, k, peaks);
    for (int32_t p = 0; p < peaks; p++) {
        char bases[30];
        for (int i = 0; i < CP_LENGTH(bases); i++)
            bases[i] = "ACGT"[cp_random_below(random, 4)];
        cp_match_kmers(p, bases, CP_LENGTH(bases), &table);
    }
    return table;
}

/* Cell 0 is empty, cell 1 has one count, and a few counts are large. */
static cp_sparse random_counts(problem *self, cp_random *random)
{
    const int64_t peaks = self->table.peaks;
    self->counts = cp_dense_new(test_arena, CELLS, peaks);
    self->total = CP_NEW(test_arena, double, peaks);
    cp_sparse x = cp_sparse_new(test_arena, CELLS, peaks, CELLS * peaks);
    for (int64_t c = 0, at = 0; c < CELLS; x.start[++c] = at)
        for (int32_t p = 0; p < peaks; p++, at++) {
            const double mean = cp_random_below(random, 200) ? 0.15 * (double)c : 3000;
            x.index[at] = p;
            x.value[at] = c < 2 ? (float)(c && !p) : (float)cp_random_poisson(random, mean);
            cp_row(&self->counts, c)[p] = x.value[at];
            self->total[p] += x.value[at];
            self->grand += x.value[at];
        }
    cp_sparse_tidy(&x);
    return x;
}

/* The definition, word for word. A negative `draw` is the true set. */
static double raw_deviation(const problem *self, int64_t cell, int64_t kmer, int draw, double *e)
{
    const cp_kmer_table *table = &self->table;
    double observed = 0, share = 0, depth = 0;
    for (int64_t p = 0; p < table->peaks; p++) {
        depth += cp_row(&self->counts, cell)[p];
        if (!(table->bits[p * table->words + kmer / 32] >> kmer % 32 & 1))
            continue;
        const int64_t q = draw < 0 ? p : self->background[draw * table->peaks + p];
        observed += cp_row(&self->counts, cell)[q];
        share += self->total[q] / self->grand;
    }
    *e = depth * share;
    return (observed - *e) / *e;
}

static void check_value(problem *self, int64_t cell, int64_t kmer, float deviation, float z)
{
    double e, y[DRAWS], mean = 0, variance = 0;
    const double own = raw_deviation(self, cell, kmer, -1, &e);
    if (e < 1) {
        ck_assert(isnan(deviation) && isnan(z));
        self->missing++;
        return;
    }
    for (int d = 0; d < DRAWS; d++)
        mean += (y[d] = raw_deviation(self, cell, kmer, d, &e)) / DRAWS;
    for (int d = 0; d < DRAWS; d++)
        variance += (y[d] - mean) * (y[d] - mean) / (DRAWS - 1);
    const double expected = variance > 0 ? (own - mean) / sqrt(variance) : 0;
    ck_assert_double_eq_tol(deviation, own - mean, 1e-5 * (2 + fabs(own) + fabs(mean)));
    ck_assert_double_eq_tol(z, expected, 1e-3 * (1 + fabs(expected)));
    self->checked++;
}

static void check_cells(const cp_dense *deviations, const cp_dense *z, void *context)
{
    problem *self = context;
    for (int64_t r = 0; r < z->rows; r++, self->next_cell++)
        for (int64_t k = z->cols - 1; k >= 0; k -= 1 + z->cols / 50)
            check_value(self, self->next_cell, k, cp_row(deviations, r)[k], cp_row(z, r)[k]);
}

static const struct {
    int k, peaks;
} shapes[] = {{2, 40}, {6, 4500}, {8, 700}};

START_TEST(values_match_the_definition)
{
    cp_random random = cp_random_seed(_i, "deviations");
    const int64_t peaks = shapes[_i].peaks;
    problem self = {.table = random_table(shapes[_i].k, peaks, &random)};
    const cp_sparse x = random_counts(&self, &random);
    /* In the first draw a few peaks stand in for all the others. */
    self.background = CP_NEW(test_arena, int32_t, DRAWS * peaks);
    for (int64_t i = 0; i < DRAWS * peaks; i++)
        do
            self.background[i] = (int32_t)cp_random_below(&random, i < peaks ? 4 : peaks);
        while (self.total[self.background[i]] == 0);

    const cp_deviation_model model =
        cp_deviation_model_new(test_arena, &self.table, self.total, self.background, DRAWS);
    ck_assert_ok(cp_deviations(test_arena, &model, cp_rows_of(test_arena, &x), check_cells, &self));
    ck_assert_int_eq(self.next_cell, CELLS);
    ck_assert_int_ge(self.checked, 20);
    ck_assert_int_ge(self.missing, 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, values_match_the_definition, 0, CP_LENGTH(shapes));
}
