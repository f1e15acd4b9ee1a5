#include "program/filter.h"
#include "stream/merge.h"

static cp_status pool(cp_job *job, void *context)
{
    (void)context;
    cp_block *merged;
    CP_TRY(cp_merge_blocks(job->arena, job->block, job->blocks, &merged));
    cp_note("merged %lld block%s into one of %lld cells", (long long)job->blocks,
            cp_plural(job->blocks), (long long)merged->cells);
    return cp_job_emit(job, merged);
}

int main(int argc, char **argv)
{
    const cp_filter filter = {
        .name = "pool",
        .summary = "merge the batches without correcting them",
        .description =
            "The result is one block in which the cell column batch tells the batches apart. It "
            "has the union of their features; those that some batch did not measure are false in "
            "the feature column measured, and no analysis uses them. Features are matched by id "
            "or, where the batches name them differently and no doubt arises, by id without its "
            "Ensembl version, by name, or by name in any letter case. Ids that are only row "
            "numbers are passed over.\n\n"
            "Batches that were normalised to different targets, or logged in different bases, are "
            "brought to one scale.\n\n"
            "If hvg has run, the genes that are variable in the most batches become the variable "
            "genes. Clusters found within batches move to the column batch_cluster, with labels "
            "like CTRL:3. Embeddings and graphs made within batches are dropped, since stacked "
            "they would pass for one space. unpool is the inverse.",
        .example = "load ctrl/ stim/ | normalize | hvg | pool | pca | umap > uncorrected.cells",
        .merges = true,
        .reads = CP_FRAMES("*"),
        .all_blocks = pool,
    };
    return cp_filter_run(&filter, argc, argv);
}
