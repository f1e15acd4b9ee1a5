#include "text/lines.h"
#include "support/files.h"
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

static cp_lines *open_bytes(const char *bytes, size_t size)
{
    cp_lines *lines;
    ck_assert_ok(cp_lines_open(test_arena, test_file(test_arena, bytes, size), &lines));
    return lines;
}

START_TEST(every_ending_and_a_byte_order_mark)
{
    const char text[] = "\xef\xbb\xbf"
                        "one\r\ntwo\rthree\n\nlast";
    const char *const wanted[] = {"one", "two", "three", "", "last", NULL};
    cp_lines *lines = open_bytes(text, sizeof text - 1);
    for (int i = 0; i < CP_LENGTH(wanted); i++) {
        const char *ahead;
        char *line;
        ck_assert_ok(cp_lines_peek(lines, &ahead));
        ck_assert_ok(cp_lines_next(lines, &line));
        ck_assert_pstr_eq(ahead, wanted[i]);
        ck_assert_pstr_eq(line, wanted[i]);
    }
    ck_assert_int_eq(cp_lines_number(lines), 5);
}

enum { LINES = 200000 };

/* Each line is its own number. They come in gzip members of 100 lines, with the extra field of
 * bgzip, so that headers and CRLF pairs fall across every kind of boundary. Of each `period`
 * members, one does not state its size there. */
static char *numbered_members(int period, size_t *size)
{
    enum { ROOM = 1 << 22, MEMBERS = LINES / 100 };
    char *out = CP_RAW(test_arena, char, ROOM);
    z_stream zip = {.next_out = (Bytef *)out, .avail_out = ROOM};
    gz_header header = {.extra = (Bytef *)"BC\2\0\0", .extra_len = 6};
    deflateInit2(&zip, 1, Z_DEFLATED, 31, 1, Z_DEFAULT_STRATEGY);
    for (int m = 0; m <= MEMBERS; m++) { /* bgzip closes a file with an empty member */
        char text[1000];
        Bytef *member = zip.next_out;
        deflateReset(&zip);
        deflateSetHeader(&zip, &header);
        zip.next_in = (Bytef *)text;
        for (int line = 1; m < MEMBERS && line <= 100; line++)
            zip.avail_in += sprintf(text + zip.avail_in, "%d\r\n", 100 * m + line);
        deflate(&zip, Z_FINISH);
        const uint16_t stated = m % period ? zip.next_out - member - 1 : 0;
        memcpy(member + 16, &stated, sizeof stated);
    }
    *size = ROOM - zip.avail_out;
    deflateEnd(&zip);
    return out;
}

static const int periods[] = {1, 7, LINES};

static void check_numbers(cp_line_run *run, const void *context)
{
    (void)context;
    char *at = run->text;
    bool right = true;
    for (int64_t i = 0; i < run->count; i++)
        right &= strtol(at, &at, 10) == run->first + i && *at++ == '\n';
    run->result = right && at == run->text + run->size ? run : NULL;
}

static cp_status count_in_order(cp_line_run *run, void *context)
{
    int64_t *seen = context;
    if (!run->result || run->first != *seen + 1)
        return cp_fail("a run is out of order");
    *seen += run->count;
    return CP_OK;
}

START_TEST(runs_come_whole_and_in_order)
{
    size_t size;
    const char *bytes = numbered_members(periods[_i], &size);
    int64_t seen = 0;
    ck_assert_ok(cp_lines_each(open_bytes(bytes, size), check_numbers, count_in_order, &seen));
    ck_assert_int_eq(seen, LINES);
}

START_TEST(cut_or_damaged_gzip_fails)
{
    size_t size;
    char *bytes = numbered_members(periods[_i], &size);
    int64_t seen = 0;
    ck_assert(cp_lines_each(open_bytes(bytes, size - 3), check_numbers, count_in_order, &seen));
    ck_assert_ptr_nonnull(strstr(cp_error(), "cut off"));
    seen = 0;
    ck_assert(cp_lines_each(open_bytes(bytes, size - 28), check_numbers, count_in_order, &seen));
    ck_assert_ptr_nonnull(strstr(cp_error(), "closing block"));
    for (size_t back = 6; back < 40; back += 28) { /* in the last two checksums */
        bytes[size - back] ^= 1;
        seen = 0;
        ck_assert(cp_lines_each(open_bytes(bytes, size), check_numbers, count_in_order, &seen));
        ck_assert_ptr_nonnull(strstr(cp_error(), "damaged"));
        bytes[size - back] ^= 1;
    }
}

START_TEST(only_utf8_is_text)
{
    char *line;
    ck_assert(cp_is_utf8("caf\xc3\xa9 \xf0\x9f\x8e\xa8"));
    ck_assert(!cp_is_utf8("caf\xe9"));
    ck_assert(!cp_is_utf8("\xc0\xaf"));
    ck_assert(cp_lines_next(open_bytes("\xff\xfe"
                                       "a\0",
                                       4),
                            &line));
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_ending_and_a_byte_order_mark);
    tcase_add_loop_test(tests, runs_come_whole_and_in_order, 0, CP_LENGTH(periods));
    tcase_add_loop_test(tests, cut_or_damaged_gzip_fails, 0, CP_LENGTH(periods));
    tcase_add_test(tests, only_utf8_is_text);
}
