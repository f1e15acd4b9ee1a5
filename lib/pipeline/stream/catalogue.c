#include "stream/catalogue.h"

#include "base/log.h"
#include "stream/values.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct cp_catalogue {
    cp_arena *arena;
    const char *modality, *first_batch;
    bool disjoint_allowed;
    cp_index *ids, *names;
    int32_t *seen; /* in how many of the blocks that list all they measured */
    int32_t blocks, complete_blocks;
    /* Batches usually share one list of features, which then need not be looked up again. */
    uint32_t last_digest[2];
    int64_t last_count;
    const int32_t *last_place;
};

typedef struct {
    const char *const *id, *const *name;
    int64_t count;
} features;

typedef enum { BY_ID, BY_STABLE_ID, BY_NAME, BY_FOLDED_NAME, RULES } rule;

static const char *const rule_text[RULES] = {"id", "id, leaving out Ensembl versions", "name",
                                             "name, in any letter case"};

cp_catalogue *cp_catalogue_new(cp_arena *arena, const char *modality)
{
    cp_catalogue *catalogue = CP_NEW(arena, cp_catalogue, 1);
    *catalogue = (cp_catalogue){.arena = arena,
                                .modality = cp_format(arena, "%s", modality),
                                .ids = cp_index_new(arena),
                                .names = cp_index_new(arena)};
    return catalogue;
}

void cp_catalogue_allow_disjoint(cp_catalogue *catalogue)
{
    catalogue->disjoint_allowed = true;
}

static features union_of(const cp_catalogue *catalogue)
{
    return (features){cp_catalogue_ids(catalogue)->item, cp_catalogue_names(catalogue)->item,
                      cp_catalogue_ids(catalogue)->count};
}

static const char *key_of(cp_arena *arena, const features *list, int64_t i, rule how)
{
    char *key = cp_format(arena, "%s", how < BY_NAME ? list->id[i] : list->name[i]);
    char *dot = strrchr(key, '.');
    if (how == BY_STABLE_ID && cp_starts_with(key, "ENS") && dot &&
        !dot[1 + strspn(dot + 1, "0123456789")])
        *dot = 0;
    for (char *c = key; how == BY_FOLDED_NAME && *c; c++)
        *c = (char)toupper((unsigned char)*c);
    return key;
}

/* Pairs the features that are still unplaced with unclaimed ones of the union, where one key
 * stands for a single feature on each side. Returns how many are then placed. */
static int64_t place_by(cp_arena *arena, const features *known, const features *added, rule how,
                        int32_t *place)
{
    enum { NONE = 0, SEVERAL = -1 };
    cp_arena *scratch = cp_arena_new(arena);
    cp_index *keys = cp_index_new(scratch);
    const features *side[2] = {known, added};
    int32_t *holder[2]; /* for each key: a feature's number plus one */
    for (int s = 0; s < 2; s++) {
        holder[s] = CP_NEW(scratch, int32_t, known->count + added->count);
        for (int32_t i = 0; i < side[s]->count; i++) {
            int32_t *slot = &holder[s][cp_index_add(keys, key_of(scratch, side[s], i, how))];
            *slot = *slot == NONE ? i + 1 : SEVERAL;
        }
    }
    bool *claimed = CP_NEW(scratch, bool, known->count);
    int64_t placed = 0;
    for (int64_t i = 0; i < added->count; i++)
        if (place[i] >= 0) {
            claimed[place[i]] = true;
            placed++;
        }
    for (int64_t k = 0; k < cp_index_names(keys)->count; k++) {
        const int32_t old = holder[0][k] - 1, fresh = holder[1][k] - 1;
        if (old >= 0 && fresh >= 0 && place[fresh] < 0 && !claimed[old]) {
            place[fresh] = old;
            placed++;
        }
    }
    cp_arena_free(scratch);
    return placed;
}

bool cp_are_row_numbers(const char *const *id, int64_t count)
{
    const int64_t widest_mean_gap = 10;
    const size_t prefix = count > 0 ? strcspn(id[0], "0123456789") : 0;
    long long last = -1;
    for (int64_t i = 0; i < count; i++) {
        char *end;
        if (strncmp(id[i], id[0], prefix) != 0 || !isdigit((unsigned char)id[i][prefix]))
            return false;
        const long long number = strtoll(id[i] + prefix, &end, 10);
        if (*end || number <= last)
            return false;
        last = number;
    }
    return count > 0 && last <= widest_mean_gap * count && !cp_starts_with(id[0], "ENS");
}

/* True if the names differ at most in letter case, or in the ending that tells repeats apart. */
static bool have_one_stem(const char *a, const char *b)
{
    const char *name[2] = {a, b};
    size_t length[2];
    for (int i = 0; i < 2; i++) {
        const char *dash = strrchr(name[i], '-');
        const bool repeat = dash && strlen(dash) == 2 && isdigit((unsigned char)dash[1]);
        length[i] = strlen(name[i]) - (repeat ? 2 : 0);
    }
    return length[0] == length[1] && strncasecmp(a, b, length[0]) == 0;
}

/* Real ids outlast the renaming of a few genes. Row numbers are refuted by one name, and other ids
 * if most names differ under them but agree otherwise. */
static bool names_refute_ids(cp_arena *arena, const features *known, const features *added,
                             const int32_t *place)
{
    int64_t agree = 0, differ = 0;
    for (int64_t i = 0; i < added->count; i++) {
        const char *id = added->id[i], *name = added->name[i];
        if (place[i] < 0 || !strcmp(name, id) || !strcmp(known->name[place[i]], id))
            continue;
        ++*(have_one_stem(name, known->name[place[i]]) ? &agree : &differ);
    }
    if (differ > 0 && cp_are_row_numbers(added->id, added->count))
        return true;
    if (differ <= agree)
        return false;
    int32_t *trial = memset(CP_RAW(arena, int32_t, added->count), -1, added->count * sizeof *trial);
    return place_by(arena, known, added, BY_FOLDED_NAME, trial) > 2 * agree;
}

/* True if the features have no names but their positions, from 0 or 1. */
static bool are_nameless(const features *list)
{
    const int first = list->count > 0 && *list->name[0] == '1';
    for (int64_t i = 0; i < list->count; i++) {
        char *end;
        if (strtoll(list->name[i], &end, 10) != first + i || *end)
            return false;
    }
    return list->count > 0;
}

/* A looser rule is taken only if it finds clearly more than the stricter ones. */
static cp_status find_places(cp_catalogue *catalogue, cp_block *block, const features *added,
                             int32_t *place, bool *refuted)
{
    const features known = union_of(catalogue);
    const int64_t possible = CP_MIN(known.count, added->count);
    if (known.count != added->count && are_nameless(&known) && are_nameless(added))
        return cp_fail("batches \"%s\" and \"%s\" have %lld and %lld %s features with only row "
                       "numbers for names, so they cannot be matched; name the features",
                       catalogue->first_batch, block->name, (long long)known.count,
                       (long long)added->count, catalogue->modality);
    int64_t placed = 0;
    for (int64_t i = 0; i < added->count; i++)
        placed += (place[i] = cp_index_find(catalogue->ids, added->id[i])) >= 0;
    *refuted = names_refute_ids(block->scratch, &known, added, place);
    if (*refuted) {
        memset(place, -1, (size_t)added->count * sizeof *place);
        placed = 0;
    }

    const int32_t *by_id = CP_COPY(block->scratch, int32_t, place, added->count);
    rule best = BY_ID;
    for (rule how = *refuted ? BY_NAME : BY_STABLE_ID; how < RULES && 10 * placed < 9 * possible;
         how++) {
        int32_t *trial = CP_COPY(block->scratch, int32_t, by_id, added->count);
        const int64_t found = place_by(block->scratch, &known, added, how, trial);
        if (found > placed + (how == BY_STABLE_ID ? 0 : placed / 4)) {
            memcpy(place, trial, (size_t)added->count * sizeof *place);
            placed = found;
            best = how;
        }
    }
    if (100 * placed < possible && !catalogue->disjoint_allowed)
        return cp_fail("batches \"%s\" and \"%s\" have %s %s features in common: one has \"%s\", "
                       "the other \"%s\"",
                       catalogue->first_batch, block->name, placed ? "next to no" : "no",
                       catalogue->modality, (*refuted ? known.name : known.id)[0],
                       (*refuted ? added->name : added->id)[0]);
    if (best != BY_ID)
        cp_note("%s: joined %lld of %lld %s features to those of %s by %s", block->name,
                (long long)placed, (long long)added->count, catalogue->modality,
                catalogue->first_batch, rule_text[best]);
    return CP_OK;
}

/* If the ids were refuted, a new feature goes by its name. */
static cp_status add_new_features(cp_catalogue *catalogue, cp_block *block, const features *added,
                                  bool refuted, int32_t *place)
{
    const int64_t before = cp_catalogue_ids(catalogue)->count;
    for (int64_t i = 0; i < added->count; i++) {
        if (place[i] >= 0)
            continue;
        const char *id = refuted ? added->name[i] : added->id[i];
        for (int n = 1; refuted && cp_index_find(catalogue->ids, id) >= 0; n++)
            id = CP_NAME(block, "%s-%d", added->name[i], n);
        place[i] = cp_index_add(catalogue->ids, id);
        if (place[i] < cp_catalogue_names(catalogue)->count)
            return cp_fail("%s has the feature id \"%s\" twice", cp_block_title(block),
                           added->id[i]);
        const char *name = added->name[i];
        for (int n = 1; cp_index_add(catalogue->names, name) != place[i]; n++)
            name = CP_NAME(block, "%s-%d", added->name[i], n);
    }
    const int64_t after = cp_catalogue_ids(catalogue)->count;
    catalogue->seen = cp_resize(catalogue->arena, catalogue->seen, after, sizeof(int32_t));
    memset(catalogue->seen + before, 0, (size_t)(after - before) * sizeof(int32_t));
    return CP_OK;
}

cp_status cp_catalogue_add(cp_catalogue *catalogue, cp_block *block, const int32_t **place)
{
    cp_frame *ids, *names;
    CP_TRY(cp_block_need(block, CP_NAME(block, CP_VAR_ID("%s"), catalogue->modality), &ids));
    CP_TRY(cp_block_need(block, CP_NAME(block, CP_VAR_NAME("%s"), catalogue->modality), &names));
    const uint32_t digest[2] = {cp_frame_digest(ids), cp_frame_digest(names)};
    if (!catalogue->blocks++)
        catalogue->first_batch = cp_format(catalogue->arena, "%s", block->name);

    if (!catalogue->last_place || ids->rows != catalogue->last_count ||
        memcmp(digest, catalogue->last_digest, sizeof digest) != 0) {
        const char **id, **name;
        CP_TRY(cp_get_text(block, ids->name, &id));
        CP_TRY(cp_get_text(block, names->name, &name));
        const features added = {id, name, ids->rows};
        int32_t *found = CP_RAW(catalogue->arena, int32_t, added.count);
        bool refuted;
        CP_TRY(find_places(catalogue, block, &added, found, &refuted));
        CP_TRY(add_new_features(catalogue, block, &added, refuted, found));
        memcpy(catalogue->last_digest, digest, sizeof digest);
        catalogue->last_count = added.count;
        catalogue->last_place = found;
    }
    *place = catalogue->last_place;
    if (cp_frame_has_role(ids, CP_ROLE_DETECTED))
        return CP_OK;
    catalogue->complete_blocks++;
    for (int64_t i = 0; i < ids->rows; i++)
        catalogue->seen[(*place)[i]]++;
    return CP_OK;
}

const cp_words *cp_catalogue_ids(const cp_catalogue *catalogue)
{
    return cp_index_names(catalogue->ids);
}

const cp_words *cp_catalogue_names(const cp_catalogue *catalogue)
{
    return cp_index_names(catalogue->names);
}

bool *cp_catalogue_common(cp_arena *arena, const cp_catalogue *catalogue)
{
    const int64_t count = cp_catalogue_ids(catalogue)->count;
    bool *common = CP_NEW(arena, bool, count);
    for (int64_t i = 0; i < count; i++)
        common[i] = catalogue->seen[i] == catalogue->complete_blocks;
    return common;
}
