#include "atac/chromvar_frames.h"

#include "atac/deviations.h"
#include "atac/peak_frames.h"
#include "base/log.h"
#include "formats/genome.h"
#include "stats/tails.h"
#include "stream/catalogue.h"

#include <math.h>

/* The peaks of all blocks together. */
typedef struct {
    int64_t blocks, cells;
    const cp_rows **counts; /* for each block */
    cp_regions peaks;
    double *total;
    bool *keep;
} pool;

/* The last sum counts the values that are not whole numbers of a usable size. */
static void add_totals(const cp_chunk *chunk, const void *context, double *sums)
{
    (void)context;
    const cp_sparse *x = &chunk->x;
    for (int64_t e = 0; e < x->start[x->rows]; e++) {
        sums[x->index[e]] += x->value[e];
        if (x->value[e] != floorf(x->value[e]) || x->value[e] < 0 || x->value[e] >= 0x1p31f)
            sums[x->cols]++;
    }
}

static cp_status sum_peaks(cp_arena *arena, cp_block *const *blocks, pool *all)
{
    const int64_t peaks = all->peaks.count;
    all->total = CP_NEW(arena, double, peaks + 1);
    for (int64_t b = 0; b < all->blocks; b++) {
        CP_TRY(cp_rows_sum(all->counts[b], add_totals, NULL, all->total, peaks + 1));
        if (all->total[peaks] > 0)
            return cp_fail("%s: the peaks have values that are not whole counts", blocks[b]->name);
    }
    return CP_OK;
}

static cp_status pool_peaks(cp_arena *arena, cp_block *const *blocks, int64_t count,
                            const cp_chromvar_options *options, pool *all)
{
    *all = (pool){.blocks = count, .counts = CP_NEW(arena, const cp_rows *, count)};
    cp_catalogue *catalogue = cp_catalogue_new(arena, options->modality);
    const int32_t **place = CP_NEW(arena, const int32_t *, count);
    for (int64_t b = 0; b < count; b++) {
        const char *modality;
        CP_TRY(cp_find_modality(blocks[b], options->modality, &modality));
        CP_TRY(cp_get_counts(blocks[b], modality, &all->counts[b]));
        if (cp_catalogue_add(catalogue, blocks[b], &place[b]) != CP_OK) {
            cp_prefix_error("k-mer scores need one set of peaks; gene scores do not");
            return CP_FAILED;
        }
        all->cells += blocks[b]->cells;
    }
    const cp_words *ids = cp_catalogue_ids(catalogue);
    CP_TRY(cp_locate_peaks(arena, ids->item, cp_catalogue_names(catalogue)->item, ids->count,
                           options->zero_based, &all->peaks));
    all->keep = cp_catalogue_common(arena, catalogue);
    for (int64_t b = 0; b < count; b++) {
        bool *measured;
        CP_TRY(cp_get_measured(blocks[b], options->modality, &measured));
        for (int64_t p = 0; p < all->counts[b]->cols; p++)
            all->keep[place[b][p]] &= measured[p];
        all->counts[b] = cp_rows_map_columns(arena, all->counts[b], place[b], ids->count);
    }
    return sum_peaks(arena, blocks, all);
}

static int64_t count_kept(const pool *all)
{
    int64_t kept = 0;
    for (int64_t p = 0; p < all->peaks.count; p++)
        kept += all->keep[p];
    return kept;
}

static void resize_peaks(cp_regions *peaks, int width)
{
    for (cp_region *peak = peaks->item; peak < peaks->item + peaks->count; peak++) {
        peak->first = cp_region_centre(peak) - (width - 1) / 2;
        peak->last = peak->first + width - 1;
    }
}

/* Leaves the table, the totals and the counts with the usable peaks only. */
static cp_status choose_peaks(cp_arena *arena, pool *all, cp_kmer_table *table)
{
    const int64_t peaks = all->peaks.count, shared = count_kept(all);
    if (2 * shared < peaks)
        return cp_fail("the batches share only %lld of %lld peaks: count them over one set of "
                       "peaks, or use genescore",
                       (long long)shared, (long long)peaks);
    if (shared < peaks)
        cp_warn("left out %lld peaks that some batch lacks", (long long)(peaks - shared));
    for (int64_t p = 0; p < peaks; p++)
        all->keep[p] &= all->total[p] > 0;
    const int64_t empty = shared - count_kept(all);
    const int64_t overlapping = cp_drop_overlaps(arena, &all->peaks, all->total, all->keep);

    int64_t kept = 0, unknown = 0;
    for (int64_t p = 0; p < peaks; p++) {
        unknown += all->keep[p] && isnan(table->gc[p]);
        all->keep[p] &= !isnan(table->gc[p]);
        if (all->keep[p])
            all->total[kept++] = all->total[p];
    }
    if (kept == 0)
        return cp_fail("no peak has both counts and a sequence");
    if (unknown > 0)
        cp_warn("left out %lld peak%s for which the genome has no sequence", (long long)unknown,
                cp_plural(unknown));
    cp_note("using %lld of %lld peaks; %lld are empty, and %lld overlap a stronger one",
            (long long)kept, (long long)peaks, (long long)empty, (long long)overlapping);
    cp_keep_kmer_rows(table, all->keep);
    for (int64_t b = 0; b < all->blocks; b++)
        all->counts[b] = cp_rows_keep_columns(arena, all->counts[b], all->keep);
    return CP_OK;
}

typedef struct {
    cp_kmer_values values;
    cp_matrix_writer *writer;
    cp_sparse row;
    double *seen, *sum, *squares; /* of each k-mer's z */
    int64_t done, cells;
} collector;

static void collect(const cp_dense *deviations, const cp_dense *z, void *context)
{
    collector *self = context;
    for (int64_t c = 0; c < z->rows; c++) {
        const float *score = cp_row(z, c);
        const float *value = self->values == CP_Z_SCORES ? score : cp_row(deviations, c);
        int64_t entries = 0;
        for (int32_t k = 0; k < z->cols; k++) {
            if (isnan(score[k]))
                continue;
            self->seen[k]++;
            self->sum[k] += score[k];
            self->squares[k] += (double)score[k] * score[k];
            self->row.index[entries] = k;
            self->row.value[entries] = value[k];
            entries += value[k] != 0;
        }
        self->row.start[1] = entries;
        cp_matrix_append(self->writer, &self->row);
    }
    cp_progress("scoring k-mers", self->done += z->rows, self->cells);
}

/* A k-mer with fewer than two scores has variability 0. */
static void put_variability(cp_arena *arena, cp_block *const *blocks, int64_t count,
                            const cp_words *names, const collector *scores)
{
    double *variability = CP_NEW(arena, double, names->count);
    double *p = CP_NEW(arena, double, names->count);
    int64_t top = 0;
    for (int64_t k = 0; k < names->count; k++) {
        const double n = scores->seen[k];
        p[k] = 1;
        if (n < 2)
            continue;
        const double squares = fmax(0, scores->squares[k] - scores->sum[k] * scores->sum[k] / n);
        variability[k] = sqrt(squares / (n - 1));
        p[k] = cp_chi_squared_tail(squares, n - 1);
        top = variability[k] > variability[top] ? k : top;
    }
    const double *adjusted = cp_benjamini_hochberg(arena, p, names->count);
    for (int64_t b = 0; b < count; b++) {
        cp_name_features(blocks[b], "kmers", names, "K-mers");
        cp_put_doubles(blocks[b], CP_VAR_Z_DEVIATION("kmers"), variability, names->count, 1);
        cp_put_doubles(blocks[b], CP_VAR_P("kmers"), p, names->count, 1);
        cp_put_doubles(blocks[b], CP_VAR_P_ADJUSTED("kmers"), adjusted, names->count, 1);
    }
    cp_note("scored %lld k-mers in %lld cell%s; %s is the most variable, at %.2f",
            (long long)names->count, (long long)scores->cells, cp_plural(scores->cells),
            names->item[top], variability[top]);
}

static cp_deviation_model make_model(cp_arena *arena, const cp_kmer_table *table,
                                     const double *total, const cp_background_options *options,
                                     cp_random random)
{
    int32_t *drawn =
        options->draws ? cp_draw_backgrounds(arena, total, table->gc, table->peaks, options, random)
                       : NULL;
    cp_deviation_model model = cp_deviation_model_new(arena, table, total, drawn, options->draws);
    cp_release(drawn);
    if (!options->draws)
        model.moments = cp_background_moments_new(arena, table, total, options);
    return model;
}

cp_status cp_add_kmer_scores(cp_arena *arena, cp_block *const *blocks, int64_t count,
                             const cp_chromvar_options *options, cp_random random)
{
    cp_arena *scratch = cp_arena_new(arena);
    pool all;
    CP_TRY(pool_peaks(scratch, blocks, count, options, &all));
    if (options->width > 0)
        resize_peaks(&all.peaks, options->width);
    cp_kmer_table table = cp_kmer_table_new(scratch, options->k, all.peaks.count);
    CP_TRY(cp_scan_genome(scratch, options->genome, &all.peaks, cp_match_kmers, &table));
    CP_TRY(choose_peaks(scratch, &all, &table));

    const cp_deviation_model model =
        make_model(scratch, &table, all.total, &options->background, random);

    const int64_t kmers = table.names.count;
    collector scores = {.values = options->values,
                        .row = cp_sparse_new(scratch, 1, kmers, kmers),
                        .seen = CP_NEW(scratch, double, kmers),
                        .sum = CP_NEW(scratch, double, kmers),
                        .squares = CP_NEW(scratch, double, kmers),
                        .cells = all.cells};
    for (int64_t b = 0; b < count; b++) {
        scores.writer = cp_matrix_begin(blocks[b], "X/kmers", kmers);
        CP_TRY(cp_deviations(scratch, &model, all.counts[b], collect, &scores));
        cp_matrix_end(scores.writer)->role = CP_ROLE_SCORES;
    }
    put_variability(scratch, blocks, count, &table.names, &scores);
    cp_arena_free(scratch);
    return CP_OK;
}
