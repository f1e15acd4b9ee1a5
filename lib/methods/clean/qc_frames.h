/* Quality control of a block: each batch's limits, the cells that pass them, and the tables. */
#ifndef CP_CLEAN_QC_FRAMES_H
#define CP_CLEAN_QC_FRAMES_H

#include "clean/quality.h"
#include "stream/block.h"

typedef struct {
    double limit[CP_QUALITY_LIMITS]; /* negative if not given */
    bool no_auto;
    int min_cells; /* a feature in fewer is rare; 3 is usual with Seurat and scanpy */
    const char *modality;
} cp_qc_options;

#define CP_QC_DEFAULTS ((cp_qc_options){.limit = {-1, -1, -1, -1, -1, -1}, .min_cells = 3})

/* A limit's names: as an option, as a column, and as the reason why a cell went. */
typedef struct {
    const char *option, *column, *reason;
} cp_qc_limit;

extern const cp_qc_limit cp_qc_limits[CP_QUALITY_LIMITS];

/* Removes the cells that fail, and says so. The filter must read every frame. */
cp_status cp_control_quality(cp_block *block, const cp_qc_options *options);

#endif
