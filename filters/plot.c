#include "base/output.h"
#include "draw/render.h"
#include "plot/kinds.h"
#include "program/filter.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char description[] =
    "Draws one figure as PNG, SVG or PDF, as the name after -o says. The figure grows to fit "
    "long names. The kinds are:\n"
    "\n"
    "  embedding    the cells on the UMAP, by cluster or --color (the default)\n"
    "  umap         the same, with --embedding umap\n"
    "  scatter      the cells by two genes, antibodies or columns: -x and -y\n"
    "  dotplot      markers, or --genes, in each cluster: mean and share of cells\n"
    "  heatmap      the same genes, as z-scores along each cluster's cells\n"
    "  violin       --genes in each cluster; without them, qc's measures by batch\n"
    "  tree         how leiden's clusters are related, and what -k would give\n"
    "  knee         barcodes by total counts, and which droplets called cells\n"
    "  hashtags     each tag's counts in the cells of each call\n"
    "  qc           all cells' counts, genes and mitochondrial share, with limits\n"
    "  integration  the cells before and after batch correction\n"
    "  matches      which clusters were matched between batches, and how surely\n"
    "  composition  each cluster's cells by batch or condition\n"
    "  shares       each sample's share of each cluster, by condition\n"
    "  volcano      the genes that compare tested in each cluster\n"
    "  enrichment   the best gene sets of each cluster, after enrich\n"
    "  lineages     the curves of pseudotime on the UMAP\n"
    "  pseudotime   --genes, or those that change most, along each lineage\n"
    "  variance     each gene's variability against its mean, after hvg\n"
    "  scree        the variance of each component, after pca or eigcorrect\n"
    "  vague        the cells that brem is least sure of\n"
    "  trace        the course of brem's chains, or of its starts\n"
    "  selection    brem's AIC and BIC against K\n"
    "\n"
    "A NAME is a cell column, a gene or an antibody; several may be joined by commas. "
    "Write protein:CD4 where a gene and a protein share a name. Genes show their normalised, "
    "uncorrected values. Batches that each have their own embedding or clusters are drawn side "
    "by side.\n"
    "\n"
    "--palette takes colours (navy,#d95f02), colours for groups (ctrl=grey,stim=red), or the name "
    "of a palette: okabe-ito, tab10, dark2, set2 or paired for groups, and viridis, magma, blues, "
    "reds or blue-red for numbers.";

static const char example[] = "snn < joint.cells | leiden | umap | markers > result.cells\n"
                              "plot -o clusters.png result.cells\n"
                              "plot --color CD3D,MS4A1 --split batch -o genes.pdf result.cells\n"
                              "plot dotplot --top 3 --title Markers -o markers.svg result.cells\n"
                              "plot scatter -x CD3D -y MS4A1 -o pair.png result.cells\n"
                              "load ctrl/ stim/ | qc | plot qc -o quality.png";

typedef struct {
    const cp_plot_kind *kind;
    cp_plot_options plot;
    cp_render_options render;
    cp_words names;
    int format;
    const char *font, *title;
    cp_look_options choices;
    cp_look *look;
} settings;

static cp_status choose_kind(cp_job *job, settings *s)
{
    const char *word = job->operands.count > 0 ? job->operands.item[0] : "-";
    s->kind = cp_find_plot_kind(word);
    if (s->kind) {
        cp_job_take_operand(job);
        return CP_OK;
    }
    s->kind = cp_plot_kinds;
    if (strpbrk(word, "./-") || access(word, F_OK) == 0)
        return CP_OK;
    cp_words known = {0};
    for (const cp_plot_kind *kind = cp_plot_kinds; kind->name; kind++)
        cp_words_add(job->arena, &known, kind->name);
    return cp_misuse("\"%s\" is neither a file nor a kind of plot; the kinds are %s", word,
                     cp_words_summary(job->arena, &known, (int)known.count));
}

static cp_status choose_format(const cp_job *job, settings *s)
{
    static const char *const endings[] = {[CP_PNG] = ".png", [CP_SVG] = ".svg", [CP_PDF] = ".pdf"};
    const bool piped = !job->output || !strcmp(job->output, "-");
    const char *ending = piped ? ".png" : strrchr(job->output, '.');
    if (piped && isatty(STDOUT_FILENO))
        return cp_misuse("name the figure: -o FILE.png, FILE.svg or FILE.pdf");
    for (int i = 0; ending && s->format < 0 && i < CP_LENGTH(endings); i++)
        if (!strcasecmp(ending, endings[i]))
            s->format = i;
    if (s->format < 0)
        return cp_misuse("\"%s\" does not end in .png, .svg or .pdf: rename it, or give --format",
                         job->output);
    s->render.format = (cp_image_format)s->format;
    return CP_OK;
}

static cp_status refuse_unused(const settings *s, const char *option, bool given)
{
    if (given && !strstr(s->kind->takes, option))
        return cp_misuse("the %s plot has no use for --%s", s->kind->name, option);
    return CP_OK;
}

static cp_status prepare(cp_job *job, void *context)
{
    settings *s = context;
    s->plot.names = cp_split_commas(job->arena, &s->names);
    s->plot.seed = job->seed;
    CP_TRY(choose_kind(job, s));
    CP_TRY(choose_format(job, s));
    CP_TRY(refuse_unused(s, "color", s->names.count > 0));
    CP_TRY(refuse_unused(s, "by", s->plot.by));
    CP_TRY(refuse_unused(s, "split", s->plot.split));
    CP_TRY(refuse_unused(s, "embedding", s->plot.embedding));
    CP_TRY(refuse_unused(s, "contrast", s->plot.contrast));
    CP_TRY(refuse_unused(s, "x-axis", s->plot.x));
    CP_TRY(refuse_unused(s, "y-axis", s->plot.y));
    if (s->kind->draw == cp_plot_scatter && !(s->plot.x && s->plot.y))
        return cp_misuse("name both axes, as in: plot scatter -x CD4 -y CD8A");
    CP_TRY(cp_look_new(job->arena, &s->choices, &s->look));
    if (s->kind->reads_expression || s->names.count > 0)
        cp_job_reads(job, "X/*");
    if (s->kind->basis == CP_ON_LAYOUT || strstr(s->kind->takes, "embedding"))
        cp_job_reads(job, "obsm/*");
    return CP_OK;
}

static cp_status draw(cp_job *job, void *context)
{
    const settings *s = context;
    const cp_plot plot = {job->common, &s->plot, cp_canvas_new(job->arena, s->font), s->look, NULL};
    cp_canvas *figure;
    cp_image image;
    FILE *out;
    CP_TRY(cp_plot_stream(s->kind, &plot, job->block, job->blocks, &figure));
    CP_TRY(cp_check_look(s->look));
    if (s->title)
        cp_canvas_add_title(figure, s->title);
    CP_TRY(cp_render(job->arena, figure, &s->render, &image));
    CP_TRY(cp_output_open(job->output, &out));
    fwrite(image.bytes, 1, (size_t)image.size, out);
    cp_note("%s, %.1f by %.1f inches at %d dpi%s", s->kind->name, image.width / 72,
            image.height / 72, image.dpi,
            image.dpi < s->render.dpi ? ", lowered to bound its size" : "");
    if (s->render.megabytes > 0 && (double)image.size > s->render.megabytes * 1e6)
        cp_warn("the figure has so many parts that it takes %.1f MB", (double)image.size / 1e6);
    return CP_OK;
}

int main(int argc, char **argv)
{
    settings s = {.plot = CP_PLOT_DEFAULTS,
                  .render = CP_RENDER_DEFAULTS,
                  .format = -1,
                  .font = CP_FONT_FAMILY};
    cp_plot_options *p = &s.plot;
    const cp_option options[] = {
        {"color", 'c', CP_LIST(&s.names, "NAME"), "a cell column, gene or protein to show"},
        {"genes", 'g', CP_LIST(&s.names, "NAME"), "the same as --color"},
        {"by", 0, CP_TEXT(&p->by, "COLUMN"), "the groups of cells (default the newest clusters)"},
        {"split", 0, CP_TEXT(&p->split, "COLUMN"), "divide panels, rows or bars by this column"},
        {"x-axis", 'x', CP_TEXT(&p->x, "NAME"), "scatter: what runs across"},
        {"y-axis", 'y', CP_TEXT(&p->y, "NAME"), "scatter: what runs up"},
        {"contrast", 0, CP_TEXT(&p->contrast, "CONDITION"),
         "of several comparisons, show this one"},
        {"only", 0, CP_LIST(&s.choices.only, "GROUP"), "show just these groups"},
        {"order", 0, CP_LIST(&s.choices.order, "GROUP"), "put these groups first, in this order"},
        {"palette", 0, CP_LIST(&s.choices.palette, "COLOURS"), "the colours of groups or numbers"},
        {"limits", 0, CP_TEXT(&s.choices.limits, "LOW,HIGH"),
         "the ends of the colour bar, as in 0,3 or as percentiles q5,q95"},
        {"title", 0, CP_TEXT(&s.title, "TEXT"), "a heading above the figure"},
        {"embedding", 0, CP_TEXT(&p->embedding, "NAME"), "draw this, not the UMAP layout"},
        {"modality", 0, CP_TEXT(&p->modality, "NAME"), "look for features in this modality alone"},
        {"top", 0, CP_INT(&p->top, 1, 1000),
         "markers or gene sets for each group, genes to label, or leaves of the tree"},
        {"cells", 0, CP_COUNT(&p->sample), "integration: the most cells to lay out"},
        {"columns", 0, CP_INT(&p->columns, 1, 1000), "panels in a row"},
        {"size", 0, CP_REAL(&p->size, 100, 2000), "width of a panel of dots or lines, in points"},
        {"dot-size", 0, CP_REAL(&p->dot_size, 0.1, 10), "radius of a cell's dot, in points"},
        {"no-labels", 0, CP_FLAG(&p->no_labels), "write no names among the dots"},
        {"font", 0, CP_TEXT(&s.font, "FAMILY"), "the typeface"},
        {"format", 0, CP_CHOICE(&s.format, CP_IMAGE_FORMATS), "in place of the file's ending"},
        {"dpi", 0, CP_INT(&s.render.dpi, 36, 2400),
         "resolution of a PNG, and of the dots in SVG and PDF"},
        {"max-size", 0, CP_AMOUNT(&s.render.megabytes),
         "lower the resolution to stay under X megabytes; 0 never does"},
        {0},
    };
    const cp_filter filter = {
        .name = "plot",
        .summary = "draw cells, markers, matches and fits",
        .operands = "[KIND] [FILE.cells...]",
        .description = description,
        .example = example,
        .options = options,
        .uses_seed = true,
        .product = CP_WRITES_FILES,
        .reads = CP_FRAMES("obs/*", "var/*", "uns/*"),
        .prepare = prepare,
        .all_blocks = draw,
        .context = &s,
    };
    return cp_filter_run(&filter, argc, argv);
}
