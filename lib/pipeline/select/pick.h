/* Choosing a block's cells, features and frames as a user describes them. */
#ifndef CP_SELECT_PICK_H
#define CP_SELECT_PICK_H

#include "base/random.h"
#include "select/condition.h"
#include "stream/cells.h"

/* Names, in which * stands for any text. */
typedef struct {
    cp_words given; /* as typed: each may list several, with commas */
    cp_index *all;
    cp_words wild;
    bool *matched; /* for each of `all`: it has matched something so far */
} cp_name_list;

/* With no name to keep, all is kept. */
typedef struct {
    cp_name_list keep, drop;
} cp_patterns;

/* Fills in the rest of each list from `given`. */
void cp_prepare_patterns(cp_arena *arena, cp_patterns *patterns);
/* At the end. A list to keep that matched nothing at all is an error, and any other idle name a
 * warning. `kind` is what they name. */
cp_status cp_check_patterns(const cp_patterns *patterns, const char *kind);

/* Flags the cells that meet the conditions. One with a number may name a feature in place of a
 * column: it then tests the normalised values, or the counts if there are none. */
cp_status cp_choose_cells(cp_block *block, cp_conditions *where, bool **keep);
/* Leaves at most `most` of the flags set, at random. */
void cp_thin_flags(bool *keep, int64_t count, int64_t most, cp_random random);

/* Removes modalities by name, then features by id or name and by their columns. Lists that keep
 * features apply only to the modalities in which they match some. */
cp_status cp_pick_features(cp_block *block, cp_patterns *modalities, cp_patterns *features,
                           cp_conditions *where, int64_t *removed);

/* Removes frames by name, or by the name of their column or table. The names of cells and
 * features, the flags of what was measured, and the history always stay. Returns how many went. */
int64_t cp_pick_frames(cp_block *block, cp_patterns *frames);
/* True if cp_pick_frames would remove a matrix. */
bool cp_drops_matrix(const cp_block *block, cp_patterns *frames);

#endif
