/* Everything that describes a simulated experiment, and the named scenarios. */
#ifndef CP_SIMULATE_SETTINGS_H
#define CP_SIMULATE_SETTINGS_H

/* Who is in which batch. A list is split by commas, has an item for each batch, and starts again
 * when it runs out. */
typedef struct {
    const char *layout; /* lists of the cells of each type, one for each batch, split by '/' */
    int batches;        /* 0 for as many as `layout`, `cells` or `span` lists */
    const char *cells;  /* list of totals to scale the batches to, or NULL */
    int types;          /* if not 0, this many types of equal size replace the layout's */
    int specific;       /* the last types, each of which is left in one batch only */
    int missing;        /* other types that each batch lacks, chosen at random */
    const char *span;   /* list of FROM:TO along a trajectory, or NULL for distinct types */
} cp_population;

/* One kind of measurement. An effect is the standard deviation of a factor's logarithm. */
typedef struct {
    int features;
    const char *depth;    /* list of the median counts in a cell */
    double shape;         /* of the gamma distribution of the features' base levels */
    double outliers;      /* share of features whose base level is far above the rest */
    double type_share;    /* share of features in which a type differs from the base */
    double type_effect;   /* and by how much */
    double concentration; /* the sum of a type's Dirichlet parameters */
} cp_simulated_assay;

enum { CP_GAMMA_POISSON, CP_DIRICHLET_MULTINOMIAL };

typedef struct {
    cp_population population;
    cp_simulated_assay genes, proteins;
    int peaks; /* 1 if the genes are named and marked as ATAC peaks */

    double batch_effect;
    int nest; /* batches in a set; they share one more factor */
    double nest_effect;
    double interaction_share, interaction_effect; /* factors of one type in one batch */

    int model; /* CP_GAMMA_POISSON or CP_DIRICHLET_MULTINOMIAL */
    double depth_spread;
    double bcv, bcv_trend; /* gamma-Poisson noise */
    double sigma;          /* of the logarithm of a cell's random effect */
} cp_simulation;

typedef struct {
    const char *name;
    cp_simulation (*settings)(void);
} cp_scenario;

/* The first is the default, and a NULL name ends the table. */
extern const cp_scenario cp_scenarios[];

/* NULL if there is none of that name. */
const cp_scenario *cp_find_scenario(const char *name);

#endif
