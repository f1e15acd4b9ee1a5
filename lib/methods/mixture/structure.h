/* How clearly one source's cells fall into groups, without knowing the groups. */
#ifndef CP_MIXTURE_STRUCTURE_H
#define CP_MIXTURE_STRUCTURE_H

#include "base/random.h"
#include "linalg/matrix.h"

/* Scales the points to a total variance of 1, or to 0 if they have none. */
void cp_give_unit_variance(cp_arena *arena, const cp_dense *points);

/* Brings the points most of the way to one length, so that a shallow cell lies with the deep ones
 * of its type, and gives them a total variance of 1. */
void cp_even_lengths(cp_arena *arena, const cp_dense *points);

/* The gap statistic of Tibshirani, Walther and Hastie (2001), as a ratio: the scatter that k-means
 * leaves in a normal cloud with the variances of these principal components, over what it leaves in
 * them, less 1. Both have their lengths evened first. It is near 0 for noise, in however few
 * dimensions, but always above 0. */
double cp_structure(cp_arena *arena, const cp_dense *points, cp_random random);

#endif
