/* Reading a reference's integration, and a new batch over the reference's genes. */
#ifndef CP_PLACE_FRAMES_H
#define CP_PLACE_FRAMES_H

#include "place/embed.h"
#include "place/place.h"
#include "place/reference_frames.h"

typedef struct {
    const cp_frame *embedding; /* X_align, or without it X_eigcorrect; NULL if not integrated */
    int32_t *row;              /* each feature's row of the vectors, or -1 */
    cp_integration model;
} cp_stored_integration;

cp_status cp_get_integration(const cp_stored_reference *reference, cp_stored_integration *out);

/* Refuses a batch that lacks most of what varies in the reference. It is not yet surveyed. */
cp_status cp_get_query(const cp_stored_reference *reference, cp_block *block, cp_query *out);

/* The batch's values over the integration's genes, and the integration as it applies to them: a
 * gene that the batch did not measure counts as being at the reference's mean. */
const cp_rows *cp_rows_for_integration(cp_arena *arena, const cp_stored_integration *integration,
                                       const cp_query *query, cp_integration *model);

#endif
