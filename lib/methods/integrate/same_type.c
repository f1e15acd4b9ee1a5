#include "integrate/same_type.h"

#include "base/fastmath.h"
#include "integrate/match_levels.h"

#include <math.h>

typedef struct {
    const cp_match_model *model;
    cp_match_levels levels;
    cp_type_pair *pair; /* until the end, their groups are rows of the levels */
    int64_t pairs;
    cp_dense gap; /* d, for each pair: side 0 less side 1 */
} comparison;

/* One pair, gene by gene. */
typedef struct {
    int64_t genes;
    const float *y[2], *floor[2], *centre[2], *gap;
    float *noise, *error; /* the sampling variance of d, and its root */
    float *shift;         /* the batch effect that the other pairs show */
    float forgiven;       /* the share of that shift that is not held against the pair */
} pair_genes;

static int32_t first_least(const float *value, int64_t count, int64_t stride)
{
    int32_t least = 0;
    for (int32_t i = 1; i < count; i++)
        least = value[i * stride] < value[least * stride] ? i : least;
    return least;
}

static void find_candidates(cp_arena *arena, cp_arena *scratch, comparison *all)
{
    const cp_dense far = all->levels.across;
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

static pair_genes genes_of(const comparison *all, int64_t p)
{
    pair_genes own = {.genes = all->levels.genes, .gap = cp_row(&all->gap, p)};
    for (int s = 0; s < 2; s++) {
        const cp_batch_levels *side = &all->levels.side[s];
        own.y[s] = cp_row(&side->level, all->pair[p].group[s]);
        own.floor[s] = side->floor;
        own.centre[s] = side->centre;
    }
    return own;
}

/* 1 for a gene that is clearly above the pseudocount in either cluster, and else next to 0. */
CP_INLINE float is_expressed(float one, float other)
{
    return CP_MAX(one > 1 ? 1 : 1e-6f, other > 1 ? 1 : 1e-6f);
}

/* Fills in d, and gives the similarity. */
CP_VECTORISED static float take_gap(const pair_genes *own, float *restrict gap)
{
    const float *x = own->y[0], *y = own->y[1];
    const float *x_centre = own->centre[0], *y_centre = own->centre[1];
    float sum = 0, count = 0, xx = 0, xy = 0, yy = 0;
#pragma omp simd reduction(+ : sum, count, xx, xy, yy)
    for (int64_t g = 0; g < own->genes; g++) {
        sum += is_expressed(x[g], y[g]) * (x[g] - y[g]);
        count += is_expressed(x[g], y[g]);
        const float u = CP_MAX(x[g] - x_centre[g], 0), v = CP_MAX(y[g] - y_centre[g], 0);
        xx += u * u * u * u;
        xy += u * u * v * v;
        yy += v * v * v * v;
    }
    for (int64_t g = 0; g < own->genes; g++)
        gap[g] = x[g] - y[g] - sum / count;
    return xy / (sqrtf(xx * yy) + 1);
}

/* Fills in the noise and the error, and gives the mean, by relevance, of |d| beyond its error. */
CP_VECTORISED static float take_noise(const cp_match_levels *levels, const cp_type_pair *pair,
                                      const pair_genes *own)
{
    const float *u = cp_row(&levels->side[0].noise, pair->group[0]), *gap = own->gap;
    const float *v = cp_row(&levels->side[1].noise, pair->group[1]), *relevance = levels->relevance;
    float *noise = own->noise, *error = own->error, width = 0;
#pragma omp simd reduction(+ : width)
    for (int64_t g = 0; g < own->genes; g++) {
        noise[g] = u[g] + v[g];
        error[g] = sqrtf(noise[g]);
        const float excess = relevance[g] * (fabsf(gap[g]) - error[g]);
        width += CP_MAX(excess, 0);
    }
    return width;
}

/* Fills in the shift, which is the mean gap of the other pairs, and gives their number. One counts
 * as far as it is mutual, similar, and further from this pair than this pair's own width. */
CP_VECTORISED static float consult_others(const comparison *all, const cp_type_pair *pair,
                                          float width, float *restrict shift)
{
    const cp_batch_levels *side = all->levels.side;
    const int64_t genes = all->levels.genes;
    float support = 0;
    for (int64_t g = 0; g < genes; g++)
        shift[g] = 0;
    for (int64_t q = 0; q < all->pairs; q++) {
        const cp_type_pair *other = &all->pair[q];
        const float far = fminf(cp_row(&side[0].apart, pair->group[0])[other->group[0]],
                                cp_row(&side[1].apart, pair->group[1])[other->group[1]]);
        const float weight = other->term[CP_MUTUAL_TERM] * other->similarity * other->similarity *
                             far * far / (far * far + width * width);
        const float *theirs = cp_row(&all->gap, q);
        if (weight > 0)
            for (int64_t g = 0; g < genes; g++)
                shift[g] += weight * theirs[g];
        support += weight;
    }
    const float share = 1 / (support + (float)all->model->least_variance);
    for (int64_t g = 0; g < genes; g++)
        shift[g] *= share;
    return support;
}

/* A marker weighs as the cube of its rise times its height over the batch's mean. It weighs less
 * the further the partner is below that mean: a platform or a treatment may have moved the gene.
 * *strength gets the sum of the weights. */
CP_VECTORISED static float marker_term(const cp_match_model *model, const pair_genes *own,
                                       float *strength)
{
    const float *gap = own->gap, *shift = own->shift, *error = own->error;
    float weights = 0, lacking = 0;
    for (int s = 0; s < 2; s++) {
        const float sign = s ? -1.f : 1.f, *y = own->y[s], *partner = own->y[!s];
        const float *floor = own->floor[s], *centre = own->centre[s];
#pragma omp simd reduction(+ : weights, lacking)
        for (int64_t g = 0; g < own->genes; g++) {
            const float rise = CP_MAX(y[g] - floor[g], 1e-3f);
            const float weight = rise * rise * rise * CP_MAX(y[g] - centre[g], 0) *
                                 cp_expf(CP_MIN(partner[g] - centre[g], 0));
            const float shortfall = sign * gap[g] - CP_MAX(sign * shift[g], 0) - error[g];
            weights += weight;
            lacking += weight * sqrtf(CP_MIN(CP_MAX(shortfall, 0) / rise, 1));
        }
    }
    *strength = weights;
    const float share = weights > 0 ? lacking / weights : 0;
    return ((float)model->neutral_shortfall - share) * log1pf(weights);
}

/* How far a gene is higher on the side of the given sign, beyond what is forgiven. */
CP_INLINE float higher_by(float sign, float gap, float shift, float forgiven)
{
    return CP_MAX(sign * gap - forgiven * CP_MAX(sign * shift, 0), 1e-3f);
}

/* The log of the eighth root of the mean of z^8 over the genes that are higher on one side. z is d
 * over its standard deviation from sampling and batch effect; the latter is read from the mean of
 * |d|, which the outliers hardly move. */
CP_VECTORISED static float outlier_term(const cp_match_model *model, const pair_genes *own)
{
    const float least = (float)model->least_variance, extra = (float)model->marker_outlier;
    const float *gap = own->gap, *shift = own->shift, *noise = own->noise;
    const float *first = own->y[0], *second = own->y[1], forgiven = own->forgiven;
    float weights = 0, squares = 0, size = 0, sampling = 0;
#pragma omp simd reduction(+ : weights, squares, size, sampling)
    for (int64_t g = 0; g < own->genes; g++) {
        const float weight = is_expressed(first[g], second[g]) / (noise[g] + least);
        weights += weight;
        squares += weight * weight;
        size += weight * fabsf(gap[g]);
        sampling += weight * noise[g];
    }
    size /= weights;
    const float spread = least + fmaxf((float)M_PI_2 * size * size - sampling / weights, 0);
    float lesser = INFINITY;
    for (int s = 0; s < 2; s++) {
        const float sign = s ? -1.f : 1.f, *y = own->y[s], *floor = own->floor[s];
        float sum = 1;
#pragma omp simd reduction(+ : sum)
        for (int64_t g = 0; g < own->genes; g++) {
            const float higher = higher_by(sign, gap[g], shift[g], forgiven);
            const float rise = CP_MAX(y[g] - floor[g], 0);
            const float d = higher + extra * CP_MIN(higher, rise);
            const float z2 = d * d / (noise[g] + spread);
            sum += z2 * z2 * z2 * z2;
        }
        lesser = fminf(lesser, sum);
    }
    return logf(lesser * squares / (weights * weights)) / 8;
}

/* The distance is the log of the fourth root of 1 + the sum of d^4, over the genes that are higher
 * on one side, and beyond their errors. */
CP_VECTORISED static float closeness_term(const cp_match_model *model, const pair_genes *own,
                                          float strength)
{
    const float *gap = own->gap, *shift = own->shift, *error = own->error, forgiven = own->forgiven;
    float lesser = INFINITY;
    for (int s = 0; s < 2; s++) {
        const float sign = s ? -1.f : 1.f;
        float sum = 1;
#pragma omp simd reduction(+ : sum)
        for (int64_t g = 0; g < own->genes; g++) {
            const float d = CP_MAX(higher_by(sign, gap[g], shift[g], forgiven) - error[g], 1e-3f);
            sum += d * d * d * d;
        }
        lesser = fminf(lesser, sum);
    }
    return ((float)model->neutral_distance - logf(lesser) / 4) *
           cp_expf(-strength / (float)model->telling_markers);
}

/* `room` has three rows of genes. */
static void score_pair(const comparison *all, int64_t p, const cp_dense *room)
{
    const cp_match_model *model = all->model;
    cp_type_pair *pair = &all->pair[p];
    pair_genes own = genes_of(all, p);
    own.noise = cp_row(room, 0);
    own.error = cp_row(room, 1);
    own.shift = cp_row(room, 2);
    const float width = (float)model->least_variance + take_noise(&all->levels, pair, &own);
    const float support = consult_others(all, pair, width, own.shift);
    /* One supporting pair alone may be false in the same way. */
    own.forgiven = support / (support + 1);
    float strength;
    pair->term[CP_SUPPORT_TERM] = log1pf(support);
    pair->term[CP_MARKER_TERM] = marker_term(model, &own, &strength);
    pair->term[CP_OUTLIER_TERM] = outlier_term(model, &own);
    pair->term[CP_CLOSENESS_TERM] = closeness_term(model, &own, strength);
    double log_odds = model->intercept;
    for (int t = 0; t < CP_MATCH_TERMS; t++)
        log_odds += model->weight[t] * pair->term[t];
    pair->probability = (float)(1 / (1 + exp(-log_odds)));
}

int64_t cp_score_type_pairs(cp_arena *arena, const cp_group_profiles *a, const cp_group_profiles *b,
                            const cp_match_model *model, cp_type_pair **out)
{
    cp_arena *scratch = cp_arena_new(arena);
    comparison all = {
        model, .levels = cp_take_match_levels(scratch, a, b, model->genes, model->pseudocount)};
    const int64_t genes = all.levels.genes;
    if (genes && all.levels.across.rows && all.levels.across.cols)
        find_candidates(arena, scratch, &all);
    all.gap = cp_dense_new(scratch, all.pairs, genes);
    for (int64_t p = 0; p < all.pairs; p++) {
        const pair_genes own = genes_of(&all, p);
        all.pair[p].similarity = take_gap(&own, cp_row(&all.gap, p));
    }
    const cp_dense room = cp_dense_new(scratch, 3, genes);
    for (int64_t p = 0; p < all.pairs; p++)
        score_pair(&all, p, &room);
    for (int64_t p = 0; p < all.pairs; p++)
        for (int s = 0; s < 2; s++)
            all.pair[p].group[s] = all.levels.side[s].group[all.pair[p].group[s]];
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
