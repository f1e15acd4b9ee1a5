#include "text/deflate_numbers.h"
#include "base/random.h"
#include "support/suite.h"
#include "text/deflate.h"

#include <stdbool.h>
#include <string.h>
#include <zlib.h>

/* Phrases of every length, with matches of every length. With `plain`, the first ones show nothing
 * of the characters and lengths that come later. */
static cp_phrases draw_phrases(int count, bool plain, size_t *size)
{
    cp_random random = cp_random_seed((uint64_t)count, "phrases");
    char *text = CP_NEW(test_arena, char, count *CP_LONGEST_PHRASE + CP_PHRASE_PADDING);
    uint8_t *length = CP_NEW(test_arena, uint8_t, count);
    *size = 0;
    for (int p = 0; p < count; *size += length[p++]) {
        const bool dull = plain && p < count / 2;
        length[p] = (uint8_t)(dull ? 9 : 1 + cp_random_below(&random, CP_LONGEST_PHRASE));
        const int same = p > 0 ? (int)cp_random_below(&random, 20) : 0;
        for (int i = 0; i < length[p]; i++)
            text[*size + i] = i < same
                                  ? text[*size + i - length[p - 1]]
                                  : "0123456789 \n+-.e"[cp_random_below(&random, dull ? 2 : 16)];
    }
    return (cp_phrases){text, length, count};
}

START_TEST(zlib_gives_back_the_text)
{
    static const int counts[] = {0, 1, 2, 50, 9000};
    size_t size;
    const cp_phrases phrases = draw_phrases(counts[_i / 2], _i % 2, &size);
    unsigned char *packed = CP_RAW(test_arena, unsigned char, cp_deflate_room(size));
    unsigned char *back = CP_RAW(test_arena, unsigned char, size + 1);
    z_stream stream = {.next_in = packed, .next_out = back, .avail_out = (uInt)size + 1};
    stream.avail_in = (uInt)cp_gzip_phrases(phrases, packed);
    ck_assert_int_eq(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
    do {
        const unsigned char *member = stream.next_in;
        inflateReset(&stream);
        ck_assert_int_eq(inflate(&stream, Z_FINISH), Z_STREAM_END);
        ck_assert_int_eq(member[16] + 256 * member[17] + 1, stream.next_in - member);
    } while (stream.avail_in > 0);
    inflateEnd(&stream);
    ck_assert_ptr_eq(stream.next_out, back + size);
    ck_assert(memcmp(back, phrases.text, size) == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, zlib_gives_back_the_text, 0, 10);
}
