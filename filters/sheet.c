#include "base/tsv.h"
#include "load/samples.h"
#include "program/filter.h"
#include "text/paths.h"

#include <math.h>

typedef struct {
    const char *path;
    bool names;
} settings;

static cp_status take_sheet(cp_job *job, void *context)
{
    settings *set = context;
    set->path = cp_job_take_operand(job);
    return set->path && !job->operands.count ? CP_OK : cp_misuse("name one sample sheet");
}

static void print_next(FILE *out, const char *text)
{
    fputc('\t', out);
    cp_tsv_field(out, text);
}

static void print_value(FILE *out, const cp_column *column, int32_t row)
{
    if (column->text)
        print_next(out, column->text[row]);
    else if (column->flag)
        print_next(out, column->flag[row] ? "true" : "false");
    else if (isnan(column->number[row]))
        print_next(out, "NA");
    else
        fprintf(out, "\t%.15g", column->number[row]);
}

static cp_status print_samples(cp_job *job, void *context)
{
    const settings *set = context;
    cp_samples samples;
    CP_TRY(cp_read_sheet(job->arena, set->path, NULL, &samples));
    const cp_columns *columns = &samples.columns;
    bool shown[CP_PAIRED_FILES] = {[CP_PROTEIN_FILE] = true};
    for (int64_t i = 0; i < samples.count; i++)
        for (int k = 0; k < CP_PAIRED_FILES; k++)
            shown[k] |= samples.item[i].paired[k] != NULL;
    if (!set->names) {
        fputs("sample\tpath", job->text);
        for (int k = 0; k < CP_PAIRED_FILES; k++)
            if (shown[k])
                print_next(job->text, cp_pairings[k].column);
        for (int64_t c = 0; c < columns->count; c++)
            print_next(job->text, columns->item[c].name);
        fputc('\n', job->text);
    }
    for (int64_t i = 0; i < samples.count; i++) {
        const cp_sample *sample = &samples.item[i];
        const char *name = sample->name ? sample->name : cp_sample_name(job->arena, sample->path);
        if (set->names) {
            fputs(name, job->text);
        } else {
            cp_tsv_field(job->text, name);
            print_next(job->text, sample->path);
            for (int k = 0; k < CP_PAIRED_FILES; k++)
                if (shown[k])
                    print_next(job->text, sample->paired[k] ? sample->paired[k] : "");
            for (int64_t c = 0; c < columns->count; c++)
                print_value(job->text, &columns->item[c], sample->row);
        }
        fputc('\n', job->text);
    }
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings set = {0};
    const cp_option options[] = {
        {"names", 0, CP_FLAG(&set.names), "print only the samples' names, one a line"},
        {0},
    };
    const cp_filter filter = {
        .name = "sheet",
        .summary = "check a sample sheet, and print it as load reads it",
        .operands = "SHEET",
        .description =
            "Prints TSV with the columns sample, path and protein_path, then atac_path and "
            "hashtag_path if they are in use, then the sheet's others. "
            "Paths are given from the current folder, and one that leads nowhere is an error. A "
            "workflow can so list its jobs without parsing the sheet itself.",
        .example = "sheet samples.csv\n"
                   "sheet --names samples.csv | parallel load --sheet samples.csv --sample {} "
                   "-o {}.cells",
        .options = options,
        .product = CP_WRITES_TEXT,
        .prepare = take_sheet,
        .produce = print_samples,
        .context = &set,
    };
    return cp_filter_run(&filter, argc, argv);
}
