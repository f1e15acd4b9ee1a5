/* Writing back what an h5ad file brought in its "uns" (CP_UNS_INPUT). */
#ifndef CP_EXPORT_UNS_H
#define CP_EXPORT_UNS_H

#include "export/dataframe.h"

/* An entry whose key is `taken` gains the ending "_input". */
cp_status cp_put_input_uns(cp_h5_writer *writer, hid_t uns, cp_words *taken, cp_block *block);

#endif
