/* Finding the count matrices among the files of a folder or an archive. */
#ifndef CP_FORMATS_LOCATE_H
#define CP_FORMATS_LOCATE_H

#include "formats/bundle.h"
#include "formats/listing.h"

/* A Matrix Market file with what was found of its lists, or a Cell Ranger HDF5 file. */
typedef struct {
    cp_bundle bundle;
    const char *sample;
    bool hdf5;
    int demerits; /* among a sample's matrices, the one with fewest is meant */
} cp_candidate;

typedef struct {
    cp_candidate *item;
    int64_t count;
} cp_candidates;

/* Every matrix in the listing. The first `root` bytes of each path are the user's own, and say
 * nothing of which matrix is the filtered one. */
cp_candidates cp_find_matrices(cp_arena *arena, const cp_listing *listing, size_t root);
/* The lists that go with one Matrix Market file, whatever it is called. */
cp_bundle cp_find_lists(cp_arena *arena, const cp_listing *listing, const cp_file *matrix);
/* An error that says what is missing, if a list is. */
cp_status cp_check_bundle(const cp_bundle *bundle);

/* Keeps the best matrix of each sample: filtered before raw, text before HDF5. More than one may
 * remain only as samples of a study: under their own prefixes in one folder, or in an archive. */
cp_status cp_choose_matrices(cp_arena *arena, const char *path, const char *genome,
                             cp_candidates *found);

#endif
