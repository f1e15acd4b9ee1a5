/* The default matching: by known types, and where there are none by the model of same_type.h. */
#ifndef CP_INTEGRATE_MATCH_TYPES_H
#define CP_INTEGRATE_MATCH_TYPES_H

#include "integrate/matching.h"
#include "integrate/same_type.h"

/* The groups to match in a batch where some cells have a known type: first each type, and then what
 * is left of each cluster, named "cluster NAME". *types is the number of the former. A cell of no
 * type, or of the type "unknown", takes its cluster's if that is plain from the others there. */
cp_labels cp_group_by_type(cp_arena *arena, const cp_labels *clusters, const cp_labels *known,
                           int32_t *types);

/* Two known types match if they have one name. Any other pair matches if its probability is above
 * the threshold. `refused` gets the best pairs of the clusters that a batch has no match for. The
 * profiles, one for each batch, are released. */
void cp_match_types(cp_arena *arena, cp_group_profiles *batch, const cp_feature_union *features,
                    const cp_match_options *options, cp_matching *matching, cp_matching *refused);

#endif
