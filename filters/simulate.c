#include "base/limits.h"
#include "program/filter.h"
#include "simulate/frames.h"

#include <string.h>

static const char description[] =
    "Writes batches of simulated counts, with each cell's true type in the column \"type\". A "
    "feature's expected share of a cell is its base level times log-normal factors of the type, "
    "the batch, and the two together. An effect is the standard deviation of such a factor's "
    "logarithm. Counts are gamma-Poisson, or Dirichlet-multinomial as BREM-SC assumes.\n"
    "\n"
    "A scenario is a set of defaults, which \"simulate SCENARIO --help\" shows:\n"
    "\n"
    "  demo           two small batches; the second has a type of its own (the default)\n"
    "  balanced       two batches with the same four types\n"
    "  imbalanced     six types in one batch, and four of them in the other\n"
    "  three-batches  four, five and three types\n"
    "  trajectory     two batches along one path; the truth is the column \"time\"\n"
    "  six-batches    12,097 cells; the batches differ in make-up and depth\n"
    "  nested         19,318 cells in four sets of four batches\n"
    "  brem           RNA and protein from the model of the BREM-SC paper\n"
    "\n"
    "The six after demo are those of the scMC paper. A LIST has a value for each batch, split by "
    "commas, and starts again when it runs out; so do the batches of --layout. With --span, the "
    "types are even steps along a trajectory from time 0 to 1, and a cell has the nearest as its "
    "type. The Dirichlet model also gives the column \"true_random_effect\", and each type's "
    "parameters as varm/MODALITY/true_alpha.";

static const char example[] =
    "simulate | normalize | hvg | pca | snn | leiden | confident | bipartite | show matches\n"
    "simulate --layout 5000,4950,50/500,500,0 --depth 2000,10000 -o rare.cells\n"
    "simulate --batches 50 --cells 200 --types 9 --missing 3 -o small.cells\n"
    "simulate trajectory --span 0:0.7,0.3:1 -o overlap.cells\n"
    "simulate brem --sigma 1.2 | brem -k 4 | metrics --label type | show metrics";

typedef struct {
    cp_simulation settings;
    cp_experiment experiment;
} state;

/* The scenario sets the options' defaults, so it must be known before they are parsed. */
static const cp_scenario *named_scenario(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const bool is_output = !strcmp(argv[i - 1], "-o") || !strcmp(argv[i - 1], "--output");
        if (!is_output && cp_find_scenario(argv[i]))
            return cp_find_scenario(argv[i]);
    }
    return cp_scenarios;
}

static cp_status plan(cp_job *job, void *context)
{
    state *self = context;
    const char *name = cp_job_take_operand(job);
    if (name && !cp_find_scenario(name)) {
        cp_words known = {0};
        for (const cp_scenario *scenario = cp_scenarios; scenario->name; scenario++)
            cp_words_add(job->arena, &known, scenario->name);
        return cp_misuse("no scenario \"%s\": there are %s", name,
                         cp_words_summary(job->arena, &known, (int)known.count));
    }
    if (job->operands.count > 0)
        return cp_misuse("give one scenario at most");
    return cp_plan_experiment(job->arena, &self->settings, job->seed, &self->experiment);
}

static cp_status write_batches(cp_job *job, void *context)
{
    const state *self = context;
    const cp_simulated_design *design = &self->experiment.design;
    int64_t cells = 0;
    for (int b = 0; b < design->batches; b++) {
        cp_block *block;
        CP_TRY(cp_simulate_batch(job->arena, &self->experiment, b, &block));
        CP_TRY(cp_job_emit(job, block));
        cells += block->cells;
        cp_block_free(block);
        cp_progress("simulating", b + 1, design->batches);
    }
    const int features = self->settings.genes.features + self->settings.proteins.features;
    cp_note("%lld cell%s of %d type%s in %d batch%s, %d feature%s", (long long)cells,
            cp_plural(cells), design->types, cp_plural(design->types), design->batches,
            design->batches == 1 ? "" : "es", features, cp_plural(features));
    return CP_OK;
}

int main(int argc, char **argv)
{
    state self = {.settings = named_scenario(argc, argv)->settings()};
    cp_simulation *all = &self.settings;
    cp_population *cells = &all->population;
    cp_simulated_assay *genes = &all->genes, *proteins = &all->proteins;

    const cp_option options[] = {
        {"layout", 0, CP_TEXT(&cells->layout, "N,N/N,N"), "cells of each type, batch by batch"},
        {"batches", 0, CP_INT(&cells->batches, 1, CP_MAX_BATCHES),
         "batches (default as many as --layout, --cells or --span lists)"},
        {"cells", 0, CP_TEXT(&cells->cells, "LIST"), "cells in a batch, in the layout's ratios"},
        {"types", 0, CP_INT(&cells->types, 1, CP_MAX_SIMULATED_TYPES),
         "types of equal size, in place of the layout's"},
        {"specific", 0, CP_WHOLE(&cells->specific), "leave each of the last N types in one batch"},
        {"missing", 0, CP_WHOLE(&cells->missing), "remove N random types from each batch"},
        {"span", 0, CP_TEXT(&cells->span, "LIST"), "FROM:TO, a batch's part of a trajectory"},

        {"genes", 0, CP_INT(&genes->features, 1, CP_MAX_FEATURES), "genes, or peaks"},
        {"modality", 0, CP_CHOICE(&all->peaks, "rna|peaks"), "what those features are"},
        {"depth", 0, CP_TEXT(&genes->depth, "LIST"), "median counts in a cell"},
        {"depth-spread", 0, CP_REAL(&all->depth_spread, 0, 2), "relative deviation of depths"},
        {"shape", 0, CP_REAL(&genes->shape, 0.01, 1000), "gamma shape of the genes' base levels"},
        {"outliers", 0, CP_FRACTION(&genes->outliers), "share of genes far above the rest"},
        {"type-share", 0, CP_FRACTION(&genes->type_share), "share of genes that a type changes"},
        {"type-effect", 0, CP_REAL(&genes->type_effect, 0, 5), "effect of a type on those genes"},

        {"batch-effect", 0, CP_REAL(&all->batch_effect, 0, 3), "effect of a batch on all features"},
        {"nest", 0, CP_COUNT(&all->nest), "batches in a set, which has an effect of its own"},
        {"nest-effect", 0, CP_REAL(&all->nest_effect, 0, 3), "effect of such a set"},
        {"interaction-share", 0, CP_FRACTION(&all->interaction_share),
         "share of features that a batch changes in one type alone"},
        {"interaction-effect", 0, CP_REAL(&all->interaction_effect, 0, 3), "effect on those"},

        {"proteins", 0, CP_INT(&proteins->features, 0, CP_MAX_FEATURES), "antibodies"},
        {"protein-depth", 0, CP_TEXT(&proteins->depth, "LIST"), "as --depth"},
        {"protein-type-share", 0, CP_FRACTION(&proteins->type_share), "as --type-share"},
        {"protein-type-effect", 0, CP_REAL(&proteins->type_effect, 0, 5), "as --type-effect"},

        {"model", 0, CP_CHOICE(&all->model, "gamma-poisson|dirichlet"), "how counts are drawn"},
        {"bcv", 0, CP_REAL(&all->bcv, 0, 5), "gamma-poisson: relative deviation of a rate"},
        {"bcv-trend", 0, CP_REAL(&all->bcv_trend, 0, 5),
         "gamma-poisson: adds X / sqrt(mean) to it"},
        {"concentration", 0, CP_REAL(&genes->concentration, 1e-3, 1e9),
         "dirichlet: sum of a type's parameters over the genes"},
        {"protein-concentration", 0, CP_REAL(&proteins->concentration, 1e-3, 1e9),
         "dirichlet: and over the proteins"},
        {"sigma", 0, CP_REAL(&all->sigma, 0, 5), "dirichlet: deviation of the log random effect"},
        {0},
    };
    const cp_filter filter = {
        .name = "simulate",
        .summary = "make counts with known cell types and batch effects",
        .operands = "[SCENARIO]",
        .description = description,
        .example = example,
        .options = options,
        .uses_seed = true,
        .writes_user_data = true,
        .prepare = plan,
        .produce = write_batches,
        .context = &self,
    };
    return cp_filter_run(&filter, argc, argv);
}
