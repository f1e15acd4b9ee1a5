/* Reading a reference from the block that eigcorrect or align wrote, and a new batch over the
 * reference's genes. */
#ifndef CP_PLACE_FRAMES_H
#define CP_PLACE_FRAMES_H

#include "place/reference.h"
#include "stream/catalogue.h"

typedef struct {
    cp_block *block;
    const char *modality;
    const cp_frame *embedding; /* X_align, or without it X_eigcorrect */
    int32_t *row;              /* each feature's row of the vectors, or -1 */
    int64_t features;
    cp_reference model;
} cp_stored_reference;

/* The reference needs no matrix, and may have lost cells. */
cp_status cp_get_reference(cp_block *block, cp_stored_reference *out);

/* The batch's normalised values, and the reference as it applies to them: a gene that the batch
 * did not measure counts as being at the reference's mean. */
cp_status cp_get_query(const cp_stored_reference *reference, cp_block *block,
                       const cp_rows **values, cp_reference *model);

#endif
