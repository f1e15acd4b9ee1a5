/* A frame: one named array, kept as the encoded pieces in which it travels. */
#ifndef CP_STREAM_FRAME_H
#define CP_STREAM_FRAME_H

#include "base/names.h"
#include "stream/store.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "payloads are copied as they are");

typedef enum { CP_DENSE, CP_SPARSE, CP_STRINGS } cp_kind;
/* Ordered so that each unsigned type holds the one before it. */
typedef enum { CP_BOOL, CP_U8, CP_U16, CP_U32, CP_I32, CP_F32, CP_F64, CP_UTF8 } cp_type;
typedef enum { CP_CELL_AXIS, CP_FEATURE_AXIS, CP_NO_AXIS } cp_axis;

/* What a frame's values mean. Most frames have no role, which is "". */
#define CP_ROLE_COUNTS "counts"       /* X: raw counts, possibly fractional */
#define CP_ROLE_GIVEN "given"         /* X: already on a log scale; used as it is */
#define CP_ROLE_SCORES "scores"       /* X: signed scores such as k-mer z; used as they are */
#define CP_ROLE_EMBEDDING "embedding" /* obsm: a space for analysis */
#define CP_ROLE_LAYOUT "layout"       /* obsm: a space for display, such as UMAP */
#define CP_ROLE_CLUSTERS "clusters"   /* obs: a clustering */
#define CP_ROLE_MODEL "model"         /* uns: still true when cells are removed */
#define CP_ROLE_LOG1P "log1p"         /* obs/size_MOD: a count x stands for ln(1 + x / size) */
#define CP_ROLE_CLR "clr"             /* obs/size_MOD: for ln(1 + x) - size */
#define CP_ROLE_DETECTED "detected"   /* var/MOD/id: a feature that is not listed counted 0 */

/* The role of such a frame gives its form there. With none it is an array. */
#define CP_ROLE_SCALAR "scalar"
#define CP_ROLE_COLUMN                                                                             \
    "column"                  /* of the data frame that is its parent; "_index" names the rows     \
                               */
#define CP_ROLE_FIELD "field" /* of the array of records that is its parent */

/* The order of a text column's values, as in an R factor or a pandas categorical. With no names it
 * is the natural one. Some names may be unused, and values that are not named come last. */
typedef struct {
    cp_words names;
    bool ordered; /* the values form a scale, such as time, which starts at the first */
} cp_categories;

/* A run of whole rows. */
typedef struct {
    int64_t first, count;
    cp_type type;  /* of the values; pieces of a sparse frame may differ */
    cp_type index; /* of the column numbers, if sparse */
    uint32_t crc;
    cp_payload payload;
} cp_piece;

typedef struct {
    const char *name;
    cp_kind kind;
    cp_type type; /* of the first piece */
    int64_t rows, cols;
    const char *role;
    const char *by;     /* the program that made it; NULL until the driver signs it */
    bool user_supplied; /* the user's own: loaded or annotated, and so never dropped as stale */
    cp_words from;      /* the frames that it was made from */
    uint32_t origin;    /* shared by the parts of one result, however it is split; 0 until signed */
    cp_categories categories;
    cp_piece *piece;
    int64_t pieces, piece_capacity;
    bool unread; /* the filter did not ask for its data */
    bool sent;   /* already passed on to the output */
    bool used;   /* read by this program, and so a source of what the program makes */
} cp_frame;

cp_frame *cp_frame_new(cp_arena *arena, const char *name, cp_kind kind, int64_t rows, int64_t cols);
/* A frame with the same header and data. The payloads are shared, so `frame` must outlive it. */
cp_frame *cp_frame_share(cp_arena *arena, const cp_frame *frame);
/* Gives `frame` the role, categories, maker, origin and sources of `model`. */
void cp_frame_inherit(cp_arena *arena, cp_frame *frame, const cp_frame *model);
/* Copies the categories, which are distinct and not empty. They travel in a header line, so if they
 * are too many or hold a control character, it sets none and returns false. */
bool cp_frame_set_categories(cp_arena *arena, cp_frame *frame, const cp_categories *categories);
/* The piece's rows follow those so far. */
void cp_frame_append(cp_arena *arena, cp_frame *frame, const cp_piece *piece);
/* `piece`, whose count and types are set, with a copy of its encoded bytes. Any thread may call
 * it. */
cp_piece cp_piece_store(cp_arena *arena, cp_piece piece, const void *bytes, int64_t size);
/* The number of rows in the pieces so far. */
int64_t cp_frame_filled(const cp_frame *frame);

cp_axis cp_frame_axis(const cp_frame *frame);
/* The modality of a matrix or of a frame on the feature axis, else "". */
const char *cp_frame_modality(cp_arena *arena, const cp_frame *frame);
bool cp_frame_has_role(const cp_frame *frame, const char *role);
/* A digest of the frame's contents. */
uint32_t cp_frame_digest(const cp_frame *frame);

/* A piece's bytes, checked against its checksum. *buffer grows in `arena` if they must be read. */
cp_status cp_piece_bytes(const cp_frame *frame, const cp_piece *piece, cp_arena *arena,
                         unsigned char **buffer, int64_t *capacity, const unsigned char **out);

/* Checks every piece against its checksum. */
cp_status cp_frame_verify(const cp_frame *frame);

int cp_type_size(cp_type type);
const char *cp_type_name(cp_type type);
/* For whole numbers of at most 32 bits. */
cp_type cp_narrowest_type(int64_t least, int64_t most);
const char *cp_kind_name(cp_kind kind);
uint32_t cp_crc(uint32_t crc, const void *bytes, int64_t size);

#endif
