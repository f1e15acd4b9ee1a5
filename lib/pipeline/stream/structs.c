#include "stream/structs.h"

#include <string.h>

static void *gather(cp_arena *arena, const cp_field *field, const char *rows, int64_t count,
                    size_t size)
{
    char *column = cp_alloc(arena, count, size);
    for (int64_t i = 0; i < count; i++)
        memcpy(column + i * size, rows + i * field->stride + field->offset, size);
    return column;
}

void cp_put_structs(cp_block *block, const char *table, const cp_field *fields, const void *rows,
                    int64_t count)
{
    for (const cp_field *field = fields; field->name; field++) {
        cp_arena *scratch = cp_arena_new(block->scratch);
        const char *name = CP_NAME(block, "%s/%s", table, field->name);
        if (field->type == CP_F64) {
            cp_put_doubles(block, name, gather(scratch, field, rows, count, sizeof(double)), count,
                           1);
        } else if (field->type == CP_I32) {
            cp_put_ints(block, name, gather(scratch, field, rows, count, sizeof(int32_t)), count,
                        1);
        } else {
            const char **text = gather(scratch, field, rows, count, sizeof *text);
            for (int64_t i = 0; i < count; i++)
                text[i] = text[i] ? text[i] : "";
            cp_put_text(block, name, text, count);
        }
        cp_arena_free(scratch);
    }
}
