#include "load/split_batches.h"

#include "base/limits.h"
#include "base/log.h"
#include "stream/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SLICE = 1 << 16 }; /* entries taken at a time, so that every pass finds them in cache */

typedef struct {
    cp_block *block;
    cp_matrix_writer **writer; /* for each modality */
    cp_survey *survey;
    int64_t filled; /* rows of the first part */
} open_batch;

typedef struct {
    cp_arena *arena;
    const cp_plan *plan;
    const cp_modalities *modalities;
    bool counts;
    cp_batch_handler *handle;
    void *context;
    open_batch *batch;
    int32_t handed;
    const cp_dataset *data; /* the part being read */
    int64_t cell;           /* of its next row */
    cp_chunk chosen;        /* one modality's share of some rows */
} batch_splitter;

static open_batch *open_batch_of(batch_splitter *self, int32_t number)
{
    open_batch *batch = &self->batch[number];
    const cp_modalities *all = self->modalities;
    if (batch->block)
        return batch;
    cp_block *block = batch->block = cp_block_new(self->arena, self->plan->batches.name[number],
                                                  self->plan->batches.size[number]);
    batch->writer = CP_NEW(block->arena, cp_matrix_writer *, all->count);
    batch->survey = CP_NEW(block->arena, cp_survey, all->count);
    for (int m = 0; m < all->count; m++)
        batch->writer[m] = cp_matrix_begin(block, all->item[m].frame, all->item[m].count);
    return batch;
}

static cp_status hand_over_full_batches(batch_splitter *self)
{
    const cp_labels *batches = &self->plan->batches;
    for (; self->handed < batches->levels; self->handed++) {
        const open_batch *batch = &self->batch[self->handed];
        if (batch->filled < batches->size[self->handed])
            break;
        for (int m = 0; m < self->modalities->count; m++)
            cp_matrix_end(batch->writer[m]);
        CP_TRY(self->handle(batch->block, self->handed, batch->survey, self->context));
        cp_block_free(batch->block);
    }
    return CP_OK;
}

static const cp_sparse *choose_columns(const cp_sparse *rows, const cp_modality *modality,
                                       cp_chunk *room)
{
    if (modality->count == modality->data->features)
        return rows;
    cp_chunk_reserve(room, rows->rows, rows->start[rows->rows] - rows->start[0] + 1);
    cp_sparse *x = &room->x;
    x->rows = rows->rows;
    x->cols = modality->count;
    int64_t kept = x->start[0] = 0;
    for (int64_t r = 0; r < rows->rows; x->start[++r] = kept) {
        for (int64_t i = rows->start[r], end = rows->start[r + 1]; i < end; i++) {
            x->index[kept] = modality->place[rows->index[i]];
            x->value[kept] = rows->value[i];
            kept += x->index[kept] >= 0;
        }
    }
    return x;
}

static cp_status refuse_value(const batch_splitter *self, const cp_modality *modality,
                              const cp_sparse *x, float limit)
{
    int64_t at = x->start[0], row = 0;
    while (fabsf(x->value[at]) < limit)
        at++;
    while (x->start[row + 1] <= at)
        row++;
    const float value = x->value[at];
    return cp_fail("%s: cell \"%s\" has the value %.0f for \"%s\", which is %s", self->data->path,
                   self->plan->barcode[self->cell + row], isnan(value) ? NAN : value,
                   modality->id[x->index[at]],
                   isfinite(value) ? cp_format(self->arena, "past the limit of %d for a count",
                                               CP_MAX_COUNT - 1)
                                   : "not a finite number");
}

/* Takes tidy rows that all belong to one batch. */
static cp_status append(batch_splitter *self, int32_t number, const cp_sparse *rows)
{
    const float limit = self->counts ? CP_MAX_COUNT : INFINITY;
    open_batch *batch = open_batch_of(self, number);
    for (int m = 0; m < self->modalities->count; m++) {
        const cp_modality *modality = &self->modalities->item[m];
        if (modality->data != self->data)
            continue;
        const cp_sparse *x = choose_columns(rows, modality, &self->chosen);
        cp_survey_add(&batch->survey[m], x->value + x->start[0], x->start[x->rows] - x->start[0]);
        if (!(batch->survey[m].largest < limit))
            return refuse_value(self, modality, x, limit);
        cp_matrix_append(batch->writer[m], x);
    }
    if (self->data == self->plan->part->data)
        batch->filled += rows->rows;
    return self->data->may_restart ? CP_OK : hand_over_full_batches(self);
}

CP_VECTORISED static uint32_t highest(const int32_t *index, int64_t count)
{
    uint32_t most = 0;
    for (int64_t i = 0; i < count; i++)
        most = CP_MAX(most, (uint32_t)index[i]);
    return most;
}

static cp_status take_slice(batch_splitter *self, int32_t number, cp_sparse *rows)
{
    const int64_t first = rows->start[0], end = rows->start[rows->rows];
    const uint32_t most = highest(rows->index + first, end - first);
    if (most >= rows->cols)
        return cp_fail("%s: an entry has the feature index %d, but there are %" PRId64 " features",
                       self->data->path, (int32_t)most, rows->cols);
    cp_sparse_tidy(rows);
    const cp_status status = append(self, number, rows);
    rows->start[rows->rows] = end; /* tidying moved it, but the next rows start there */
    return status;
}

static void forget_rows(batch_splitter *self)
{
    for (int32_t b = 0; b < self->plan->batches.levels; b++) {
        open_batch *batch = &self->batch[b];
        for (int m = 0; batch->block && m < self->modalities->count; m++) {
            const cp_modality *modality = &self->modalities->item[m];
            if (modality->data != self->data)
                continue;
            batch->writer[m] = cp_matrix_begin(batch->block, modality->frame, modality->count);
            batch->survey[m] = (cp_survey){0};
        }
        batch->filled = 0;
    }
    self->cell = 0;
}

/* Takes the rows of the next cells. */
static cp_status take_rows(cp_sparse *rows, void *context)
{
    batch_splitter *self = context;
    if (!rows) {
        forget_rows(self);
        return CP_OK;
    }
    if (self->cell + rows->rows > self->plan->cells)
        return cp_fail("%s: the matrix has more rows than there are cells", self->data->path);
    for (int64_t first = 0, count; first < rows->rows; first += count, self->cell += count) {
        const int32_t *batch = self->plan->batches.code + self->cell;
        int64_t *start = rows->start + first;
        count = 1;
        while (first + count < rows->rows && batch[count] == batch[0] &&
               start[count] - start[0] + count < SLICE)
            count++;
        cp_sparse slice = {count, self->data->features, start, rows->index, rows->value};
        if (batch[0] >= 0)
            CP_TRY(take_slice(self, batch[0], &slice));
    }
    cp_progress("reading", self->cell, self->plan->cells);
    return CP_OK;
}

static cp_status scan(const cp_dataset *data, cp_row_sink sink, void *context)
{
    cp_sparse whole = data->matrix;
    return data->scan ? data->scan(data, sink, context) : sink(&whole, context);
}

/* A negative row stands for an empty one. */
static void copy_row(const cp_sparse *from, int64_t row, cp_chunk *to)
{
    const cp_sparse none = {.rows = 1, .start = (int64_t[]){0, 0}};
    const cp_sparse one = row < 0 ? none : cp_sparse_range(from, row, 1);
    cp_chunk_append(to, &one);
}

static void empty(cp_chunk *chunk)
{
    cp_chunk_reserve(chunk, 1, 1);
    chunk->x.rows = chunk->x.start[0] = 0;
}

static cp_status collect(cp_sparse *rows, void *whole)
{
    if (rows)
        cp_chunk_append(whole, rows);
    else
        empty(whole);
    return CP_OK;
}

static cp_status split_reordered(batch_splitter *self, const cp_part *part)
{
    cp_arena *scratch = cp_arena_new(self->arena);
    cp_chunk whole = {.arena = scratch}, one = {.arena = scratch};
    empty(&whole);
    CP_TRY(scan(part->data, collect, &whole));
    for (int64_t cell = 0; whole.x.rows == part->data->cells && cell < self->plan->cells; cell++) {
        empty(&one);
        copy_row(&whole.x, part->row[cell], &one);
        CP_TRY(take_rows(&one.x, self));
    }
    cp_arena_free(scratch);
    return CP_OK;
}

cp_status cp_split_batches(cp_arena *arena, const cp_plan *plan, const cp_modalities *modalities,
                           bool counts, cp_batch_handler *handle, void *context)
{
    batch_splitter self = {.arena = arena,
                           .plan = plan,
                           .modalities = modalities,
                           .counts = counts,
                           .handle = handle,
                           .context = context,
                           .batch = CP_NEW(arena, open_batch, plan->batches.levels),
                           .chosen = {.arena = arena}};
    /* The first part is the large one. It goes last, so that its batches need not wait. */
    for (int p = plan->parts - 1; p >= 0; p--) {
        const cp_part *part = &plan->part[p];
        if (part->data->features == 0)
            continue;
        self.data = part->data;
        self.cell = 0;
        CP_TRY(part->in_step ? scan(part->data, take_rows, &self) : split_reordered(&self, part));
        if (self.cell != plan->cells)
            return cp_fail("%s: the matrix has no row for some cells", part->data->path);
    }
    return hand_over_full_batches(&self);
}
