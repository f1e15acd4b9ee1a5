/* What the names of features tell about them. */
#ifndef CP_FORMATS_FEATURE_NAMES_H
#define CP_FORMATS_FEATURE_NAMES_H

#include "formats/dataset.h"

/* True if every name reads like "chr1:100-200". */
bool cp_are_peaks(const char *const *names, int64_t count);
/* BD Rhapsody calls an antibody "CD3|CD3E|AHS0001|pAbO", and a gene of a panel
 * "CD3E|NM_000733.3|Reference_end". Gives such features their types and short names. */
void cp_read_rhapsody_names(cp_arena *arena, cp_dataset *data);
/* The first name that reads like "1-Mar", as a spreadsheet rewrites MARCH1, or NULL. */
const char *cp_first_date(const char *const *names, int64_t count);

#endif
