#include "markers/frames.h"

#include "base/groups.h"
#include "base/log.h"
#include "graph/frames.h"
#include "stream/features.h"
#include "stream/structs.h"

#include <math.h>
#include <string.h>

static const cp_field columns[] = {
    CP_FIELD(cp_marker, cluster),
    CP_FIELD(cp_marker, id),
    CP_FIELD(cp_marker, name),
    CP_FIELD(cp_marker, modality),
    CP_FIELD(cp_marker, log2_fold_change),
    CP_FIELD(cp_marker, share_in),
    CP_FIELD(cp_marker, share_out),
    CP_FIELD(cp_marker, statistic),
    CP_FIELD(cp_marker, p),
    CP_FIELD(cp_marker, p_adjusted),
    CP_FIELD(cp_marker, auc),
    CP_FIELD(cp_marker, specificity),
    CP_FIELD(cp_marker, closest),
    CP_FIELD(cp_marker, log2_fold_closest),
    {0},
};

static cp_status choose_modalities(cp_block *block, const cp_words *wanted, cp_words *out)
{
    const cp_words present = wanted->count ? *wanted : cp_block_list(block, "X/");
    *out = (cp_words){0};
    for (int64_t m = 0; m < present.count; m++) {
        const char *modality = present.item[m];
        const bool usual = cp_is_normalized(block, modality) && strcmp(modality, "unmapped") != 0;
        if ((wanted->count || usual) && cp_words_find(out, modality) < 0)
            cp_words_add(block->scratch, out, modality);
    }
    if (out->count > 0)
        return CP_OK;
    /* Asking for its values will say what is missing. */
    const char *modality;
    CP_TRY(cp_find_modality(block, NULL, &modality));
    cp_words_add(block->scratch, out, modality);
    return CP_OK;
}

static cp_status get_assay(cp_block *block, const char *modality, cp_marker_assay *out,
                           const bool **measured)
{
    cp_features features;
    CP_TRY(cp_find_modality(block, modality, &modality));
    CP_TRY(cp_get_common_features(block, modality, &features));
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    const cp_frame *sizes = cp_block_find(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality));
    const bool counts =
        !cp_frame_has_role(matrix, CP_ROLE_GIVEN) && !cp_frame_has_role(matrix, CP_ROLE_SCORES);
    const bool log1p = counts && sizes && !cp_frame_has_role(sizes, CP_ROLE_CLR);
    *out = (cp_marker_assay){.modality = modality,
                             .id = features.id,
                             .name = features.name,
                             .scale = log1p ? CP_LOG1P_VALUES : CP_SIGNED_VALUES,
                             .doubling = counts ? M_LN2 : 1};
    *measured = features.keep;
    return cp_get_expression(block, modality, features.keep, &out->values);
}

static cp_status get_contrasts(cp_block *block, const cp_marker_request *request,
                               const cp_labels *groups, cp_contrasts *out)
{
    bool *wanted = CP_NEW(block->scratch, bool, groups->levels);
    if (request->groups.count > 0)
        CP_TRY(cp_flag_levels(block->scratch, groups, request->by, &request->groups, &wanted));
    else
        memset(wanted, true, (size_t)groups->levels);
    *out = (cp_contrasts){groups, wanted, -1};
    return request->against ? cp_find_level(groups, request->by, request->against, &out->against)
                            : CP_OK;
}

static void put_lists(cp_block *block, const char *column, const cp_contrasts *contrasts,
                      const cp_marker_list *lists)
{
    const cp_labels *groups = contrasts->groups;
    int64_t count = 0, tested = 0;
    for (int32_t g = 0; g < groups->levels; g++)
        count += lists[g].count;
    cp_marker *rows = CP_RAW(block->scratch, cp_marker, count), *next = rows;
    cp_words bare = {0};
    for (int32_t g = 0; g < groups->levels; g++) {
        if (!contrasts->wanted[g] || g == contrasts->against)
            continue;
        tested++;
        if (lists[g].count == 0)
            cp_words_add(block->scratch, &bare, groups->name[g]);
        for (int64_t i = 0; i < lists[g].count; i++)
            *next++ = lists[g].item[i];
        cp_release(lists[g].item);
    }
    cp_put_structs(block, CP_UNS_MARKERS, columns, rows, count);
    cp_note("%s: %lld marker%s for %lld group%s of \"%s\"%s%s", block->name, (long long)count,
            cp_plural(count), (long long)tested, cp_plural(tested), column,
            bare.count ? "; none for " : "",
            bare.count ? cp_words_summary(block->scratch, &bare, 8) : "");
}

static void put_test(cp_block *block, const cp_marker_request *request)
{
    static const char *const tests[] = {"wilcoxon", "bimodal"};
    static const char *const ranks[] = {"specificity", "statistic"};
    static const char *const directions[] = {"up", "down", "both"};
    const char *const reference = request->against ? request->against : "rest";
    cp_put_text(block, CP_UNS_MARKERS_TEST "/by", &request->by, 1);
    cp_put_text(block, CP_UNS_MARKERS_TEST "/reference", &reference, 1);
    cp_put_text(block, CP_UNS_MARKERS_TEST "/test", &tests[request->options.test], 1);
    cp_put_text(block, CP_UNS_MARKERS_TEST "/rank", &ranks[request->options.rank], 1);
    cp_put_text(block, CP_UNS_MARKERS_TEST "/direction", &directions[request->options.direction],
                1);
}

static cp_status test_modality(cp_block *block, const char *modality, const cp_contrasts *contrasts,
                               const cp_marker_options *options, cp_marker_list *lists)
{
    cp_marker_assay assay;
    const bool *measured;
    CP_TRY(get_assay(block, modality, &assay, &measured));
    bool *tested = CP_NEW(block->scratch, bool, assay.values->cols);
    CP_TRY(cp_find_markers(block->scratch, &assay, contrasts, options, lists, tested));
    const int64_t features = cp_block_find(block, CP_NAME(block, CP_VAR_ID("%s"), modality))->rows;
    bool *flag = CP_RAW(block->scratch, bool, features);
    for (int64_t f = 0, column = 0; f < features; f++)
        flag[f] = measured[f] && tested[column++];
    cp_put_flags(block, CP_NAME(block, CP_VAR_MARKER_TESTED("%s"), modality), flag, features);
    return CP_OK;
}

cp_status cp_put_markers(cp_block *block, const cp_marker_request *asked)
{
    cp_marker_request request = *asked;
    request.by = cp_cluster_column(block, asked->by);
    cp_labels groups;
    cp_contrasts contrasts;
    cp_words modalities;
    CP_TRY(cp_get_groups(block, request.by, &groups));
    CP_TRY(get_contrasts(block, &request, &groups, &contrasts));
    CP_TRY(choose_modalities(block, &request.modalities, &modalities));
    put_test(block, &request);
    if (groups.levels < 2) {
        /* One cluster is an answer, but a named column of one value may be a slip. */
        (asked->by ? cp_warn
                   : cp_note)("%s: no markers, since column \"%s\" has fewer than two groups",
                              block->name, request.by);
        cp_put_structs(block, CP_UNS_MARKERS, columns, NULL, 0);
        return CP_OK;
    }
    cp_marker_list *lists = CP_NEW(block->scratch, cp_marker_list, groups.levels);
    for (int64_t m = 0; m < modalities.count; m++)
        CP_TRY(test_modality(block, modalities.item[m], &contrasts, &request.options, lists));
    put_lists(block, request.by, &contrasts, lists);
    return CP_OK;
}
