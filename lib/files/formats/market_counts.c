/* A loop over digits guesses wrong at the end of most numbers. These passes have no such branch:
 * each number is taken as the eight bytes that end with it, and all are converted as vectors. */
#include "formats/market_counts.h"

#include "text/decimal.h"

#include <stdbool.h>
#include <string.h>

enum {
    STRETCH = 4096, /* bytes of text at a time */
    GROUP = 64,     /* bytes whose separators make one word of flags */
    TOO_LARGE = 10000000,
    /* An eighth digit marks the separator before a number, so one test checks form and range. */
    SPACE_MARK = 1,
    LINE_MARK = 2,
    AFTER_SPACE = SPACE_MARK * TOO_LARGE,
    AFTER_LINE = LINE_MARK * TOO_LARGE,
};

/* The top bit of each byte that is no digit. */
CP_INLINE uint64_t separators_of(uint64_t word)
{
    const uint64_t digits = word ^ CP_EACH_BYTE('0');
    return (((digits & CP_EACH_BYTE(0x7f)) + CP_EACH_BYTE(0x80 - 10)) | digits) &
           CP_EACH_BYTE(0x80);
}

/* Stores the word that ends before each separator, and returns their number. It stores some more
 * than that, since a fixed number in each group needs no branch. */
CP_INLINE int find_numbers(const char *restrict text, int size, uint64_t *restrict word)
{
    enum { USUAL = 20 };
    char flags[STRETCH / 8];
    const int groups = (size + GROUP - 1) / GROUP;
    for (int i = 0; i < groups * 8; i++) {
        uint64_t bits = separators_of(cp_word_at(text + 8L * i)) >> 7;
        bits |= bits >> 7;
        bits |= bits >> 14;
        flags[i] = (char)(bits | bits >> 28);
    }
    uint64_t *next = word;
    for (int g = 0; g < groups; g++) {
        const char *before = text + (int64_t)g * GROUP - 8;
        uint64_t left = cp_word_at(flags + 8L * g);
        const int count = __builtin_popcountll(left);
#pragma GCC unroll USUAL
        for (int i = 0; i < USUAL; i++, left &= left - 1)
            next[i] = cp_word_at(before + __builtin_ctzll(left | (uint64_t)1 << 63));
        for (int i = USUAL; left; i++, left &= left - 1)
            next[i] = cp_word_at(before + __builtin_ctzll(left));
        next += count;
    }
    return (int)(next - word);
}

/* Keeps the values of the digits after the last separator. The lowest byte, which no number
 * reaches, gets the number's mark, unless it is empty, too long or after anything else. */
CP_INLINE uint64_t marked_digits(uint64_t word)
{
    uint64_t before = separators_of(word);
    before |= before - (before >> 7);
    before |= before >> 8;
    before |= before >> 16;
    before |= before >> 32;
    const uint64_t separator = before ^ before >> 8, found = word & separator;
    const uint64_t mark = found == (separator & CP_EACH_BYTE(' '))    ? SPACE_MARK
                          : found == (separator & CP_EACH_BYTE('\n')) ? LINE_MARK
                                                                      : 0;
    return (int64_t)before > 0 ? (word & ~before & CP_EACH_BYTE(0x0f)) | mark : 0;
}

typedef union {
    uint64_t word[STRETCH + GROUP];
    uint32_t half[2 * STRETCH];
    uint16_t quarter[4 * STRETCH];
} digit_words;

/* Each multiplication joins two neighbouring digits, or pairs of them. */
CP_INLINE void convert(digit_words *restrict all, int count, uint32_t *restrict number)
{
    for (int i = 0; i < count; i++)
        all->word[i] = marked_digits(all->word[i]);
    for (int i = 0; i < 4 * count; i++)
        all->quarter[i] = (uint16_t)(all->quarter[i] * (10 << 8 | 1)) >> 8;
    for (int i = 0; i < 2 * count; i++)
        all->half[i] = all->half[i] * (100 << 16 | 1) >> 16;
    for (int64_t i = 0; i < count; i++)
        number[i] = all->half[2 * i] * 10000 + all->half[2 * i + 1];
}

/* `text` has a line's end before it, and is filled up with digits to whole groups and one more. */
CP_VECTORISED static bool scan_stretch(const cp_market *header, const char *text, int size,
                                       cp_triples *out)
{
    digit_words all;
    uint32_t number[STRETCH];
    const int count = find_numbers(text, size, all.word);
    if (count % 3 != 0 || count / 3 > out->capacity - out->count)
        return false;
    convert(&all, count, number);
    const uint32_t rows = CP_MIN(header->rows, TOO_LARGE - 1),
                   cols = CP_MIN(header->cols, TOO_LARGE - 1);
    int32_t *restrict row = out->cell + out->count, *restrict col = out->feature + out->count;
    float *restrict value = out->value + out->count;
    int faults = 0;
    for (int64_t i = 0; i < count / 3; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): `count` are set */
        const uint32_t r = number[3 * i] - AFTER_LINE - 1, c = number[3 * i + 1] - AFTER_SPACE - 1,
                       v = number[3 * i + 2] - AFTER_SPACE;
        faults |= (r >= rows) | (c >= cols) | (v >= TOO_LARGE);
        row[i] = (int32_t)r;
        col[i] = (int32_t)c;
        value[i] = (float)(int32_t)v;
    }
    out->count += faults ? 0 : count / 3;
    return !faults;
}

char *cp_scan_market_counts(const cp_market *header, char *text, const char *end, cp_triples *out)
{
    _Alignas(GROUP) char room[GROUP + STRETCH + GROUP], *copy = room + GROUP;
    memset(room, '\n', GROUP);
    for (char *last; !header->pattern && (last = memrchr(text, '\n', CP_MIN(end - text, STRETCH)));
         text = last + 1) {
        const int size = (int)(last + 1 - text);
        memset(mempcpy(copy, text, size), '9', GROUP);
        if (!scan_stretch(header, copy, size, out))
            break;
    }
    return text;
}
