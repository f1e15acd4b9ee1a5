#include "compare/plan_frames.h"

#include "base/log.h"
#include "base/number.h"
#include "compare/reference.h"
#include "graph/frames.h"
#include "stream/cells.h"

#include <string.h>
#include <strings.h>

enum { MOST_CONDITIONS = 200 };

/* The cell column of that name, failing that in any letter case, or NULL. */
static const char *find_column(const cp_block *block, const char *name)
{
    const cp_words columns = cp_block_list(block, "obs/");
    if (cp_words_find(&columns, name) >= 0)
        return name;
    for (int64_t c = 0; c < columns.count; c++)
        if (strcasecmp(columns.item[c], name) == 0)
            return columns.item[c];
    return NULL;
}

/* A column that the user named, as the cells spell it. */
static const char *as_spelt(const cp_block *block, const char *name)
{
    const char *found = find_column(block, name);
    return found ? found : name;
}

static const cp_frame *frame_of(const cp_block *block, const char *column)
{
    return cp_block_find(block, CP_NAME(block, "obs/%s", column));
}

/* Each level as a number; NULL unless the column holds numbers. */
static double *level_numbers(cp_block *block, const cp_study_column *column)
{
    const cp_frame *frame = frame_of(block, column->name);
    double *number = CP_NEW(block->scratch, double, column->labels.levels);
    bool all = frame && frame->kind == CP_DENSE;
    for (int32_t l = 0; all && l < column->labels.levels; l++)
        all = cp_parse_number(column->labels.name[l], &number[l]);
    return all ? number : NULL;
}

/* Numbers are a slope if they take three values or more, and are not labels. */
static cp_status get_column(cp_block *block, const cp_compare_request *request, const char *name,
                            cp_study_column *out)
{
    *out = (cp_study_column){.name = as_spelt(block, name)};
    CP_TRY(cp_get_groups(block, out->name, &out->labels));
    if (out->labels.levels > 2 && !cp_names_labels(name) &&
        cp_words_find(&request->categories, name) < 0)
        out->number = level_numbers(block, out);
    return CP_OK;
}

static cp_status get_condition(cp_block *block, const cp_compare_request *request, const char *by,
                               cp_study_column *out)
{
    CP_TRY(get_column(block, request, by, out));
    out->number = request->reference ? NULL : out->number;
    if (out->labels.levels > MOST_CONDITIONS && !out->number)
        return cp_fail("column \"%s\" has %d values: the limit for conditions is %d", by,
                       out->labels.levels, MOST_CONDITIONS);
    for (int32_t a = 0; !out->number && a < out->labels.levels; a++)
        for (int32_t b = 0; b < a; b++)
            if (strcasecmp(out->labels.name[a], out->labels.name[b]) == 0)
                cp_warn("\"%s\" and \"%s\" are taken as two conditions; if they are one, spell "
                        "them alike",
                        out->labels.name[b], out->labels.name[a]);
    return CP_OK;
}

/* Sets *donors if they are the replicates without the user having said so. One donor, or one cell
 * line, leaves that to the batches. */
static cp_status get_source(cp_block *block, const cp_compare_request *request,
                            cp_study_column *out, bool *donors)
{
    const char *named = request->pair ? request->pair : request->sample;
    *out = (cp_study_column){.name = request->automatic ? find_column(block, "donor") : NULL};
    if (!named && out->name)
        CP_TRY(cp_get_groups(block, out->name, &out->labels));
    *donors = out->labels.levels > 1;
    if (*donors)
        return CP_OK;
    out->name = named ? as_spelt(block, named) : "batch";
    return cp_get_groups(block, out->name, &out->labels);
}

/* Clusters that label could not name are not one type, so each is compared by itself. */
static cp_status part_unknown(cp_block *block, const char *column, cp_labels *types)
{
    const char *clusters = cp_cluster_column(block, NULL), **cluster;
    cp_words order = {CP_COPY(block->scratch, const char *, types->name, types->levels),
                      types->levels, types->levels};
    const int64_t unknown = cp_words_find(&order, "unknown");
    if (unknown < 0 || !cp_block_find(block, CP_NAME(block, "obs/%s_confidence", column)) ||
        !frame_of(block, clusters) || !strcmp(clusters, column))
        return CP_OK;
    CP_TRY(cp_get_text(block, CP_NAME(block, "obs/%s", clusters), &cluster));
    const char **name = CP_RAW(block->scratch, const char *, types->count);
    for (int64_t i = 0; i < types->count; i++) {
        const int32_t code = types->code[i];
        name[i] = code == unknown ? CP_NAME(block, "unknown %s", cluster[i])
                  : code >= 0     ? types->name[code]
                                  : "";
    }
    *types = cp_labels_in_order(block->scratch, name, types->count, &order);
    return CP_OK;
}

static cp_status get_groupings(cp_block *block, const cp_compare_request *request,
                               const char *clusters, cp_study *study)
{
    CP_TRY(cp_get_groups(block, clusters, &study->clusters));
    CP_TRY(part_unknown(block, clusters, &study->clusters));
    study->named = frame_of(block, clusters) && frame_of(block, clusters)->user_supplied;
    study->covariates = request->adjust.count;
    study->covariate = CP_NEW(block->scratch, cp_study_column, study->covariates);
    for (int64_t c = 0; c < study->covariates; c++)
        CP_TRY(get_column(block, request, request->adjust.item[c], &study->covariate[c]));
    CP_TRY(cp_find_samples(block->scratch, study));
    int64_t lost = block->cells;
    for (int32_t s = 0; s < study->samples.groups; s++)
        lost -= study->samples.size[s];
    if (lost > 0)
        cp_warn("left out %lld cell%s with no cluster, condition%s", (long long)lost,
                cp_plural(lost), study->covariates ? ", sample or covariate" : " or sample");
    return CP_OK;
}

static cp_status choose_reference(cp_block *block, const cp_compare_request *request,
                                  const cp_study_column *condition, int32_t *out)
{
    if (request->reference)
        return cp_find_level(&condition->labels, condition->name, request->reference, out);
    *out = 0;
    if (cp_get_categories(block, condition->name).ordered)
        return CP_OK;
    const double *number = level_numbers(block, condition);
    *out = number ? 0 : cp_guess_reference(block->scratch, &condition->labels);
    for (int32_t l = 0; number && l < condition->labels.levels; l++)
        *out = number[l] < number[*out] ? l : *out;
    return CP_OK;
}

/* Pairing leaves out the donors that are on one side, so it is chosen only if that keeps two pairs
 * and most of the samples. */
static bool worth_pairing(cp_arena *arena, const cp_study *study, const cp_contrast *contrast)
{
    const int32_t paired = cp_count_paired(arena, study, contrast);
    return paired >= 4 && 2 * paired > cp_count_samples(study, contrast);
}

static cp_status add_contrast(cp_block *block, const cp_compare_request *request, bool donors,
                              cp_contrast contrast, cp_comparison_plan *plan)
{
    contrast.paired =
        request->pair || (donors && worth_pairing(block->scratch, &plan->study, &contrast));
    const cp_status status = cp_check_contrast(block->scratch, &plan->study, &contrast);
    if (status == CP_OK)
        plan->contrast[plan->contrasts++] = contrast;
    else if (request->automatic)
        cp_warn("not compared: %s", cp_error());
    return request->automatic ? CP_OK : status;
}

cp_status cp_plan_comparison(cp_block *block, const cp_compare_request *request,
                             cp_comparison_plan *out)
{
    cp_study *study = &out->study;
    const char *usual = request->automatic ? find_column(block, "condition") : "batch";
    const char *by = request->by ? request->by : usual;
    *out = (cp_comparison_plan){0};
    if (by)
        CP_TRY(get_condition(block, request, by, &study->condition));
    const int32_t levels = study->condition.labels.levels;
    if (!by) {
        cp_note("nothing to compare: there is no column condition, and no --by");
        return CP_OK;
    }
    if (levels < 2)
        return cp_fail(
            "column \"%s\" of %s has fewer than two values%s", by, cp_block_title(block),
            block->pooled || request->automatic ? "" : ": integrate or pool the batches first");
    bool donors;
    CP_TRY(get_source(block, request, &study->source, &donors));
    out->clusters = cp_cluster_column(block, request->clusters);
    CP_TRY(get_groupings(block, request, out->clusters, study));
    out->contrast = CP_NEW(block->scratch, cp_contrast, levels);
    if (study->condition.number)
        return add_contrast(block, request, donors, cp_contrast_slope(block->scratch, study), out);
    int32_t reference;
    CP_TRY(choose_reference(block, request, &study->condition, &reference));
    for (int32_t c = 0; c < levels; c++)
        if (c != reference)
            CP_TRY(add_contrast(block, request, donors,
                                cp_contrast_levels(block->scratch, study, reference, c), out));
    return CP_OK;
}
