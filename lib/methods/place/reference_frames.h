/* A reference's summary (see reference.h): made from a block's matrix, or kept in its place. */
#ifndef CP_PLACE_REFERENCE_FRAMES_H
#define CP_PLACE_REFERENCE_FRAMES_H

#include "place/reference.h"
#include "stream/cells.h"

typedef struct {
    cp_block *block;
    const char *modality;
    cp_reference_genes genes;
    const cp_rows *values;  /* NULL if the block has no matrix */
    cp_place_survey survey; /* of those */
} cp_stored_reference;

cp_status cp_get_reference(cp_block *block, cp_stored_reference *out);

/* The groups of a cell column, or with "" of all cells. `of_cells` gets the column itself, with the
 * groups' levels. A block with no matrix serves the columns that it had when it lost it, and any
 * that merely renames or joins the values of one of those. */
cp_status cp_get_reference_groups(const cp_stored_reference *reference, const char *column,
                                  cp_reference_groups *groups, cp_labels *of_cells);

/* How a modality's normalised values are to be read. */
cp_status cp_get_place_scale(cp_block *block, const char *modality, const cp_rows *values,
                             cp_value_scale *scale);

/* For a block that is about to lose its matrix: writes the summary of the flagged cells, for each
 * column that could be a label. A block that is not normalised, or has neither such a column nor
 * a correction, is left as it is. */
cp_status cp_put_reference(cp_block *block, const bool *keep);

#endif
