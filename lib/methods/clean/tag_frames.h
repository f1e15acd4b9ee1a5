/* Finding the hashtags among a block's features. */
#ifndef CP_CLEAN_TAG_FRAMES_H
#define CP_CLEAN_TAG_FRAMES_H

#include "stream/cells.h"

#define CP_TAG_MODALITY "hashtag"

/* True of HTO_1, Hashtag3, anti-human_Hashtag_2, CMO301 and the like. */
bool cp_is_tag_name(const char *name);

/* Makes the tags the modality hashtag, taking them out of the one that they were loaded in. They
 * are the features that `patterns` match by name or id. With no pattern they are that modality,
 * or else 10x's multiplexing features, or else the antibodies that are named like tags.
 * Sets *found; a pattern that matches nothing is an error. The filter must read every frame. */
cp_status cp_gather_tags(cp_block *block, const cp_words *patterns, bool *found);

#endif
