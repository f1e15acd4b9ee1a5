#include "integrate/align.h"
#include "program/filter.h"
#include "select/feature_list.h"

enum { MOST_GENES = 2000 };

typedef struct {
    cp_words genes;
    const char *embedding;
    cp_align_options align;
} settings;

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    s->genes = cp_split_commas(job->arena, &s->genes);
    if (!s->genes.count || s->genes.count > MOST_GENES)
        return cp_misuse("name 1 to %d genes: --genes A,B", MOST_GENES);
    for (int64_t g = 0; g < s->genes.count; g++)
        cp_job_writes(job, "obs/%s_corrected", s->genes.item[g]);
    return CP_OK;
}

/* A column for each gene asked for. */
static cp_status get_genes(const settings *s, cp_block *block, cp_dense *out)
{
    cp_feature_list list = {.block = block, .measured_only = true};
    int64_t *place = CP_RAW(block->scratch, int64_t, s->genes.count);
    float **values;
    for (int64_t g = 0; g < s->genes.count; g++)
        CP_TRY(cp_add_feature(&list, s->genes.item[g], NULL, &place[g]));
    CP_TRY(cp_get_feature_values(&list, &values));
    *out = cp_dense_new(block->scratch, block->cells, s->genes.count);
    for (int64_t i = 0; i < out->rows; i++)
        for (int64_t g = 0; g < out->cols; g++)
            cp_row(out, i)[g] = values[place[g]][i];
    return CP_OK;
}

static cp_status correct_genes(cp_job *job, cp_block *block, void *context)
{
    const settings *s = context;
    bool *matched;
    cp_dense guide, values;
    cp_labels batches;
    CP_TRY(cp_get_flags(block, CP_OBS_MATCHED, &matched));
    CP_TRY(cp_get_embedding(block, s->embedding, &guide));
    CP_TRY(cp_get_batches(block, &batches));
    CP_TRY(get_genes(s, block, &values));

    const cp_dense corrected =
        cp_remove_offsets(block->scratch, &guide, &values, &batches, matched, &s->align,
                          cp_random_seed((uint64_t)job->seed, ""));
    cp_release(values.value);
    const cp_dense genes = cp_dense_transpose(block->scratch, &corrected);
    for (int64_t g = 0; g < genes.rows; g++)
        cp_put_dense(block, CP_NAME(block, "obs/%s_corrected", s->genes.item[g]),
                     &(cp_dense){block->cells, 1, cp_row(&genes, g)});
    cp_note("corrected %lld gene%s in %lld cells of %d batch%s", (long long)genes.rows,
            cp_plural(genes.rows), (long long)block->cells, batches.levels,
            batches.levels == 1 ? "" : "es");
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.align = CP_ALIGN_DEFAULTS};
    s.align.shrinkage = 1;
    const cp_option options[] = {
        {"genes", 0, CP_LIST(&s.genes, "NAMES"),
         "names or ids, split by commas; protein:NAME for a protein"},
        {"embedding", 0, CP_TEXT(&s.embedding, "NAME"),
         "find like cells in this one, not the newest"},
        {"shrinkage", 0, CP_AMOUNT(&s.align.shrinkage), "an offset from this many cells is halved"},
        {0},
    };
    const cp_filter filter = {
        .name = "corrected",
        .summary = "add the expression of chosen genes with the batch effect removed",
        .description =
            "Writes the cell column NAME_corrected for each gene: its normalised value, less its "
            "batch's offset among like cells of matched clusters. A type that only one batch has "
            "keeps its values. The counts stay as they are.\n\n"
            "Use the result for plots and export, never for tests: it can be negative, and a real "
            "difference between conditions is removed with the batch effect. markers and compare "
            "always use uncorrected values.",
        .example = "corrected --genes CD3D,ISG15 result.cells | plot --color ISG15,ISG15_corrected "
                   "-o isg.png",
        .options = options,
        .uses_seed = true,
        .reads = CP_FRAMES(CP_EXPRESSION_FRAMES, CP_OBS_BATCH, CP_OBS_MATCHED, "obsm/*"),
        .prepare = prepare,
        .each_block = correct_genes,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
