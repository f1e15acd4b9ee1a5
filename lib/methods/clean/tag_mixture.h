/* The mixture of hashtags.h: a droplet's posterior under it, and a round of EM. */
#ifndef CP_CLEAN_TAG_MIXTURE_H
#define CP_CLEAN_TAG_MIXTURE_H

#include "clean/tag_model.h"

enum { CP_AMBIENT, CP_STAINED };

typedef struct {
    cp_tag_component part[2];
    double share; /* of the stained cells; 0 once the tag is found unused */
    int bins;
    cp_tag_table log_ambient, odds; /* odds: share * P(count | stained) / P(count | ambient) */
    /* Expected numbers of droplets, from the E step. */
    cp_tag_table droplets[2];
    double stained, alone;
} cp_tag_fit;

typedef struct {
    int64_t cells, tags;
    uint8_t *bin; /* a row for each cell */
    cp_tag_fit *tag;
    double negative, doublet; /* prior shares; doublets within one sample count too */
    double log_prior[CP_TAG_LEVELS];
} cp_tag_mixture;

/* One round, on at most `most` evenly spaced cells. */
void cp_improve_tags(cp_tag_mixture *model, int64_t most);

/* Brings the tags' tables up to date. `debris` is the chance that a droplet holds some of another
 * cell. */
void cp_tabulate_tags(const cp_tag_mixture *model, double debris);
/* After that: the call of a droplet with these bins, coded as in cp_hashtag_calls. */
int32_t cp_likeliest_tag(const cp_tag_mixture *model, const uint8_t *bin, double *probability);

#endif
