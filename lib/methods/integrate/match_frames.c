#include "integrate/match_frames.h"

#include "base/log.h"

#include <math.h>
#include <string.h>

static const char *evidence_names[CP_MATCH_KINDS] = {"profile", "label", "user", "markers"};

/* The first two are always written, and the others if some row has them. */
static const struct {
    const char *column;
    size_t offset;
} figures[] = {
    {"probability", offsetof(cp_match, probability)},
    {"similarity", offsetof(cp_match, similarity)},
    {"markers", offsetof(cp_match, term[CP_MARKER_TERM])},
    {"outliers", offsetof(cp_match, term[CP_OUTLIER_TERM])},
    {"support", offsetof(cp_match, term[CP_SUPPORT_TERM])},
    {"mutual", offsetof(cp_match, term[CP_MUTUAL_TERM])},
    {"closeness", offsetof(cp_match, term[CP_CLOSENESS_TERM])},
    {"overlap", offsetof(cp_match, overlap)},
    {"cosine", offsetof(cp_match, cosine)},
};

/* Two columns that name the listed clusters. */
static void put_names(cp_block *block, const char *table, const char *suffix,
                      const cp_matching *matching, const int32_t *cluster, int64_t count)
{
    const char **batch = CP_RAW(block->scratch, const char *, count);
    const char **name = CP_RAW(block->scratch, const char *, count);
    for (int64_t i = 0; i < count; i++) {
        batch[i] = matching->batches.item[matching->cluster[cluster[i]].batch];
        name[i] = matching->cluster[cluster[i]].name;
    }
    cp_put_text(block, CP_NAME(block, "%s/batch%s", table, suffix), batch, count);
    cp_put_text(block, CP_NAME(block, "%s/cluster%s", table, suffix), name, count);
}

void cp_put_match_clusters(cp_block *block, const cp_matching *matching, bool with_markers)
{
    const int64_t count = matching->clusters;
    int32_t *all = CP_RAW(block->scratch, int32_t, 4 * count);
    int32_t *cells = all + count, *confident = cells + count, *markers = confident + count;
    for (int32_t c = 0; c < count; c++) {
        all[c] = c;
        cells[c] = matching->cluster[c].cells;
        confident[c] = matching->cluster[c].confident;
        markers[c] = matching->cluster[c].markers;
    }
    put_names(block, CP_UNS_CLUSTERS, "", matching, all, count);
    cp_put_ints(block, CP_UNS_CLUSTERS "/cells", cells, count, 1);
    cp_put_ints(block, CP_UNS_CLUSTERS "/confident", confident, count, 1);
    if (with_markers)
        cp_put_ints(block, CP_UNS_CLUSTERS "/markers", markers, count, 1);
    cp_put_ints(block, CP_UNS_CLUSTERS "/matches", cp_match_degrees(block->scratch, matching),
                count, 1);
}

void cp_put_pairs(cp_block *block, const char *table, const cp_matching *matching)
{
    const int64_t count = matching->matches;
    int32_t *a = CP_RAW(block->scratch, int32_t, 2 * count), *b = a + count;
    const char **evidence = CP_RAW(block->scratch, const char *, count);
    for (int64_t m = 0; m < count; m++) {
        const cp_match *match = &matching->match[m];
        a[m] = match->a;
        b[m] = match->b;
        evidence[m] = evidence_names[match->evidence];
    }
    put_names(block, table, "_a", matching, a, count);
    put_names(block, table, "_b", matching, b, count);
    cp_put_text(block, CP_NAME(block, "%s/evidence", table), evidence, count);
    const cp_dense column = cp_dense_new(block->scratch, count, 1);
    for (int f = 0; f < CP_LENGTH(figures); f++) {
        bool wanted = f < 2;
        for (int64_t m = 0; m < count; m++) {
            memcpy(&column.value[m], (const char *)&matching->match[m] + figures[f].offset,
                   sizeof(float));
            wanted |= !isnan(column.value[m]);
        }
        if (wanted)
            cp_put_dense(block, CP_NAME(block, "%s/%s", table, figures[f].column), &column);
    }
}

/* Adds a match for each row of four columns: a batch, its cluster, another and its cluster. On
 * failure *row is the row at fault. */
static cp_status add_named(cp_arena *arena, const char **const column[4], int64_t rows,
                           cp_matching *matching, int64_t *row)
{
    cp_arena *scratch = cp_arena_new(arena);
    cp_index *known = cp_index_new(scratch);
    for (int64_t c = 0; c < matching->clusters; c++)
        cp_index_add(known, cp_format(scratch, "%s\t%s",
                                      matching->batches.item[matching->cluster[c].batch],
                                      matching->cluster[c].name));
    for (*row = 0; *row < rows; ++*row) {
        int32_t end[2];
        for (int64_t s = 0; s < 2; s++) {
            const char *batch = column[2 * s][*row], *name = column[2 * s + 1][*row];
            char *key = cp_format(scratch, "%s\t%s", batch, name);
            end[s] = cp_index_find(known, key);
            cp_release(key);
            if (end[s] < 0)
                return cp_fail("there is no cluster \"%s\" in a batch \"%s\"; show clusters lists "
                               "them",
                               name, batch);
            if (!matching->cluster[end[s]].confident)
                return cp_fail("cluster %s of batch \"%s\" has no confident cells, so it cannot be "
                               "matched",
                               name, batch);
        }
        if (matching->cluster[end[0]].batch == matching->cluster[end[1]].batch)
            return cp_fail("both clusters are of batch \"%s\"; a match joins two batches",
                           column[0][*row]);
        cp_add_match(arena, matching, cp_match_of(end[0], end[1], CP_BY_USER));
    }
    cp_arena_free(scratch);
    return CP_OK;
}

static const char *const name_columns[] = {"batch_a", "cluster_a", "batch_b", "cluster_b"};

cp_status cp_check_match_table(cp_arena *arena, const cp_table *table)
{
    for (int c = 0; c < 4; c++)
        if (cp_table_find(table, name_columns[c]) < 0)
            return cp_table_lacks(arena, table, name_columns[c]);
    return CP_OK;
}

cp_status cp_take_match_table(cp_arena *arena, const cp_table *table, double threshold,
                              cp_matching *matching)
{
    const char **column[4];
    for (int c = 0; c < 4; c++)
        column[c] = table->field[cp_table_find(table, name_columns[c])];
    int64_t row;
    if (add_named(arena, column, table->rows, matching, &row)) {
        cp_prefix_error("%s, line %lld", table->path, (long long)table->line[row]);
        return CP_FAILED;
    }
    const int64_t given = cp_table_find(table, "probability");
    double *probability = NULL;
    if (given >= 0)
        CP_TRY(cp_table_numbers(arena, table, given, &probability));
    for (int64_t m = 0; probability && m < table->rows; m++) {
        if (probability[m] < 0 || probability[m] > 1)
            return cp_fail("%s, line %lld: the probability %s is not between 0 and 1", table->path,
                           (long long)table->line[m], table->field[given][m]);
        if (probability[m] > threshold)
            matching->match[m].probability = (float)probability[m];
    }
    cp_sort_matches(matching);
    return CP_OK;
}

static cp_status get_matches(cp_arena *arena, cp_block *common, cp_matching *matching)
{
    const char **column[4];
    for (int c = 0; c < 4; c++)
        CP_TRY(cp_get_text(common, CP_NAME(common, CP_UNS_MATCHES "/%s", name_columns[c]),
                           &column[c]));
    const int64_t rows = cp_block_find(common, CP_UNS_MATCHES "/batch_a")->rows;
    int64_t row;
    CP_TRY(add_named(arena, column, rows, matching, &row));
    double *probability = NULL;
    if (cp_block_find(common, CP_UNS_MATCHES "/probability"))
        CP_TRY(cp_get_doubles(common, CP_UNS_MATCHES "/probability", &probability));
    for (int64_t m = 0; probability && m < rows; m++) {
        if (!(probability[m] > 0 && probability[m] <= 1))
            return cp_fail("a match has no probability: run bipartite again");
        matching->match[m].probability = (float)probability[m];
    }
    cp_sort_matches(matching);
    return CP_OK;
}

cp_status cp_get_matching(cp_arena *arena, cp_block *common, cp_block *const *blocks, int64_t count,
                          cp_matching *matching, cp_stacked_clusters *cells)
{
    CP_TRY(cp_stack_clusters(arena, common, blocks, count, matching, cells));
    CP_TRY(get_matches(arena, common, matching));
    cp_block_forget(common);
    return CP_OK;
}

cp_status cp_carry_matching(cp_block *common, const cp_matching *matching,
                            const cp_stacked_clusters *cells, cp_block *merged)
{
    static const char *const tables[] = {CP_UNS_CLUSTERS "/", CP_UNS_MATCHES "/",
                                         CP_UNS_REFUSED "/"};
    for (int t = 0; t < CP_LENGTH(tables); t++) {
        const cp_words columns = cp_block_list(common, tables[t]);
        for (int64_t c = 0; c < columns.count; c++) {
            const char *name = CP_NAME(common, "%s%s", tables[t], columns.item[c]);
            cp_array column;
            CP_TRY(cp_get_array(common, name, &column));
            cp_put_array(merged, name, &column);
        }
    }

    float *best = CP_NEW(merged->scratch, float, matching->clusters);
    for (int64_t m = 0; m < matching->matches; m++) {
        const cp_match *match = &matching->match[m];
        best[match->a] = fmaxf(best[match->a], match->probability);
        best[match->b] = fmaxf(best[match->b], match->probability);
    }
    bool *matched = CP_RAW(merged->scratch, bool, merged->cells);
    const cp_dense probability = cp_dense_new(merged->scratch, merged->cells, 1);
    for (int64_t i = 0; i < merged->cells; i++) {
        probability.value[i] = cells->cluster[i] < 0 ? 0 : best[cells->cluster[i]];
        matched[i] = probability.value[i] > 0;
    }
    cp_put_flags(merged, CP_OBS_MATCHED, matched, merged->cells);
    cp_put_dense(merged, CP_OBS_MATCH_PROBABILITY, &probability);

    const char **name = CP_RAW(merged->scratch, const char *, matching->clusters);
    const char **text = CP_RAW(merged->scratch, const char *, merged->cells);
    for (int64_t c = 0; c < matching->clusters; c++)
        name[c] = CP_NAME(merged, "%s:%s", matching->batches.item[matching->cluster[c].batch],
                          matching->cluster[c].name);
    for (int64_t i = 0; i < merged->cells; i++)
        text[i] = cells->cluster[i] < 0 ? "" : name[cells->cluster[i]];
    cp_put_text(merged, CP_OBS_BATCH_CLUSTER, text, merged->cells);
    return CP_OK;
}

void cp_warn_unmatched(cp_arena *arena, const cp_matching *matching)
{
    const bool *matched = cp_matched_batches(arena, matching);
    cp_words alone = {0};
    for (int64_t b = 0; b < matching->batches.count; b++)
        if (!matched[b])
            cp_words_add(arena, &alone, matching->batches.item[b]);
    if (alone.count && matching->batches.count > 1)
        cp_warn("no shared clusters, so left unmatched: %s; if they do share a "
                "type, see show refused, and bipartite --matches or --label",
                cp_words_summary(arena, &alone, 20));
}
