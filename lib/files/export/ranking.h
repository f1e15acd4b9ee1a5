/* Markers as scanpy keeps them: "rank_genes_groups", arrays of records with a field for each
 * cluster and a row for each rank. */
#ifndef CP_EXPORT_RANKING_H
#define CP_EXPORT_RANKING_H

#include "export/tables.h"
#include "hdf5/write.h"

/* `index` names the view's features. A cluster with fewer markers than the longest list is
 * filled up with empty names, zero scores and missing statistics. */
void cp_put_ranking(cp_h5_writer *writer, hid_t uns, const cp_export_view *view,
                    const cp_export_sheet *markers, const char *const *index);

#endif
