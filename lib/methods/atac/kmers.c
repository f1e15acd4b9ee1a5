#include "atac/kmers.h"

#include <math.h>
#include <string.h>

static int32_t reverse_complement(int32_t code, int k)
{
    int32_t reverse = 0;
    for (int i = 0; i < k; i++, code >>= 2)
        reverse = reverse << 2 | (3 - (code & 3));
    return reverse;
}

static const char *spell(cp_arena *arena, int32_t code, int k)
{
    char *name = CP_NEW(arena, char, k + 1);
    for (int i = k - 1; i >= 0; i--, code >>= 2)
        name[i] = "ACGT"[code & 3];
    return name;
}

cp_kmer_table cp_kmer_table_new(cp_arena *arena, int k, int64_t peaks)
{
    const int32_t codes = 1 << 2 * k;
    cp_kmer_table table = {.k = k, .feature = CP_NEW(arena, int32_t, codes), .peaks = peaks};
    for (int32_t code = 0; code < codes; code++) {
        const int32_t reverse = reverse_complement(code, k);
        table.feature[code] = reverse < code ? table.feature[reverse] : (int32_t)table.names.count;
        if (reverse >= code)
            cp_words_add(arena, &table.names, spell(arena, code, k));
    }
    const int64_t line_bits = (int64_t)32 * CP_LINE_WORDS;
    table.words = (table.names.count + line_bits - 1) / line_bits * CP_LINE_WORDS;
    table.bits = cp_alloc_aligned(arena, (peaks + 1) * table.words, sizeof *table.bits);
    table.gc = CP_NEW(arena, double, peaks);
    for (int64_t p = 0; p < peaks; p++)
        table.gc[p] = NAN;
    return table;
}

void cp_match_kmers(int32_t peak, const char *bases, int64_t length, void *table)
{
    static const int8_t rank[256] = {
        ['A'] = 1, ['C'] = 2, ['G'] = 3, ['T'] = 4, ['a'] = 1, ['c'] = 2, ['g'] = 3, ['t'] = 4};
    const cp_kmer_table *self = table;
    uint32_t *row = self->bits + peak * self->words;
    const int32_t mask = (1 << 2 * self->k) - 1;
    int32_t code = 0;
    int64_t known = 0, strong = 0, run = 0;
    for (int64_t i = 0; i < length; i++) {
        const int base = rank[(unsigned char)bases[i]] - 1;
        run = base < 0 ? 0 : run + 1;
        if (base < 0)
            continue;
        known++;
        strong += base == 1 || base == 2;
        code = (code << 2 | base) & mask;
        if (run >= self->k)
            row[self->feature[code] / 32] |= UINT32_C(1) << self->feature[code] % 32;
    }
    self->gc[peak] = known ? (double)strong / (double)known : NAN;
}

void cp_keep_kmer_rows(cp_kmer_table *table, const bool *keep)
{
    const size_t bytes = (size_t)table->words * sizeof *table->bits;
    int64_t kept = 0;
    for (int64_t p = 0; p < table->peaks; p++) {
        if (!keep[p])
            continue;
        memmove(table->bits + kept * table->words, table->bits + p * table->words, bytes);
        table->gc[kept++] = table->gc[p];
    }
    table->peaks = kept;
    memset(table->bits + kept * table->words, 0, bytes);
}
