/* Writing a mixture's results into the block that it was read from. */
#ifndef CP_MIXTURE_RESULT_FRAMES_H
#define CP_MIXTURE_RESULT_FRAMES_H

#include "graph/tree_frames.h"
#include "mixture/brem.h"
#include "mixture/source_frames.h"

/* All that the two functions below write, but for the column of clusters. */
#define CP_MIXTURE_FRAMES                                                                          \
    CP_OBS_PROBABILITY, CP_OBS_LOG_ODDS, CP_OBS_CONFIDENCE, CP_OBS_VAGUE, CP_OBS_RANDOM_EFFECT,    \
        CP_OBSM_PROBABILITIES, CP_OBSM_LOG_ODDS, CP_OBSM_X_JOINT, CP_VARM_PROFILE("*"),            \
        CP_UNS_PROFILES "/*", CP_UNS_FACTORS "/*", CP_UNS_SOURCES "/*", CP_UNS_MIXTURE "/*",       \
        CP_UNS_SELECTION "/*", CP_TREE_FRAMES, CP_UNS_TRACE "/*", CP_UNS_CHAINS "/*"

/* The cells' columns, and the tables of the fit. */
void cp_put_mixture(cp_block *block, const cp_sources *sources, const cp_brem_result *result,
                    const char *column, bool mcmc);
/* Each cluster's profiles, and each batch's factors. */
cp_status cp_put_profiles(cp_block *block, const cp_sources *sources, const cp_brem_result *result);

#endif
