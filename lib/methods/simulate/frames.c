#include "simulate/frames.h"

#include "atac/peak_frames.h"
#include "formats/dataset.h"
#include "simulate/counts.h"
#include "simulate/profiles.h"
#include "stream/values.h"

#include <math.h>
#include <string.h>

enum { MAX_DEPTH = 10000000, MAX_PROFILE_VALUES = 200000000 };
enum { PEAK_WIDTH = 500, PEAK_SPACING = 2000, PEAKS_ON_CHROMOSOME = 10000 };
/* Each use of random numbers has its own generator, so that one setting leaves the rest alone. */
enum { TYPES, BATCHES, CELLS };

static cp_random generator(const cp_experiment *experiment, const char *subject, int use)
{
    const cp_random parent = cp_random_seed(experiment->seed, subject);
    return cp_random_fork(&parent, use);
}

static cp_random batch_generator(const cp_experiment *experiment, const char *subject, int batch)
{
    const cp_random parent = generator(experiment, subject, CELLS);
    return cp_random_fork(&parent, batch);
}

static const char *feature_id(cp_arena *arena, const char *kind, int feature)
{
    if (strcmp(kind, CP_PEAKS) != 0)
        return cp_format(arena, "%s%d", strcmp(kind, CP_GENES) ? "protein" : "gene", feature + 1);
    const int start = feature % PEAKS_ON_CHROMOSOME * PEAK_SPACING + PEAK_WIDTH;
    return cp_format(arena, "chr%d:%d-%d", feature / PEAKS_ON_CHROMOSOME + 1, start,
                     start + PEAK_WIDTH);
}

static cp_status add_modality(cp_arena *arena, cp_experiment *experiment,
                              const cp_simulated_assay *assay, const char *name, const char *kind,
                              const char *depth_option)
{
    const cp_simulated_design *design = &experiment->design;
    if ((int64_t)design->types * assay->features > MAX_PROFILE_VALUES)
        return cp_misuse("types times features may be at most %d", MAX_PROFILE_VALUES);
    cp_simulated_modality *modality = &experiment->modality[experiment->modalities++];
    *modality = (cp_simulated_modality){.assay = assay, .name = name, .kind = kind};
    CP_TRY(cp_batch_values(arena, depth_option, assay->depth, 1, MAX_DEPTH, design->batches,
                           &modality->depth));
    for (int f = 0; f < assay->features; f++)
        cp_words_add(arena, &modality->ids, feature_id(arena, kind, f));
    modality->types = cp_type_profiles(arena, assay, design->types, design->span != NULL,
                                       generator(experiment, name, TYPES));
    return CP_OK;
}

cp_status cp_plan_experiment(cp_arena *arena, const cp_simulation *settings, uint64_t seed,
                             cp_experiment *out)
{
    *out = (cp_experiment){.settings = settings, .seed = seed};
    CP_TRY(cp_plan_design(arena, &settings->population, generator(out, "design", TYPES),
                          &out->design));
    CP_TRY(add_modality(arena, out, &settings->genes, settings->peaks ? "peaks" : "rna",
                        settings->peaks ? CP_PEAKS : CP_GENES, "depth"));
    if (settings->proteins.features == 0)
        return CP_OK;
    return add_modality(arena, out, &settings->proteins, "protein", CP_ANTIBODIES, "protein-depth");
}

static void put_alpha(cp_block *block, const char *modality, const cp_count_source *source)
{
    const cp_dense *shares = &source->profiles;
    const cp_dense alpha = cp_dense_new(block->scratch, shares->cols, shares->rows);
    for (int64_t t = 0; t < shares->rows; t++)
        for (int64_t f = 0; f < shares->cols; f++)
            cp_row(&alpha, f)[t] = (float)(source->assay->concentration * cp_row(shares, t)[f]);
    cp_put_dense(block, CP_NAME(block, CP_VARM_TRUE_ALPHA("%s"), modality), &alpha);
}

static void put_cells(cp_block *block, const cp_experiment *experiment, int batch,
                      const cp_census *cells)
{
    const char **text = CP_NEW(block->scratch, const char *, cells->count);
    for (int64_t c = 0; c < cells->count; c++)
        text[c] = CP_NAME(block, "cell%lld", (long long)c + 1);
    cp_put_text(block, CP_OBS_BARCODE, text, cells->count);

    const char **type = CP_NEW(block->scratch, const char *, experiment->design.types);
    for (int t = 0; t < experiment->design.types; t++)
        type[t] = CP_NAME(block, "type%d", t + 1);
    for (int64_t c = 0; c < cells->count; c++)
        text[c] = type[cells->type[c]];
    cp_put_text(block, CP_OBS_TYPE, text, cells->count);

    if (cells->time)
        cp_put_doubles(block, CP_OBS_TIME, cells->time, cells->count, 1);
    if (experiment->settings->nest > 1) {
        const char *set = CP_NAME(block, "set%d", batch / experiment->settings->nest + 1);
        for (int64_t c = 0; c < cells->count; c++)
            text[c] = set;
        cp_put_text(block, CP_OBS_SET, text, cells->count);
    }
}

static double *random_effects(cp_arena *arena, int64_t cells, double sigma, cp_random random)
{
    double *effect = CP_NEW(arena, double, cells);
    for (int64_t c = 0; c < cells; c++)
        effect[c] = exp(sigma * cp_random_normal(&random));
    return effect;
}

cp_status cp_simulate_batch(cp_arena *arena, const cp_experiment *experiment, int batch,
                            cp_block **out)
{
    const cp_simulation *settings = experiment->settings;
    const bool dirichlet = settings->model == CP_DIRICHLET_MULTINOMIAL;
    cp_arena *scratch = cp_arena_new(arena);
    const cp_census cells = cp_draw_census(scratch, &experiment->design, batch,
                                           batch_generator(experiment, "design", batch));
    const double *effect = random_effects(scratch, cells.count, settings->sigma,
                                          batch_generator(experiment, "effect", batch));
    cp_block *block = *out =
        cp_block_new(arena, cp_format(arena, "batch%d", batch + 1), cells.count);

    cp_count_source source[CP_LENGTH(experiment->modality)];
    for (int m = 0; m < experiment->modalities; m++) {
        const cp_simulated_modality *modality = &experiment->modality[m];
        source[m] = (cp_count_source){
            .settings = settings,
            .assay = modality->assay,
            .cells = &cells,
            .random_effect = effect,
            .profiles = cp_simulate_profiles(scratch, settings, &modality->types, batch,
                                             generator(experiment, modality->name, BATCHES)),
            .depth = modality->depth[batch],
            .random = batch_generator(experiment, modality->name, batch),
        };
        cp_frame *matrix;
        CP_TRY(cp_put_rows(block, CP_NAME(block, "X/%s", modality->name),
                           cp_simulated_counts(scratch, &source[m]), &matrix));
        matrix->role = CP_ROLE_COUNTS;
    }
    put_cells(block, experiment, batch, &cells);
    if (dirichlet)
        cp_put_doubles(block, CP_OBS_TRUE_RANDOM_EFFECT, effect, cells.count, 1);
    for (int m = 0; m < experiment->modalities; m++) {
        const cp_simulated_modality *modality = &experiment->modality[m];
        cp_name_features(block, modality->name, &modality->ids, modality->kind);
        if (dirichlet)
            put_alpha(block, modality->name, &source[m]);
    }
    cp_arena_free(scratch);
    return CP_OK;
}
