#include "base/output.h"
#include "export/folder.h"
#include "export/folder_check.h"
#include "export/h5ad.h"
#include "hdf5/watch.h"
#include "program/crash_guard.h"
#include "program/filter.h"
#include "stream/merge.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { BY_NAME, H5AD, FOLDER };

typedef struct {
    const char *path;
    int format;
    bool compress, force;
} settings;

static bool named_like(const char *path, const char *pattern)
{
    return fnmatch(pattern, path, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    s->path = job->output ? job->output : cp_job_take_operand(job);
    if (!s->path || !*s->path || strcmp(s->path, "-") == 0)
        return cp_misuse("name the output, as in: save result.h5ad, or: save folder/");
    struct stat about;
    const bool exists = stat(s->path, &about) == 0;
    if (s->format == BY_NAME) {
        if (named_like(s->path,
                       "*.@(cells|h5|hdf5|h5mu|h5seurat|loom|zarr|rds|csv|tsv|txt|mtx|gz)"))
            return cp_misuse("cannot save as %s: name a .h5ad file or a folder/", s->path);
        const bool device = exists && !S_ISDIR(about.st_mode) && !S_ISREG(about.st_mode);
        s->format = device || named_like(s->path, "*.h5ad") ? H5AD : FOLDER;
    }
    if (s->format == FOLDER)
        return exists && !S_ISDIR(about.st_mode) ? cp_fail("%s is not a folder", s->path)
                                                 : cp_check_folder(job->arena, s->path, s->force);
    if (exists && S_ISFIFO(about.st_mode))
        return cp_fail("%s is a pipe, and HDF5 can be written only to a file", s->path);
    if (exists && S_ISREG(about.st_mode) && about.st_size > 0 && !s->force &&
        !cp_is_own_h5ad(job->arena, s->path))
        return cp_fail("%s exists, and save did not write it: choose another name, or give --force "
                       "to replace it",
                       s->path);
    return CP_OK;
}

static cp_status save(cp_job *job, void *context)
{
    const settings *s = context;
    cp_block *block;
    cp_export_view view;
    CP_TRY(cp_merge_blocks(job->arena, job->block, job->blocks, &block));
    CP_TRY(cp_view_of(job->arena, block, job->common, &view));
    view.came_pooled = job->blocks == 1 && block->pooled;
    if (s->format == H5AD) {
        const char *actual;
        CP_TRY(cp_output_path(s->path, &actual));
        CP_TRY(cp_write_h5ad(&view, s->path, actual, s->compress));
    } else {
        CP_TRY(cp_write_folder(&view, s->path, s->force));
    }
    cp_note("%" PRId64 " cell%s and %" PRId64 " feature%s in %s", block->cells,
            cp_plural(block->cells), view.features, cp_plural(view.features), s->path);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {0};
    const cp_option options[] = {
        {"format", 0, CP_CHOICE(&s.format, "auto|h5ad|10x"),
         "what to write; auto goes by the name"},
        {"compress", 0, CP_FLAG(&s.compress), "gzip the matrices inside an h5ad file"},
        {"force", 0, CP_FLAG(&s.force), "replace a file or counts that save did not write"},
        {0},
    };
    const cp_filter filter = {
        .name = "save",
        .summary = "write an h5ad file for scanpy, or a 10x folder for Seurat",
        .operands = "OUTPUT [FILE.cells...]",
        .description =
            "An OUTPUT that ends in .h5ad becomes an AnnData file for scanpy: normalised values in "
            "X, counts in layers/counts, and the cell and feature columns, embeddings, graphs, "
            "markers and other tables. load reads such a file back whole.\n\n"
            "Any other OUTPUT becomes a Cell Ranger folder of counts, with TSV tables beside the "
            "matrix. The R function in examples/read_seurat.R makes a Seurat object of it.\n\n"
            "Genes, proteins and other modalities stand side by side, told apart by their feature "
            "type. Several batches are merged, and a cell is then named BATCH_BARCODE; "
            "embeddings and graphs made within each batch are left out.\n\n"
            "OUTPUT appears whole or not at all, and may also be given with -o. An earlier result "
            "of save is replaced. Any other file, one that scanpy has rewritten included, is "
            "replaced only with --force.",
        .example = "snn < joint.cells | leiden | umap | markers | save result.h5ad\n"
                   "save for-seurat/ clustered.cells",
        .options = options,
        .product = CP_WRITES_FILES,
        .reads = CP_FRAMES("*"),
        .prepare = prepare,
        .all_blocks = save,
        .context = &s,
    };
    cp_h5_watcher = (cp_h5_watch){cp_crash_guard, cp_limit_cpu_time};
    return cp_filter_run(&filter, argc, argv);
}
