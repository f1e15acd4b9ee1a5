#include "integrate/same_type.h"

#include "base/fastmath.h"
#include "base/order.h"

#include <math.h>

/* One batch: a row for each group that has cells. */
typedef struct {
    int32_t *group;
    cp_dense level, noise; /* y, and its sampling variance */
    float *floor, *centre; /* for each gene: y in the lowest cluster, and its mean over them */
    cp_dense apart;        /* the distance between each two of its clusters */
} side;

typedef struct {
    const cp_match_model *model;
    side side[2];
    int64_t genes;
    float *relevance; /* each gene's share of the variance between the clusters of a batch */
    cp_type_pair *pair;
    int64_t pairs;
    cp_dense gap; /* d, for each pair: side 0 less side 1 */
} comparison;

/* The normalised value of one count. For a gene that varies by sampling alone, that is its variance
 * over its mean; so it is read from the lower quartile of those ratios, in a sample of genes. */
static double one_count(const cp_group_profiles *own)
{
    enum { SAMPLE = 128 };
    double ratio[SAMPLE];
    int64_t count = 0;
    for (int64_t g = 0; g < own->sum.cols; g += own->sum.cols / SAMPLE + 1) {
        double scatter = 0, total = 0;
        for (int64_t k = 0; k < own->sum.rows; k++) {
            const double sum = cp_row(&own->sum, k)[g], cells = own->cells[k];
            scatter += cells > 0 ? cp_row(&own->squares, k)[g] - sum * sum / cells : 0;
            total += cells > 0 ? sum : 0;
        }
        if (scatter > 1e-4 * total && total > 0)
            ratio[count++] = scatter / total;
    }
    return count ? cp_quantile(ratio, count, 0.25) : 1;
}

CP_VECTORISED static double mean_total(const cp_group_profiles *own)
{
    double total = 1e-9, cells = 1e-9;
    for (int64_t k = 0; k < own->sum.rows; k++) {
        const int64_t genes = own->cells[k] > 0 ? own->sum.cols : 0;
#pragma omp simd reduction(+ : total)
        for (int64_t g = 0; g < genes; g++)
            total += cp_row(&own->sum, k)[g];
        cells += own->cells[k];
    }
    return total / cells;
}

/* The noise is that of the delta method. A gene that was not seen still has some. */
CP_VECTORISED static void take_logs(const float *sum, const float *squares, float cells, float unit,
                                    float pseudocount, int64_t genes, float *restrict level,
                                    float *restrict noise)
{
    for (int64_t g = 0; g < genes; g++) {
        const float mean = sum[g] / cells, raised = mean + pseudocount;
        const float variance = CP_MAX(squares[g] / cells - mean * mean, 0) + pseudocount * unit / 4;
        level[g] = cp_logf(raised / pseudocount);
        noise[g] = variance / (cells * raised * raised);
    }
}

/* Also adds the variance between its clusters to `between`. A cluster counts by the root of its
 * size. */
CP_VECTORISED static side take_side(cp_arena *arena, const cp_group_profiles *own, double unit,
                                    double pseudocount, float *between)
{
    const int64_t genes = own->sum.cols;
    side made = {.group = CP_RAW(arena, int32_t, own->sum.rows),
                 .floor = CP_RAW(arena, float, genes),
                 .centre = CP_NEW(arena, float, genes)};
    int64_t count = 0;
    double roots = 0;
    for (int32_t k = 0; k < own->sum.rows; k++)
        if (own->cells[k] > 0) {
            made.group[count++] = k;
            roots += sqrt(own->cells[k]);
        }
    made.level = cp_dense_new(arena, count, genes);
    made.noise = cp_dense_new(arena, count, genes);
    float *squares = CP_NEW(arena, float, genes);
    for (int64_t r = 0; r < count; r++) {
        const int32_t k = made.group[r];
        const float weight = (float)(sqrt(own->cells[k]) / roots);
        float *y = cp_row(&made.level, r), *noise = cp_row(&made.noise, r);
        take_logs(cp_row(&own->sum, k), cp_row(&own->squares, k), (float)own->cells[k], (float)unit,
                  (float)pseudocount, genes, y, noise);
#pragma omp simd
        for (int64_t g = 0; g < genes; g++) {
            const float surely_below = y[g] + sqrtf(noise[g]);
            made.floor[g] = r ? CP_MIN(made.floor[g], surely_below) : surely_below;
            made.centre[g] += weight * y[g];
            squares[g] += weight * (y[g] * y[g] - (1 - weight) * noise[g]);
        }
    }
    for (int64_t g = 0; g < genes; g++)
        between[g] += CP_MAX(squares[g] - made.centre[g] * made.centre[g], 0);
    return made;
}

/* The mean, by relevance, of each difference of y; within a batch, less its standard error. */
CP_VECTORISED static cp_dense distances(cp_arena *arena, const comparison *all, const side *one,
                                        const side *other)
{
    const cp_dense between = cp_dense_new(arena, one->level.rows, other->level.rows);
    for (int64_t i = 0; i < between.rows; i++)
        for (int64_t j = one == other ? i + 1 : 0; j < between.cols; j++) {
            const float *x = cp_row(&one->level, i), *y = cp_row(&other->level, j);
            const float *u = cp_row(&one->noise, i), *v = cp_row(&other->noise, j);
            float sum = 0;
            if (one != other) {
#pragma omp simd reduction(+ : sum)
                for (int64_t g = 0; g < all->genes; g++)
                    sum += all->relevance[g] * fabsf(x[g] - y[g]);
            } else {
#pragma omp simd reduction(+ : sum)
                for (int64_t g = 0; g < all->genes; g++)
                    sum += all->relevance[g] * CP_MAX(fabsf(x[g] - y[g]) - sqrtf(u[g] + v[g]), 0);
                cp_row(&between, j)[i] = sum;
            }
            cp_row(&between, i)[j] = sum;
        }
    return between;
}

static int32_t first_least(const float *value, int64_t count, int64_t stride)
{
    int32_t least = 0;
    for (int32_t i = 1; i < count; i++)
        least = value[i * stride] < value[least * stride] ? i : least;
    return least;
}

static void find_candidates(cp_arena *arena, cp_arena *scratch, comparison *all)
{
    const cp_dense far = distances(scratch, all, &all->side[0], &all->side[1]);
    int32_t *nearest_row = CP_RAW(scratch, int32_t, far.cols);
    for (int64_t j = 0; j < far.cols; j++)
        nearest_row[j] = first_least(far.value + j, far.rows, far.cols);
    all->pair = CP_NEW(arena, cp_type_pair, far.rows + far.cols);
    for (int32_t i = 0; i < far.rows; i++) {
        const int32_t nearest = first_least(cp_row(&far, i), far.cols, 1);
        for (int32_t j = 0; j < far.cols; j++)
            if (j == nearest || i == nearest_row[j])
                all->pair[all->pairs++] = (cp_type_pair){
                    .group = {i, j},
                    .term[CP_MUTUAL_TERM] = j == nearest && i == nearest_row[j] ? 1.f : 0.f};
    }
}

/* One pair's levels and their noise. */
typedef struct {
    const float *y[2], *noise[2];
} pair_rows;

static pair_rows rows_of(const comparison *all, const cp_type_pair *pair)
{
    const side *a = &all->side[0], *b = &all->side[1];
    return (pair_rows){{cp_row(&a->level, pair->group[0]), cp_row(&b->level, pair->group[1])},
                       {cp_row(&a->noise, pair->group[0]), cp_row(&b->noise, pair->group[1])}};
}

/* 1 for a gene that is clearly above the pseudocount in either cluster, and else next to 0. */
CP_INLINE float is_expressed(float one, float other)
{
    return CP_MAX(one, other) > 1 ? 1 : 1e-6f;
}

/* Sets d and the similarity. */
CP_VECTORISED static void take_gap(const comparison *all, cp_type_pair *pair, float *restrict gap)
{
    const pair_rows own = rows_of(all, pair);
    const float *x = own.y[0], *y = own.y[1];
    const float *x_centre = all->side[0].centre, *y_centre = all->side[1].centre;
    float sum = 0, count = 0, xx = 0, xy = 0, yy = 0;
#pragma omp simd reduction(+ : sum, count, xx, xy, yy)
    for (int64_t g = 0; g < all->genes; g++) {
        sum += is_expressed(x[g], y[g]) * (x[g] - y[g]);
        count += is_expressed(x[g], y[g]);
        const float u = CP_MAX(x[g] - x_centre[g], 0), v = CP_MAX(y[g] - y_centre[g], 0);
        xx += u * u * u * u;
        xy += u * u * v * v;
        yy += v * v * v * v;
    }
    for (int64_t g = 0; g < all->genes; g++)
        gap[g] = x[g] - y[g] - sum / count;
    pair->similarity = xy / (sqrtf(xx * yy) + 1);
}

/* Sets the support, and gives the batch effect on each gene: the mean gap of the other pairs. One
 * counts as far as it is mutual, similar, and further from this pair than this pair's own gap. */
CP_VECTORISED static void consult_others(const comparison *all, int64_t p, float *restrict shift)
{
    cp_type_pair *pair = &all->pair[p];
    const pair_rows own = rows_of(all, pair);
    const float least = (float)all->model->least_variance, *gap = cp_row(&all->gap, p);
    float width = least, support = 0;
#pragma omp simd reduction(+ : width)
    for (int64_t g = 0; g < all->genes; g++) {
        const float excess = fabsf(gap[g]) - sqrtf(own.noise[0][g] + own.noise[1][g]);
        width += all->relevance[g] * CP_MAX(excess, 0);
        shift[g] = 0;
    }
    for (int64_t q = 0; q < all->pairs; q++) {
        const cp_type_pair *other = &all->pair[q];
        const float far = fminf(cp_row(&all->side[0].apart, pair->group[0])[other->group[0]],
                                cp_row(&all->side[1].apart, pair->group[1])[other->group[1]]);
        const float weight = other->term[CP_MUTUAL_TERM] * other->similarity * other->similarity *
                             far * far / (far * far + width * width);
        const float *theirs = cp_row(&all->gap, q);
        if (weight > 0)
            for (int64_t g = 0; g < all->genes; g++)
                shift[g] += weight * theirs[g];
        support += weight;
    }
    for (int64_t g = 0; g < all->genes; g++)
        shift[g] /= support + least;
    pair->term[CP_SUPPORT_TERM] = log1pf(support);
}

/* A marker weighs as the cube of its rise times its height over the batch's mean. It weighs less
 * the further the partner is below that mean: a platform or a treatment may have moved the gene. */
CP_VECTORISED static float marker_term(const comparison *all, int64_t p, const float *shift)
{
    const pair_rows own = rows_of(all, &all->pair[p]);
    const float *gap = cp_row(&all->gap, p);
    float strength = 0, lacking = 0;
    for (int s = 0; s < 2; s++) {
        const float sign = s ? -1.f : 1.f, *y = own.y[s], *partner = own.y[!s];
        const float *floor = all->side[s].floor, *centre = all->side[s].centre;
#pragma omp simd reduction(+ : strength, lacking)
        for (int64_t g = 0; g < all->genes; g++) {
            const float rise = CP_MAX(y[g] - floor[g], 1e-3f);
            const float weight = rise * rise * rise * CP_MAX(y[g] - centre[g], 0) *
                                 cp_expf(CP_MIN(partner[g] - centre[g], 0));
            const float shortfall = sign * gap[g] - CP_MAX(sign * shift[g], 0) -
                                    sqrtf(own.noise[0][g] + own.noise[1][g]);
            strength += weight;
            lacking += weight * sqrtf(CP_MIN(CP_MAX(shortfall, 0) / rise, 1));
        }
    }
    const float share = strength > 0 ? lacking / strength : 0;
    return ((float)all->model->neutral_shortfall - share) * log1pf(strength);
}

/* The log of the eighth root of the mean of z^8 over the genes that are higher on one side. z is d
 * over its standard deviation from sampling and batch effect; the latter is read from the mean of
 * |d|, which the outliers hardly move. With n supporting pairs, n / (n + 1) of their shift is
 * forgiven: one alone may be false in the same way. */
CP_VECTORISED static float outlier_term(const comparison *all, int64_t p, const float *shift)
{
    const pair_rows own = rows_of(all, &all->pair[p]);
    const float least = (float)all->model->least_variance, *gap = cp_row(&all->gap, p);
    float weights = 0, squares = 0, size = 0, sampling = 0;
#pragma omp simd reduction(+ : weights, squares, size, sampling)
    for (int64_t g = 0; g < all->genes; g++) {
        const float noise = own.noise[0][g] + own.noise[1][g];
        const float weight = is_expressed(own.y[0][g], own.y[1][g]) / (noise + least);
        weights += weight;
        squares += weight * weight;
        size += weight * fabsf(gap[g]);
        sampling += weight * noise;
    }
    size /= weights;
    const float spread = least + fmaxf((float)M_PI_2 * size * size - sampling / weights, 0);
    const float extra = (float)all->model->marker_outlier;
    const float forgiven = -expm1f(-all->pair[p].term[CP_SUPPORT_TERM]);
    float lesser = INFINITY;
    for (int s = 0; s < 2; s++) {
        const float sign = s ? -1.f : 1.f, *y = own.y[s], *floor = all->side[s].floor;
        float sum = 1;
#pragma omp simd reduction(+ : sum)
        for (int64_t g = 0; g < all->genes; g++) {
            const float higher =
                CP_MAX(sign * gap[g] - forgiven * CP_MAX(sign * shift[g], 0), 1e-3f);
            const float rise = CP_MAX(y[g] - floor[g], 0);
            const float d = higher + extra * CP_MIN(higher, rise);
            const float z2 = d * d / (own.noise[0][g] + own.noise[1][g] + spread);
            sum += z2 * z2 * z2 * z2;
        }
        lesser = fminf(lesser, sum);
    }
    return logf(lesser * squares / (weights * weights)) / 8;
}

/* False if there is nothing to compare. */
static bool take_sides(cp_arena *arena, const cp_group_profiles *a, const cp_group_profiles *b,
                       comparison *all)
{
    cp_group_profiles own[2] = {*a, *b};
    all->genes = a->sum.cols;
    if (all->genes > all->model->genes) {
        double *highest = cp_highest_means(arena, a);
        const double *of_b = cp_highest_means(arena, b);
        for (int64_t g = 0; g < a->sum.cols; g++)
            highest[g] = CP_MAX(highest[g], of_b[g]);
        const int32_t *target =
            cp_choose_expressed(arena, highest, a->sum.cols, all->model->genes, &all->genes);
        for (int s = 0; s < 2; s++)
            own[s] = cp_map_profiles(arena, &own[s], target, all->genes);
    }
    /* The sides may be scaled to different totals. The pseudocount is the shallower one's. */
    const double unit[2] = {one_count(&own[0]), one_count(&own[1])};
    const double total[2] = {mean_total(a), mean_total(b)};
    const double share = all->model->pseudocount * fmax(unit[0] / total[0], unit[1] / total[1]);
    all->relevance = CP_NEW(arena, float, all->genes);
    for (int s = 0; s < 2; s++)
        all->side[s] = take_side(arena, &own[s], unit[s], share * total[s], all->relevance);

    /* Where each batch is one cluster, all genes count alike. */
    float sum = 0;
    for (int64_t g = 0; g < all->genes; g++)
        sum += all->relevance[g] += 1e-3f;
    for (int64_t g = 0; g < all->genes; g++)
        all->relevance[g] /= sum;
    for (int s = 0; s < 2; s++)
        all->side[s].apart = distances(arena, all, &all->side[s], &all->side[s]);
    return all->genes && all->side[0].level.rows && all->side[1].level.rows;
}

int64_t cp_score_type_pairs(cp_arena *arena, const cp_group_profiles *a, const cp_group_profiles *b,
                            const cp_match_model *model, cp_type_pair **out)
{
    cp_arena *scratch = cp_arena_new(arena);
    comparison all = {.model = model};
    if (take_sides(scratch, a, b, &all))
        find_candidates(arena, scratch, &all);
    all.gap = cp_dense_new(scratch, all.pairs, all.genes);
    for (int64_t p = 0; p < all.pairs; p++)
        take_gap(&all, &all.pair[p], cp_row(&all.gap, p));

    float *shift = CP_RAW(scratch, float, all.genes);
    for (int64_t p = 0; p < all.pairs; p++) {
        cp_type_pair *pair = &all.pair[p];
        consult_others(&all, p, shift);
        pair->term[CP_MARKER_TERM] = marker_term(&all, p, shift);
        pair->term[CP_OUTLIER_TERM] = outlier_term(&all, p, shift);
        double log_odds = model->intercept;
        for (int t = 0; t < CP_MATCH_TERMS; t++)
            log_odds += model->weight[t] * pair->term[t];
        pair->probability = (float)(1 / (1 + exp(-log_odds)));
    }
    for (int64_t p = 0; p < all.pairs; p++)
        for (int s = 0; s < 2; s++)
            all.pair[p].group[s] = all.side[s].group[all.pair[p].group[s]];
    cp_arena_free(scratch);
    *out = all.pair;
    return all.pairs;
}

cp_dense cp_same_type(cp_arena *arena, const cp_group_profiles *a, const cp_group_profiles *b,
                      const cp_match_model *model)
{
    const cp_dense same = cp_dense_new(arena, a->sum.rows, b->sum.rows);
    cp_type_pair *pair;
    const int64_t pairs = cp_score_type_pairs(arena, a, b, model, &pair);
    for (int64_t p = 0; p < pairs; p++)
        cp_row(&same, pair[p].group[0])[pair[p].group[1]] = pair[p].probability;
    cp_release(pair);
    return same;
}
