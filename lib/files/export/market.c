#include "export/market.h"

#include "base/log.h"
#include "base/number.h"
#include "text/deflate.h"
#include "text/disk.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stb/stb_sprintf.h>
#include <string.h>

enum { SMALL_NUMBERS = 1 << 16, LONGEST_LINE = 2 * 12 + CP_NUMBER_SIZE };

typedef struct {
    void *bytes;
    size_t size; /* 0 if the text was too long */
} member;

static cp_status write_member(member packed, const char *path, FILE *out)
{
    if (packed.size == 0 || fwrite(packed.bytes, 1, packed.size, out) != packed.size)
        return cp_fail("%s: %s", path, strerror(packed.size ? errno : EFBIG));
    cp_release(packed.bytes);
    return CP_OK;
}

static member pack(cp_arena *arena, cp_deflate_form form, const char *text, size_t size)
{
    const size_t room = cp_deflate_room(size);
    char *bytes = CP_RAW(arena, char, (int64_t)room);
    return (member){bytes, cp_deflate(form, text, size, bytes, room)};
}

cp_status cp_write_gzip(cp_arena *arena, const char *text, size_t size, const char *path, FILE *out)
{
    return write_member(pack(arena, CP_GZIP, text, size), path, out);
}

CP_INLINE bool is_whole(float value)
{
    return (value == truncf(value)) & (fabsf(value) < 0x1p31f);
}

CP_VECTORISED static void count_fractions(const cp_chunk *chunk, const void *context, double *sum)
{
    (void)context;
    const float *value = chunk->x.value;
    int32_t fractions = 0;
    for (int64_t i = 0, end = chunk->x.start[chunk->x.rows]; i < end; i++)
        fractions += !is_whole(value[i]);
    *sum += fractions;
}

static cp_status write_header(cp_arena *arena, const cp_export_matrix *matrix, const char *path,
                              FILE *out)
{
    const cp_rows *values = matrix->values;
    double fractions = 0;
    if (matrix->floats)
        CP_TRY(cp_rows_sum(values, count_fractions, NULL, &fractions, 1));
    const char *header = cp_format(arena,
                                   "%%%%MatrixMarket matrix coordinate %s general\n%" PRId64
                                   " %" PRId64 " %" PRId64 "\n",
                                   fractions > 0 ? "real" : "integer", values->cols, values->rows,
                                   matrix->before[values->chunks]);
    return cp_write_gzip(arena, header, strlen(header), path, out);
}

/* Printing is most of the work, so small numbers are looked up. */
typedef struct {
    char digits[7];
    unsigned char length;
} numeral;

static const numeral *small_numerals(cp_arena *arena)
{
    numeral *table = CP_NEW(arena, numeral, SMALL_NUMBERS);
    for (int i = 0; i < SMALL_NUMBERS; i++)
        table[i].length = (unsigned char)snprintf(table[i].digits, sizeof table[i].digits, "%d", i);
    return table;
}

/* Returns the end of the digits. It may write a few bytes past it. */
CP_INLINE char *print_whole(const numeral *table, char *to, int64_t number)
{
    if ((uint64_t)number < SMALL_NUMBERS) {
        memcpy(to, &table[number], sizeof *table);
        return to + table[number].length;
    }
    if (number < 0 || number / 10 >= SMALL_NUMBERS)
        return to + stbsp_sprintf(to, "%d", (int)number);
    memcpy(to, &table[number / 10], sizeof *table);
    to += table[number / 10].length;
    *to = (char)('0' + number % 10);
    return to + 1;
}

/* Returns the end of the text. The arrays are held apart from the chunk, or each byte of text
 * might change them. */
CP_VECTORISED static char *print_row(const numeral *table, const int32_t *index, const float *value,
                                     int64_t count, int64_t number, char *end)
{
    char cell[16] = "";
    const int length = snprintf(cell, sizeof cell, " %d ", (int)number);
    for (int64_t i = 0; i < count; i++) {
        end = print_whole(table, end, index[i] + 1);
        memcpy(end, cell, sizeof cell);
        end += length;
        end = is_whole(value[i]) ? print_whole(table, end, (int64_t)value[i])
                                 : end + stbsp_sprintf(end, "%.9g", value[i]);
        *end++ = '\n';
    }
    return end;
}

static member pack_chunk(cp_arena *arena, const numeral *table, const cp_chunk *chunk)
{
    const cp_sparse *x = &chunk->x;
    char *text = CP_RAW(arena, char, x->start[x->rows] * LONGEST_LINE), *end = text;
    for (int64_t row = 0; row < x->rows; row++)
        end = print_row(table, x->index + x->start[row], x->value + x->start[row],
                        x->start[row + 1] - x->start[row], chunk->first + row + 1, end);
    const member packed = pack(arena, CP_GZIP_LINES, text, (size_t)(end - text));
    cp_release(text);
    return packed;
}

/* A view whose chunks carry their own text, compressed, so that any thread may make it. */
typedef struct {
    const cp_rows *source;
    const numeral *table;
    cp_arena *arena;
    member *packed; /* for each chunk */
    int64_t written;
    const char *path;
    FILE *out;
    cp_growing_file disk;
} packer;

static cp_status read_and_pack(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const packer *p = self->state;
    CP_TRY(p->source->read(p->source, number, chunk));
    p->packed[number] = pack_chunk(p->arena, p->table, chunk);
    return CP_OK;
}

static cp_status write_next(const cp_chunk *chunk, void *context)
{
    packer *p = context;
    cp_progress("writing", chunk->first + chunk->x.rows, p->source->rows);
    cp_file_grew(&p->disk, ftello(p->out));
    return write_member(p->packed[p->written++], p->path, p->out);
}

cp_status cp_write_market(cp_arena *arena, const cp_export_matrix *matrix, const char *path,
                          FILE *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    const cp_rows *values = matrix->values;
    CP_TRY(write_header(scratch, matrix, path, out));
    packer p = {.source = values,
                .table = small_numerals(scratch),
                .arena = scratch,
                .packed = CP_NEW(scratch, member, values->chunks),
                .path = path,
                .out = out,
                .disk.descriptor = fileno(out)};
    const cp_rows packing = {values->rows, values->cols, values->chunks, read_and_pack, &p};
    CP_TRY(cp_rows_scan(&packing, write_next, &p));
    cp_arena_free(scratch);
    if (fflush(out) != 0 || !cp_file_stopped_growing(&p.disk))
        return cp_fail("%s: %s", path, strerror(errno));
    return CP_OK;
}
