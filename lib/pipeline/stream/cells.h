/* What filters ask of a block in the terms of the analysis: batches, expression, embeddings. */
#ifndef CP_STREAM_CELLS_H
#define CP_STREAM_CELLS_H

#include "stream/values.h"

/* Each cell's batch, in order of first appearance. Reads "obs/batch" if the block is pooled. */
cp_status cp_get_batches(cp_block *block, cp_labels *out);
/* The cell column that a user named, as groups. "batch" always exists. */
cp_status cp_get_groups(cp_block *block, const char *column, cp_labels *out);

/* The name of the frame that a user means by `wanted` ("pca" or "X_pca"), or with NULL that of
 * the newest embedding made for analysis. */
cp_status cp_find_embedding(const cp_block *block, const char *wanted, const char **name);
/* That embedding's values. Missing ones are refused. */
cp_status cp_get_embedding(cp_block *block, const char *wanted, cp_dense *out);

/* The modality to analyse: `wanted` if not NULL, else the one that `hvg` ranked last, else the
 * first present of kmers, activity, rna, peaks and protein, else any other but unmapped, and
 * hashtag last. */
cp_status cp_find_modality(const cp_block *block, const char *wanted, const char **modality);

/* Raw counts. Log values are refused. */
cp_status cp_get_counts(cp_block *block, const char *modality, const cp_rows **out);
/* True if cp_get_expression would succeed. */
bool cp_is_normalized(const cp_block *block, const char *modality);
/* Normalised values: the matrix under its transform. `keep` flags the features wanted, or is
 * NULL for all. Under CLR every entry is present, zeros too. */
cp_status cp_get_expression(cp_block *block, const char *modality, const bool *keep,
                            const cp_rows **out);
/* Each cell's size factor under the transform log1p; otherwise NULL. */
cp_status cp_get_sizes(cp_block *block, const char *modality, const float **out);
/* Flags the features that every batch in the block measured. Analysis uses no others. */
cp_status cp_get_measured(cp_block *block, const char *modality, bool **out);

/* The frames that the functions above may read. */
#define CP_EXPRESSION_FRAMES "X/*", CP_OBS_SIZE("*"), "var/*"

#endif
