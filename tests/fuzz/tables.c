/* Tables that describe samples and cells: sample sheets and the tables of annotate. The first
 * byte chooses among them. */
#include "fuzz/harness.h"
#include "load/annotate.h"
#include "load/samples.h"
#include "stream/values.h"

enum { CELLS, FEATURES, EMBEDDING, SHEET, KINDS };

static cp_block *small_block(cp_arena *arena)
{
    static const char *const barcodes[] = {"AAAACCCC-1", "GGGGTTTT-1"}, *const ids[] = {"g1", "g2"};
    const cp_sparse empty = cp_sparse_new(arena, 2, 2, 0);
    cp_block *block = cp_block_new(arena, "a", 2);
    cp_put_sparse(block, "X/rna", &empty)->role = CP_ROLE_COUNTS;
    cp_put_text(block, "obs/barcode", barcodes, 2);
    cp_put_text(block, "obs/type", ids, 2)->user_supplied = true;
    cp_put_doubles(block, "obs/x", (const double[]){1, 2}, 2, 1)->user_supplied = true;
    cp_put_text(block, "var/rna/id", ids, 2);
    cp_put_text(block, "var/rna/name", ids, 2);
    return block;
}

static void annotate(cp_arena *arena, const char *path, int kind)
{
    const cp_annotate_options options = {.features = kind == FEATURES,
                                         .embedding = kind == EMBEDDING ? "given" : NULL};
    cp_annotation *annotation;
    cp_block *block = small_block(arena);
    if (cp_annotation_read(arena, path, &options, &annotation) != CP_OK ||
        cp_annotate(annotation, block) != CP_OK)
        return;
    cp_annotation_finish(annotation);
    if (cp_block_check(block) == CP_OK)
        fuzz_require_sound(block, NULL);
}

void fuzz_one(cp_arena *arena, char *data, size_t size)
{
    if (size-- == 0)
        return;
    const int kind = (unsigned char)*data++ % KINDS;
    cp_samples samples;
    if (kind == SHEET)
        cp_read_sheet(arena, test_file(arena, data, size), NULL, &samples);
    else
        annotate(arena, test_file(arena, data, size), kind);
}
