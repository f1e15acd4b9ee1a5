/* From a path that a user gave to the counts that it holds, whatever their format. Files are told
 * apart by their contents. */
#ifndef CP_LOAD_INPUT_H
#define CP_LOAD_INPUT_H

#include "formats/bundle.h"
#include "text/lines.h"

/* One sample's counts, found but not yet read. */
typedef struct {
    const char *sample; /* a name for it */
    const char *path;
    cp_format_reader *read; /* a reader of `path`, or else ... */
    cp_lines *table;    /* ... a count table, already open since it may be a pipe, or else ... */
    cp_bundle bundle;   /* ... Matrix Market */
    const char *member; /* of an h5mu file of several data sets */
    const cp_file *aggregation; /* of `cellranger aggr`, or NULL */
} cp_input;

typedef struct {
    cp_input *item;
    int64_t count;
} cp_inputs;

/* `path` is a file, a folder, a tar archive, "-" for standard input, or the prefix of one sample's
 * files. A folder or an archive may hold several samples. */
cp_status cp_find_inputs(cp_arena *arena, const char *path, const cp_read_options *options,
                         cp_inputs *out);
cp_status cp_read_input(cp_arena *arena, const cp_input *input, const cp_read_options *options,
                        cp_dataset *out);

#endif
