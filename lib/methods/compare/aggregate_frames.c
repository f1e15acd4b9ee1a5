#include "compare/aggregate_frames.h"

#include "base/groups.h"
#include "base/log.h"
#include "base/number.h"
#include "base/tsv.h"
#include "compare/pseudobulk.h"
#include "graph/frames.h"
#include "show/sheet.h"
#include "stream/features.h"

#include <math.h>
#include <string.h>

typedef struct {
    cp_words by;
    cp_crossing groups;
    cp_words names;
    cp_features features;
    double **sums;
} aggregate;

static cp_words choose_columns(cp_block *block, const cp_words *wanted)
{
    cp_words by = {0};
    for (int64_t c = 0; c < wanted->count; c++)
        if (cp_words_find(&by, wanted->item[c]) < 0)
            cp_words_add(block->scratch, &by, wanted->item[c]);
    if (wanted->count == 0)
        cp_words_add(block->scratch, &by, "batch");
    const char *clusters = cp_cluster_column(block, NULL);
    if (wanted->count == 0 && cp_block_find(block, CP_NAME(block, "obs/%s", clusters)))
        cp_words_add(block->scratch, &by, clusters);
    return by;
}

/* The groups' labels joined by "_", with a number after any name that is taken. */
static cp_words name_groups(cp_arena *arena, const cp_crossing *groups, const cp_labels *factors,
                            int64_t count)
{
    cp_index *names = cp_index_new(arena);
    for (int32_t g = 0; g < groups->groups; g++) {
        const char *joined = "";
        for (const cp_labels *f = factors; f < factors + count; f++)
            joined = cp_format(arena, "%s%s%s", joined, f > factors ? "_" : "",
                               f->name[f->code[groups->first[g]]]);
        const char *name = joined;
        for (int n = 2; cp_index_add(names, name) != g; n++)
            name = cp_format(arena, "%s.%d", joined, n);
    }
    return *cp_index_names(names);
}

static cp_status find_groups(cp_block *block, int least_cells, aggregate *a)
{
    cp_labels *factors = CP_NEW(block->scratch, cp_labels, a->by.count);
    for (int64_t c = 0; c < a->by.count; c++)
        CP_TRY(cp_get_groups(block, a->by.item[c], &factors[c]));
    const cp_crossing all = cp_cross(block->scratch, factors, (int)a->by.count);
    for (int64_t i = 0; i < block->cells; i++)
        if (all.code[i] >= 0 && all.size[all.code[i]] < least_cells)
            factors->code[i] = -1;
    a->groups = cp_cross(block->scratch, factors, (int)a->by.count);
    if (a->groups.groups == 0)
        return cp_fail("no group has %d cell%s", least_cells, cp_plural(least_cells));
    a->names = name_groups(block->scratch, &a->groups, factors, a->by.count);
    return CP_OK;
}

static void write_number(FILE *out, double value)
{
    char text[CP_NUMBER_SIZE];
    cp_print_double(text, value);
    fputc('\t', out);
    fputs(text, out);
}

static void write_counts(FILE *out, cp_arena *arena, const aggregate *a, int rows)
{
    const int64_t count = a->features.count;
    cp_words header = {0};
    cp_show_sheet sheet = {0};
    cp_words_add(arena, &header, rows == CP_ROWS_BY_ID ? "id" : "name");
    cp_sheet_add(
        arena, &sheet,
        (cp_array){CP_UTF8, count, 1, rows == CP_ROWS_BY_ID ? a->features.id : a->features.name});
    for (int32_t g = 0; g < a->groups.groups; g++) {
        cp_words_add(arena, &header, a->names.item[g]);
        cp_sheet_add(arena, &sheet, (cp_array){CP_F64, count, 1, a->sums[g]});
    }
    cp_print_line(out, &header);
    cp_print_sheet(out, &sheet, count);
}

static bool same_within(const cp_crossing *groups, const char *const *text, int64_t cells)
{
    for (int64_t i = 0; i < cells; i++)
        if (groups->code[i] >= 0 && strcmp(text[i], text[groups->first[groups->code[i]]]) != 0)
            return false;
    return true;
}

/* Adds the column to `header`, and each group's value to `fields`, if a group has only one. */
static cp_status describe_by(cp_block *block, const aggregate *a, const char *column,
                             cp_words *header, cp_words *fields)
{
    const char **text = NULL;
    if (block->pooled || strcmp(column, "batch") != 0)
        CP_TRY(cp_get_text(block, CP_NAME(block, "obs/%s", column), &text));
    if (cp_words_find(header, column) >= 0 ||
        (text && !same_within(&a->groups, text, block->cells)))
        return CP_OK;
    cp_words_add(block->scratch, header, column);
    for (int32_t g = 0; g < a->groups.groups; g++) {
        const char *value = text ? text[a->groups.first[g]] : block->name;
        cp_words_add(block->scratch, fields, *value ? value : "NA");
    }
    return CP_OK;
}

/* A name for one of our columns that none of the user's has. */
static const char *unused_name(cp_arena *arena, const cp_words *header, const char *name)
{
    while (cp_words_find(header, name) >= 0)
        name = cp_format(arena, "%s_", name);
    return name;
}

static cp_status write_design(FILE *out, cp_block *block, const aggregate *a)
{
    cp_words header = {0}, fields = {0};
    const cp_words others = cp_block_list(block, "obs/");
    for (int64_t c = 0; c < a->by.count; c++)
        CP_TRY(describe_by(block, a, a->by.item[c], &header, &fields));
    CP_TRY(describe_by(block, a, "batch", &header, &fields));
    for (int64_t c = 0; c < others.count; c++) {
        const cp_frame *frame = cp_block_find(block, CP_NAME(block, "obs/%s", others.item[c]));
        if ((frame->user_supplied || frame->kind == CP_STRINGS) &&
            strcmp(others.item[c], "barcode") != 0)
            CP_TRY(describe_by(block, a, others.item[c], &header, &fields));
    }

    fputs(unused_name(block->scratch, &header, "pseudobulk"), out);
    for (int64_t c = 0; c < header.count; c++) {
        fputc('\t', out);
        cp_tsv_field(out, header.item[c]);
    }
    fprintf(out, "\t%s\t%s\n", unused_name(block->scratch, &header, "cells"),
            unused_name(block->scratch, &header, "library_size"));
    for (int32_t g = 0; g < a->groups.groups; g++) {
        cp_tsv_field(out, a->names.item[g]);
        for (int64_t c = 0; c < header.count; c++) {
            fputc('\t', out);
            cp_tsv_field(out, fields.item[c * a->groups.groups + g]);
        }
        write_number(out, (double)a->groups.size[g]);
        write_number(out, cp_total(a->sums[g], a->features.count));
        fputc('\n', out);
    }
    return CP_OK;
}

static void settle_fractions(aggregate *a, bool round)
{
    bool fractional = false;
    for (int32_t g = 0; g < a->groups.groups; g++)
        for (double *sum = a->sums[g]; sum < a->sums[g] + a->features.count; sum++) {
            fractional |= *sum != rint(*sum);
            *sum = round ? rint(*sum) : *sum;
        }
    if (fractional && !round)
        cp_warn("the counts have fractions; DESeq2 needs --round");
}

cp_status cp_aggregate(cp_block *block, const cp_aggregate_request *request, FILE *counts,
                       FILE *design)
{
    aggregate a = {.by = choose_columns(block, &request->by)};
    const char *modality;
    const cp_rows *matrix;
    CP_TRY(cp_find_modality(block, request->modality, &modality));
    CP_TRY(cp_get_counts(block, modality, &matrix));
    CP_TRY(find_groups(block, request->least_cells, &a));
    CP_TRY(cp_get_common_features(block, modality, &a.features));
    matrix = cp_rows_keep_columns(block->scratch, matrix, a.features.keep);
    CP_TRY(cp_pseudobulk(block->scratch, matrix, a.groups.code, a.groups.groups, &a.sums));
    settle_fractions(&a, request->round);
    if (design)
        CP_TRY(write_design(design, block, &a));
    write_counts(counts, block->scratch, &a, request->rows);

    int64_t used = 0;
    for (int32_t g = 0; g < a.groups.groups; g++)
        used += a.groups.size[g];
    cp_note("summed %lld %s features over %lld of %lld cells, in %d group%s by %s",
            (long long)a.features.count, modality, (long long)used, (long long)block->cells,
            a.groups.groups, cp_plural(a.groups.groups),
            cp_words_summary(block->scratch, &a.by, 8));
    return CP_OK;
}
