/* Other tools' embeddings, read from tables. They stay in a block only while it is judged, so
 * that later stages do not take one for the newest embedding. */
#ifndef CP_EVALUATE_VISITORS_H
#define CP_EVALUATE_VISITORS_H

#include "load/annotate.h"

typedef struct {
    cp_words names; /* under "obsm/" */
    cp_annotation **table;
} cp_visitors;

/* Each word is NAME=FILE, or a file, which is then named after itself. */
cp_status cp_read_visitors(cp_arena *arena, const cp_words *words, cp_visitors *out);
/* A name that the block already has is an error. */
cp_status cp_admit_visitors(const cp_visitors *visitors, cp_block *block);
void cp_dismiss_visitors(const cp_visitors *visitors, cp_block *block);

#endif
