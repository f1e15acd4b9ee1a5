#include "load/samples.h"

#include "formats/table.h"
#include "text/paths.h"

#include <glob.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

const cp_pairing cp_pairings[CP_PAIRED_FILES] = {
    [CP_PROTEIN_FILE] = {"--protein", "protein_path", "protein", CP_ANTIBODIES},
    [CP_ATAC_FILE] = {"--atac", "atac_path", "peaks", CP_PEAKS},
    [CP_HASHTAG_FILE] = {"--hashtags", "hashtag_path", "hashtag", CP_HASHTAGS},
};

cp_status cp_pair_samples(cp_samples *samples, int kind, const cp_words *paths)
{
    if (paths->count > 0 && paths->count != samples->count)
        return cp_misuse("give %s once for each path, in the same order", cp_pairings[kind].option);
    for (int64_t i = 0; i < paths->count; i++)
        samples->item[i].paired[kind] = paths->item[i];
    return CP_OK;
}

cp_status cp_samples_of_words(cp_arena *arena, const cp_words *words, const cp_words *proteins,
                              cp_samples *out)
{
    *out = (cp_samples){.item = CP_NEW(arena, cp_sample, words->count), .count = words->count};
    for (int64_t i = 0; i < words->count; i++) {
        const char *word = words->item[i];
        const int length = (int)strcspn(word, "=/");
        cp_sample *sample = &out->item[i];
        *sample = (cp_sample){.path = word};
        if (word[length] == '=' && access(word, F_OK) != 0) {
            sample->name = cp_format(arena, "%.*s", length, word);
            sample->path = word + length + 1;
        }
        if (!*sample->path || (sample->name && !*sample->name))
            return cp_misuse("\"%s\" is neither PATH nor NAME=PATH", word);
    }
    return cp_pair_samples(out, CP_PROTEIN_FILE, proteins);
}

/* True if `path` exists, or is the prefix of something that does. */
static bool is_found(cp_arena *arena, const char *path)
{
    if (access(path, F_OK) == 0)
        return true;
    glob_t matches;
    const bool found = glob(cp_format(arena, "%s*", path), GLOB_NOSORT, NULL, &matches) == 0;
    globfree(&matches);
    return found;
}

static cp_status resolve(cp_arena *arena, const cp_table *sheet, int32_t row, const char **path)
{
    const char *beside = cp_format(arena, "%s%s", cp_folder_of(arena, sheet->path), *path);
    const bool only_here = access(*path, F_OK) == 0 && access(beside, F_OK) != 0;
    if (**path != '/' && !only_here && is_found(arena, beside))
        *path = beside;
    else if (!is_found(arena, *path))
        return cp_fail("%s: line %" PRId64 ": no file or folder \"%s\"", sheet->path,
                       sheet->line[row], *path);
    return CP_OK;
}

static cp_status read_rows(cp_arena *arena, const cp_table *sheet, int64_t name, int64_t path,
                           cp_samples *out)
{
    cp_index *seen = cp_index_new(arena);
    out->item = CP_NEW(arena, cp_sample, sheet->rows);
    for (int32_t r = 0; r < sheet->rows; r++) {
        cp_sample *sample = &out->item[out->count++];
        *sample = (cp_sample){.name = name < 0 ? NULL : sheet->field[name][r],
                              .path = sheet->field[path][r],
                              .row = r};
        for (int k = 0; k < CP_PAIRED_FILES; k++) {
            const int64_t column = cp_table_find(sheet, cp_pairings[k].column);
            if (column >= 0 && *sheet->field[column][r])
                sample->paired[k] = sheet->field[column][r];
        }
        if (!*sample->path || (sample->name && !*sample->name))
            return cp_fail("%s: line %" PRId64 ": the sample has no %s", sheet->path,
                           sheet->line[r], *sample->path ? "name" : "path");
        if (sample->name && cp_index_add(seen, sample->name) != r)
            return cp_fail("%s: line %" PRId64 ": sample \"%s\" is listed twice", sheet->path,
                           sheet->line[r], sample->name);
    }
    return CP_OK;
}

static cp_status keep_one(cp_arena *arena, const char *path, const char *only, cp_samples *samples)
{
    cp_words names = {0};
    for (const cp_sample *next = samples->item; next < samples->item + samples->count; next++)
        cp_words_add(arena, &names, next->name ? next->name : cp_sample_name(arena, next->path));
    const int64_t at = cp_words_find(&names, only);
    if (at < 0)
        return cp_fail("%s: no sample \"%s\"; it has %s", path, only,
                       cp_words_summary(arena, &names, 12));
    samples->item += at;
    samples->count = 1;
    return CP_OK;
}

cp_status cp_read_sheet(cp_arena *arena, const char *path, const char *only, cp_samples *out)
{
    cp_table sheet;
    CP_TRY(cp_read_table(arena, path, &sheet));
    const int64_t paths = CP_TABLE_FIND_ANY(&sheet, "path", "file", "folder", "directory", "dir");
    const int64_t names =
        CP_TABLE_FIND_ANY(&sheet, "sample", "sample_id", "sample_name", "name", "batch", "id");
    if (paths < 0)
        return cp_table_lacks(arena, &sheet, "path");
    if (sheet.rows == 0)
        return cp_fail("%s: lists no samples", sheet.path);
    *out = (cp_samples){0};
    CP_TRY(read_rows(arena, &sheet, names, paths, out));
    if (only)
        CP_TRY(keep_one(arena, sheet.path, only, out));
    for (cp_sample *sample = out->item; sample < out->item + out->count; sample++) {
        CP_TRY(resolve(arena, &sheet, sample->row, &sample->path));
        for (int k = 0; k < CP_PAIRED_FILES; k++)
            if (sample->paired[k])
                CP_TRY(resolve(arena, &sheet, sample->row, &sample->paired[k]));
    }
    for (int64_t c = 0; c < sheet.cols; c++) {
        bool other = c != paths && c != names && *sheet.name[c];
        for (int k = 0; k < CP_PAIRED_FILES; k++)
            other &= c != cp_table_find(&sheet, cp_pairings[k].column);
        if (other)
            cp_columns_add(arena, &out->columns, cp_column_in_row_order(arena, &sheet, c));
    }
    return CP_OK;
}
