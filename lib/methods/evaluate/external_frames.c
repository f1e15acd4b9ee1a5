#include "evaluate/external_frames.h"

#include "load/columns.h"
#include "load/samples.h"
#include "text/paths.h"

#include <string.h>

cp_status cp_read_external_embeddings(cp_arena *arena, const cp_words *words,
                                      cp_external_embeddings *out)
{
    cp_samples files;
    CP_TRY(cp_samples_of_words(arena, words, &(cp_words){0}, &files));
    *out = (cp_external_embeddings){.table = CP_NEW(arena, cp_annotation *, files.count)};
    for (int64_t i = 0; i < files.count; i++) {
        const cp_sample *file = &files.item[i];
        const char *name = file->name ? file->name : cp_sample_name(arena, file->path);
        name = cp_starts_with(name, "X_") ? name : cp_format(arena, "X_%s", name);
        name = cp_embedding_frame(arena, &(cp_embedding){.name = name}) + strlen("obsm/");
        if (cp_words_find(&out->names, name) >= 0)
            return cp_misuse("two tables are called %s: name them as NAME=FILE", name);
        cp_words_add(arena, &out->names, name);
        CP_TRY(cp_annotation_read(arena, file->path, &(cp_annotate_options){.embedding = name},
                                  &out->table[i]));
    }
    return CP_OK;
}

static cp_frame *frame_of(const cp_block *block, const char *name)
{
    return cp_block_find(block, CP_NAME(block, "obsm/%s", name));
}

cp_status cp_attach_external_embeddings(const cp_external_embeddings *external, cp_block *block)
{
    for (int64_t i = 0; i < external->names.count; i++) {
        if (frame_of(block, external->names.item[i]))
            return cp_fail("the stream already has an embedding %s: name the table as NAME=FILE",
                           external->names.item[i]);
        CP_TRY(cp_annotate(external->table[i], block));
        CP_TRY(cp_annotation_finish(external->table[i]));
    }
    return CP_OK;
}

void cp_detach_external_embeddings(const cp_external_embeddings *external, cp_block *block)
{
    for (int64_t i = 0; i < external->names.count; i++)
        cp_block_remove(block, frame_of(block, external->names.item[i]));
}
