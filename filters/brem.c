#include "graph/snn.h"
#include "mixture/result_frames.h"
#include "program/filter.h"
#include "stream/merge.h"

#include <stdlib.h>

/* A source must tell the clusters apart better than this share of chance ones would. */
#define EVIDENCE_P 0.001

typedef struct {
    const char *clusters, *column;
    cp_source_options sources;
    cp_brem_options brem;
} settings;

static cp_status parse_clusters(const char *text, cp_brem_options *brem)
{
    char *end;
    const long least = strtol(text, &end, 10), limit = CP_MAX_COMPONENTS / 2 - 1;
    const long most = *end == ':' ? strtol(end + 1, &end, 10) : least;
    if (*end || least < 1 || most < least || most > limit)
        return cp_misuse("-k takes a number of clusters from 1 to %ld, or a range such as 4:12, "
                         "not \"%s\"",
                         limit, text);
    brem->least_clusters = (int)least;
    brem->most_clusters = (int)most;
    return CP_OK;
}

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    if (s->clusters)
        CP_TRY(parse_clusters(s->clusters, &s->brem));
    if (s->brem.components && s->brem.components < s->brem.most_clusters)
        return cp_misuse("--components %d cannot make %d clusters", s->brem.components,
                         s->brem.most_clusters);
    const char *const *own = CP_FRAMES(CP_MIXTURE_FRAMES);
    for (const char *name = cp_format(job->arena, "obs/%s", s->column); *own; own++)
        if (cp_name_matches(*own, name))
            return cp_misuse("--as %s: brem writes another column of that name", s->column);
    cp_job_writes(job, "obs/%s", s->column);
    s->sources.modalities = cp_split_commas(job->arena, &s->sources.modalities);
    s->sources.seed = job->seed;
    return CP_OK;
}

static void explain_k(const cp_brem_options *brem, const cp_brem_result *result)
{
    const cp_selection *table = &result->selection;
    const int found = result->cells.clusters.levels;
    const int wanted = table->count ? table->k[table->best] : brem->least_clusters;
    if (table->count)
        cp_note("chose K = %d, which has the lowest BIC of %d to %d; see `show selection`", wanted,
                brem->least_clusters, brem->most_clusters);
    if (!wanted)
        cp_note("chose K = %d, at which no two clusters mix; see `show splits`, or set -k or -r",
                found);
    if (found < wanted)
        cp_warn("the cells fill only %d of the %d clusters", found, wanted);
}

static void summarise(cp_block *block, const cp_sources *sources, const cp_brem_result *result)
{
    const cp_mixture *model = &result->fit.model;
    const int clusters = result->cells.clusters.levels;
    cp_words used = {0};
    for (int s = 0; s < model->sources; s++) {
        const char *modality = sources->origin[s].modality;
        cp_words_add(block->scratch, &used,
                     CP_NAME(block, "%lld %s", (long long)model->source[s].features, modality));
        if (clusters > 1 && result->evidence[s].p > EVIDENCE_P)
            cp_warn("%s does not inform the fit: it differs between the clusters no more than by "
                    "chance",
                    modality);
    }
    cp_note("%lld cell%s in %d cluster%s from %d component%s, on %s features; sigma2 %.3g",
            (long long)block->cells, cp_plural(block->cells), clusters, cp_plural(clusters),
            model->components, cp_plural(model->components),
            cp_words_summary(block->scratch, &used, model->sources), model->sigma2);
}

static cp_status cluster_jointly(cp_job *job, void *context)
{
    const settings *s = context;
    cp_block *block;
    cp_sources sources;
    cp_brem_result result;
    CP_TRY(cp_merge_blocks(job->arena, job->block, job->blocks, &block));
    CP_TRY(cp_read_sources(block, &s->sources, &sources));
    /* Not keyed by the block's name, which depends on the order of the batches. */
    const cp_random random = cp_random_seed((uint64_t)job->seed, "brem");
    CP_TRY(cp_brem(block->scratch, &sources.data, &s->brem, random, &result));
    cp_put_mixture(block, &sources, &result, s->column, s->brem.mcmc);
    CP_TRY(cp_put_profiles(block, &sources, &result));
    explain_k(&s->brem, &result);
    summarise(block, &sources, &result);
    return cp_job_emit(job, block);
}

static const char DESCRIPTION[] =
    "Clusters CITE-seq cells on their raw RNA and antibody counts together, with a mixture of "
    "Dirichlet-multinomials (BREM-SC, Wang et al. 2020). It needs no earlier stage but load, and "
    "uses the genes of hvg if that has run. Hashtags are left out. Batches get one set of "
    "clusters, and a brighter stain does not become a cluster.\n\n"
    "The cells are cut into many small components, with each source weighted by how clearly its "
    "cells fall into groups. Components that mix in the neighbour graph are then joined, as by "
    "leiden. That gives the number of clusters, unless -k sets it; with a range, BIC chooses. "
    "-k K --components K is the paper's model, and --mcmc its sampler.\n\n"
    "Each cell gets these columns:\n\n"
    "  cluster        numbered from 0 by falling size\n"
    "  probability    the posterior of that cluster; on real data nearly always 1\n"
    "  log_odds       the same on a scale that does not round to 1\n"
    "  confidence     how often such a cell keeps its cluster with half its counts\n"
    "  vague          true for the cells with the lowest log-odds\n"
    "  random_effect  above 1 if the cell is closer to its profile than most\n\n"
    "`show embedding probabilities` and `show embedding log_odds` give those of every cluster. "
    "The embedding joint is ready for umap or snn. show also prints the tables mixture, sources, "
    "profiles, factors, splits, selection, chains and trace.";

int main(int argc, char **argv)
{
    settings s = {.column = "cluster", .sources.features = 1000, .brem = CP_BREM_DEFAULTS};
    cp_brem_options *b = &s.brem;
    const cp_option options[] = {
        {"clusters", 'k', CP_TEXT(&s.clusters, "K"), "the number of clusters, or a range as 4:12"},
        {"components", 0, CP_INT(&b->components, 1, CP_MAX_COMPONENTS),
         "components to fit by EM or --mcmc, in place of the default's fine cut"},
        {"as", 0, CP_NEW_COLUMN(&s.column), "the cell column to write"},
        {"source", 0, CP_LIST(&s.sources.modalities, "MOD,..."),
         "the modalities to fit; by default rna and protein"},
        {"features", 0, CP_INT(&s.sources.features, 2, 2e9),
         "variable features of each source but protein, unless hvg has run"},
        {"no-random-effect", 0, CP_FLAG(&b->no_random_effect),
         "fit jointDIMM-SC, or with one source DIMM-SC"},
        {"no-batch-factors", 0, CP_FLAG(&s.sources.ignore_batches), "fit all batches as one"},
        {"equal-trust", 0, CP_FLAG(&b->equal_weights),
         "give every source's likelihood the weight 1"},
        {"vague", 0, CP_FRACTION(&b->vague), "the share of cells to flag as vague"},
        {"starts", 0, CP_INT(&b->search.starts, 1, 100), "EM: starts from k-means"},
        {"rounds", 0, CP_INT(&b->search.rounds, 1, 10000), "EM: rounds at most"},
        {"tolerance", 0, CP_AMOUNT(&b->search.tolerance),
         "EM: stop when a round gains less than this for each cell"},
        {"pseudocount", 0, CP_REAL(&b->search.pseudocount, 1e-4, 100),
         "EM: counts of each feature that every component is given"},
        {"settle", 0, CP_INT(&b->settle, 0, 1000),
         "EM: closing rounds that score each cell against profiles without it"},
        {"mcmc", 0, CP_FLAG(&b->mcmc), "sample the posterior, as published, in place of EM"},
        {"chains", 0, CP_INT(&b->chains, 1, 100), "MCMC: chains, of which the likeliest is kept"},
        {"sweeps", 0, CP_INT(&b->sweeps, 1, 1e6), "MCMC: sweeps of each chain"},
        {"burn-in", 0, CP_REAL(&b->burn_in, 0, 0.99), "MCMC: the share of sweeps to discard"},
        {"sample", 0, CP_COUNT(&b->sample), "cells on which the components are first found"},
        {"dims", 0, CP_INT(&b->dims, 1, 200), "dimensions of the embedding for each source"},
        {"neighbors", 0, CP_INT(&b->joins.neighbours, 2, CP_SNN_MOST_NEIGHBOURS),
         "joining: neighbours of a cell, itself included (default as in snn)"},
        {"slack", 0, CP_REAL(&b->joins.least_touch, 1e-9, 1e9),
         "joining: clusters that mix less than this are joined last, by Ward's rule"},
        {"resolution", 'r', CP_REAL(&b->resolution, 1e-9, 1e9),
         "with no -k: a higher one gives more clusters"},
        {0},
    };
    const cp_filter filter = {
        .name = "brem",
        .summary = "cluster cells on their RNA and protein together, with probabilities",
        .description = DESCRIPTION,
        .example = "load cite/ | brem | show cells\n"
                   "load cite/ | brem -k 4:12 | show selection\n"
                   "load day1/ day2/ | qc | brem -k 7 | umap | save result.h5ad",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES("*"),
        .writes = CP_FRAMES(CP_MIXTURE_FRAMES),
        .prepare = prepare,
        .all_blocks = cluster_jointly,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
