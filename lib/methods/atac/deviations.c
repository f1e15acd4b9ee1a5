/* A cell's counts for all k-mers under one set are a sum of rows of the k-mer table. That table
 * is far larger than a core's cache, so a tile of cells walks through the peaks together, a
 * stretch at a time, and each row is fetched from memory once for all of them. */
#include "atac/deviations.h"

#include "atac/bitsum.h"

#include <math.h>
#include <omp.h>
#include <string.h>

enum {
    TILES_FOR_A_THREAD = 3, /* read ahead, so that threads seldom wait for the last tile */
    TILE_WORDS = 40000,     /* a tile's cells times the words in a row: 500 cells for 6-mers */
    STRETCH_WORDS = 160000  /* the rows of a stretch: 640 KB */
};

/* The peaks at which a cell's count has one binary digit set. */
typedef struct {
    cp_bitsum *sum; /* the cell's */
    int power;
    int32_t *peak; /* rising, and ended by INT32_MAX */
    const int32_t *next;
    int waiting; /* rows that do not yet fill a group */
    int32_t row[CP_BITSUM_GROUP];
} strand;

typedef struct {
    const cp_deviation_model *model;
    int64_t cells, strands;
    strand *strand;
    cp_bitsum *sum;
    double *depth;
    int32_t *rows; /* a strand's rows in one stretch */
} tile;

static void add_strands(cp_arena *arena, const cp_peak_counts *cell, cp_bitsum *sum, tile *self,
                        int64_t *capacity)
{
    uint32_t digits = 0;
    for (int64_t e = 0; e < cell->count; e++)
        digits |= (uint32_t)cell->value[e];
    for (; digits; digits &= digits - 1) {
        const int power = __builtin_ctz(digits);
        int32_t *peak = CP_RAW(arena, int32_t, cell->count + 1);
        int64_t count = 0;
        for (int64_t e = 0; e < cell->count; e++) {
            peak[count] = cell->index[e];
            count += (uint32_t)cell->value[e] >> power & 1;
        }
        peak[count] = INT32_MAX;
        peak = cp_resize(arena, peak, count + 1, sizeof *peak);
        self->strand = cp_reserve(arena, self->strand, capacity, self->strands + 1, sizeof(strand));
        self->strand[self->strands++] = (strand){.sum = sum, .power = power, .peak = peak};
    }
}

static tile lay_out_tile(cp_arena *arena, const cp_deviation_model *model,
                         const cp_peak_counts *cell, int64_t cells)
{
    const cp_kmer_table *table = model->table;
    tile self = {.model = model, .cells = cells};
    self.sum = CP_NEW(arena, cp_bitsum, cells);
    self.depth = CP_NEW(arena, double, cells);
    self.rows = CP_RAW(arena, int32_t, table->peaks + CP_BITSUM_GROUP + CP_STAND_IN_STRIDE);
    for (int64_t c = 0, capacity = 0; c < cells; c++) {
        for (int64_t e = 0; e < cell[c].count; e++)
            self.depth[c] += cell[c].value[e];
        /* The second term is for the rows of zeros that fill each strand's last group. */
        const double bound = self.depth[c] * (double)(model->widest + CP_BITSUM_GROUP);
        const int planes = cp_bitsum_planes((uint64_t)CP_MIN(bound, 0x1p63));
        self.sum[c] = (cp_bitsum){
            table->words, cp_alloc_aligned(arena, planes * table->words, sizeof(uint32_t)), 0};
        add_strands(arena, &cell[c], &self.sum[c], &self, &capacity);
    }
    return self;
}

/* Adds the rows of the peaks that the strand's peaks below `end` stand in for. */
static void advance(const tile *self, const cp_stand_ins *set, int64_t end, strand *line)
{
    int32_t *rows = self->rows;
    memcpy(rows, line->row, sizeof line->row);
    int64_t count = line->waiting;
    const int32_t *next = line->next;
    for (; *next < end; next++) {
        const int32_t first = set->start[*next], size = set->start[*next + 1] - first;
        /* A copy of fixed length, which is nearly always enough, needs no branch. */
        memcpy(rows + count, set->peak + first, CP_STAND_IN_STRIDE * sizeof *rows);
        if (size > CP_STAND_IN_STRIDE)
            memcpy(rows + count, set->peak + first, (size_t)size * sizeof *rows);
        count += size;
    }
    line->next = next;
    const cp_kmer_table *table = self->model->table;
    while (end >= table->peaks && count % CP_BITSUM_GROUP)
        rows[count++] = (int32_t)table->peaks;
    line->waiting = (int)(count % CP_BITSUM_GROUP);
    count -= line->waiting;
    cp_bitsum_add(line->sum, table->bits, rows, count, line->power);
    memcpy(line->row, rows + count, (size_t)line->waiting * sizeof *rows);
}

static void count_set(const tile *self, const cp_stand_ins *set)
{
    const cp_kmer_table *table = self->model->table;
    const int64_t stretch = STRETCH_WORDS / table->words;
    for (int64_t s = 0; s < self->strands; s++)
        self->strand[s].next = self->strand[s].peak;
    for (int64_t first = 0; first < table->peaks; first += stretch)
        for (int64_t s = 0; s < self->strands; s++) {
            strand *line = &self->strand[s];
            if (*line->next < first + stretch || first + stretch >= table->peaks)
                advance(self, set, first + stretch, line);
        }
}

/* Welford's update of a mean and a sum of squares, by the n-th set's O over its share. */
CP_VECTORISED static void add_draw(const float *restrict observed, const float *restrict inverse,
                                   int64_t kmers, int n, float *restrict mean,
                                   float *restrict squares)
{
    const float weight = 1 / (float)n;
    for (int64_t k = 0; k < kmers; k++) {
        const float step = observed[k] * inverse[k] - mean[k];
        mean[k] += step * weight;
        squares[k] += step * step * (1 - weight);
    }
}

/* Turns the background's mean and sum of squares, or its exact variance, into the deviation and z.
 */
static void compare(const cp_deviation_model *model, const float *observed, double depth,
                    float *mean, float *squares)
{
    const float *inverse = model->set->inverse;
    for (int64_t k = 0; k < model->table->names.count; k++) {
        const float excess = observed[k] * inverse[k] - mean[k];
        const float spread = sqrtf(squares[k] / (float)CP_MAX(model->draws - 1, 1));
        const bool missing = inverse[k] == 0 || depth < inverse[k];
        /* A spread this small is the rounding of equal values. */
        squares[k] = missing ? NAN : spread > 1e-6f * mean[k] ? excess / spread : 0;
        mean[k] = missing ? NAN : excess / (float)depth;
    }
}

static void score_tile(cp_arena *arena, const cp_deviation_model *model, const cp_peak_counts *cell,
                       cp_dense *deviations, cp_dense *z)
{
    cp_arena *scratch = cp_arena_new(arena);
    if (!model->draws)
        cp_expect_backgrounds(scratch, model->moments, cell, deviations, z);
    const tile self = lay_out_tile(scratch, model, cell, z->rows);
    float *observed = CP_RAW(scratch, float, 32 * model->table->words);
    for (int s = model->draws; s >= 0; s--) {
        count_set(&self, &model->set[s]);
        for (int64_t c = 0; c < self.cells; c++) {
            cp_bitsum_take(&self.sum[c], observed);
            if (s > 0)
                add_draw(observed, model->set[s].inverse, z->cols, model->draws + 1 - s,
                         cp_row(deviations, c), cp_row(z, c));
            else
                compare(model, observed, self.depth[c], cp_row(deviations, c), cp_row(z, c));
        }
    }
    cp_arena_free(scratch);
}

typedef struct {
    const cp_peak_counts *cell;
    int64_t cells;
} tile_cells;

typedef struct {
    tile_cells *item;
    int64_t count, capacity;
} tile_list;

/* Reads chunks from *number until they fill a tile, and cuts them into tiles. Those depend on the
 * matrix alone, as a product's rounding may depend on its shape. */
static cp_status read_tiles(cp_arena *arena, const cp_kmer_table *table, const cp_rows *counts,
                            int64_t *number, tile_list *all)
{
    const int64_t size = TILE_WORDS / table->words;
    cp_peak_counts *cell = NULL;
    int64_t cells = 0, capacity = 0;
    while (*number < counts->chunks && cells < size) {
        cp_chunk chunk = {.arena = arena};
        CP_TRY(counts->read(counts, (*number)++, &chunk));
        const cp_sparse *x = &chunk.x;
        cell = cp_reserve(arena, cell, &capacity, cells + x->rows, sizeof *cell);
        for (const int64_t *start = x->start; start < x->start + x->rows; start++)
            cell[cells++] =
                (cp_peak_counts){x->index + *start, x->value + *start, start[1] - *start};
    }
    const int64_t tiles = (cells + size - 1) / size;
    all->item =
        cp_reserve(arena, all->item, &all->capacity, all->count + tiles, sizeof(tile_cells));
    for (int64_t t = 0; t < tiles; t++) {
        const int64_t first = cells * t / tiles, rows = cells * (t + 1) / tiles - first;
        all->item[all->count++] = (tile_cells){cell + first, rows};
    }
    return CP_OK;
}

cp_status cp_deviations(cp_arena *arena, const cp_deviation_model *model, const cp_rows *counts,
                        cp_deviation_sink sink, void *context)
{
    for (int64_t number = 0; number < counts->chunks;) {
        cp_arena *scratch = cp_arena_new(arena);
        tile_list all = {0};
        while (number < counts->chunks &&
               all.count < (int64_t)TILES_FOR_A_THREAD * omp_get_max_threads())
            CP_TRY(read_tiles(scratch, model->table, counts, &number, &all));
#pragma omp parallel for ordered schedule(dynamic)
        for (int64_t t = 0; t < all.count; t++) {
            const tile_cells own = all.item[t];
            cp_dense deviations = cp_dense_new(scratch, own.cells, model->table->names.count);
            cp_dense z = cp_dense_new(scratch, own.cells, deviations.cols);
            score_tile(scratch, model, own.cell, &deviations, &z);
#pragma omp ordered
            sink(&deviations, &z, context);
            cp_release(deviations.value);
            cp_release(z.value);
        }
        cp_arena_free(scratch);
    }
    return CP_OK;
}
