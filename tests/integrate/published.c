/* The paper's eigenproblem against the same one written out, with Y explicit. */
#include "integrate/correction.h"

#include "support/matrices.h"
#include "support/suite.h"

#include <lapacke.h>

enum { CELLS = 180, GENES = 24, TYPES = 3, STRENGTH = 10 };

/* Two batches of the same types, of which the first two are matched. The second batch is the
 * smaller, and has some genes raised. */
typedef struct {
    cp_dense x;
    int32_t batch[CELLS], cluster[CELLS], core[CELLS];
    cp_matching matching;
    cp_random random;
} study;

static study make_study(void)
{
    study s = {.x = random_counts(test_arena, CELLS, GENES, TYPES),
               .random = cp_random_seed(0, "")};
    for (int r = 0; r < CELLS; r++) {
        s.batch[r] = r >= 120;
        s.cluster[r] = TYPES * s.batch[r] + r % TYPES;
        s.core[r] = r % 4 ? s.cluster[r] : -1;
        for (int g = 0; g < GENES; g++)
            cp_row(&s.x, r)[g] = log1pf(cp_row(&s.x, r)[g]) + (float)(s.batch[r] && g < 5);
    }
    cp_words_add(test_arena, &s.matching.batches, "A");
    cp_words_add(test_arena, &s.matching.batches, "B");
    for (int c = 0; c < 2 * TYPES; c++)
        cp_add_cluster(test_arena, &s.matching, (cp_batch_cluster){.batch = c / TYPES, .name = ""});
    for (int t = 0; t < 2; t++)
        cp_add_match(test_arena, &s.matching, cp_match_of(t, TYPES + t, CP_BY_MARKERS));
    return s;
}

/* Y, as cells by pairs, with the matches' blocks side by side. */
static cp_dense explicit_y(const study *s)
{
    const cp_members cores = cp_group_members(test_arena, s->core, CELLS, 2 * TYPES);
    const cp_dense y = cp_dense_new(test_arena, CELLS, 30);
    bool used[CELLS] = {false};
    for (int64_t m = 0, column = 0; m < s->matching.matches; m++) {
        const cp_match *match = &s->matching.match[m];
        int32_t *plus, *minus;
        const int64_t pairs = cp_pair_cells(test_arena, &cores, match,
                                            cp_random_fork(&s->random, (uint64_t)m), &plus, &minus);
        ck_assert_int_eq(pairs, 15); /* the confident cells of the smaller cluster */
        for (int64_t j = 0; j < pairs; j++, column++) {
            ck_assert(s->core[plus[j]] == match->a && s->core[minus[j]] == match->b);
            ck_assert(!used[plus[j]] && !used[minus[j]]);
            used[plus[j]] = used[minus[j]] = true;
            cp_row(&y, plus[j])[column] = 1;
            cp_row(&y, minus[j])[column] = -1;
        }
    }
    return y;
}

typedef double square[GENES][GENES];

/* X'X and X'YY'X, where X holds the confident cells, centred. */
static void scatters(const study *s, square total, square technical)
{
    static double x[CELLS][GENES];
    for (int g = 0; g < GENES; g++) {
        double sum = 0, count = 0;
        for (int r = 0; r < CELLS; r++) {
            sum += s->core[r] >= 0 ? cp_row(&s->x, r)[g] : 0;
            count += s->core[r] >= 0;
        }
        for (int r = 0; r < CELLS; r++)
            x[r][g] = s->core[r] >= 0 ? cp_row(&s->x, r)[g] - sum / count : 0;
    }
    const cp_dense y = explicit_y(s);
    for (int r = 0; r < CELLS; r++)
        for (int q = 0; q < CELLS; q++) {
            const double yy = cp_dot(cp_row(&y, r), cp_row(&y, q), y.cols);
            for (int i = 0; (yy != 0 || r == q) && i < GENES * GENES; i++) {
                const double product = x[r][i / GENES] * x[q][i % GENES];
                total[i / GENES][i % GENES] += r == q ? product : 0;
                technical[i / GENES][i % GENES] += yy * product;
            }
        }
}

static double quadratic_form(square matrix, const double *v)
{
    double sum = 0;
    for (int i = 0; i < GENES * GENES; i++)
        sum += v[i / GENES] * matrix[i / GENES][i % GENES] * v[i % GENES];
    return sum;
}

static cp_dense project_by_hand(const cp_dense *x, const cp_dense *vectors)
{
    const cp_dense embedding = cp_dense_new(test_arena, CELLS, vectors->cols);
    for (int g = 0; g < GENES; g++) {
        double mean, variance;
        column_moments(x, g, &mean, &variance);
        for (int64_t i = 0; i < CELLS * vectors->cols; i++)
            embedding.value[i] += (float)(cp_row(x, i / vectors->cols)[g] - mean) *
                                  cp_row(vectors, g)[i % vectors->cols];
    }
    return embedding;
}

START_TEST(equals_the_problem_with_an_explicit_y)
{
    const study s = make_study();
    square total = {{0}}, technical = {{0}}, vector;
    double value[GENES];
    scatters(&s, total, technical);
    for (int i = 0; i < GENES * GENES; i++)
        vector[i / GENES][i % GENES] =
            total[i / GENES][i % GENES] - STRENGTH * technical[i / GENES][i % GENES];
    ck_assert(!LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', GENES, vector[0], GENES, value));
    int positive = 0;
    for (int k = 0; k < GENES; k++)
        positive += value[k] > 0;
    ck_assert(positive > 3 && positive < 20);

    const cp_correction_input input = {
        rows_of(test_arena, &s.x), s.batch, s.cluster, s.core, NULL, s.random};
    const cp_correction_options options = {.dimensions = _i ? 20 : 3, .strength = STRENGTH};
    cp_correction found;
    ck_assert_ok(cp_correct_published(test_arena, &input, &options, &s.matching, &found));
    ck_assert_int_eq(found.vectors.cols, CP_MIN(positive, options.dimensions));
    double unwanted = 0, all = 0;
    for (int k = 0; k < found.vectors.cols; k++) {
        const double *v = vector[GENES - 1 - k];
        double cosine = 0;
        for (int g = 0; g < GENES; g++)
            cosine += v[g] * cp_row(&found.vectors, g)[k];
        ck_assert_double_eq_tol(fabs(cosine), 1, 1e-4);
        unwanted += quadratic_form(technical, v);
        all += quadratic_form(technical, v) + quadratic_form(total, v);
    }
    ck_assert_double_eq_tol(found.overall_ratio, unwanted / all, 1e-5);
    const cp_dense embedding = project_by_hand(&s.x, &found.vectors);
    ck_assert_double_lt(largest_difference(&found.embedding, &embedding), 1e-4);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, equals_the_problem_with_an_explicit_y, 0, 2);
}
