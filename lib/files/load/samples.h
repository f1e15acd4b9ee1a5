/* The samples to load, from the command line or from a sample sheet. */
#ifndef CP_LOAD_SAMPLES_H
#define CP_LOAD_SAMPLES_H

#include "formats/dataset.h"

typedef struct {
    const char *name; /* NULL to take it from the path */
    const char *path;
    const char *protein; /* the path of its antibody counts, or NULL */
    int32_t row;         /* in the sheet */
} cp_sample;

typedef struct {
    cp_sample *item;
    int64_t count;
    cp_columns columns; /* the sheet's other columns, with a value for each row */
} cp_samples;

/* Each word is PATH or NAME=PATH. `proteins` has a path for each word, or is empty. */
cp_status cp_samples_of_words(cp_arena *arena, const cp_words *words, const cp_words *proteins,
                              cp_samples *out);

/* The sheet has a column "path", and may have "sample" and "protein_path". A relative path starts
 * at the sheet's folder if it is found there, and otherwise at the current one. `only`, unless
 * NULL, keeps the sample of that name alone. */
cp_status cp_read_sheet(cp_arena *arena, const char *path, const char *only, cp_samples *out);

#endif
