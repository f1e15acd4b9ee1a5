/* The union of several batches' features. */
#ifndef CP_STREAM_CATALOGUE_H
#define CP_STREAM_CATALOGUE_H

#include "stream/block.h"

typedef struct cp_catalogue cp_catalogue;

cp_catalogue *cp_catalogue_new(cp_arena *arena, const char *modality);

/* Lets blocks have no feature in common: for a modality that is only carried along. */
void cp_catalogue_allow_disjoint(cp_catalogue *catalogue);

/* Adds a block's features, and gives the place of each in the union (in the catalogue's arena).
 * They are matched by id. If that finds few, then by id without its version, by name, or by
 * name in any letter case, with a note saying which; a key that is not unique matches nothing.
 * Ids that the names contradict, as row numbers do, are passed over. A block with next to nothing
 * in common with the earlier ones is an error. Reads "var/MOD/id" and "var/MOD/name". */
cp_status cp_catalogue_add(cp_catalogue *catalogue, cp_block *block, const int32_t **place);

/* True for ids that only count the rows, such as 0, 1, 2 or "unknown_00001", perhaps with gaps. */
bool cp_are_row_numbers(const char *const *id, int64_t count);

const cp_words *cp_catalogue_ids(const cp_catalogue *catalogue);
const cp_words *cp_catalogue_names(const cp_catalogue *catalogue);
/* Flags the features that every added block measured. One whose ids have the role "detected"
 * measured them all. */
bool *cp_catalogue_common(cp_arena *arena, const cp_catalogue *catalogue);

#endif
