/* A file's features, sorted into modalities by their type. */
#ifndef CP_LOAD_MODALITY_H
#define CP_LOAD_MODALITY_H

#include "formats/dataset.h"
#include "stream/block.h"

enum { CP_MAX_MODALITIES = 64 };

typedef struct {
    const char *name;  /* "rna", "protein", "peaks", or a lower-case form of the type */
    const char *frame; /* of its matrix: "X/NAME", or for a layer "layers/NAME/LAYER" */
    const cp_dataset *data;
    int64_t count;
    int32_t *feature; /* the file's number for each of the modality's features */
    int32_t *place;   /* the inverse, with -1 for those of other modalities */
    const char **id, **symbol, **type;
} cp_modality;

typedef struct {
    cp_modality item[CP_MAX_MODALITIES];
    int count;
} cp_modalities;

const char *cp_modality_of(cp_arena *arena, const char *type);

/* Appends the modalities of one part of a dataset. A repeated id or name gains "-1", "-2" and so
 * on, passing over any that is in use. */
cp_status cp_add_modalities(cp_arena *arena, const cp_dataset *data, cp_modalities *all);
/* Puts the ids, names, types, feature columns and loadings. */
void cp_put_features(cp_block *block, const cp_modality *modality);

#endif
