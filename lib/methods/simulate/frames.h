/* A simulated experiment as blocks of the stream, one batch at a time. */
#ifndef CP_SIMULATE_FRAMES_H
#define CP_SIMULATE_FRAMES_H

#include "linalg/matrix.h"
#include "simulate/design.h"
#include "stream/block.h"

/* What the batches have in common in one modality. */
typedef struct {
    const cp_simulated_assay *assay;
    const char *name, *kind; /* the kind is its 10x feature type */
    cp_words ids;
    cp_dense types; /* from cp_type_profiles */
    double *depth;  /* for each batch */
} cp_simulated_modality;

typedef struct {
    const cp_simulation *settings;
    uint64_t seed;
    cp_simulated_design design;
    cp_simulated_modality modality[2];
    int modalities;
} cp_experiment;

/* Checks the settings, which must outlive the experiment. */
cp_status cp_plan_experiment(cp_arena *arena, const cp_simulation *settings, uint64_t seed,
                             cp_experiment *out);

/* Besides the counts, the block holds the truth: "obs/type"; "obs/time" on a trajectory;
 * "obs/set" for nested batches; and under the Dirichlet model "obs/true_random_effect" and
 * "varm/MOD/true_alpha", with a column for each type. */
cp_status cp_simulate_batch(cp_arena *arena, const cp_experiment *experiment, int batch,
                            cp_block **out);

#endif
