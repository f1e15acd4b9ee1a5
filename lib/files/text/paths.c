#include "text/paths.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *cp_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *cp_folder_of(cp_arena *arena, const char *path)
{
    return cp_format(arena, "%.*s", (int)(cp_base_name(path) - path), path);
}

bool cp_has_ending(const char *text, const char *ending)
{
    const size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcasecmp(text + length - tail, ending) == 0;
}

/* Removes the first of `endings` that the text has. */
static bool cut(char *text, const char *const *endings)
{
    for (; *endings; endings++) {
        if (cp_has_ending(text, *endings)) {
            text[strlen(text) - strlen(*endings)] = 0;
            return true;
        }
    }
    return false;
}

/* The same for a whole word, which takes its separator with it. */
static bool cut_word(char *text, const char *const *words)
{
    for (; *words; words++) {
        if (!cp_has_ending(text, *words))
            continue;
        const size_t kept = strlen(text) - strlen(*words);
        if (kept == 0 || strchr("_.-", text[kept - 1])) {
            text[kept - (kept > 0)] = 0;
            return true;
        }
    }
    return false;
}

const char *cp_market_stem(cp_arena *arena, const char *path)
{
    char *stem = cp_format(arena, "%s", path);
    return cut(stem, WORDS(".mtx", ".mtx.gz")) ? stem : NULL;
}

/* Reduces one component to what is the sample's own, which may be nothing. */
static void keep_own_part(char *name)
{
    static const char *const generic[] = {"outs",
                                          "count",
                                          "umi_count",
                                          "read_count",
                                          "cells_x_genes",
                                          "quants_mat",
                                          "alevin",
                                          "af_quant",
                                          "multi",
                                          "counts_unfiltered",
                                          "counts_filtered",
                                          "DGE_filtered",
                                          "DGE_unfiltered"};
    const bool market = cut(name, WORDS(".mtx", ".mtx.gz"));
    while (cut(name,
               WORDS(".gz", ".bgz", ".tgz", ".xz", ".txz", ".bz2", ".tbz2", ".zst", ".tar", ".csv",
                     ".tsv", ".txt", ".tab", ".h5", ".hdf5", ".h5ad", ".h5mu", ".loom", ".bed")))
        continue;
    if (cut_word(name,
                 WORDS("feature_bc_matrix", "peak_bc_matrix", "tf_bc_matrix", "probe_bc_matrix",
                       "gene_bc_matrices", "gene_bc_matrices_h5", "gene_bc_matrices_mex")) ||
        (market && cut_word(name, WORDS("count_matrix", "DGE", "matrix")))) {
        if (!strcmp(name, "sample_filtered") || !strcmp(name, "sample_raw"))
            *name = 0;
        cut_word(name, WORDS("filtered", "raw"));
    }
    if (cut(name, WORDS("Solo.out")))
        cut(name, WORDS("_", ".", "-"));
    for (int i = 0; i < CP_LENGTH(generic); i++)
        if (strcmp(name, generic[i]) == 0)
            *name = 0;
}

cp_words cp_path_components(cp_arena *arena, const char *path)
{
    char here[PATH_MAX];
    char *rest =
        cp_format(arena, "%s/%s", *path != '/' && getcwd(here, sizeof here) ? here : "", path);
    cp_words parts = {0};
    for (const char *part; (part = strtok_r(rest, "/", &rest));) {
        if (strcmp(part, "..") == 0)
            parts.count -= parts.count > 0;
        else if (strcmp(part, ".") != 0)
            cp_words_add(arena, &parts, part);
    }
    return parts;
}

/* True for the folders that STARsolo makes, and those that Cell Ranger 2 names after genomes. */
static bool is_made_by_tool(const cp_words *parts, int64_t at)
{
    return (at > 0 && (cp_has_ending(parts->item[at - 1], "Solo.out") ||
                       strstr(parts->item[at - 1], "gene_bc_matrices"))) ||
           (at > 1 && cp_has_ending(parts->item[at - 2], "Solo.out"));
}

const char *cp_sample_name(cp_arena *arena, const char *path)
{
    if (strcmp(path, "-") == 0)
        return "stdin";
    const cp_words parts = cp_path_components(arena, path);
    for (int64_t at = parts.count - 1; at >= 0; at--) {
        char *name = cp_format(arena, "%s", parts.item[at]);
        keep_own_part(name);
        if (*name && !is_made_by_tool(&parts, at))
            return name;
    }
    return "sample";
}
