/* What the parts of a merge share: merge.c, merge_frames.c and merge_features.c. */
#ifndef CP_STREAM_MERGING_H
#define CP_STREAM_MERGING_H

#include "stream/cells.h"

typedef struct {
    cp_arena *scratch;
    cp_block *const *block;
    int64_t blocks;
    cp_block *merged;
} cp_merge;

/* The frames of one name across the blocks. */
typedef struct {
    const char *name;
    cp_frame **frame; /* for each block; NULL where it is absent or unread */
    const cp_frame *first;
    bool everywhere;
    bool user_supplied; /* by the user, in every block that has it */
    bool joint;         /* parts of one result, as after a split, and not made in each block */
    bool same_shape;    /* in role and width */
} cp_namesakes;

/* The names that begin with `prefix`, in order of first appearance. */
const cp_words *cp_merge_names(const cp_merge *merge, const char *prefix);
cp_namesakes cp_merge_find(const cp_merge *merge, const char *name);
/* One array of `rows` rows from the frames. Block b's row r goes to row place[b][r], and the
 * first block to give a row keeps it; with no places, the blocks' cells follow each other. Rows
 * that no block gives are missing. */
cp_status cp_merge_arrays(const cp_merge *merge, const cp_namesakes *parts,
                          const int32_t *const *place, int64_t rows, cp_array *out);
/* Adds the array to the merged block, with the parts' role and maker but no sources. */
cp_frame *cp_merge_put(const cp_merge *merge, const cp_namesakes *parts, const char *name,
                       const cp_array *array);
void cp_merge_inherit(const cp_merge *merge, const cp_namesakes *parts, cp_frame *frame);

/* Adds the matrix and the feature frames of one modality. */
cp_status cp_merge_modality(const cp_merge *merge, const char *name, bool analysed);

#endif
