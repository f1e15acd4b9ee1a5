/* What a reader of count files hands to `load`.
 *
 * A reader says what the file holds, in the file's own order, and checks only what is particular
 * to its format. The loader does the rest: it splits cells into batches and features into
 * modalities, makes names distinct, checks barcodes, indices and values, tidies rows, and tells
 * counts from log values. A reader's errors start with the path of the file at fault. */
#ifndef CP_FORMATS_DATASET_H
#define CP_FORMATS_DATASET_H

#include "base/names.h"
#include "base/status.h"
#include "linalg/matrix.h"
#include "stream/values.h"

/* Feature types, as Cell Ranger spells them. Others are allowed. */
#define CP_GENES "Gene Expression"
#define CP_ANTIBODIES "Antibody Capture"
#define CP_HASHTAGS "Multiplexing Capture"
#define CP_PEAKS "Peaks"
#define CP_UNMAPPED "Unmapped"

typedef enum { CP_ROWS_BY_NAMES, CP_ROWS_ARE_GENES, CP_ROWS_ARE_CELLS } cp_orientation;
enum { CP_WITH_UNSPLICED, CP_WITHOUT_UNSPLICED };

/* How much of an h5ad file is wanted beside its matrix, columns and embeddings. */
typedef enum {
    CP_NO_EXTRAS,
    CP_EXTRAS_OF_PARTS, /* what holds for some of its cells too: not the graphs */
    CP_ALL_EXTRAS,
} cp_extras;

/* The options of `load` that readers obey. Text is NULL when not given. */
typedef struct {
    const char *genome; /* --genome: one of several in a Cell Ranger output */
    const char *layer;  /* --layer: "X", "raw" or the name of a layer */
    const char *peaks;  /* --peaks: the BED file over which fragments are counted */
    int min_fragments;  /* --min-fragments: barcodes with fewer are left out */
    int rows;           /* --rows: a cp_orientation, for dense tables */
    int splicing;       /* --splicing: which of alevin-fry's counts are summed */
    cp_extras extras;
    const char *member; /* one data set of an h5mu file that holds several */
    cp_words barcodes;  /* of the file that this one is paired with, if any */
} cp_read_options;

/* A value for each cell or feature. Exactly one of the three arrays is set. */
typedef struct {
    const char *name;
    const char **text; /* "" where missing */
    double *number;    /* NaN where missing */
    bool *flag;
    cp_categories categories; /* of text that has an order of its own */
} cp_column;

/* Start from {0}. */
typedef struct {
    cp_column *item;
    int64_t count, capacity;
} cp_columns;

typedef struct {
    const char *name; /* as in the file: "X_pca", "umap", "spatial" */
    cp_dense values;  /* a row for each cell */
} cp_embedding;

/* Takes the next cells' rows. rows->start[0] need not be 0. Entries may be unsorted, repeated,
 * zero or out of range; the receiver may rewrite all three arrays, and keeps none of them. Calls
 * must come in order and one at a time, from any thread. */
typedef cp_status (*cp_row_sink)(cp_sparse *rows, void *context);

/* Gives a sink every chunk of the matrix. */
cp_status cp_hand_over_rows(const cp_rows *matrix, cp_row_sink sink, void *context);

typedef struct cp_dataset cp_dataset;
struct cp_dataset {
    const char *path;
    const char *source; /* for the summary line: "Cell Ranger HDF5", "h5ad, layers/counts" */
    int64_t cells, features;
    const char **barcode;
    const char **id;
    const char **name;  /* NULL if the ids serve as names */
    const char **type;  /* NULL if every feature is a gene */
    bool detected_only; /* a feature that is not listed was counted as zero */
    cp_columns cell_columns, feature_columns;
    cp_words libraries; /* the names of those that `cellranger aggr` joined, if known */
    cp_embedding *embedding;
    int64_t embeddings, embedding_capacity;
    cp_embedding *loading; /* each with a row for each feature */
    int64_t loadings;
    cp_block *extras;      /* graphs and uns, as the frames that they become; or NULL */
    const cp_block *saved; /* what `save` recorded of the block that it wrote (saved.h); or NULL */
    cp_words left_out;     /* what else the file holds */

    /* The matrix, cells in rows: either whole, with the freedom given to a sink's rows ... */
    cp_sparse matrix;
    /* ... or, if this is set, through one call that hands every row to `sink`, a few megabytes
     * at a time, and stops at the sink's first failure, whose status it returns. */
    cp_status (*scan)(const cp_dataset *self, cp_row_sink sink, void *context);
    void *state;
    /* Then the scan may give the sink NULL, to take back all its rows and start again. Nothing is
     * certain until it has ended. */
    bool may_restart;

    /* More about the same cells, joined by barcode: another modality of an h5mu file, proteins
     * kept beside the genes. Cells that some part with features lacks are left out, with a
     * warning. A part with no features brings only columns and embeddings, and is never first.
     * Where two parts have a cell column or an embedding of one name, the earlier wins. */
    cp_dataset *next;
    const char *layer;    /* if set, the part is further counts of the first one's features */
    bool optional;        /* cells that this part lacks get zeros instead */
    const char *modality; /* if set, the part's other features are passed over */
};

/* The form of every reader. All that it makes, open files too, lives in `arena`. */
typedef cp_status cp_format_reader(cp_arena *arena, const char *path,
                                   const cp_read_options *options, cp_dataset *out);

/* These keep the pointers that they are given. */
void cp_columns_add(cp_arena *arena, cp_columns *columns, cp_column column);
void cp_dataset_add_embedding(cp_arena *arena, cp_dataset *dataset, cp_embedding embedding);
/* The first column of that name, or NULL. */
const cp_column *cp_columns_find(const cp_columns *columns, const char *name);
/* Removes the column called `name` and gives it as text. NULL if there is none. */
const char **cp_columns_take(cp_arena *arena, cp_columns *columns, const char *name, int64_t rows);
/* Appends an empty part. */
cp_dataset *cp_dataset_add_part(cp_arena *arena, cp_dataset *first);
/* Puts the column as the frame of that name, with its categories if they fit. */
cp_frame *cp_put_column(cp_block *block, const char *frame, const cp_column *column, int64_t count);
/* False for the sorted order that pandas and R give when nobody states one. */
bool cp_is_chosen_order(const cp_categories *categories);
/* A list of `count` copies of `text`. */
const char **cp_repeat_text(cp_arena *arena, const char *text, int64_t count);
/* Any column as text. */
const char **cp_column_text(cp_arena *arena, const cp_column *column, int64_t count);
/* NULL unless every text is "true" or "false", in any letter case. */
bool *cp_text_as_flags(cp_arena *arena, const char *const *text, int64_t count);

/* Refuses sizes past the limits. Call it before allocating by what a header claims. */
cp_status cp_check_shape(const char *path, int64_t cells, int64_t features);

#endif
