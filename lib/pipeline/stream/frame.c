#include "stream/frame.h"

#include <libdeflate.h>
#include <string.h>

cp_frame *cp_frame_new(cp_arena *arena, const char *name, cp_kind kind, int64_t rows, int64_t cols)
{
    cp_frame *frame = CP_NEW(arena, cp_frame, 1);
    *frame = (cp_frame){
        .name = cp_format(arena, "%s", name), .kind = kind, .rows = rows, .cols = cols, .role = ""};
    return frame;
}

static cp_words copy_words(cp_arena *arena, const cp_words *words)
{
    cp_words copy = {0};
    for (int64_t i = 0; i < words->count; i++)
        cp_words_add(arena, &copy, cp_format(arena, "%s", words->item[i]));
    return copy;
}

bool cp_frame_set_categories(cp_arena *arena, cp_frame *frame, const cp_categories *categories)
{
    const cp_categories given = *categories;
    int64_t room = 1 << 19; /* half of the longest line */
    frame->categories = (cp_categories){0};
    for (int64_t i = 0; i < given.names.count; i++) {
        room -= (int64_t)sizeof "\tcategory=";
        for (const char *at = given.names.item[i]; *at; at++, room--)
            if ((unsigned char)*at < ' ')
                return false;
    }
    if (room >= 0)
        frame->categories = (cp_categories){copy_words(arena, &given.names), given.ordered};
    return room >= 0;
}

void cp_frame_inherit(cp_arena *arena, cp_frame *frame, const cp_frame *model)
{
    frame->role = cp_format(arena, "%s", model->role);
    frame->by = model->by ? cp_format(arena, "%s", model->by) : NULL;
    frame->user_supplied = model->user_supplied;
    frame->origin = model->origin;
    frame->from = copy_words(arena, &model->from);
    cp_frame_set_categories(arena, frame, &model->categories);
}

cp_frame *cp_frame_share(cp_arena *arena, const cp_frame *frame)
{
    cp_frame *copy = cp_frame_new(arena, frame->name, frame->kind, frame->rows, frame->cols);
    cp_frame_inherit(arena, copy, frame);
    copy->unread = frame->unread;
    for (int64_t p = 0; p < frame->pieces; p++)
        cp_frame_append(arena, copy, &frame->piece[p]);
    return copy;
}

void cp_frame_append(cp_arena *arena, cp_frame *frame, const cp_piece *piece)
{
    if (!frame->pieces)
        frame->type = piece->type;
    frame->piece =
        cp_reserve(arena, frame->piece, &frame->piece_capacity, frame->pieces + 1, sizeof *piece);
    frame->piece[frame->pieces] = *piece;
    frame->piece[frame->pieces].first = cp_frame_filled(frame);
    frame->pieces++;
}

int64_t cp_frame_filled(const cp_frame *frame)
{
    if (!frame->pieces)
        return 0;
    return frame->piece[frame->pieces - 1].first + frame->piece[frame->pieces - 1].count;
}

cp_piece cp_piece_store(cp_arena *arena, cp_piece piece, const void *bytes, int64_t size)
{
    piece.crc = cp_crc(0, bytes, size);
    if (cp_store_reserve(arena, size, &piece.payload) != CP_OK ||
        cp_store_write(&piece.payload, 0, bytes, size) != CP_OK)
        piece.payload.file = -1;
    return piece;
}

cp_axis cp_frame_axis(const cp_frame *frame)
{
    if (cp_starts_with(frame->name, "X/") || cp_starts_with(frame->name, "obs/") ||
        cp_starts_with(frame->name, "obsm/") || cp_starts_with(frame->name, "obsp/") ||
        cp_starts_with(frame->name, "layers/"))
        return CP_CELL_AXIS;
    if (cp_starts_with(frame->name, "var/") || cp_starts_with(frame->name, "varm/"))
        return CP_FEATURE_AXIS;
    return CP_NO_AXIS;
}

const char *cp_frame_modality(cp_arena *arena, const cp_frame *frame)
{
    if (cp_frame_axis(frame) != CP_FEATURE_AXIS && !cp_starts_with(frame->name, "X/") &&
        !cp_starts_with(frame->name, "layers/"))
        return "";
    const char *rest = strchr(frame->name, '/') + 1;
    return cp_format(arena, "%.*s", (int)strcspn(rest, "/"), rest);
}

bool cp_frame_has_role(const cp_frame *frame, const char *role)
{
    return !strcmp(frame->role, role);
}

uint32_t cp_frame_digest(const cp_frame *frame)
{
    uint32_t digest = cp_crc(0, &frame->rows, sizeof frame->rows);
    for (int64_t p = 0; p < frame->pieces; p++)
        digest = cp_crc(digest, &frame->piece[p].crc, sizeof frame->piece[p].crc);
    return digest;
}

cp_status cp_piece_bytes(const cp_frame *frame, const cp_piece *piece, cp_arena *arena,
                         unsigned char **buffer, int64_t *capacity, const unsigned char **out)
{
    if (frame->unread)
        return cp_fail("internal error: frame %s is used but not declared", frame->name);
    *out = piece->payload.memory;
    if (!*out) {
        *out = *buffer = cp_reserve(arena, *buffer, capacity, piece->payload.bytes, 1);
        CP_TRY(cp_store_read(&piece->payload, *buffer));
    }
    if (cp_crc(0, *out, piece->payload.bytes) != piece->crc)
        return cp_fail("the stream is damaged: frame %s fails its checksum", frame->name);
    return CP_OK;
}

cp_status cp_frame_verify(const cp_frame *frame)
{
    cp_arena *scratch = cp_arena_new(NULL);
    unsigned char *buffer = NULL;
    const unsigned char *bytes;
    int64_t capacity = 0;
    cp_status status = CP_OK;
    for (int64_t p = 0; status == CP_OK && p < frame->pieces; p++)
        status = cp_piece_bytes(frame, &frame->piece[p], scratch, &buffer, &capacity, &bytes);
    cp_arena_free(scratch);
    return status;
}

static const struct {
    const char *name;
    int size;
} types[] = {
    [CP_BOOL] = {"bool", 1}, [CP_U8] = {"u8", 1},
    [CP_U16] = {"u16", 2},   [CP_U32] = {"u32", 4},
    [CP_I32] = {"i32", 4},   [CP_F32] = {"f32", 4},
    [CP_F64] = {"f64", 8},   [CP_UTF8] = {"utf8", sizeof(const char *)},
};

int cp_type_size(cp_type type)
{
    return types[type].size;
}

const char *cp_type_name(cp_type type)
{
    return types[type].name;
}

cp_type cp_narrowest_type(int64_t least, int64_t most)
{
    if (least < 0)
        return CP_I32;
    return most <= UINT8_MAX ? CP_U8 : most <= UINT16_MAX ? CP_U16 : CP_U32;
}

const char *cp_kind_name(cp_kind kind)
{
    return kind == CP_DENSE ? "dense" : kind == CP_SPARSE ? "sparse" : "strings";
}

uint32_t cp_crc(uint32_t crc, const void *bytes, int64_t size)
{
    return size ? libdeflate_crc32(crc, bytes, (size_t)size) : crc;
}
