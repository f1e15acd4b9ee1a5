#include "load/input.h"

#include "formats/archive.h"
#include "formats/dense.h"
#include "formats/feature_names.h"
#include "formats/fragments.h"
#include "formats/locate.h"
#include "formats/market.h"
#include "hdf5/read.h"
#include "load/libraries.h"
#include "stream/record.h"
#include "text/paths.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEPTH = 5 }; /* enough to reach a sample's matrix from the top of a Cell Ranger run */

static cp_inputs just(cp_arena *arena, cp_input input)
{
    input.sample = cp_sample_name(arena, input.path);
    if (!input.table)
        input.aggregation = cp_find_aggregation(arena, input.path, NULL);
    return (cp_inputs){CP_COPY(arena, cp_input, &input, 1), 1};
}

static cp_status choose(cp_arena *arena, const char *path, cp_candidates found,
                        const cp_listing *archive, const cp_read_options *options, cp_inputs *out)
{
    CP_TRY(cp_choose_matrices(arena, path, options->genome, &found));
    *out = (cp_inputs){CP_NEW(arena, cp_input, found.count), found.count};
    for (int64_t i = 0; i < found.count; i++) {
        const cp_candidate *next = &found.item[i];
        if (!next->hdf5)
            CP_TRY(cp_check_bundle(&next->bundle));
        out->item[i] = (cp_input){
            .sample = found.count > 1 ? next->sample : cp_sample_name(arena, path),
            .path = next->bundle.matrix->path,
            .read = next->hdf5 ? cp_read_hdf5 : NULL,
            .bundle = next->bundle,
            .aggregation = cp_find_aggregation(arena, next->bundle.matrix->path, archive)};
    }
    return CP_OK;
}

static cp_status find_in_folder(cp_arena *arena, const char *path, const cp_read_options *options,
                                cp_inputs *out)
{
    const char *folder = cp_format(arena, "%s%s", path, cp_has_ending(path, "/") ? "" : "/");
    static const char *const of_zarr[] = {".zgroup", "zarr.json"};
    for (int i = 0; i < CP_LENGTH(of_zarr); i++)
        if (access(cp_format(arena, "%s%s", folder, of_zarr[i]), F_OK) == 0)
            return cp_fail("%s: a zarr store cannot be read; convert it in Python with "
                           "anndata.read_zarr(PATH).write_h5ad(FILE)",
                           path);
    cp_listing files = {0};
    CP_TRY(cp_list_folder(arena, folder, DEPTH, &files));
    return choose(arena, path, cp_find_matrices(arena, &files, strlen(folder)), NULL, options, out);
}

/* For "study/GSM1_" or "study/GSM1", which must not take "study/GSM10_matrix.mtx". */
static cp_status find_by_prefix(cp_arena *arena, const char *path, const cp_read_options *options,
                                cp_inputs *out)
{
    const char *folder = cp_folder_of(arena, path);
    const size_t length = strlen(path);
    cp_listing files = {0};
    cp_candidates found = {0};
    if (*cp_base_name(path) && cp_list_folder(arena, folder, 0, &files) == CP_OK)
        found = cp_find_matrices(arena, &files, strlen(folder));
    int64_t kept = 0;
    for (int64_t i = 0; i < found.count; i++) {
        const char *whole = found.item[i].bundle.matrix->path;
        if (strncmp(whole, path, length) == 0 &&
            (strchr("_.-", path[length - 1]) || strchr("_.-", whole[length])))
            found.item[kept++] = found.item[i];
    }
    found.count = kept;
    if (kept == 0)
        return cp_fail("%s: %s", path, strerror(ENOENT));
    CP_TRY(choose(arena, path, found, NULL, options, out));
    if (out->count == 1)
        out->item[0].sample = found.item[0].sample;
    return CP_OK;
}

static cp_status find_beside(cp_arena *arena, const char *path, cp_inputs *out)
{
    cp_listing files = {0};
    const cp_file *matrix = CP_COPY(arena, cp_file, &(cp_file){.path = path}, 1);
    CP_TRY(cp_list_folder(arena, cp_folder_of(arena, path), 0, &files));
    *out = just(arena, (cp_input){.path = path, .bundle = cp_find_lists(arena, &files, matrix)});
    return cp_check_bundle(&out->item[0].bundle);
}

/* True if the first line that is no comment reads like "chr1 100 200 AAAC-1 1". */
static bool holds_fragments(cp_arena *arena, const char *text, int64_t size)
{
    const char *line = text;
    while (line < text + size && *line == '#')
        line = (const char *)memchr(line, '\n', text + size - line) + 1;
    const int shown = (int)CP_MIN(text + size - line, 200);
    int end = 0;
    (void)sscanf(cp_format(arena, "%.*s", shown, line),
                 "%*[^\t\n]\t%*[0-9]\t%*[0-9]\t%*[^0-9\t\n]%*[^\t\n]\t%*[0-9]%n", &end);
    return end > 0;
}

static cp_status refuse_other_formats(const cp_bytes *bytes)
{
    static const char hdf5[] =
        "HDF5 cannot be read from a pipe or through gzip; save it as a plain "
        "file first";
    static const char r_data[] = "R data cannot be read; export the counts as a 10x folder or h5ad";
    static const struct {
        int offset;
        const char *magic, *advice;
    } known[] = {
        {0, "\x89HDF", hdf5},
        {512, "\x89HDF", hdf5},
        {0, "X\n", r_data},
        {0, "RDX", r_data},
        {0, "PK\3\4", "a zip archive or a workbook; unpack it, or save the sheet as \"CSV UTF-8\""},
        {0, CP_MAGIC, "already a cellpipe stream; give it to the next stage as it is"},
    };
    for (int i = 0; i < CP_LENGTH(known) && !cp_bytes_is_text(bytes); i++)
        if (cp_bytes_match(bytes, known[i].offset, known[i].magic))
            return cp_fail("%s: %s", cp_bytes_name(bytes), known[i].advice);
    return CP_OK;
}

static cp_status find_in_file(cp_arena *arena, const char *path, bool regular,
                              const cp_read_options *options, cp_inputs *out)
{
    cp_bytes *bytes;
    CP_TRY(cp_bytes_open(arena, &(cp_file){.path = path}, &bytes));
    const char *name = cp_bytes_name(bytes);
    if (cp_is_archive(bytes)) {
        cp_listing files = {0};
        CP_TRY(cp_list_archive(arena, bytes, &files));
        return choose(arena, path, cp_find_matrices(arena, &files, strlen(name)), &files, options,
                      out);
    }
    CP_TRY(refuse_other_formats(bytes));
    cp_lines *lines = cp_lines_of(arena, bytes);
    const char *text;
    int64_t size;
    CP_TRY(cp_lines_peek(lines, &text));
    if (text && cp_is_market(text))
        return regular ? find_beside(arena, path, out)
                       : cp_fail("%s: a Matrix Market file has no names; give its folder, or pipe "
                                 "a tar archive of that",
                                 name);
    CP_TRY(cp_lines_ahead(lines, 1000, &text, &size));
    if (holds_fragments(arena, text, size))
        return cp_fail("%s: holds ATAC fragments; give --peaks with a BED file to count them",
                       name);
    *out = just(arena, (cp_input){.path = path, .table = lines});
    return CP_OK;
}

static cp_status find_in_hdf5(cp_arena *arena, const char *path, cp_inputs *out)
{
    cp_words members;
    CP_TRY(cp_list_hdf5_members(arena, path, &members));
    *out = just(arena, (cp_input){.path = path, .read = cp_read_hdf5});
    if (members.count > 0)
        *out = (cp_inputs){CP_NEW(arena, cp_input, members.count), members.count};
    for (int64_t i = 0; i < members.count; i++)
        out->item[i] = (cp_input){members.item[i], path, cp_read_hdf5, .member = members.item[i]};
    return CP_OK;
}

cp_status cp_find_inputs(cp_arena *arena, const char *path, const cp_read_options *options,
                         cp_inputs *out)
{
    struct stat about = {0};
    if (strcmp(path, "-") != 0 && stat(path, &about) != 0)
        return errno == ENOENT ? find_by_prefix(arena, path, options, out)
                               : cp_fail("%s: %s", path, strerror(errno));
    if (S_ISDIR(about.st_mode) && options->peaks)
        return cp_fail("%s is a folder, but --peaks needs a file of fragments", path);
    if (S_ISDIR(about.st_mode))
        return find_in_folder(arena, path, options, out);
    if (options->peaks) {
        *out = just(arena, (cp_input){.path = path, .read = cp_read_fragments});
        return CP_OK;
    }
    return S_ISREG(about.st_mode) && cp_is_hdf5(path)
               ? find_in_hdf5(arena, path, out)
               : find_in_file(arena, path, S_ISREG(about.st_mode), options, out);
}

cp_status cp_read_input(cp_arena *arena, const cp_input *input, const cp_read_options *options,
                        cp_dataset *out)
{
    cp_read_options own = *options;
    own.member = input->member;
    *out = (cp_dataset){0};
    CP_TRY(input->read    ? input->read(arena, input->path, &own, out)
           : input->table ? cp_read_count_table(arena, input->table, &own, out)
                          : cp_read_bundle(arena, &input->bundle, &own, out));
    cp_read_rhapsody_names(arena, out);
    return CP_OK;
}
