#include "genesets/scores.h"

#include "base/order.h"
#include "linalg/moments.h"

#include <math.h>
#include <string.h>

/* A score is a weighted sum of the set's genes, less one of the cell's sums over the bins. So a
 * cell's entries are read once for all sets. */
typedef struct {
    int32_t *bin;     /* for each gene */
    cp_sparse weight; /* a row for each gene, a column for each set */
    cp_dense control; /* a row for each set, a column for each bin */
    cp_dense scores;
} scorer;

/* Shares out the weight of the members of one sign among the bins that they occupy. */
static void add_controls(const cp_gene_set *set, const float *weight, bool negative,
                         const int32_t *bin, int bins, float *control)
{
    bool *occupied = CP_NEW(NULL, bool, bins);
    double total = 0, count = 0;
    for (int64_t m = 0; m < set->count; m++)
        if (set->member[m].negative == negative) {
            count += !occupied[bin[set->member[m].feature]];
            occupied[bin[set->member[m].feature]] = true;
            total += weight[m];
        }
    for (int b = 0; b < bins; b++)
        control[b] += occupied[b] ? (float)(total / count) : 0;
    cp_release(occupied);
}

/* The members' weights make up for their being in their bins' sums, unless they fill the bin. */
static void weigh_set(const cp_gene_set *set, const int32_t *bin, const double *bin_size, int bins,
                      float *control, int32_t *index, float *weight)
{
    double total = 0, *others = CP_COPY(NULL, double, bin_size, bins);
    for (int64_t m = 0; m < set->count; m++) {
        total += set->member[m].weight;
        others[bin[index[m] = set->member[m].feature]]--;
    }
    for (int64_t m = 0; m < set->count; m++)
        weight[m] = (float)((set->member[m].negative ? -1 : 1) * set->member[m].weight / total);
    add_controls(set, weight, false, bin, bins, control);
    add_controls(set, weight, true, bin, bins, control);
    for (int b = 0; b < bins; b++)
        control[b] /= (float)(others[b] > 0 ? others[b] : fmax(bin_size[b], 1));
    for (int64_t m = 0; m < set->count; m++)
        weight[m] += others[bin[index[m]]] > 0 ? control[bin[index[m]]] : 0;
    cp_release(others);
}

static scorer new_scorer(cp_arena *arena, const double *mean, int64_t genes,
                         const cp_gene_sets *sets, int bins)
{
    scorer s = {.bin = CP_RAW(arena, int32_t, genes),
                .control = cp_dense_new(arena, sets->count, bins)};
    const int32_t *order = cp_order(arena, mean, genes);
    double *bin_size = CP_NEW(arena, double, bins);
    for (int64_t r = 0, first_tied = 0; r < genes; r++) {
        first_tied = mean[order[r]] == mean[order[first_tied]] ? first_tied : r;
        s.bin[order[r]] = (int32_t)(first_tied * bins / genes);
        bin_size[s.bin[order[r]]]++;
    }
    int64_t members = 0;
    for (int64_t i = 0; i < sets->count; i++)
        members += sets->item[i].count;
    const cp_sparse by_set = cp_sparse_new(arena, sets->count, genes, members);
    for (int64_t i = 0; i < sets->count; i++) {
        const int64_t at = by_set.start[i];
        weigh_set(&sets->item[i], s.bin, bin_size, bins, cp_row(&s.control, i), by_set.index + at,
                  by_set.value + at);
        by_set.start[i + 1] = at + sets->item[i].count;
    }
    s.weight = cp_sparse_transpose(arena, &by_set);
    return s;
}

static void score_chunk(const cp_chunk *chunk, void *context)
{
    const scorer *s = context;
    const cp_sparse *x = &chunk->x, *w = &s->weight;
    const int64_t sets = s->control.rows, bins = s->control.cols;
    float *sum = CP_RAW(chunk->arena, float, sets + bins), *in_bin = sum + sets;
    for (int64_t r = 0; r < x->rows; r++) {
        memset(sum, 0, (size_t)(sets + bins) * sizeof *sum);
        for (int64_t e = x->start[r]; e < x->start[r + 1]; e++) {
            const int32_t gene = x->index[e];
            const float value = x->value[e];
            in_bin[s->bin[gene]] += value;
            for (int64_t m = w->start[gene]; m < w->start[gene + 1]; m++)
                sum[w->index[m]] += value * w->value[m];
        }
        for (int64_t i = 0; i < sets; i++)
            cp_row(&s->scores, i)[chunk->first + r] =
                sum[i] - cp_dot(cp_row(&s->control, i), in_bin, bins);
    }
    cp_release(sum);
}

cp_status cp_score_sets(cp_arena *arena, const cp_rows *values, const cp_gene_sets *sets, int bins,
                        cp_dense *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    double *mean, *variance;
    CP_TRY(cp_column_moments(scratch, values, &mean, &variance));
    /* A small panel has fewer bins, so that each gene still has controls. */
    const int64_t least_bin = 10;
    bins = (int)CP_MAX(CP_MIN(bins, values->cols / least_bin), 1);
    scorer s = new_scorer(scratch, mean, values->cols, sets, bins);
    *out = s.scores = cp_dense_new(arena, sets->count, values->rows);
    CP_TRY(cp_rows_each(values, score_chunk, &s));
    for (int64_t i = 0; i < sets->count; i++)
        for (int64_t cell = 0; sets->item[i].count == 0 && cell < out->cols; cell++)
            cp_row(out, i)[cell] = NAN;
    cp_arena_free(scratch);
    return CP_OK;
}

bool cp_find_cycle_lists(const cp_gene_lists *lists, int64_t found[2])
{
    static const char *const names[2][8] = {
        {"s", "g1s", "sphase", "sgenes", "g1sgenes", "g1sphase", "sscore", NULL},
        {"g2m", "g2mphase", "g2mgenes", "g2mscore", NULL}};
    for (int phase = 0; phase < 2; phase++) {
        found[phase] = -1;
        for (int64_t l = lists->count - 1; l >= 0; l--)
            if (cp_spells_any(lists->item[l].name, strlen(lists->item[l].name), names[phase]))
                found[phase] = l;
    }
    return found[0] >= 0 && found[1] >= 0;
}

const char *cp_cycle_phase(float s, float g2m)
{
    if (isnan(s) || isnan(g2m))
        return "";
    return s <= 0 && g2m <= 0 ? "G1" : s > g2m ? "S" : "G2M";
}
