/* The stream reader and the decoding of every frame. Checksums are repaired first, or no mutation
 * would get past them. */
#include "fuzz/harness.h"
#include "stream/cells.h"
#include "stream/reader.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DIGITS = 8 };

static char *find_value(char *line, const char *end, const char *key)
{
    char *at = memmem(line, end - line, key, strlen(key));
    return at && at + strlen(key) + DIGITS <= end ? at + strlen(key) : NULL;
}

static void write_checksum(char *to, const char *bytes, int64_t size)
{
    char digits[DIGITS + 1];
    snprintf(digits, sizeof digits, "%08x", cp_crc(0, bytes, size));
    memcpy(to, digits, DIGITS);
}

static void repair(char *line, const char *stop)
{
    for (char *end; (end = memchr(line, '\n', stop - line));) {
        const char *size = find_value(line, end, "\tbytes=");
        const int64_t claimed = size ? strtoll(size, NULL, 10) : 0;
        const int64_t bytes = CP_MAX(0, CP_MIN(claimed, stop - end - 1));
        char *crc = find_value(line, end, "\tcrc="), *check = find_value(line, end, "\tcheck=");
        if (crc)
            write_checksum(crc, end + 1, bytes);
        if (check)
            write_checksum(check, line, check - strlen("\tcheck=") - line);
        line = end + 1 + bytes;
    }
}

static cp_status ignore(const cp_chunk *chunk, void *context)
{
    (void)chunk;
    (void)context;
    return CP_OK;
}

static void use_as_a_filter_would(cp_block *block)
{
    cp_labels batches;
    cp_dense embedding;
    const char *modality;
    const cp_rows *expression;
    cp_get_batches(block, &batches);
    cp_get_embedding(block, NULL, &embedding);
    if (cp_find_modality(block, NULL, &modality) == CP_OK &&
        cp_get_expression(block, modality, NULL, &expression) == CP_OK)
        cp_rows_scan(expression, ignore, NULL);
}

void fuzz_one(cp_arena *arena, char *data, size_t size)
{
    repair(data, data + size);
    const int file = open(test_file(arena, data, size), O_RDONLY);
    cp_block *common = cp_block_new(arena, NULL, 0), *block;
    cp_reader *reader = cp_reader_new(arena, NULL, common);
    cp_reader_open(reader, file);
    cp_status status;
    while ((status = cp_reader_next(reader, &block)) == CP_OK && block) {
        fuzz_decode(block);
        use_as_a_filter_would(block);
    }
    if (status == CP_OK)
        fuzz_decode(common);
    close(file);
}
