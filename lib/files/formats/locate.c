#include "formats/locate.h"

#include "text/paths.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    cp_arena *arena;
    const cp_listing *listing;
    cp_index *paths; /* in lower case, each once */
    int64_t *first;  /* for each of those, its place in the listing */
} finder;

static const char *lower(cp_arena *arena, const char *text)
{
    char *copy = cp_format(arena, "%s", text);
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return copy;
}

static finder finder_new(cp_arena *arena, const cp_listing *listing)
{
    const finder files = {arena, listing, cp_index_new(arena),
                          CP_NEW(arena, int64_t, listing->count)};
    for (int64_t i = listing->count - 1; i >= 0; i--)
        files.first[cp_index_add(files.paths, lower(arena, listing->file[i].path))] = i;
    return files;
}

/* Prefers the exact letter case, where two files differ in no other way. */
static const cp_file *find_path(const finder *files, const char *path)
{
    const int32_t known = cp_index_find(files->paths, lower(files->arena, path));
    if (known < 0)
        return NULL;
    const cp_file *first = &files->listing->file[files->first[known]];
    for (int64_t i = 0; strcmp(first->path, path) != 0 && i < files->listing->count; i++)
        if (strcmp(files->listing->file[i].path, path) == 0)
            return &files->listing->file[i];
    return first;
}

static const cp_file *find_list(const finder *files, const char *before, const char *word,
                                const char *after)
{
    static const char *const endings[] = {".tsv", ".tsv.gz", ".txt", ".txt.gz",
                                          ".bed", ".bed.gz", ".csv", ".csv.gz"};
    const cp_file *file = NULL;
    for (int i = 0; !file && i < CP_LENGTH(endings); i++)
        file =
            find_path(files, cp_format(files->arena, "%s%s%s%s", before, word, after, endings[i]));
    return file;
}

/* Fills in the lists named `before` + "barcodes" + `after`, and so on, if any is there. */
static bool try_names(const finder *files, const char *before, const char *after, cp_bundle *bundle)
{
    static const char *const words[] = {"features", "genes", "peaks"};
    bundle->barcodes = find_list(files, before, "barcodes", after);
    for (int i = 0; !bundle->features && i < CP_LENGTH(words); i++)
        bundle->features = find_list(files, before, words[i], after);
    return bundle->barcodes || bundle->features;
}

/* Parse Biosciences' matrix is count_matrix.mtx, or DGE.mtx before its pipeline's version 1.1. */
static bool try_parse_names(const finder *files, const char *stem, cp_bundle *bundle)
{
    const char *word = cp_has_ending(stem, "DGE") ? "DGE" : "count_matrix";
    if (!cp_has_ending(stem, word))
        return false;
    const char *before = cp_format(files->arena, "%.*s", (int)(strlen(stem) - strlen(word)), stem);
    const cp_file *cells = find_list(files, before, "cell_metadata", "");
    const cp_file *genes = find_list(files, before, "all_genes", "");
    if (cells)
        *bundle = (cp_bundle){CP_PARSE, bundle->matrix, cells,
                              genes ? genes : find_list(files, before, "genes", ""), NULL};
    return cells;
}

/* Sets *guessed if the lists share less than the matrix's whole name. */
static cp_bundle pair_lists(const finder *files, const cp_file *matrix, bool *guessed)
{
    cp_arena *arena = files->arena;
    const char *stem = cp_market_stem(arena, matrix->path);
    stem = stem ? stem : matrix->path;
    const char *name = cp_base_name(stem), *word = strcasestr(name, "matrix");
    for (const char *later = word; later; later = strcasestr(later + 1, "matrix"))
        word = later;
    cp_bundle bundle = {strcasecmp(name, "matrix") == 0 ? CP_CELL_RANGER : CP_RENAMED,
                        .matrix = matrix};
    *guessed = false;
    if (try_parse_names(files, stem, &bundle))
        return bundle;
    if (word && try_names(files, cp_format(arena, "%.*s", (int)(word - stem), stem),
                          word + strlen("matrix"), &bundle))
        return bundle;
    if (try_names(files, cp_format(arena, "%s_", stem), "", &bundle))
        return bundle;
    if (try_names(files, cp_format(arena, "%s.", stem), "", &bundle)) {
        bundle.kind = CP_KALLISTO;
        bundle.symbols = find_list(files, stem, ".genes", ".names");
        return bundle;
    }
    bundle.barcodes = find_list(files, stem, "_rows", "");
    bundle.features = find_list(files, stem, "_cols", "");
    if (bundle.barcodes || bundle.features) {
        bundle.kind = CP_ALEVIN;
    } else if (!word) {
        const char *last = name + strlen(name);
        while (last > name && !strchr("_.-", last[-1]))
            last--;
        *guessed =
            try_names(files, cp_format(arena, "%.*s", (int)(last - stem), stem), "", &bundle);
    }
    return bundle;
}

cp_bundle cp_find_lists(cp_arena *arena, const cp_listing *listing, const cp_file *matrix)
{
    const finder files = finder_new(arena, listing);
    bool guessed;
    return pair_lists(&files, matrix, &guessed);
}

cp_status cp_check_bundle(const cp_bundle *bundle)
{
    if (bundle->barcodes && bundle->features)
        return CP_OK;
    return cp_fail("%s: no %s beside it%s", bundle->matrix->path,
                   bundle->kind == CP_PARSE ? "all_genes.csv"
                   : bundle->barcodes       ? "features.tsv or genes.tsv"
                                            : "barcodes.tsv",
                   bundle->kind == CP_CELL_RANGER ? "" : " with the same prefix");
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !isalnum((unsigned char)at[-1])) &&
            !isalnum((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

static int demerits_of_path(const char *path)
{
    const bool raw = has_word(path, "raw") || has_word(path, "unfiltered");
    const bool aside = has_word(path, "read_count") || has_word(path, "tf_bc_matrix") ||
                       has_word(path, "probe_bc_matrix");
    return 4 * raw + 8 * aside;
}

cp_candidates cp_find_matrices(cp_arena *arena, const cp_listing *listing, size_t root)
{
    const finder files = finder_new(arena, listing);
    cp_candidates found = {CP_NEW(arena, cp_candidate, listing->count), 0};
    for (int64_t i = 0; i < listing->count; i++) {
        const cp_file *file = &listing->file[i];
        const char *stem = cp_market_stem(arena, file->path);
        const bool hdf5 = cp_has_ending(file->path, ".h5") && strstr(file->path + root, "bc_matri");
        if (!stem && !hdf5)
            continue;
        cp_candidate next = {{CP_RENAMED, .matrix = file},
                             cp_sample_name(arena, file->path),
                             hdf5,
                             demerits_of_path(file->path + root) + 2 * hdf5};
        if (stem) {
            bool guessed;
            next.bundle = pair_lists(&files, file, &guessed);
            next.demerits += cp_has_ending(file->path, ".gz");
            /* Such as STARsolo's UniqueAndMult-EM.mtx, which yields to matrix.mtx beside it. */
            if (guessed) {
                next.sample = cp_sample_name(arena, next.bundle.barcodes ? cp_folder_of(arena, stem)
                                                                         : file->path);
                next.demerits += 16;
            }
        }
        found.item[found.count++] = next;
    }
    return found;
}

static void keep_genome(cp_arena *arena, const char *genome, cp_candidates *found)
{
    const char *folder = cp_format(arena, "/%s/", genome);
    int64_t kept = 0;
    for (int64_t i = 0; i < found->count; i++)
        if (cp_has_ending(cp_folder_of(arena, found->item[i].bundle.matrix->path), folder))
            found->item[kept++] = found->item[i];
    found->count = kept > 0 ? kept : found->count;
}

/* Returns true if each sample then has one matrix. */
static bool keep_best(cp_arena *arena, cp_candidates *found)
{
    const char **sample = CP_RAW(arena, const char *, found->count);
    for (int64_t i = 0; i < found->count; i++)
        sample[i] = found->item[i].sample;
    const cp_labels samples = cp_labels_from_text(arena, sample, found->count, CP_FIRST_SEEN);
    int *least = CP_NEW(arena, int, samples.levels);
    for (int64_t i = 0; i < found->count; i++)
        least[samples.code[i]] = found->item[i].demerits;
    for (int64_t i = 0; i < found->count; i++)
        least[samples.code[i]] = CP_MIN(least[samples.code[i]], found->item[i].demerits);
    int64_t kept = 0;
    for (int64_t i = 0; i < found->count; i++)
        if (found->item[i].demerits == least[samples.code[i]])
            found->item[kept++] = found->item[i];
    found->count = kept;
    return kept == samples.levels;
}

cp_status cp_choose_matrices(cp_arena *arena, const char *path, const char *genome,
                             cp_candidates *found)
{
    if (found->count == 0)
        return cp_fail("%s: holds no matrix.mtx or other Matrix Market file; name the count file "
                       "itself, once it is unpacked",
                       path);
    if (genome)
        keep_genome(arena, genome, found);
    bool study = keep_best(arena, found);
    const char *folder = cp_folder_of(arena, found->item[0].bundle.matrix->path);
    cp_words paths = {0};
    for (int64_t i = 0; i < found->count; i++) {
        const cp_bundle *bundle = &found->item[i].bundle;
        const bool beside = strcmp(cp_folder_of(arena, bundle->matrix->path), folder) == 0;
        study &= bundle->kind != CP_KALLISTO && (beside || bundle->matrix->spooled);
        cp_words_add(arena, &paths, bundle->matrix->path);
    }
    if (found->count > 1 && !study)
        return cp_fail("%s holds several matrices: %s; give the path of each that you want, or "
                       "--genome if they differ in that",
                       path, cp_words_summary(arena, &paths, 6));
    return CP_OK;
}
