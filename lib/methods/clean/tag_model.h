/* The counts of one hashtag: ambient in most droplets, and high in those with a cell that it
 * stains.
 *
 * Either way ln(count + 2) follows Student's t, about a line in the droplet's background level.
 * That level is shared by all tags: large and sticky cells take up more of each. */
#ifndef CP_CLEAN_TAG_MODEL_H
#define CP_CLEAN_TAG_MODEL_H

#include <stdint.h>

enum {
    CP_TAG_BINS = 128, /* of counts: one for each small count, then steps of 15% */
    CP_TAG_LEVELS = 8  /* of background, on a grid over a standard normal */
};

int cp_tag_bin(double count);
/* ln(count + 2) in the middle of a bin, and the count that such a value stands for. */
double cp_tag_log(int bin);
double cp_tag_count(double log_count);
/* In standard deviations. */
double cp_tag_level(int level);

/* A number for each bin and level. */
typedef double cp_tag_table[CP_TAG_BINS][CP_TAG_LEVELS];

typedef struct {
    double centre, slope, spread;
} cp_tag_component;

/* The probability of each of the first `bins` bins. The last of them takes the upper tail. */
void cp_tag_probabilities(const cp_tag_component *component, int bins, cp_tag_table out);

/* One EM step towards the droplets counted in `droplets`. With none, it stays as it is. */
void cp_tag_update(cp_tag_component *component, int bins, cp_tag_table droplets);

#endif
