/* The probability that a reference has the type of a new cluster.
 *
 * The matching model (same_type.h) gives the log odds and the similarity of the cluster and its
 * best partner. It is made for two batches of unknown types, and is wary when one holds a single
 * type. Here the classifier has also said which reference groups the cells resemble, and so what
 * the cluster should express. Three more terms compare it with that expectation, in logs of mean
 * counts:
 *
 *   lost     how far the markers of the label, and of its lineage, are off
 *   foreign  the share of the other labels' markers that it has
 *   gained   how far its most surprising genes exceed the expectation, beyond what the batch's
 *            median cell shows, which is batch effect */
#ifndef CP_PLACE_LIKENESS_H
#define CP_PLACE_LIKENESS_H

#include "base/names.h"
#include "integrate/same_type.h"

/* The profiles have the same genes. `labels` are those of the reference's groups, and `shares` has
 * a row for each cluster with the share of its cells that each group got. */
float *cp_cluster_likeness(cp_arena *arena, const cp_group_profiles *clusters,
                           const cp_group_profiles *reference, const cp_labels *labels,
                           const cp_dense *shares);

#endif
