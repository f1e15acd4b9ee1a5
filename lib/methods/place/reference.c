#include "place/reference.h"

#include "base/groups.h"

#include <math.h>

/* The cells that a label and a cluster share are a group if they are this many, and this share of
 * the label. Fewer are often mislabelled, and would vouch for a type that the reference does not
 * name. They join the label's largest group. */
enum { LEAST_IN_GROUP = 20 };
static const double least_share = 0.15;

cp_status cp_describe_genes(cp_arena *arena, const cp_place_survey *survey, cp_value_scale scale,
                            const bool *measured, cp_reference_genes *out)
{
    const cp_rows *sample = survey->sample;
    cp_group_profiles all;
    CP_TRY(cp_profile_groups(arena, sample, scale, CP_NEW(arena, int32_t, sample->rows), 1, &all));
    *out =
        (cp_reference_genes){sample->cols, scale, survey->space, all.sum.value, all.squares.value};
    for (int64_t f = 0; f < sample->cols; f++) {
        out->rate[f] = measured[f] ? out->rate[f] / (float)sample->rows : NAN;
        out->square[f] /= (float)sample->rows;
    }
    return CP_OK;
}

/* Gives each cell's group, and the groups' labels. */
static int32_t *cut_labels(cp_arena *arena, const cp_labels *labels, const cp_labels *clusters,
                           double share, cp_labels *of_groups)
{
    const cp_crossing parts = cp_cross(arena, (const cp_labels[]){*labels, *clusters}, 2);
    int32_t *largest = CP_RAW(arena, int32_t, labels->levels);
    for (int32_t p = 0, last = -1; p < parts.groups; p++) {
        const int32_t label = labels->code[parts.first[p]];
        if (label != last || parts.size[p] > parts.size[largest[label]])
            largest[label] = p;
        last = label;
    }
    int32_t *number = CP_RAW(arena, int32_t, parts.groups);
    *of_groups = (cp_labels){0, labels->levels, CP_RAW(arena, int32_t, parts.groups), labels->name,
                             CP_NEW(arena, int64_t, labels->levels)};
    for (int32_t p = 0; p < parts.groups; p++) {
        const int32_t label = labels->code[parts.first[p]];
        const double least = share * (double)labels->size[label];
        number[p] = -1;
        if (p == largest[label] || (double)parts.size[p] >= fmax(LEAST_IN_GROUP, least)) {
            number[p] = (int32_t)of_groups->count++;
            of_groups->code[number[p]] = label;
            of_groups->size[label]++;
        }
    }
    for (int64_t i = 0; i < labels->count; i++)
        if (parts.code[i] >= 0)
            parts.code[i] =
                number[number[parts.code[i]] < 0 ? largest[labels->code[i]] : parts.code[i]];
    return parts.code;
}

cp_status cp_describe_groups(cp_arena *arena, const cp_rows *values, cp_value_scale scale,
                             const cp_place_survey *survey, const cp_labels *labels, bool unnamed,
                             cp_reference_groups *out)
{
    const cp_gene_space *space = &survey->space;
    const int32_t *group =
        cut_labels(arena, labels, &survey->clusters, unnamed ? 0 : least_share, &out->labels);
    out->unnamed = unnamed;
    const int32_t groups = (int32_t)out->labels.count;

    out->mean = cp_dense_new(arena, groups, space->genes);
    CP_TRY(cp_profile_groups(arena, cp_rows_map_columns(arena, values, space->gene, space->genes),
                             scale, group, groups, &out->profiles));
    cp_arena *scratch = cp_arena_new(arena);
    cp_group_sums sums;
    CP_TRY(cp_sum_groups(scratch,
                         cp_rows_in_space(scratch, values, scale, space->gene, space->genes), group,
                         groups, CP_SIGNED_VALUES, &sums));
    for (int32_t p = 0; p < groups; p++)
        for (int64_t g = 0; g < space->genes; g++)
            cp_row(&out->mean, p)[g] =
                (float)(cp_sums_of(&sums, p)[g].linear / out->profiles.cells[p]);
    cp_arena_free(scratch);
    return CP_OK;
}
