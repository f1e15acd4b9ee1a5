/* Stretches of a genome: peaks and genes, from BED files or from the names of features. */
#ifndef CP_FORMATS_REGIONS_H
#define CP_FORMATS_REGIONS_H

#include "base/names.h"
#include "base/status.h"

#define CP_MAX_POSITION 1e12

typedef struct {
    const char *chromosome;
    int64_t first, last; /* from 1, and both inside */
    const char *name;    /* genes only, as is the strand */
    bool reverse;
} cp_region;

typedef struct {
    cp_region *item;
    int64_t count, capacity;
} cp_regions;

typedef enum { CP_BED_PEAKS = 3, CP_BED_GENES = 6 } cp_bed_kind; /* the columns needed */

/* Comments, track lines and a row of column names are passed over. */
cp_status cp_read_bed(cp_arena *arena, const char *path, cp_bed_kind kind, cp_regions *out);

/* A whole number in any notation: R writes 100000 as 1e+05. */
bool cp_parse_position(const char *text, int64_t *out);
/* Reads "chr1:100-200", or the same with '-' or '_' in either place. With `zero_based` the
 * numbers are those of a BED file. False if the name has another form. */
bool cp_parse_region(cp_arena *arena, const char *name, bool zero_based, cp_region *out);

CP_INLINE int64_t cp_region_centre(const cp_region *region)
{
    return (region->first + region->last) / 2;
}

/* Regions by chromosome, and in order along each. */
typedef struct {
    cp_index *chromosomes; /* their keys */
    cp_members members;    /* the regions of each chromosome */
    double *position;      /* of each item of `members` */
} cp_region_map;

/* The regions of one chromosome. */
typedef struct {
    int64_t count;
    const int32_t *region;
    const double *position; /* rising */
} cp_track;

typedef enum { CP_BY_FIRST, CP_BY_CENTRE } cp_anchor;

cp_region_map cp_map_regions(cp_arena *arena, const cp_regions *regions, cp_anchor anchor);
/* Empty if the map has no such chromosome. "chr1" and "1" are the same, as are "chrM" and "MT". */
cp_track cp_find_track(const cp_region_map *map, const char *chromosome);

/* The error for two inputs that share no chromosome, with a name from each. */
cp_status cp_no_common_chromosome(const char *path, const char *theirs, const char *of_peaks);

#endif
