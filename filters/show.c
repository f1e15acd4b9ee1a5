#include "show/show.h"
#include "program/filter.h"
#include "stream/record.h"

#include <string.h>
#include <sys/stat.h>

#define CELL_KEYS CP_OBS_BATCH "," CP_OBS_BARCODE ","

static const struct {
    const char *word, *reads;
    bool named; /* a second word may say which one */
    cp_status (*print)(const cp_show_view *view);
} views[] = {
    {"batches", CP_OBS_BATCH, false, cp_show_batches},
    {"cells", "obs/*", false, cp_show_cells},
    {"features", "var/*", false, cp_show_features},
    {"embedding", CELL_KEYS "obsm/*", true, cp_show_embedding},
    {"matrix", CELL_KEYS "X/*,obs/size_*,var/*", false, cp_show_matrix},
    {"graph", CELL_KEYS "obsp/*", true, cp_show_graph},
    {"loadings", "var/*,varm/*", true, cp_show_loadings},
    {"history", CP_UNS_HISTORY, false, cp_show_history},
};

typedef struct {
    cp_show_view view;
    cp_status (*print)(const cp_show_view *view);
} settings;

/* A file may share a table's name, as in `show markers > markers`. */
static bool holds_stream(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    if (!S_ISREG(file.st_mode))
        return S_ISFIFO(file.st_mode);
    char start[sizeof CP_MAGIC] = "";
    FILE *in = fopen(path, "re");
    const bool found = in && fgets(start, sizeof start, in) && !strcmp(start, CP_MAGIC);
    if (in)
        fclose(in);
    return found;
}

/* The next operand, unless it names a stream file. */
static const char *take_word(cp_job *job, bool known)
{
    const char *word = job->operands.count ? job->operands.item[0] : "-";
    const bool path = !strcmp(word, "-") || strchr(word, '/') || strstr(word, ".cells");
    return known || !(path || holds_stream(word)) ? cp_job_take_operand(job) : NULL;
}

static cp_status choose_view(cp_job *job, void *context)
{
    settings *chosen = context;
    cp_store_set_budget(8 << 20); /* what waits is read only once or twice, or never */
    for (int v = 0; job->operands.count && v < CP_LENGTH(views); v++)
        if (!strcmp(job->operands.item[0], views[v].word)) {
            take_word(job, true);
            chosen->view.name = views[v].named ? take_word(job, false) : NULL;
            chosen->print = views[v].print;
            job->reads = cp_header(job->arena, views[v].reads);
            return CP_OK;
        }
    chosen->view.name = take_word(job, false);
    chosen->print = chosen->view.name ? cp_show_table : cp_show_contents;
    cp_job_reads(job, chosen->view.name ? "uns/*" : "*");
    return CP_OK;
}

/* Damage must come to light before the first line is printed. */
static cp_status verify(const cp_block *block)
{
    for (int64_t f = 0; f < block->frames; f++)
        if (!block->frame[f]->unread)
            CP_TRY(cp_frame_verify(block->frame[f]));
    return CP_OK;
}

static cp_status show(cp_job *job, void *context)
{
    settings *chosen = context;
    cp_show_view *view = &chosen->view;
    view->out = job->text;
    view->arena = job->arena;
    view->block = job->block;
    view->blocks = job->blocks;
    view->common = job->common;
    bool found = !view->modality;
    for (int64_t b = 0; b < job->blocks; b++) {
        CP_TRY(verify(job->block[b]));
        found |= cp_view_modalities(view, job->block[b]).count > 0;
    }
    if (!found)
        return cp_fail("no batch has the modality \"%s\"", view->modality);
    CP_TRY(verify(job->common));
    return chosen->print(view);
}

int main(int argc, char **argv)
{
    settings chosen = {0};
    const cp_option options[] = {
        {"counts", 0, CP_FLAG(&chosen.view.counts), "matrix: the raw counts, even after normalize"},
        {"modality", 0, CP_TEXT(&chosen.view.modality, "NAME"),
         "matrix, features, loadings: only this one, such as rna or protein"},
        {0},
    };
    const cp_filter filter = {
        .name = "show",
        .summary = "print part of a stream as a table",
        .operands = "[WHAT [NAME]] [FILE.cells...]",
        .description =
            "Prints tab-separated text with a header. WHAT is one of:\n\n"
            "  batches           batch, its number of cells, and its modalities\n"
            "  cells             batch, barcode and every cell column\n"
            "  features          batch, id, name, modality and every feature column\n"
            "  matrix            batch, barcode, id and value of each non-zero entry\n"
            "  embedding [NAME]  batch, barcode and coordinates; by default of the\n"
            "                    newest embedding made for analysis, never umap\n"
            "  graph [NAME]      the edges of snn, or of distances\n"
            "  loadings [NAME]   each feature's weight in each component\n"
            "  history           each stage with its settings\n"
            "  any table         such as removed, splits, matches, markers, labels,\n"
            "                    compare, enrichment or metrics\n\n"
            "A table that several batches hold gets a last column, batch. Missing values are NA. "
            "Text that holds a tab, a line break or a double quote is quoted as in CSV.\n\n"
            "With no WHAT, show checks every checksum and lists the blocks, their frames and the "
            "history. Nothing is printed until the whole input is known to be sound.",
        .example = "show < joint.cells\nshow embedding umap joint.cells > umap.tsv",
        .options = options,
        .product = CP_WRITES_TEXT,
        .prepare = choose_view,
        .all_blocks = show,
        .context = &chosen,
    };
    return cp_filter_run(&filter, argc, argv);
}
