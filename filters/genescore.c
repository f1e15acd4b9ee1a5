#include "atac/genescore.h"
#include "atac/peak_frames.h"
#include "program/filter.h"

typedef struct {
    const char *path, *modality;
    bool zero_based;
    cp_genescore_options options;
    cp_regions genes;
} state;

static cp_status read_genes(cp_job *job, void *context)
{
    state *self = context;
    if (!self->path)
        return cp_misuse("give --genes with a BED file of genes");
    return cp_read_bed(job->arena, self->path, CP_BED_GENES, &self->genes);
}

static cp_status score_genes(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    const state *self = context;
    const char *modality, **id, **name;
    const cp_rows *counts;
    cp_regions peaks;
    CP_TRY(cp_find_modality(block, self->modality, &modality));
    CP_TRY(cp_get_counts(block, modality, &counts));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &id));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &name));
    CP_TRY(cp_locate_peaks(block->scratch, id, name, counts->cols, self->zero_based, &peaks));

    const cp_gene_weights near =
        cp_weigh_peaks(block->scratch, &peaks, &self->genes, &self->options);
    if (!near.chromosome_shared)
        return cp_no_common_chromosome(self->path, self->genes.item->chromosome,
                                       peaks.item->chromosome);
    if (near.genes->count == 0)
        return cp_fail("%s: no peak lies within %d bases of the start of a gene", block->name,
                       self->options.window);

    cp_frame *scores;
    CP_TRY(cp_put_rows(block, "X/activity", cp_gene_scores(block->scratch, counts, &near.weights),
                       &scores));
    scores->role = CP_ROLE_COUNTS;
    cp_name_features(block, "activity", near.genes, "Gene Activity");
    cp_note("%s: scored %lld gene%s from %lld of %lld peaks", block->name,
            (long long)near.genes->count, cp_plural(near.genes->count), (long long)near.peaks_used,
            (long long)peaks.count);
    return CP_OK;
}

int main(int argc, char **argv)
{
    state self = {.modality = "peaks", .options = CP_GENESCORE_DEFAULTS};
    const cp_option options[] = {
        {"genes", 0, CP_PATH(&self.path, "BED"), "the genes, with names and strands (BED6)"},
        {"window", 0, CP_WHOLE(&self.options.window), "bases on either side of a start site"},
        {"decay", 0, CP_REAL(&self.options.decay, 1, 1e15),
         "bases over which a peak's weight falls by e"},
        CP_PEAK_OPTIONS(&self.modality, &self.zero_based),
        {0},
    };
    const cp_filter filter = {
        .name = "genescore",
        .summary = "turn ATAC peaks into a score for each gene",
        .description =
            "Adds the modality \"activity\", which later stages analyse like RNA counts. A gene's "
            "score is the sum of the counts of the peaks near its transcription start site, each "
            "weighted by exp(-distance / decay) at the peak's centre. Genes with no peak in the "
            "window are left out, and lines of one name are added up.\n"
            "\n"
            "Peaks must have names like chr1:1000-1500. Chromosomes match with or without "
            "\"chr\". Each batch is scored alone, so batches need not share peaks. The peaks stay "
            "in the stream, for \"markers --modality peaks\".",
        .example = "load a/ b/ | qc | genescore --genes hg38.bed | normalize | hvg | pca > "
                   "atac.cells",
        .options = options,
        .reads = CP_FRAMES("X/*", CP_VAR_ID("*"), CP_VAR_NAME("*")),
        .writes = CP_FRAMES("X/activity", "var/activity/*"),
        .prepare = read_genes,
        .each_block_parallel = score_genes,
        .context = &self,
    };
    return cp_filter_run(&filter, argc, argv);
}
