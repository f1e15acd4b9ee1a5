/* Which of a dataset's cells go to which batch, and where each stands in every part. */
#ifndef CP_LOAD_PLAN_H
#define CP_LOAD_PLAN_H

#include "formats/dataset.h"

/* Cells are numbered as in the first part. */
typedef struct {
    const cp_dataset *data;
    int32_t *row; /* for each cell, its row in this part or -1 */
    bool in_step; /* every cell's row is its own number */
} cp_part;

typedef struct {
    cp_part *part;
    int parts;
    int64_t cells;
    const char **barcode;
    cp_labels batches; /* a cell that is left out has code -1 */
    cp_members members;
} cp_plan;

/* Joins the parts by barcode; an ending such as "-1" may be missing on one side. The cells form
 * one batch called `name`, or are split by the cell column `column` if that is not NULL. Then
 * `only`, unless NULL, keeps the batch of that name alone. */
cp_status cp_plan_cells(cp_arena *arena, const cp_dataset *data, const char *name,
                        const char *column, const char *only, cp_plan *out);

/* True if each name is BATCH_BARCODE, as `save` calls the cells of several batches. */
bool cp_are_joined_names(const char *const *name, const char *const *batch,
                         const char *const *barcode, int64_t count);

#endif
