#include "stream/store.h"

#include "support/suite.h"

#include <string.h>

enum { BYTES = 9000001, PAYLOADS = 10 };

/* More than is kept in memory. Half is then freed, which must not disturb the rest. */
START_TEST(payloads_past_the_budget_come_back_from_the_file)
{
    unsigned char *bytes = CP_NEW(test_arena, unsigned char, BYTES);
    cp_arena *owner[PAYLOADS];
    cp_payload payload[PAYLOADS];
    for (int p = 0; p < PAYLOADS; p++) {
        owner[p] = cp_arena_new(test_arena);
        memset(bytes, p + 1, BYTES);
        ck_assert_ok(cp_store_reserve(owner[p], BYTES, &payload[p]));
        ck_assert_ok(cp_store_write(&payload[p], 100, bytes, BYTES - 100));
        ck_assert_ok(cp_store_write(&payload[p], 0, bytes, 100));
    }
    ck_assert(payload[0].memory && !payload[PAYLOADS - 2].memory);
    for (int p = 0; p < PAYLOADS; p += 2)
        cp_arena_free(owner[p]);
    for (int p = 1; p < PAYLOADS; p += 2) {
        ck_assert_ok(cp_store_read(&payload[p], bytes));
        ck_assert(bytes[0] == p + 1 && !memcmp(bytes, bytes + 1, BYTES - 1));
    }
    ck_assert_ok(cp_store_reserve(test_arena, BYTES, &payload[0]));
    ck_assert_ptr_nonnull(payload[0].memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, payloads_past_the_budget_come_back_from_the_file);
}
