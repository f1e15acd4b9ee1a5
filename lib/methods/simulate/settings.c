#include "simulate/settings.h"

#include <string.h>

static cp_simulation demo(void)
{
    return (cp_simulation){
        .population = {.layout = "350,250,250,150,0/250,250,200,150,150"},
        .genes = {.features = 5000,
                  .depth = "3000",
                  .shape = 0.6,
                  .outliers = 0.02,
                  .type_share = 0.1,
                  .type_effect = 0.8,
                  .concentration = 1000},
        .proteins = {.depth = "2000",
                     .shape = 3,
                     .type_share = 0.4,
                     .type_effect = 1.5,
                     .concentration = 50},
        .batch_effect = 0.25,
        .nest = 1,
        .nest_effect = 0.14,
        .interaction_share = 0.02,
        .interaction_effect = 0.4,
        .depth_spread = 0.3,
        .bcv = 0.2,
        .sigma = 0.7,
    };
}

/* The scMC paper simulates with Splatter, so its scenarios take Splatter's defaults. There a log
 * factor is normal with a random sign: mean 0.1 and deviation 0.4 for types, 0.1 and 0.1 for
 * batches. The effects here have the same root mean square. */
static cp_simulation splatter(const char *layout)
{
    cp_simulation settings = demo();
    settings.population.layout = layout;
    settings.genes.features = 10000;
    settings.genes.depth = "60000";
    settings.genes.outliers = 0.05;
    settings.genes.type_effect = 0.41;
    settings.batch_effect = 0.14;
    settings.interaction_share = 0;
    settings.depth_spread = 0.2;
    settings.bcv = 0.1;
    settings.bcv_trend = 1;
    return settings;
}

static cp_simulation balanced(void)
{
    return splatter("300,250,250,200/300,250,250,200");
}

static cp_simulation imbalanced(void)
{
    return splatter("250,200,150,150,150,100/300,250,250,200,0,0");
}

static cp_simulation three_batches(void)
{
    return splatter("300,250,250,200,0/250,200,200,200,150/400,300,300,0,0");
}

static cp_simulation trajectory(void)
{
    cp_simulation settings = splatter("250,250,250,250/250,250,250,250");
    settings.population.span = "0:1";
    return settings;
}

/* This and the next come from the scIB benchmark, whose batches differ in depth too. */
static cp_simulation six_batches(void)
{
    cp_simulation settings = splatter("1000,600,450,350,250,150,100/600,700,450,300,250,100,0/"
                                      "500,400,550,300,200,0,150/700,300,350,400,0,150,0/"
                                      "400,500,300,0,350,200,0/300,250,0,250,150,0,97");
    settings.genes.depth = "60000,30000,45000,15000,24000,12000";
    return settings;
}

static cp_simulation nested(void)
{
    cp_simulation settings = splatter("480,360,240,127/480,360,240,127/480,360,240,127/"
                                      "480,360,240,127/300,480,300,127/300,480,300,127/"
                                      "300,480,300,127/300,480,300,127/600,360,248,0/"
                                      "600,360,248,0/600,360,248,0/600,360,248,0/"
                                      "480,0,480,248/480,0,480,248/480,0,480,247/480,0,480,247");
    settings.genes.depth = "60000,45000,30000,15000,24000";
    settings.nest = 4;
    return settings;
}

static cp_simulation brem(void)
{
    cp_simulation settings = demo();
    settings.model = CP_DIRICHLET_MULTINOMIAL;
    settings.population.layout = "250,250,250,250";
    settings.genes.features = 1000;
    settings.genes.depth = "1000";
    settings.genes.type_effect = 0.5;
    settings.proteins.features = 10;
    settings.proteins.type_effect = 0.7;
    settings.batch_effect = 0;
    settings.interaction_share = 0;
    return settings;
}

const cp_scenario cp_scenarios[] = {
    {"demo", demo},
    {"balanced", balanced},
    {"imbalanced", imbalanced},
    {"three-batches", three_batches},
    {"trajectory", trajectory},
    {"six-batches", six_batches},
    {"nested", nested},
    {"brem", brem},
    {0},
};

const cp_scenario *cp_find_scenario(const char *name)
{
    for (const cp_scenario *scenario = cp_scenarios; scenario->name; scenario++)
        if (strcmp(scenario->name, name) == 0)
            return scenario;
    return NULL;
}
