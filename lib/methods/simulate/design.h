/* The cells of a simulated experiment: how many of each type each batch has, and who they are. */
#ifndef CP_SIMULATE_DESIGN_H
#define CP_SIMULATE_DESIGN_H

#include "base/arena.h"
#include "base/random.h"
#include "base/status.h"
#include "simulate/settings.h"

enum { CP_MAX_SIMULATED_TYPES = 1000 };

typedef struct {
    int batches, types;
    int32_t *cells; /* batches by types */
    double *span;   /* batches by 2, or NULL if the types are distinct */
} cp_simulated_design;

cp_status cp_plan_design(cp_arena *arena, const cp_population *population, cp_random random,
                         cp_simulated_design *out);

/* A trajectory passes through the types in order, at even steps from time 0 to time 1. A cell
 * on it has the type that is nearest in time. */
typedef struct {
    int64_t count;
    int32_t *type;
    double *time; /* NULL if the types are distinct */
} cp_census;

/* One batch's cells, in random order. */
cp_census cp_draw_census(cp_arena *arena, const cp_simulated_design *design, int batch,
                         cp_random random);

/* Reads a list of numbers in least .. most, repeated to one for each batch. `option` names the
 * list in errors. */
cp_status cp_batch_values(cp_arena *arena, const char *option, const char *list, double least,
                          double most, int batches, double **out);

#endif
