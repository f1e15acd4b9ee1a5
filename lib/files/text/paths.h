/* What the names of count files say. Endings match in any letter case. */
#ifndef CP_TEXT_PATHS_H
#define CP_TEXT_PATHS_H

#include "base/names.h"

/* What follows the last slash. */
const char *cp_base_name(const char *path);
/* What comes before that: "" or a path that ends in a slash. */
const char *cp_folder_of(cp_arena *arena, const char *path);
/* The components of the absolute path, without "." and "..". Links are not followed. */
cp_words cp_path_components(cp_arena *arena, const char *path);
bool cp_has_ending(const char *text, const char *ending);
/* The path without ".mtx" or ".mtx.gz", or NULL if it has neither. */
const char *cp_market_stem(cp_arena *arena, const char *path);

/* The sample that a path stands for: its last component without extensions. Names that tools give
 * to every sample, such as "outs" and "filtered_feature_bc_matrix", give way to a prefix put
 * before them, or else to the nearest parent with a name of its own. Links are not followed. */
const char *cp_sample_name(cp_arena *arena, const char *path);

#endif
