/* Batches, embeddings and modalities. The rest of cells.h is in expression.c. */
#include "stream/cells.h"

#include <math.h>
#include <string.h>

cp_status cp_get_batches(cp_block *block, cp_labels *out)
{
    cp_arena *arena = block->scratch;
    if (!block->pooled) {
        *out = (cp_labels){block->cells, 1, CP_NEW(arena, int32_t, block->cells),
                           CP_COPY(arena, const char *, &block->name, 1),
                           CP_COPY(arena, int64_t, &block->cells, 1)};
        return CP_OK;
    }
    const char **text;
    CP_TRY(cp_get_text(block, CP_OBS_BATCH, &text));
    *out = cp_labels_from_text(arena, text, block->cells, CP_FIRST_SEEN);
    for (int64_t i = 0; i < block->cells; i++)
        if (out->code[i] < 0)
            return cp_fail("the stream is damaged: a cell has no batch");
    return CP_OK;
}

cp_status cp_get_groups(cp_block *block, const char *column, cp_labels *out)
{
    if (!strcmp(column, "batch") && !cp_get_categories(block, column).ordered)
        return cp_get_batches(block, out);
    return cp_get_labels(block, CP_NAME(block, "obs/%s", column), out);
}

cp_status cp_find_embedding(const cp_block *block, const char *wanted, const char **name)
{
    cp_frame *frame = wanted ? cp_block_find(block, CP_NAME(block, "obsm/%s", wanted))
                             : cp_block_newest(block, "obsm/*", CP_ROLE_EMBEDDING);
    if (!frame && !wanted)
        return cp_fail("no embedding in %s: run pca first", cp_block_title(block));
    if (!frame) {
        const char *full =
            CP_NAME(block, "obsm/%s%s", cp_starts_with(wanted, "X_") ? "" : "X_", wanted);
        const cp_words present = cp_block_list(block, "obsm/");
        if (cp_block_need(block, full, &frame) != CP_OK)
            return cp_fail("%s; the embeddings are: %s", cp_error(),
                           present.count ? cp_words_summary(block->scratch, &present, 20) : "none");
    }
    *name = frame->name;
    return CP_OK;
}

cp_status cp_get_embedding(cp_block *block, const char *wanted, cp_dense *out)
{
    const char *name;
    CP_TRY(cp_find_embedding(block, wanted, &name));
    CP_TRY(cp_get_dense(block, name, out));
    /* The bound keeps squared distances finite. */
    int faults = 0;
    for (int64_t i = 0; i < out->rows * out->cols; i++)
        faults |= !(fabsf(out->value[i]) < 1e15f);
    if (faults)
        return cp_fail("embedding %s of %s has missing or absurdly large values",
                       name + strlen("obsm/"), cp_block_title(block));
    return CP_OK;
}

cp_status cp_find_modality(const cp_block *block, const char *wanted, const char **modality)
{
    static const char *const preferred[] = {"kmers", "activity", "rna", "peaks", "protein"};
    const cp_words present = cp_block_list(block, "X/");
    const cp_frame *ranks = cp_block_newest(block, CP_VAR_VARIABLE("*"), NULL);
    int64_t found = -1;
    if (wanted || ranks)
        found = cp_words_find(&present, wanted ? wanted : cp_frame_modality(block->scratch, ranks));
    for (int i = 0; !wanted && found < 0 && i < CP_LENGTH(preferred); i++)
        found = cp_words_find(&present, preferred[i]);
    for (int64_t i = 0; !wanted && found < 0 && i < present.count; i++)
        if (strcmp(present.item[i], "unmapped") != 0 && strcmp(present.item[i], "hashtag") != 0)
            found = i;
    if (!wanted && found < 0)
        found = cp_words_find(&present, "hashtag");
    if (found >= 0) {
        *modality = present.item[found];
        return CP_OK;
    }
    if (!wanted || !present.count)
        return cp_fail("no expression matrix in %s", cp_block_title(block));
    return cp_fail("no modality \"%s\" in %s; there are: %s", wanted, cp_block_title(block),
                   cp_words_summary(block->scratch, &present, 20));
}
