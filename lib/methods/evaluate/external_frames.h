/* Other tools' embeddings, read from tables. They stay in a block only while it is judged, so
 * that later stages do not take one for the newest embedding. */
#ifndef CP_EVALUATE_EXTERNAL_FRAMES_H
#define CP_EVALUATE_EXTERNAL_FRAMES_H

#include "load/annotate.h"

typedef struct {
    cp_words names; /* under "obsm/" */
    cp_annotation **table;
} cp_external_embeddings;

/* Each word is NAME=FILE, or a file, which is then named after itself. */
cp_status cp_read_external_embeddings(cp_arena *arena, const cp_words *words,
                                      cp_external_embeddings *out);
/* A name that the block already has is an error. */
cp_status cp_attach_external_embeddings(const cp_external_embeddings *external, cp_block *block);
void cp_detach_external_embeddings(const cp_external_embeddings *external, cp_block *block);

#endif
