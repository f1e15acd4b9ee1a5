#include "genesets/sets.h"

#include "base/log.h"

#include <ctype.h>
#include <string.h>

enum { UNKNOWN = -1, AMBIGUOUS = -2 };

/* Species share a few symbols by chance. A list whose genes are found mostly by letter case must
 * cover this share of itself, or of the data if that has fewer genes. */
#define LEAST_OVERLAP 0.1

typedef struct {
    cp_index *keys;
    int32_t *feature; /* for each key */
} lookup;

/* The name in capitals, without an Ensembl version, and with - for the marks that R rewrites. */
static const char *loosened(cp_arena *arena, const char *name)
{
    char *key = cp_format(arena, "%s", name);
    for (char *c = key; *c; c++)
        *c = (char)(strchr("._", *c) ? '-' : toupper((unsigned char)*c));
    const size_t letters = strcspn(key, "0123456789"), digits = strspn(key + letters, "0123456789");
    if (strncmp(key, "ENS", 3) == 0 && digits >= 11)
        key[letters + digits] = 0;
    return key;
}

/* The symbol in GRCh38_CD3D, as Cell Ranger writes it for several genomes, or in
 * CD3D_ENSG00000167286, as scater writes a repeated one. NULL for any other name. */
static const char *bare_symbol(cp_arena *arena, const char *name)
{
    const char *mark = strrchr(name, '_');
    if (!mark || !isalpha((unsigned char)mark[1]))
        return NULL;
    if (strncmp(mark, "_ENS", 4) == 0 && strpbrk(mark, "0123456789"))
        return cp_format(arena, "%.*s", (int)(mark - name), name);
    return name + strcspn(name, "0123456789") < mark ? mark + 1 : NULL;
}

/* An exact name that several features have stands for the first. */
static void add_key(lookup *table, const char *key, int32_t feature, bool exact)
{
    const int64_t known = cp_index_names(table->keys)->count;
    const int32_t at = cp_index_add(table->keys, key);
    if (at == known)
        table->feature[at] = feature;
    else if (!exact && table->feature[at] != feature)
        table->feature[at] = AMBIGUOUS;
}

static int32_t look_up(const lookup *table, const char *key)
{
    const int32_t at = cp_index_find(table->keys, key);
    return at < 0 ? UNKNOWN : table->feature[at];
}

typedef struct {
    cp_arena *arena;
    lookup exact, bare, loose;
    cp_index *seen;   /* the lists' genes */
    cp_words unknown; /* those of them that no feature is */
    int64_t by_case;
} matcher;

static matcher new_matcher(cp_arena *arena, const char *const *id, const char *const *name,
                           int64_t features)
{
    matcher m = {.arena = arena,
                 .exact = {cp_index_new(arena), CP_NEW(arena, int32_t, 2 * features)},
                 .bare = {cp_index_new(arena), CP_NEW(arena, int32_t, features)},
                 .loose = {cp_index_new(arena), CP_NEW(arena, int32_t, 3 * features)},
                 .seen = cp_index_new(arena)};
    for (int64_t i = 0; i < 2 * features; i++) {
        const int32_t f = (int32_t)(i % features);
        const char *key = i < features ? name[f] : id[f];
        const bool repeat = cp_index_find(m.exact.keys, key) >= 0;
        add_key(&m.exact, key, f, true);
        if (!repeat)
            add_key(&m.loose, loosened(arena, key), f, false);
        const char *symbol = i < features && !repeat ? bare_symbol(arena, key) : NULL;
        if (symbol) {
            add_key(&m.bare, symbol, f, false);
            add_key(&m.loose, loosened(arena, symbol), f, false);
        }
    }
    return m;
}

static int32_t find_gene(matcher *m, const char *gene)
{
    const int32_t whole = look_up(&m->exact, gene);
    const int32_t exact = whole >= 0 ? whole : look_up(&m->bare, gene);
    const int32_t found = exact >= 0 ? exact : look_up(&m->loose, loosened(m->arena, gene));
    const int64_t known = cp_index_names(m->seen)->count;
    if (cp_index_add(m->seen, gene) == known) {
        m->by_case += exact < 0 && found >= 0;
        if (found < 0)
            cp_words_add(m->arena, &m->unknown, gene);
    }
    return found;
}

cp_status cp_match_gene_lists(cp_arena *arena, const cp_gene_lists *lists, const char *const *id,
                              const char *const *name, int64_t features, cp_gene_sets *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    matcher m = new_matcher(scratch, id, name, features);
    const cp_gene_set **holder = CP_NEW(scratch, const cp_gene_set *, features);
    *out = (cp_gene_sets){CP_NEW(arena, cp_gene_set, lists->count), lists->count, NULL};
    for (int64_t l = 0; l < lists->count; l++) {
        const cp_gene_list *list = &lists->item[l];
        cp_gene_set *set = &out->item[l];
        *set = (cp_gene_set){list->name, CP_NEW(arena, cp_set_member, list->count), 0, list->count};
        for (const cp_listed_gene *gene = list->gene; gene < list->gene + list->count; gene++) {
            const int32_t f = find_gene(&m, gene->name);
            if (f >= 0 && holder[f] == set) {
                set->listed--;
            } else if (f >= 0) {
                holder[f] = set;
                set->member[set->count++] = (cp_set_member){f, gene->negative, gene->weight};
            }
        }
    }
    const int64_t listed = cp_index_names(m.seen)->count, found = listed - m.unknown.count;
    if (found == 0 ||
        (2 * m.by_case > found && (double)found < LEAST_OVERLAP * (double)CP_MIN(listed, features)))
        return cp_fail("%s: %lld of its %lld genes are in the data, so it may be for another "
                       "species or kind of id: it has \"%s\", and the data has \"%s\"",
                       lists->path, (long long)found, (long long)listed,
                       m.unknown.count ? m.unknown.item[0] : "",
                       features ? name[features / 2] : "");
    out->summary = cp_format(
        arena, "found %lld of %lld gene%s%s%s", (long long)found, (long long)listed,
        cp_plural(listed),
        m.by_case ? cp_format(scratch, ", %lld by letter case", (long long)m.by_case) : "",
        m.unknown.count ? cp_format(scratch, " (not %s)", cp_words_summary(scratch, &m.unknown, 3))
                        : "");
    cp_arena_free(scratch);
    return CP_OK;
}
