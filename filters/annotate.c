#include "load/annotate.h"
#include "program/filter.h"

#include <string.h>

typedef struct {
    cp_annotate_options options;
    cp_annotation *annotation;
} settings;

static cp_status read_table(cp_job *job, void *context)
{
    settings *set = context;
    cp_annotate_options options = set->options;
    const char *path = cp_job_take_operand(job);
    if (!path)
        return cp_misuse("name the table to join");
    if (strcmp(path, "-") == 0 && job->operands.count == 0)
        return cp_misuse("the table and the stream cannot both come from standard input");
    if (options.features && options.embedding)
        return cp_misuse("an embedding is of cells; leave out --features");
    options.on = cp_split_commas(job->arena, &options.on);
    options.columns = cp_split_commas(job->arena, &options.columns);
    cp_job_reads(job, "%s/*", options.features ? "var" : "obs");
    if (options.embedding)
        cp_job_reads(job, "obsm/*");
    return cp_annotation_read(job->arena, path, &options, &set->annotation);
}

static cp_status annotate(cp_job *job, cp_block *block, void *context)
{
    (void)job;
    return cp_annotate(((settings *)context)->annotation, block);
}

static cp_status report(cp_job *job, void *context)
{
    (void)job;
    return cp_annotation_finish(((settings *)context)->annotation);
}

int main(int argc, char **argv)
{
    settings set = {0};
    const cp_option options[] = {
        {"on", 0, CP_LIST(&set.options.on, "COLUMN"),
         "join on this column, or on several, instead of the barcode"},
        {"columns", 0, CP_LIST(&set.options.columns, "A,B"),
         "add only these columns, in this order"},
        {"features", 0, CP_FLAG(&set.options.features), "join onto the features, by id or name"},
        {"embedding", 0, CP_TEXT(&set.options.embedding, "NAME"),
         "store the columns of numbers as an embedding"},
        {0},
    };
    const cp_filter filter = {
        .name = "annotate",
        .summary = "join a table onto the cells",
        .operands = "TABLE [FILE.cells...]",
        .description =
            "Adds the columns of a CSV or TSV table to the cells. Rows are matched by the column "
            "barcode, and by batch if the table has that too. An unnamed first column, as R and "
            "pandas write it, serves as the key. With --on, any cell column is the key, so a table "
            "of two columns gives clusters their names.\n\n"
            "A column of numbers becomes numbers, unless that would change a label such as 01. If "
            "the cells have the column already, those with a row get the new value and the others "
            "keep theirs. So the names from a subclustering can go back over their parents'. Rows "
            "that disagree about one key are an error, and so is a table that matches nothing.\n\n"
            "A column that has not changed is left alone, so you can edit the table of show cells "
            "and give it back. What annotate adds is your own: no later stage drops it.",
        .example = "load ctrl/ stim/ | annotate cells.tsv | show cells\n"
                   "annotate --on cluster names.tsv < clustered.cells | pick --where 'type=CD4 T'\n"
                   "show cells t.cells | annotate --columns type - all.cells -o all.cells\n"
                   "annotate --embedding harmony harmony.tsv < joint.cells | snn | leiden",
        .options = options,
        .writes_user_data = true,
        .prepare = read_table,
        .each_block = annotate,
        .finish = report,
        .context = &set,
    };
    return cp_filter_run(&filter, argc, argv);
}
