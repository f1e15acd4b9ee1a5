/* Each member (RFC 1952) has one block with its own Huffman codes (RFC 1951). A phrase becomes a
 * match of its beginning with that of the phrase before, and then literals. */
#include "text/deflate_numbers.h"

#include "text/decimal.h"

#include <isa-l/crc.h>
#include <string.h>

enum {
    SHORTEST_MATCH = 3,
    LONGEST_MATCH = 16,
    END_OF_BLOCK = 256,
    SYMBOLS = 268,         /* literals, the end, and the lengths up to LONGEST_MATCH */
    DISTANCE_SYMBOLS = 12, /* up to CP_LONGEST_PHRASE */
    LITERAL_BITS = 7,      /* at most, so that eight fit in a word with the bits left over */
    OTHER_BITS = 10,       /* so that no match takes more room than its text */
    FULL_MEMBER = 65000,   /* bytes of text: with a phrase more, and the codes, they fit in 64 KB */
    SAMPLE = 2048,         /* phrases from which the codes are made */
    LOW_BITS = 0x1f,       /* tell the characters apart; all five set stand for none */
};

static const char alphabet[] = "0123456789 \n+-.e";

/* Bits in the order of writing, the first of them lowest. */
typedef struct {
    uint32_t bits, size;
} bit_string;

CP_INLINE bit_string joined(bit_string a, bit_string b)
{
    return (bit_string){a.bits | b.bits << a.size, a.size + b.size};
}

typedef struct {
    unsigned char *next;
    uint64_t bits, size; /* fewer than eight between calls */
} bit_writer;

CP_INLINE void put(bit_writer *to, uint64_t bits, uint64_t size)
{
    to->bits |= bits << to->size;
    to->size += size;
    const uint64_t word = htole64(to->bits);
    memcpy(to->next, &word, sizeof word);
    to->next += to->size / 8;
    to->bits >>= to->size & 56;
    to->size %= 8;
}

/* A Huffman code is written from its highest bit. */
static bit_string huffman_code(uint32_t number, uint32_t size)
{
    bit_string code = {0, size};
    for (uint32_t bit = 0; bit < size; bit++)
        code.bits |= (number >> bit & 1) << (size - 1 - bit);
    return code;
}

/* Each symbol comes with its largest size, or 0 if it is never used. The code that gains most for
 * the room that it takes is shortened, until none is left. The codes then follow from their sizes.
 */
static void make_codes(const int64_t *uses, bit_string *code, int symbols)
{
    int64_t room = 1 << OTHER_BITS;
    for (int s = 0; s < symbols; s++)
        room -= code[s].size ? 1 << (OTHER_BITS - code[s].size) : 0;
    while (room > 0) {
        int best = 0;
        int64_t most = -1;
        for (int s = 0; s < symbols; s++) {
            if (code[s].size > 1 && 1 << (OTHER_BITS - code[s].size) <= room &&
                uses[s] << code[s].size > most) {
                most = uses[s] << code[s].size;
                best = s;
            }
        }
        room -= 1 << (OTHER_BITS - code[best].size--);
    }
    for (uint32_t size = 1, next = 0; size <= OTHER_BITS; size++, next *= 2)
        for (int s = 0; s < symbols; s++)
            if (code[s].size == size)
                code[s] = huffman_code(next++, size);
}

/* Lengths and distances are a symbol and some extra bits. The first 2 << shift values have none,
 * and each further bit serves 1 << shift symbols. */
static int split_value(uint32_t value, int shift, bit_string *extra)
{
    uint32_t size = 0;
    while (value >> size >= 2U << shift)
        size++;
    *extra = (bit_string){value & ((1U << size) - 1), size};
    return (int)((size << shift) + (value >> size));
}

static int length_symbol(int length, bit_string *extra)
{
    return END_OF_BLOCK + 1 + split_value(length - SHORTEST_MATCH, 2, extra);
}

static int distance_symbol(int distance, bit_string *extra)
{
    return split_value(distance - 1, 1, extra);
}

/* The length of the phrase's match, or 0. The first phrase has the distance 0. */
CP_INLINE int match_of(const char *phrase, int length, int distance)
{
    const uint64_t low = cp_word_at(phrase) ^ cp_word_at(phrase - distance);
    const uint64_t high = cp_word_at(phrase + 8) ^ cp_word_at(phrase + 8 - distance);
    const uint64_t top = (uint64_t)1 << 63;
    const int same =
        __builtin_ctzll(low | top) / 8 + (-(low == 0) & (1 + __builtin_ctzll(high | top) / 8));
    const int match = CP_MIN(same, length);
    return match >= SHORTEST_MATCH && distance > 0 ? match : 0;
}

typedef struct {
    bit_string symbol[SYMBOLS], distance[DISTANCE_SYMBOLS];
    /* For speed: whole matches by distance and length, and pairs of literals by their low bits. */
    bit_string match[CP_LONGEST_PHRASE + 1][LONGEST_MATCH + 1];
    bit_string pair[(LOW_BITS + 1) << 8];
} codebook;

static void choose_codes(const cp_phrases *phrases, codebook *book)
{
    int64_t uses[SYMBOLS] = {0}, distance_uses[DISTANCE_SYMBOLS] = {0};
    const char *phrase = phrases->text;
    bit_string extra;
    for (int p = 0, distance = 0; p < CP_MIN(phrases->count, SAMPLE); p++, phrase += distance) {
        const int match = match_of(phrase, phrases->length[p], distance);
        if (match > 0) {
            uses[length_symbol(match, &extra)]++;
            distance_uses[distance_symbol(distance, &extra)]++;
        }
        distance = phrases->length[p];
        for (int i = match; i < distance; i++)
            uses[(unsigned char)phrase[i]]++;
    }
    for (const char *c = alphabet; *c; c++)
        book->symbol[(unsigned char)*c].size = LITERAL_BITS;
    for (int s = END_OF_BLOCK; s < SYMBOLS; s++)
        book->symbol[s].size = OTHER_BITS;
    for (int s = 0; s < DISTANCE_SYMBOLS; s++)
        book->distance[s].size = OTHER_BITS;
    make_codes(uses, book->symbol, SYMBOLS);
    make_codes(distance_uses, book->distance, DISTANCE_SYMBOLS);
}

static void tabulate(codebook *book)
{
    for (int distance = 1; distance <= CP_LONGEST_PHRASE; distance++) {
        bit_string extra;
        const bit_string code = book->distance[distance_symbol(distance, &extra)];
        const bit_string back = joined(code, extra);
        for (int length = SHORTEST_MATCH; length <= LONGEST_MATCH; length++) {
            const bit_string first = book->symbol[length_symbol(length, &extra)];
            book->match[distance][length] = joined(joined(first, extra), back);
        }
    }
    for (const char *a = alphabet; *a; a++) {
        const bit_string first = book->symbol[(unsigned char)*a];
        book->pair[LOW_BITS << 8 | (*a & LOW_BITS)] = first;
        for (const char *b = alphabet; *b; b++)
            book->pair[(*b & LOW_BITS) << 8 | (*a & LOW_BITS)] =
                joined(first, book->symbol[(unsigned char)*b]);
    }
}

/* The block starts with the size of every code. These are Huffman coded too: here with four bits
 * for each size from 0 to 15, and without the three symbols for runs, which are listed first. */
static void put_code_sizes(bit_writer *to, const codebook *book)
{
    const int last_block = 1, own_codes = 2, kinds = 19;
    put(to, last_block | own_codes << 1, 3);
    put(to, SYMBOLS - 257, 5);
    put(to, DISTANCE_SYMBOLS - 1, 5);
    put(to, kinds - 4, 4);
    for (int k = 0; k < kinds; k++)
        put(to, k < 3 ? 0 : 4, 3);
    for (int s = 0; s < SYMBOLS + DISTANCE_SYMBOLS; s++) {
        const bit_string *code = s < SYMBOLS ? &book->symbol[s] : &book->distance[s - SYMBOLS];
        put(to, huffman_code(code->size, 4).bits, 4);
    }
}

/* Up to eight characters of the next `count`, which may be 0. */
CP_INLINE void put_literals(bit_writer *to, const codebook *book, const char *text, int count)
{
    const int half = 4 * CP_MIN(count, 8); /* no single shift can empty a word */
    const uint64_t word = (cp_word_at(text) | UINT64_MAX << half << half) & CP_EACH_BYTE(LOW_BITS);
    const bit_string low = joined(book->pair[word & 0xffff], book->pair[word >> 16 & 0xffff]);
    const bit_string high = joined(book->pair[word >> 32 & 0xffff], book->pair[word >> 48]);
    put(to, low.bits | (uint64_t)high.bits << low.size, low.size + high.size);
}

/* Takes phrases from the front until a member is full. */
CP_VECTORISED static void put_phrases(bit_writer *writer, const codebook *book, cp_phrases *left)
{
    bit_writer to = *writer;
    const char *text = left->text;
    const uint8_t *next = left->length, *end = next + left->count;
    int at = 0;
    for (int distance = 0; next < end && at < FULL_MEMBER; at += distance) {
        const int length = *next++;
        int done = match_of(text + at, length, distance);
        put(&to, book->match[distance][done].bits, book->match[distance][done].size);
        do
            put_literals(&to, book, text + at + done, length - done);
        while ((done += 8) < length);
        distance = length;
    }
    *writer = to;
    *left = (cp_phrases){text + at, next, end - next};
}

/* Returns the end of the member. Its header ends in its size, less one. */
static unsigned char *put_member(unsigned char *out, const codebook *book, cp_phrases *left)
{
    static const char header[] = "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0"
                                 "BC\x02\0";
    unsigned char *stated = mempcpy(out, header, sizeof header - 1);
    const char *text = left->text;
    bit_writer to = {.next = stated + 2};
    put_code_sizes(&to, book);
    put_phrases(&to, book, left);
    put(&to, book->symbol[END_OF_BLOCK].bits, book->symbol[END_OF_BLOCK].size);
    put(&to, 0, -to.size % 8);
    put(&to, crc32_gzip_refl(0, (const unsigned char *)text, left->text - text), 32);
    put(&to, left->text - text, 32);
    const uint16_t size = htole16((uint16_t)(to.next - out - 1));
    memcpy(stated, &size, sizeof size);
    return to.next;
}

size_t cp_gzip_phrases(cp_phrases phrases, unsigned char *out)
{
    codebook *book = CP_NEW(NULL, codebook, 1);
    choose_codes(&phrases, book);
    tabulate(book);
    unsigned char *end = put_member(out, book, &phrases);
    while (phrases.count > 0)
        end = put_member(end, book, &phrases);
    cp_release(book);
    return end - out;
}
