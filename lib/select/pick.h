/* Choosing a block's cells, features and frames as a user describes them. */
#ifndef CP_SELECT_PICK_H
#define CP_SELECT_PICK_H

#include "base/random.h"
#include "select/condition.h"
#include "stream/cells.h"

/* Patterns that keep, and patterns that drop. With none that keep, all is kept. */
typedef struct {
    cp_words keep, drop;
    cp_index *matched; /* the patterns that have matched something so far */
} cp_patterns;

/* Flags the cells that meet the conditions. */
cp_status cp_choose_cells(cp_block *block, cp_conditions *where, bool **keep);
/* Leaves at most `most` of the flags set, at random. */
void cp_thin_flags(bool *keep, int64_t count, int64_t most, cp_random random);

/* Removes modalities by name, then features by id or name and by their columns. Lists that keep
 * features apply only to the modalities in which they match some. */
cp_status cp_pick_features(cp_block *block, cp_patterns *modalities, cp_patterns *features,
                           cp_conditions *where, int64_t *removed);

/* Removes frames by name, or by the name of their column or table. The names of cells and
 * features, and the history, always stay. Returns how many went. */
int64_t cp_pick_frames(cp_block *block, cp_patterns *frames);

#endif
