/* Cell types that a condition moved from one cluster to another.
 *
 * A strong response splits a type into a cluster for each side. Tested apart, one would seem lost
 * and the other gained, and their genes could not be compared. */
#ifndef CP_COMPARE_STATES_H
#define CP_COMPARE_STATES_H

#include "compare/verdict.h"
#include "integrate/group_profiles.h"

/* What the contrasts with one reference share, on any threads. The first that needs the profiles
 * makes them. Start from {.arena = ...}. */
typedef struct {
    cp_arena *arena;
    cp_group_profiles profiles;
} cp_reference_profiles;

/* Gives each cluster a group, named as "3+7". Two clusters are in one if they lean to opposite
 * sides, at least one of them strongly, and the matching model takes them for one type; their
 * verdicts become "changed state", or "undetermined" if it is not sure. With `keep_apart`, each
 * cluster is its own group. */
cp_status cp_join_states(cp_arena *arena, const cp_study *study, const cp_contrast *contrast,
                         bool keep_apart, cp_reference_profiles *reference, cp_verdict *verdicts,
                         cp_labels *groups);

#endif
