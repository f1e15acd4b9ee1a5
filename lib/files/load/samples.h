/* The samples to load, from the command line or from a sample sheet. */
#ifndef CP_LOAD_SAMPLES_H
#define CP_LOAD_SAMPLES_H

#include "formats/dataset.h"

/* The files that may be paired with a sample's own by barcode. */
enum { CP_PROTEIN_FILE, CP_ATAC_FILE, CP_HASHTAG_FILE, CP_PAIRED_FILES };

typedef struct {
    const char *option, *column; /* of `load`, and of a sample sheet */
    const char *modality, *type; /* of its features */
} cp_pairing;

extern const cp_pairing cp_pairings[CP_PAIRED_FILES];

typedef struct {
    const char *name; /* NULL to take it from the path */
    const char *path;
    const char *paired[CP_PAIRED_FILES]; /* their paths, or NULL */
    int32_t row;                         /* in the sheet */
} cp_sample;

typedef struct {
    cp_sample *item;
    int64_t count;
    cp_columns columns; /* the sheet's other columns, with a value for each row */
} cp_samples;

/* Each word is PATH or NAME=PATH. `proteins` has a path for each word, or is empty. */
cp_status cp_samples_of_words(cp_arena *arena, const cp_words *words, const cp_words *proteins,
                              cp_samples *out);
/* The same for any kind of paired file. */
cp_status cp_pair_samples(cp_samples *samples, int kind, const cp_words *paths);

/* The sheet has a column "path", and may have "sample" and those of cp_pairings. A relative path
 * starts at the sheet's folder if it is found there, and otherwise at the current one. `only`,
 * unless NULL, keeps the sample of that name alone. */
cp_status cp_read_sheet(cp_arena *arena, const char *path, const char *only, cp_samples *out);

#endif
