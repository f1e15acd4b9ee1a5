#include "evaluate/scores.h"

#include "base/groups.h"
#include "base/log.h"
#include "evaluate/agreement.h"
#include "evaluate/cohesion.h"
#include "evaluate/lisi.h"
#include "evaluate/mixing.h"
#include "evaluate/silhouette.h"
#include "graph/leiden.h"
#include "graph/snn.h"
#include "linalg/kmeans.h"

#include <math.h>

enum { RESOLUTIONS = 10 };
enum { CLUSTERED_PER_SAMPLED = 5 }; /* Leiden gets this many times `sample_above` cells */
enum { SAMPLED_SILHOUETTES = 20000 };
#define RESOLUTION_STEP 0.2
/* Embeddings are single precision, so closer scores than this tie. */
#define SAME_SCORE 1e-7

const char *cp_metric_name(cp_metric metric)
{
    static const char *const names[CP_METRICS] = {
        [CP_PCR_BATCH] = "pcr_batch",
        [CP_BATCH_ASW] = "batch_asw",
        [CP_ILISI] = "ilisi",
        [CP_KBET] = "kbet",
        [CP_CONNECTIVITY] = "graph_connectivity",
        [CP_LABEL_ASW] = "label_asw",
        [CP_ISOLATED_F1] = "isolated_label_f1",
        [CP_ISOLATED_SILHOUETTE] = "isolated_label_silhouette",
        [CP_CLISI] = "clisi",
        [CP_NMI] = "nmi",
        [CP_ARI] = "ari",
        [CP_JACCARD] = "jaccard",
        [CP_PURITY] = "purity",
        [CP_SILHOUETTE] = "silhouette",
        [CP_SPECIFICITY] = "specificity",
        [CP_LISI_F1] = "lisi_f1",
        [CP_AMI] = "ami",
    };
    return names[metric];
}

/* One embedding, as it is scored. */
typedef struct {
    cp_arena *arena, *scratch;
    const cp_dense *points;
    const cp_truth *truth;
    const cp_score_options *options;
    cp_random random;
    cp_search search;
    int32_t *spread; /* for each label, the number of batches that have it */
    cp_scores *out;
} trial;

static void record(const trial *t, cp_metric metric, double value)
{
    t->out->value[metric] = value;
    t->out->attempted[metric] = true;
}

static int32_t *count_batches(cp_arena *arena, const cp_truth *truth)
{
    const cp_crossing met =
        cp_cross(arena, (const cp_labels[]){*truth->labels, *truth->batches}, 2);
    int32_t *spread = CP_NEW(arena, int32_t, truth->labels->levels);
    for (int32_t g = 0; g < met.groups; g++)
        spread[truth->labels->code[met.first[g]]]++;
    return spread;
}

/* The mean of `values` over the labels that are in the fewest batches. */
static double mean_of_isolated(const trial *t, const double *values)
{
    const int32_t labels = t->truth->labels->levels;
    int32_t fewest = INT32_MAX, count = 0;
    double sum = 0;
    for (int32_t l = 0; l < labels; l++)
        fewest = CP_MIN(fewest, t->spread[l]);
    for (int32_t l = 0; l < labels; l++)
        if (t->spread[l] == fewest) {
            sum += values[l];
            count++;
        }
    return t->truth->batches->levels > 1 ? sum / count : NAN;
}

static cp_status score_regression(const trial *t)
{
    const double before = t->truth->before;
    double after = 0;
    if (before > 0)
        CP_TRY(cp_batch_variance(t->scratch, t->points, t->truth->batches, &after));
    record(t, CP_PCR_BATCH, before > 0 ? fmax(1 - after / before, 0) : NAN);
    return CP_OK;
}

/* The median index, scaled from 0 at one group to 1 at all of them. */
static double diversity(const trial *t, const double *lisi, const cp_labels *groups)
{
    const double median = cp_median(t->scratch, lisi, groups->count);
    return groups->levels > 1 ? (median - 1) / (groups->levels - 1) : NAN;
}

static void score_lisi(const trial *t, const cp_neighbours *near)
{
    const cp_labels *batches = t->truth->batches, *labels = t->truth->labels;
    double *ilisi = t->out->ilisi = CP_RAW(t->arena, double, near->rows);
    double *clisi = t->out->clisi = labels ? CP_RAW(t->arena, double, near->rows) : NULL;
    cp_lisi(t->scratch, near, t->options->perplexity, (const cp_labels *[]){batches, labels},
            labels ? 2 : 1, (double *[]){ilisi, clisi});
    record(t, CP_ILISI, diversity(t, ilisi, batches));
    if (!labels)
        return;
    record(t, CP_CLISI, 1 - diversity(t, clisi, labels));
    const bool defined = batches->levels > 1 && labels->levels > 1;
    record(t, CP_LISI_F1, defined ? cp_lisi_f1(t->scratch, ilisi, clisi, near->rows) : NAN);
}

static void score_specificity(const trial *t, const cp_neighbours *near)
{
    const cp_labels *labels = t->truth->labels;
    const int k = CP_MIN(near->k, t->options->neighbours);
    bool *all = CP_NEW(t->scratch, bool, labels->levels);
    bool *one = CP_NEW(t->scratch, bool, labels->levels);
    t->out->specificity = CP_RAW(t->arena, double, labels->levels);
    for (int32_t l = 0; l < labels->levels; l++) {
        all[l] = one[l] = t->truth->batches->levels > 1 &&
                          (t->truth->specific ? t->truth->specific[l] : t->spread[l] == 1);
        t->out->specificity[l] = one[l] ? cp_specificity(t->scratch, near, k, labels, one) : NAN;
        one[l] = false;
    }
    record(t, CP_SPECIFICITY, cp_specificity(t->scratch, near, k, labels, all));
}

static void score_distances(const trial *t)
{
    const cp_labels *labels = t->truth->labels;
    t->out->sampled = !t->options->exact && labels->count > t->options->sample_above;
    const cp_random *sampler = t->out->sampled ? &t->random : NULL;
    const cp_label_mixing mixing =
        cp_mixing_by_label(t->scratch, t->points, labels, t->truth->batches, t->search, sampler);
    record(t, CP_BATCH_ASW, mixing.asw);
    record(t, CP_KBET, mixing.kbet);

    double all = NAN, isolated = NAN;
    if (labels->levels > 1) {
        const cp_silhouettes widths =
            cp_silhouette(t->scratch, t->points, labels, sampler, SAMPLED_SILHOUETTES);
        all = widths.mean;
        isolated = mean_of_isolated(t, widths.group_mean);
    }
    record(t, CP_SILHOUETTE, all);
    record(t, CP_LABEL_ASW, (all + 1) / 2);
    record(t, CP_ISOLATED_SILHOUETTE, (isolated + 1) / 2);
}

/* Judges the first of the candidates with the best NMI, and returns its position. */
static int score_clusters(const trial *t, const cp_labels *candidates, int count)
{
    const cp_labels *labels = t->truth->labels;
    double *f1 = CP_NEW(t->scratch, double, labels->levels);
    cp_agreement best = {.nmi = -1};
    int chosen = 0;
    for (int c = 0; c < count; c++) {
        const cp_agreement agreement = cp_agree(t->scratch, labels, &candidates[c]);
        for (int32_t l = 0; l < labels->levels; l++)
            f1[l] = fmax(f1[l], agreement.f1[l]);
        if (agreement.nmi > best.nmi) {
            best = agreement;
            chosen = c;
        }
    }
    record(t, CP_ISOLATED_F1, mean_of_isolated(t, f1));
    record(t, CP_NMI, best.nmi);
    record(t, CP_ARI, best.ari);
    record(t, CP_JACCARD, best.jaccard);
    record(t, CP_PURITY, best.purity);
    record(t, CP_AMI, cp_adjusted_mutual_information(t->scratch, labels, &candidates[chosen]));
    return chosen;
}

/* The graph of a sample of the cells, and for each cell the nearest of those. */
static cp_sparse sample_graph(const trial *t, int64_t count, const int32_t **nearest)
{
    cp_random random = t->random;
    const cp_dense sample = cp_sample_rows(t->scratch, t->points, count, &random);
    const cp_inverted index = cp_inverted_new(t->scratch, &sample);
    const cp_neighbours near = cp_knn(t->scratch, &sample, t->options->neighbours - 1, t->search);
    *nearest = cp_knn_query(t->scratch, &index, t->points, 1, t->search).index;
    return cp_snn(t->scratch, &near, CP_SNN_PRUNE);
}

static void seek_clusters(const trial *t, const cp_neighbours *near)
{
    const int64_t most = (int64_t)CLUSTERED_PER_SAMPLED * t->options->sample_above;
    const int32_t *nearest = NULL;
    const cp_sparse graph = t->options->exact || near->rows <= most
                                ? cp_snn(t->scratch, near, CP_SNN_PRUNE)
                                : sample_graph(t, most, &nearest);
    cp_labels found[RESOLUTIONS];
#pragma omp parallel for schedule(dynamic)
    for (int r = 0; r < RESOLUTIONS; r++) {
        found[r] = cp_leiden(t->scratch, &graph, (r + 1) * RESOLUTION_STEP, CP_LEIDEN_ITERATIONS,
                             cp_random_fork(&t->random, (uint64_t)r));
        if (nearest)
            found[r] = cp_labels_take(t->scratch, &found[r], nearest, near->rows);
        cp_progress("trying resolutions", r + 1, RESOLUTIONS);
    }
    t->out->resolution = (score_clusters(t, found, RESOLUTIONS) + 1) * RESOLUTION_STEP;
}

/* One search serves every metric but kBET. */
static void score_neighbours(const trial *t)
{
    const cp_score_options *options = t->options;
    const int k = CP_MAX(CP_LISI_NEIGHBOURS(options->perplexity), options->neighbours);
    cp_arena *wide = cp_arena_new(t->scratch);
    const cp_neighbours near = cp_knn(wide, t->points, k, t->search);
    score_lisi(t, &near);
    if (!t->truth->labels)
        return;
    score_specificity(t, &near);
    const cp_neighbours few = cp_nearest_few(t->scratch, &near, options->neighbours - 1);
    cp_arena_free(wide);
    record(t, CP_CONNECTIVITY, cp_connectivity(t->scratch, &few, t->truth->labels));
    if (!t->truth->clusters)
        seek_clusters(t, &few);
}

cp_status cp_score(cp_arena *arena, const cp_dense *points, const cp_truth *truth,
                   const cp_score_options *options, cp_random random, cp_scores *out)
{
    *out = (cp_scores){0};
    for (int m = 0; m < CP_METRICS; m++)
        out->value[m] = NAN;
    trial t = {.arena = arena,
               .scratch = cp_arena_new(arena),
               .points = points,
               .truth = truth,
               .options = options,
               .random = random,
               .search = options->exact ? CP_SEARCH_EXACT : CP_SEARCH_AUTO,
               .out = out};
    if (truth->labels)
        t.spread = count_batches(t.scratch, truth);
    if (truth->labels && truth->clusters)
        score_clusters(&t, truth->clusters, 1);
    if (points) {
        CP_TRY(score_regression(&t));
        score_neighbours(&t);
    }
    if (points && truth->labels)
        score_distances(&t);
    cp_arena_free(t.scratch);
    return CP_OK;
}

static double mean_rank(const cp_scores *methods, int count, int method, cp_metric from,
                        cp_metric to)
{
    double sum = 0, metrics = 0;
    for (cp_metric m = from; m < to; m++) {
        const double own = methods[method].value[m];
        double rank = 0.5;
        for (int other = 0; other < count; other++) {
            const double lead = own - methods[other].value[m];
            rank += isnan(lead) ? NAN : fabs(lead) < SAME_SCORE ? 0.5 : lead > 0;
        }
        sum += isnan(rank) ? 0 : rank;
        metrics += !isnan(rank);
    }
    return metrics > 0 ? sum / metrics : NAN;
}

cp_mean_ranks cp_rank_method(const cp_scores *methods, int count, int method)
{
    return (cp_mean_ranks){mean_rank(methods, count, method, CP_PCR_BATCH, CP_LABEL_ASW),
                           mean_rank(methods, count, method, CP_LABEL_ASW, CP_AMI),
                           mean_rank(methods, count, method, CP_PCR_BATCH, CP_AMI)};
}
