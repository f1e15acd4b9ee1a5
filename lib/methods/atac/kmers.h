/* Which k-mers occur in which peaks.
 *
 * A k-mer and its reverse complement are one feature, named by whichever comes first in the
 * alphabet. Letter case is ignored, and windows with a base other than ACGT are skipped. */
#ifndef CP_ATAC_KMERS_H
#define CP_ATAC_KMERS_H

#include "base/names.h"

enum {
    CP_MAX_KMER = 8,
    CP_LINE_WORDS = 16, /* 32-bit words in a cache line */
};

typedef struct {
    int k;
    cp_words names;   /* in alphabetical order */
    int32_t *feature; /* for each k-mer, coded with two bits a base */
    int64_t peaks;
    int64_t words;  /* in a row: whole cache lines */
    uint32_t *bits; /* a row for each peak, with a bit for each feature; then a row of zeros */
    double *gc;     /* share of G and C among a peak's ACGT; NaN if it has none */
} cp_kmer_table;

/* No peak has a sequence yet. */
cp_kmer_table cp_kmer_table_new(cp_arena *arena, int k, int64_t peaks);
/* Records one peak's sequence in the table. It is a cp_sequence_visitor. */
void cp_match_kmers(int32_t peak, const char *bases, int64_t length, void *table);
/* Keeps the flagged peaks. */
void cp_keep_kmer_rows(cp_kmer_table *table, const bool *keep);

#endif
