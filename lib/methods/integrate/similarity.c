#include "integrate/similarity.h"

#include "integrate/pairing.h"

#include <math.h>

/* A batch is of a single type beside one whose clusters are this many times as spread out. */
#define BREADTH_RATIO 5
#define GAP_RATIO 3
#define FAIR_SIMILARITY 0.6
#define STRONG_SIMILARITY 0.7

typedef struct {
    const cp_profile_table *table;
    const cp_batch_cluster *cluster;
    const cp_similarity_options *options;
    cp_dense contrast; /* a row of unit length for each cluster */
} comparison;

static void square_to_unit(float *vector, int64_t length)
{
    for (int64_t i = 0; i < length; i++)
        vector[i] *= fabsf(vector[i]);
    const float squares = cp_dot(vector, vector, length),
                scale = squares > 0 ? 1 / sqrtf(squares) : 0;
    for (int64_t i = 0; i < length; i++)
        vector[i] *= scale;
}

static void take_contrasts(cp_arena *arena, const cp_matching *matching, comparison *with)
{
    const cp_dense *mean = &with->table->mean;
    int32_t *batch = CP_NEW(arena, int32_t, mean->rows);
    for (int64_t c = 0; c < mean->rows; c++)
        batch[c] = matching->cluster[c].confident ? matching->cluster[c].batch : -1;
    const cp_dense centre = cp_group_means(arena, mean, batch, (int32_t)matching->batches.count);
    with->contrast = cp_dense_new(arena, mean->rows, mean->cols);
    for (int64_t c = 0; c < mean->rows; c++) {
        float *d = cp_row(&with->contrast, c);
        if (batch[c] < 0)
            continue;
        for (int64_t i = 0; i < mean->cols; i++)
            d[i] = cp_row(mean, c)[i] - cp_row(&centre, batch[c])[i];
        square_to_unit(d, mean->cols);
    }
}

static const uint64_t *markers_of(const cp_profile_table *table, int32_t cluster)
{
    return table->markers + cluster * table->words;
}

/* Stops, with a similarity of 0, once the figures so far rule the pair out. */
CP_VECTORISED static void measure(const comparison *with, cp_match *pair)
{
    const cp_profile_table *table = with->table;
    const uint64_t *of_a = markers_of(table, pair->a), *of_b = markers_of(table, pair->b);
    const int32_t shorter = CP_MIN(with->cluster[pair->a].markers, with->cluster[pair->b].markers);
    pair->similarity = 0;
    if (!shorter)
        return;
    int32_t shared = 0;
    for (int64_t w = 0; w < table->words; w++)
        shared += __builtin_popcountll(of_a[w] & of_b[w]);
    pair->overlap = (float)shared / (float)shorter;
    pair->contrast = cp_dot(cp_row(&with->contrast, pair->a), cp_row(&with->contrast, pair->b),
                            table->mean.cols);
    const float weight = with->options->published ? 0.5f : 0.25f;
    const float known = weight * pair->overlap + (1 - 2 * weight) * pair->contrast;
    if (known + weight <= with->options->threshold)
        return;

    const float *x = cp_row(&table->mean, pair->a), *y = cp_row(&table->mean, pair->b);
    float xx = 0, xy = 0, yy = 0;
    for (int64_t w = 0; w < table->words; w++)
        for (uint64_t either = of_a[w] | of_b[w]; either; either &= either - 1) {
            const int64_t i = 64 * w + __builtin_ctzll(either);
            xx += x[i] * x[i];
            xy += x[i] * y[i];
            yy += y[i] * y[i];
        }
    pair->cosine = xx * yy > 0 ? xy / sqrtf(xx * yy) : 0;
    pair->similarity = known + weight * pair->cosine;
}

static void match_markers(const cp_batch_pair *pair, const comparison *with)
{
    const int32_t cols = pair->count[1], count = pair->count[0] * cols;
    cp_match *match = CP_RAW(pair->arena, cp_match, count);
    float *score = CP_RAW(pair->arena, float, count);
    for (int32_t i = 0; i < count; i++) {
        match[i] = cp_match_of(pair->first[0] + i / cols, pair->first[1] + i % cols, CP_BY_MARKERS);
        measure(with, &match[i]);
        score[i] = match[i].similarity;
    }
    for (int32_t i = 0; i < count; i++)
        if (score[i] > with->options->threshold &&
            (with->options->published || cp_is_mutual_best(pair, score, i / cols, i % cols)))
            cp_add_match(pair->store, pair->found, match[i]);
}

static float signed_root(float x)
{
    return copysignf(sqrtf(fabsf(x)), x);
}

/* A profile for each cluster of both sides, over the markers of side `varied`. */
static void take_profiles(const cp_batch_pair *pair, const comparison *with, int varied,
                          cp_dense *profile)
{
    const cp_dense *mean = &with->table->mean;
    const int32_t first = pair->first[varied], end = first + pair->count[varied];
    for (int s = 0; s < 2; s++)
        profile[s] = cp_dense_new(pair->arena, pair->count[s], mean->cols);
    for (int64_t i = 0; i < mean->cols; i++) {
        float least = INFINITY, most = -INFINITY;
        bool marks = false;
        for (int32_t c = first; c < end; c++)
            if (with->cluster[c].confident) {
                marks |= markers_of(with->table, c)[i / 64] >> i % 64 & 1;
                least = fminf(least, cp_row(mean, c)[i]);
                most = fmaxf(most, cp_row(mean, c)[i]);
            }
        for (int s = 0; marks && s < 2; s++)
            for (int32_t c = 0; c < pair->count[s]; c++) {
                const float level = fminf(fmaxf(cp_row(mean, pair->first[s] + c)[i], least), most);
                if (with->cluster[pair->first[s] + c].confident)
                    cp_row(&profile[s], c)[i] = signed_root(level) - signed_root(least);
            }
    }
    for (int s = 0; s < 2; s++)
        for (int32_t c = 0; c < pair->count[s]; c++)
            square_to_unit(cp_row(&profile[s], c), mean->cols);
}

static void match_profiles(const cp_batch_pair *pair, const comparison *with, int varied)
{
    cp_dense profile[2];
    take_profiles(pair, with, varied, profile);
    for (int32_t p = 0; p < pair->count[!varied]; p++) {
        cp_match best = {.similarity = 0};
        for (int32_t q = 0; q < pair->count[varied]; q++) {
            const float cosine =
                cp_dot(cp_row(&profile[!varied], p), cp_row(&profile[varied], q), profile[0].cols);
            if (cosine > best.similarity) {
                best =
                    cp_match_of(pair->first[!varied] + p, pair->first[varied] + q, CP_BY_PROFILE);
                best.similarity = cosine;
            }
        }
        if (best.similarity > with->options->profile_threshold)
            cp_add_match(pair->store, pair->found, best);
    }
}

/* True if the gap dwarfs the differences within both batches. Their clusters may then be mere
 * states, such as phases of the cell cycle, whose markers any two types share. */
static bool dwarfs_clusters(const comparison *with, const cp_match *match)
{
    const cp_profile_table *table = with->table;
    const double breadth = fmax(table->batch[with->cluster[match->a].batch].breadth,
                                table->batch[with->cluster[match->b].batch].breadth);
    return cp_squared_distance(cp_row(&table->mean, match->a), cp_row(&table->mean, match->b),
                               table->mean.cols) > GAP_RATIO * breadth;
}

/* A high similarity of markers, or a large batch effect, excuses more discord. */
static bool is_discordant(const comparison *with, const cp_match *match)
{
    const cp_profile_table *table = with->table;
    const cp_discord found =
        cp_measure_discord(table->level + match->a * table->levels,
                           table->level + match->b * table->levels, table->levels);
    const bool telling = match->evidence == CP_BY_MARKERS && !dwarfs_clusters(with, match);
    const double lead = telling ? match->similarity - FAIR_SIMILARITY : 0;
    return found.excess > fmax(with->options->discord, found.spread / 2) + 2 * fmax(lead, 0);
}

/* Works on the matches from `first` on. If one alone is left, and no strong one, the batches more
 * likely hold related types than the same ones. */
static void drop_discordant(const comparison *with, cp_matching *found, int64_t first)
{
    int64_t kept = first;
    for (int64_t m = first; m < found->matches; m++)
        if (!is_discordant(with, &found->match[m]))
            found->match[kept++] = found->match[m];
    const bool lone = kept == first + 1 && found->matches > kept;
    found->matches = lone && found->match[first].similarity < STRONG_SIMILARITY ? first : kept;
}

static void compare(const cp_batch_pair *pair, const void *context)
{
    const comparison *with = context;
    const cp_batch_profiles *batch = with->table->batch;
    const double breadth[2] = {batch[pair->batch[0]].breadth, batch[pair->batch[1]].breadth};
    const int varied = breadth[1] > breadth[0];
    const int64_t before = pair->found->matches;
    if (!with->options->published && breadth[varied] > BREADTH_RATIO * breadth[!varied])
        match_profiles(pair, with, varied);
    if (pair->found->matches == before)
        match_markers(pair, with);
    if (!with->options->published && with->options->discord > 0)
        drop_discordant(with, pair->found, before);
}

void cp_match_by_markers(cp_arena *arena, const cp_profile_table *table,
                         const cp_similarity_options *options, cp_matching *matching)
{
    cp_arena *scratch = cp_arena_new(arena);
    comparison with = {.table = table, .cluster = matching->cluster, .options = options};
    take_contrasts(scratch, matching, &with);
    cp_compare_batches(arena, matching, options->partners, compare, &with);
    cp_arena_free(scratch);
}
