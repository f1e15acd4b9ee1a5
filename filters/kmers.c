#include "atac/kmers.h"
#include "atac/chromvar_frames.h"
#include "atac/peak_frames.h"
#include "program/filter.h"

static cp_status check_options(cp_job *job, void *context)
{
    (void)job;
    const cp_chromvar_options *options = context;
    return options->genome ? CP_OK : cp_misuse("give --genome with a FASTA file");
}

static cp_status score_kmers(cp_job *job, void *context)
{
    CP_TRY(cp_add_kmer_scores(job->arena, job->block, job->blocks, context,
                              cp_random_seed(job->seed, "backgrounds")));
    for (int64_t b = 0; b < job->blocks; b++)
        CP_TRY(cp_job_emit(job, job->block[b]));
    return CP_OK;
}

int main(int argc, char **argv)
{
    cp_chromvar_options set = CP_CHROMVAR_DEFAULTS;
    const cp_option options[] = {
        {"genome", 0, CP_PATH(&set.genome, "FASTA"), "the genome, plain or gzipped"},
        {"length", 'k', CP_INT(&set.k, 1, CP_MAX_KMER), "bases in a k-mer"},
        {"width", 0, CP_COUNT(&set.width), "first resize the peaks to N bases about their centres"},
        {"values", 0, CP_CHOICE(&set.values, "z|deviations"), "what to write"},
        {"backgrounds", 0, CP_INT(&set.background.draws, 2, 1000),
         "draw N background sets, as chromVAR does, in place of their exact mean and variance"},
        {"bins", 0, CP_INT(&set.background.bins, 2, 200), "bins of GC content and of total count"},
        {"bandwidth", 0, CP_REAL(&set.background.bandwidth, 1e-6, 1e6),
         "how unlike a background peak may be, in standard deviations"},
        CP_PEAK_OPTIONS(&set.modality, &set.zero_based),
        {0},
    };
    const cp_filter filter = {
        .name = "kmers",
        .summary = "turn ATAC peaks into chromVAR scores of k-mers",
        .description =
            "Adds the modality \"kmers\": for each cell and k-mer, how much more open the peaks "
            "that hold the k-mer are than background peaks of like GC content and total count. A "
            "k-mer and its reverse complement are one feature. Later stages use all the scores "
            "as they are. Where a cell would be expected to have less than one count, the score "
            "is 0.\n"
            "\n"
            "The feature column \"z_deviation\" is chromVAR's variability: the standard deviation "
            "of z over the cells, which is about 1 for a k-mer that plays no part. \"p\" and "
            "\"p_adjusted\" test it.\n"
            "\n"
            "The batches are scored together but stay apart, and must have the same peaks, with "
            "names like chr1:1000-1500. Empty peaks are left out, and so is the weaker of two "
            "that overlap. Chromosomes match with or without \"chr\".",
        .example = "load a/ b/ | qc | kmers --genome hg38.fa.gz | normalize | hvg | pca > "
                   "atac.cells",
        .options = options,
        .paper = "--backgrounds 50",
        .uses_seed = true,
        .reads = CP_FRAMES("*"),
        .writes = CP_FRAMES("X/kmers", "var/kmers/*"),
        .prepare = check_options,
        .all_blocks = score_kmers,
        .context = &set,
    };
    return cp_filter_run(&filter, argc, argv);
}
