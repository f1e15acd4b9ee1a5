/* Markers as scanpy keeps them: "rank_genes_groups", arrays of records with a field for each
 * cluster and a row for each rank. */
#ifndef CP_EXPORT_RANKING_H
#define CP_EXPORT_RANKING_H

#include "export/tables.h"
#include "hdf5/write.h"

/* `index` names the view's features. scanpy needs lists of one length, and of real features. So a
 * shorter one is filled up with others, which have a score of zero and no statistics. */
cp_status cp_put_ranking(cp_h5_writer *writer, hid_t uns, const char *key,
                         const cp_export_view *view, const cp_export_sheet *markers,
                         const char *const *index);
/* The cell column whose groups the block's markers are of; NULL if it has none. */
cp_status cp_ranking_column(cp_block *block, const char **out);

#endif
