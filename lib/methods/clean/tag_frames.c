#include "clean/tag_frames.h"

#include "stream/subset.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool cp_is_tag_name(const char *name)
{
    static const char *const words[] = {"hto", "hash", "hashtag",  "hashing",
                                        "cmo", "lmo",  "sampletag"};
    for (const char *at = name; *at; at++)
        for (int w = 0; w < CP_LENGTH(words) && (at == name || !isalpha((unsigned char)at[-1]));
             w++) {
            const size_t length = strlen(words[w]);
            if (strncasecmp(at, words[w], length) != 0)
                continue;
            /* HTOA is a tag too. */
            const char *rest = at + length + (isupper((unsigned char)at[length]) != 0);
            if (!isalpha((unsigned char)*rest))
                return true;
        }
    return false;
}

static cp_status flag_tags(cp_block *block, const char *modality, const cp_words *patterns,
                           bool **flag, int64_t *count)
{
    const char **id, **name;
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_ID("%s"), modality), &id));
    CP_TRY(cp_get_text(block, CP_NAME(block, CP_VAR_NAME("%s"), modality), &name));
    const int64_t features = cp_block_find(block, CP_NAME(block, "X/%s", modality))->cols;
    const bool all = !strcmp(modality, "multiplexing_capture");
    *flag = CP_NEW(block->scratch, bool, features);
    *count = 0;
    for (int64_t f = 0; f < features; f++)
        *count += (*flag)[f] =
            patterns->count
                ? cp_name_matches_any(patterns, id[f]) || cp_name_matches_any(patterns, name[f])
                : all || cp_is_tag_name(id[f]) || cp_is_tag_name(name[f]);
    return CP_OK;
}

static cp_status move_tags(cp_block *block, const char *modality, bool *flag)
{
    const char *prefix = CP_NAME(block, "var/%s/", modality);
    const cp_words columns = cp_block_list(block, prefix);
    const cp_frame *matrix = cp_block_find(block, CP_NAME(block, "X/%s", modality));
    for (int64_t c = -1; c < columns.count; c++) {
        const cp_frame *frame =
            c < 0 ? matrix : cp_block_find(block, CP_NAME(block, "%s%s", prefix, columns.item[c]));
        if (!frame->user_supplied)
            continue;
        cp_frame *copy = cp_frame_share(block->arena, frame);
        copy->name = c < 0 ? "X/" CP_TAG_MODALITY
                           : cp_format(block->arena, "var/" CP_TAG_MODALITY "/%s", columns.item[c]);
        cp_block_add(block, copy);
    }
    CP_TRY(cp_keep_features(block, CP_TAG_MODALITY, flag));
    for (int64_t f = 0; f < matrix->cols; f++)
        flag[f] = !flag[f];
    /* Size factors from before still count the tags. */
    cp_block_drop(block, CP_NAME(block, CP_OBS_SIZE("%s"), modality));
    return cp_keep_features(block, modality, flag);
}

static cp_status check_patterns(cp_block *block, const cp_words *patterns)
{
    for (int64_t p = 0; p < patterns->count; p++) {
        bool *flag;
        int64_t count;
        CP_TRY(flag_tags(block, CP_TAG_MODALITY, &(cp_words){patterns->item + p, 1, 0}, &flag,
                         &count));
        if (!count)
            return cp_fail("no tag matches \"%s\" in %s", patterns->item[p], cp_block_title(block));
    }
    return CP_OK;
}

cp_status cp_gather_tags(cp_block *block, const cp_words *patterns, bool *found)
{
    const cp_words modalities = cp_block_list(block, "X/");
    bool *flag;
    int64_t count = 0;
    *found = cp_words_find(&modalities, CP_TAG_MODALITY) >= 0;
    if (*found && patterns->count) {
        CP_TRY(check_patterns(block, patterns));
        CP_TRY(flag_tags(block, CP_TAG_MODALITY, patterns, &flag, &count));
        return cp_keep_features(block, CP_TAG_MODALITY, flag);
    }
    /* Genes come last, and only by name: MTO1 and CMO1 are no tags. */
    static const char *const places[] = {"multiplexing_capture", "protein", "custom", "rna"};
    for (int m = 0; !*found && m < CP_LENGTH(places) - !patterns->count; m++) {
        if (cp_words_find(&modalities, places[m]) < 0)
            continue;
        CP_TRY(flag_tags(block, places[m], patterns, &flag, &count));
        *found = count > 0;
        if (*found)
            CP_TRY(move_tags(block, places[m], flag));
    }
    if (!*found && patterns->count)
        return cp_fail("no feature matches \"%s\" in %s", patterns->item[0], cp_block_title(block));
    return check_patterns(block, patterns);
}
