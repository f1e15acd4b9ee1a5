#include "genesets/enrich.h"

#include "base/order.h"
#include "stats/tails.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What camera assumes where it estimates nothing. No set is taken to have less. */
#define USUAL_CORRELATION 0.01
/* Degrees of freedom that the usual correlation counts for beside a set's own estimate. Without
 * them a study of two pairs finds nothing. With many more, chance differences between donors
 * become findings. */
#define PRIOR_DEGREES 4.0

enum { TOP_GENES = 8 };

/* A set's genes among those tested. */
typedef struct {
    int32_t count;
    int32_t *row;
    double *sign; /* -1 for a negative gene */
} members;

static members find_members(cp_arena *arena, const cp_gene_results *genes, const cp_gene_set *set)
{
    members m = {0, CP_RAW(arena, int32_t, set->count), CP_RAW(arena, double, set->count)};
    for (const cp_set_member *gene = set->member; gene < set->member + set->count; gene++)
        if (genes->row_of[gene->feature] >= 0) {
            m.row[m.count] = genes->row_of[gene->feature];
            m.sign[m.count++] = gene->negative ? -1 : 1;
        }
    return m;
}

/* The members whose scores go furthest in a direction. */
static const char *list_top(cp_arena *arena, cp_arena *scratch, const cp_gene_results *genes,
                            const members *m, double direction)
{
    double *key = CP_RAW(scratch, double, m->count);
    for (int32_t i = 0; i < m->count; i++)
        key[i] = -direction * m->sign[i] * genes->score[m->row[i]];
    const int32_t *order = cp_order(scratch, key, m->count);
    const char *text = "";
    for (int32_t i = 0; i < CP_MIN(m->count, TOP_GENES) && key[order[i]] < 0; i++)
        text = cp_format(scratch, "%s%s%s", text, i ? ", " : "", genes->name[m->row[order[i]]]);
    return cp_format(arena, "%s", text);
}

/* The variance of the sum of the members' residuals, each of unit length, over their number. */
static double estimate_inflation(const cp_dense *residuals, const members *m)
{
    double *sum = CP_NEW(NULL, double, residuals->cols), squares = 0;
    for (int32_t i = 0; i < m->count; i++) {
        const float *row = cp_row(residuals, m->row[i]);
        const double length = sqrtf(cp_dot(row, row, residuals->cols));
        for (int64_t c = 0; c < residuals->cols && length > 0; c++)
            sum[c] += m->sign[i] * row[c] / length;
    }
    for (int64_t c = 0; c < residuals->cols; c++)
        squares += sum[c] * sum[c];
    cp_release(sum);
    return squares / m->count;
}

typedef struct {
    const cp_gene_results *genes;
    double mean, squares, listed; /* of the scores: about the mean; how many are positive */
} background;

static void test_shift(const background *all, const members *m, cp_enrichment *row)
{
    const cp_gene_results *genes = all->genes;
    const double n = (double)genes->count, inside = m->count, outside = n - inside;
    double gap = 0;
    for (int32_t i = 0; i < m->count; i++) {
        gap += m->sign[i] * (genes->score[m->row[i]] - all->mean) * n / (inside * outside);
        row->log2_fold_change += m->sign[i] * genes->log2_fold_change[m->row[i]] / inside;
    }
    const double usual = 1 + (inside - 1) * USUAL_CORRELATION;
    const double degrees = fmin(genes->degrees, (double)genes->residuals->cols - 1);
    double inflation = usual;
    if (degrees > 0)
        inflation += fmax(estimate_inflation(genes->residuals, m) - usual, 0) * degrees /
                     (degrees + PRIOR_DEGREES);
    const double pooled = fmax(all->squares - gap * gap * inside * outside / n, 1e-12) / (n - 2);
    row->statistic = gap / sqrt(pooled * (inflation / inside + 1 / outside));
    row->correlation = (inflation - 1) / (inside - 1);
    row->p = degrees > 0 ? cp_t_two_tails(row->statistic, degrees + PRIOR_DEGREES) : NAN;
    row->direction = gap < 0 ? "down" : "up";
}

static void test_overlap(const background *all, const members *m, cp_enrichment *row)
{
    const cp_gene_results *genes = all->genes;
    double inside = 0, hits = 0, folds = 0;
    for (int32_t i = 0; i < m->count; i++) {
        const bool hit = m->sign[i] * genes->score[m->row[i]] > 0;
        inside += m->sign[i] > 0;
        hits += hit;
        folds += hit ? genes->log2_fold_change[m->row[i]] : 0;
    }
    const double tail = cp_hypergeometric_tail(hits, inside, all->listed, (double)genes->count);
    row->statistic =
        cp_normal_score(fmin(2 * tail, 1)) / sqrt(1 + (inside - 1) * USUAL_CORRELATION);
    row->p = tail < 0.5 ? cp_normal_two_tails(row->statistic) / 2 : tail;
    row->log2_fold_change = hits > 0 ? folds / hits : NAN;
    row->correlation = USUAL_CORRELATION;
}

static int compare_strength(const void *a, const void *b)
{
    const cp_enrichment *x = a, *y = b;
    const double gap = fabs(y->statistic) - fabs(x->statistic);
    return gap > 0 ? 1 : gap < 0 ? -1 : strcmp(x->set, y->set);
}

typedef void set_test(const background *, const members *, cp_enrichment *);

static void test_sets(cp_arena *arena, const cp_gene_results *genes, const cp_gene_sets *sets,
                      int least_genes, cp_enrichment model, set_test *test, cp_enrichments *out)
{
    background all = {.genes = genes};
    for (int64_t g = 0; g < genes->count; g++) {
        all.mean += genes->score[g] / (double)genes->count;
        all.listed += genes->score[g] > 0;
    }
    for (int64_t g = 0; g < genes->count; g++)
        all.squares += (genes->score[g] - all.mean) * (genes->score[g] - all.mean);
    const int64_t first = out->count;
    out->item = cp_reserve(arena, out->item, &out->capacity, first + sets->count, sizeof model);
    for (const cp_gene_set *set = sets->item; set < sets->item + sets->count; set++) {
        cp_arena *scratch = cp_arena_new(arena);
        const members m = find_members(scratch, genes, set);
        if (m.count >= least_genes && genes->count - m.count >= least_genes) {
            cp_enrichment *row = &out->item[out->count++];
            *row = model;
            row->set = set->name;
            row->genes = m.count;
            test(&all, &m, row);
            row->top_genes = list_top(arena, scratch, genes, &m, row->statistic < 0 ? -1 : 1);
        }
        cp_arena_free(scratch);
    }
    qsort(out->item + first, (size_t)(out->count - first), sizeof model, compare_strength);
}

void cp_test_shifts(cp_arena *arena, const cp_gene_results *genes, const cp_gene_sets *sets,
                    int least_genes, cp_enrichment model, cp_enrichments *out)
{
    test_sets(arena, genes, sets, least_genes, model, test_shift, out);
}

void cp_test_overlaps(cp_arena *arena, const cp_gene_results *genes, const cp_gene_sets *sets,
                      int least_genes, cp_enrichment model, cp_enrichments *out)
{
    const int64_t first = out->count;
    test_sets(arena, genes, sets, least_genes, model, test_overlap, out);
    for (int64_t i = first; i < out->count && !strcmp(model.direction, "down"); i++)
        out->item[i].statistic = 0 - out->item[i].statistic;
}
