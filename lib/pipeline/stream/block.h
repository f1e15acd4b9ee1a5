/* A block of the stream: the named frames of one batch, or of several after a merge.
 *
 * The first part of a frame's name is its place in AnnData, and fixes its axis:
 *     X/MOD             the matrix of a modality      obs/COLUMN        a value for each cell
 *     var/MOD/COLUMN    a value for each feature      obsm/NAME         a row for each cell
 *     varm/MOD/NAME     a row for each feature        obsp/NAME         a graph of the cells
 *     uns/TABLE/COLUMN  a column of a table           uns/NAME          anything else
 *     layers/MOD/NAME   a further matrix of a modality
 * stream/schema.h lists the names in use. A pattern may hold * as a wildcard. */
#ifndef CP_STREAM_BLOCK_H
#define CP_STREAM_BLOCK_H

#include "base/names.h"
#include "base/status.h"
#include "stream/frame.h"
#include "stream/schema.h"

typedef struct {
    const char *name; /* NULL for the frames that stand outside any block */
    int64_t cells;
    bool pooled;      /* made by a merge; "obs/batch" then gives each cell's batch */
    cp_frame **frame; /* oldest first; a frame follows those that it was made from */
    int64_t frames, frame_capacity;
    cp_words dropped;    /* names of the frames removed so far */
    cp_words stale;      /* those of them that went only because a source did */
    cp_frame **received; /* for the driver: the frames as they came in */
    int64_t received_frames, received_cells;
    cp_arena *arena;   /* lives as long as the block */
    cp_arena *scratch; /* holds what the cp_get_ functions decode */
} cp_block;

/* A complete block needs "obs/barcode", and "var/MOD/id" and "var/MOD/name" for each matrix. */
cp_block *cp_block_new(cp_arena *parent, const char *name, int64_t cells);
void cp_block_free(cp_block *block);
/* Frees block->scratch, and so all that was decoded from the block. */
void cp_block_forget(cp_block *block);

bool cp_name_matches(const char *pattern, const char *name);
bool cp_name_matches_any(const cp_words *patterns, const char *name);
/* For batches and frames: not empty, not too long, and free of control characters. */
bool cp_is_valid_name(const char *name);
bool cp_made_from_any(const cp_frame *frame, const cp_words *names);

/* NULL if absent. Frames that the filter does not read are listed too, without their data. */
cp_frame *cp_block_find(const cp_block *block, const char *name);
/* As cp_block_find, but absence is an error that names the stage to add. */
cp_status cp_block_need(const cp_block *block, const char *name, cp_frame **out);
/* The newest frame that matches `pattern` and, unless it is NULL, has `role`. */
cp_frame *cp_block_newest(const cp_block *block, const char *pattern, const char *role);
/* What follows `prefix` in the name of each frame that has it, oldest first: "obs/" gives the
 * cell columns, "X/" the modalities. */
cp_words cp_block_list(const cp_block *block, const char *prefix);
/* The same for the frames, other than size factors, from which frame `name` was made. */
cp_words cp_block_sources(const cp_block *block, const char *name, const char *prefix);

/* If the frame of this name is the user's own, renames it to end in _input, and says so. */
void cp_block_make_way(cp_block *block, const char *name);
/* Appends a frame. One of the same name is dropped first. */
void cp_block_add(cp_block *block, cp_frame *frame);
/* Puts a frame in the place of the one of its name, as the same thing in another shape. */
void cp_block_replace(cp_block *block, cp_frame *frame);
/* Removes one frame. What was made from it stays, and gains its sources. */
void cp_block_remove(cp_block *block, const cp_frame *frame);
/* Removes the frames that match, and all that were made from them. */
void cp_block_drop(cp_block *block, const char *pattern);
/* The same for one name, which may hold a *. */
void cp_block_drop_named(cp_block *block, const char *name);

/* For messages: 'batch "ctrl"', or 'the merged batches'. */
const char *cp_block_title(const cp_block *block);

/* Checks that the frames fit the block and each other. */
cp_status cp_block_check(const cp_block *block);

/* "obs/" + column, and so on; the result lives in block->scratch. */
#define CP_NAME(block, ...) cp_format((block)->scratch, __VA_ARGS__)

#endif
