#include "load/load.h"
#include "hdf5/watch.h"
#include "program/crash_guard.h"
#include "program/filter.h"
#include "text/bytes.h"

typedef struct {
    cp_load_options load;
    const char *sheet;
    cp_words paired[CP_PAIRED_FILES];
    cp_samples samples;
} settings;

static cp_status list_samples(cp_job *job, void *context)
{
    settings *set = context;
    cp_words paths = job->operands;
    job->operands = (cp_words){0};
    if (set->sheet) {
        for (int k = 0; k < CP_PAIRED_FILES; k++)
            paths.count += set->paired[k].count;
        if (paths.count > 0)
            return cp_misuse("with --sheet, every path comes from the sheet");
        const char *only = set->load.only;
        set->load.only = NULL;
        return cp_read_sheet(job->arena, set->sheet, only, &set->samples);
    }
    if (paths.count == 0 && !cp_stdin_has_data())
        return cp_misuse("name a folder or file of counts, or a sample sheet with --sheet");
    if (paths.count == 0)
        cp_words_add(job->arena, &paths, "-");
    CP_TRY(cp_samples_of_words(job->arena, &paths, &set->paired[CP_PROTEIN_FILE], &set->samples));
    CP_TRY(cp_pair_samples(&set->samples, CP_ATAC_FILE, &set->paired[CP_ATAC_FILE]));
    return cp_pair_samples(&set->samples, CP_HASHTAG_FILE, &set->paired[CP_HASHTAG_FILE]);
}

static cp_status emit(cp_block *block, void *job)
{
    return cp_job_emit(job, block);
}

static cp_status load(cp_job *job, void *context)
{
    const settings *set = context;
    return cp_load(job->arena, &set->samples, &set->load, emit, job);
}

int main(int argc, char **argv)
{
    settings set = {.load.read.min_fragments = 1};
    cp_read_options *read = &set.load.read;
    const cp_option options[] = {
        {"batch", 0, CP_TEXT(&set.load.batch, "COLUMN"),
         "make a batch of each value of this cell column"},
        {"sheet", 0, CP_PATH(&set.sheet, "FILE"), "take the samples from this table"},
        {"sample", 0, CP_PATH(&set.load.only, "NAME"), "load only this sample or batch"},
        {"protein", 0, CP_PATHS(&set.paired[CP_PROTEIN_FILE], "PATH"),
         "antibody counts to pair by barcode, once for each path"},
        {"atac", 0, CP_PATHS(&set.paired[CP_ATAC_FILE], "PATH"),
         "peak counts to pair in the same way, or with --peaks fragments"},
        {"hashtags", 0, CP_PATHS(&set.paired[CP_HASHTAG_FILE], "PATH"),
         "hashtag counts to pair in the same way"},
        {"values", 0, CP_CHOICE(&set.load.values, "auto|counts|given"),
         "whether values are counts, or given on a log scale"},
        {"layer", 0, CP_TEXT(&read->layer, "NAME"),
         "the matrix of an h5ad, h5mu or loom file: X, raw or a layer"},
        {"afresh", 0, CP_FLAG(&set.load.afresh),
         "take a saved result as its batches, without the analysis"},
        {"genome", 0, CP_TEXT(&read->genome, "NAME"), "one of several genomes from Cell Ranger"},
        {"rows", 0, CP_CHOICE(&read->rows, "auto|genes|cells"),
         "what the rows of a text matrix are"},
        {"splicing", 0, CP_CHOICE(&read->splicing, "all|mature"),
         "alevin-fry's counts to sum: mature leaves out the unspliced"},
        {"peaks", 0, CP_PATH(&read->peaks, "BED"), "count ATAC fragments over these regions"},
        {"min-fragments", 0, CP_WHOLE(&read->min_fragments),
         "with --peaks, leave out barcodes with fewer fragments"},
        {0},
    };
    const cp_filter filter = {
        .name = "load",
        .summary = "read count matrices and start a stream",
        .operands = "[[NAME=]PATH...]",
        .description =
            "Reads counts, and makes a batch of each path. It takes Cell Ranger folders and HDF5 "
            "files, tar archives of such folders, h5ad, h5mu, loom, the output of STARsolo, "
            "kallisto-bustools, alevin-fry, Parse, BD Rhapsody, CITE-seq-Count and UMI-tools, and "
            "CSV or TSV tables with genes in rows or in columns. Any text may be gzipped, or come "
            "from a pipe (-). Cell columns, feature columns and embeddings come along.\n\n"
            "A batch is named after its file or folder, or after the nearest parent if that name "
            "is a generic one such as outs. The filtered matrix is taken where there is a choice. "
            "A GEO folder gives a batch for each prefix, and the output of cellranger aggr one for "
            "each library.\n\n"
            "A sample sheet is a CSV or TSV table with a row for each sample and the column "
            "path, and optionally sample, protein_path, atac_path and hashtag_path. Its other "
            "columns become cell columns, with their groups in the order of the rows. Relative "
            "paths start at the sheet's folder, or failing that at the current one.\n\n"
            "An h5ad file that save wrote comes back whole, with its batches, clusters, markers "
            "and correction, if it is the only path and has no NAME.\n\n"
            "Each feature type becomes a modality: rna, protein, peaks, hashtag and so on. Values "
            "that are partly negative, or fractional and all small, are taken as given: they are "
            "on a log scale already, and normalize leaves them alone.",
        .example = "load ctrl/outs stim/outs | qc | normalize > prepared.cells\n"
                   "load --batch donor atlas.h5ad | show\n"
                   "load --sheet samples.csv --sample day2 -o day2.cells\n"
                   "load rna.csv.gz --protein adt.csv.gz | brem -k 7 | show cells\n"
                   "load result.h5ad | plot dotplot -o markers.png",
        .options = options,
        .writes_user_data = true,
        .prepare = list_samples,
        .produce = load,
        .context = &set,
    };
    cp_h5_watcher = (cp_h5_watch){cp_crash_guard, cp_limit_cpu_time};
    return cp_filter_run(&filter, argc, argv);
}
