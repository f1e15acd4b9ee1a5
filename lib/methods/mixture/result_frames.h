/* Writing a mixture's results into the block that it was read from. */
#ifndef CP_MIXTURE_RESULT_FRAMES_H
#define CP_MIXTURE_RESULT_FRAMES_H

#include "mixture/brem.h"
#include "mixture/source_frames.h"

/* All that the two functions below write, but for the column of clusters. */
#define CP_MIXTURE_FRAMES                                                                          \
    "obs/probability", "obs/log_odds", "obs/confidence", "obs/vague", "obs/random_effect",         \
        "obsm/probabilities", "obsm/log_odds", "obsm/X_joint", "varm/*/profile", "uns/profiles/*", \
        "uns/factors/*", "uns/sources/*", "uns/mixture/*", "uns/selection/*", "uns/joins/*",       \
        "uns/trace/*", "uns/chains/*"

/* The cells' columns, and the tables of the fit. */
void cp_put_mixture(cp_block *block, const cp_sources *sources, const cp_brem_result *result,
                    const char *column, bool mcmc);
/* Each cluster's profiles, and each batch's factors. */
cp_status cp_put_profiles(cp_block *block, const cp_sources *sources, const cp_brem_result *result);

#endif
