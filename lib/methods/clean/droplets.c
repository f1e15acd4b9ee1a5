#include "clean/droplets.h"

#include "base/order.h"
#include "clean/ambient_null.h"
#include "clean/whole_counts.h"
#include "linalg/moments.h"
#include "stats/tails.h"

#include <math.h>

/* The barcodes above the ambient limit. */
typedef struct {
    int64_t count;
    double *barcode, *p; /* by rising row */
    const double *total;
    double limit, retain;
    cp_ambient ambient;
    const cp_null_moments *null;
} candidates;

static void test_chunk(const cp_chunk *chunk, void *context)
{
    const candidates *tested = context;
    int64_t place = cp_count_up_to(tested->barcode, tested->count, (double)chunk->first - 1);
    for (int64_t r = 0; r < chunk->x.rows; r++) {
        const double total = tested->total[chunk->first + r];
        if (total > tested->limit && total < tested->retain)
            tested->p[place] =
                cp_null_p_value(&tested->null[(int64_t)total],
                                cp_ambient_likelihood(&tested->ambient, &chunk->x, r));
        place += total > tested->limit;
    }
}

/* Those that are retained keep a p-value of 0. So do all, if the empty droplets hold no count. */
static cp_status test_candidates(cp_arena *arena, const cp_rows *counts,
                                 const cp_droplet_options *options, cp_random random,
                                 candidates *tested)
{
    double most = 0;
    for (int64_t i = 0; i < counts->rows; i++)
        tested->count += tested->total[i] > tested->limit;
    tested->barcode = CP_RAW(arena, double, tested->count);
    tested->p = CP_NEW(arena, double, tested->count);
    for (int64_t i = 0, n = 0; i < counts->rows; i++)
        if (tested->total[i] > tested->limit) {
            tested->barcode[n++] = (double)i;
            most = tested->total[i] < tested->retain ? fmax(most, tested->total[i]) : most;
        }
    CP_TRY(cp_fit_ambient(arena, counts, tested->total, options->ambient_limit, &tested->ambient));
    if (tested->ambient.counts == 0 || most == 0)
        return CP_OK;
    tested->null =
        cp_simulate_empties(arena, &tested->ambient, (int64_t)most, options->simulations, random);
    return cp_rows_each(counts, test_chunk, tested);
}

cp_status cp_call_droplets(cp_arena *arena, const cp_rows *counts,
                           const cp_droplet_options *options, cp_random random,
                           cp_droplet_calls *out)
{
    cp_arena *scratch = cp_arena_new(arena);
    counts = cp_whole_counts(scratch, counts);
    *out = (cp_droplet_calls){.is_cell = CP_NEW(arena, bool, counts->rows)};
    CP_TRY(cp_row_totals(arena, counts, &out->total, NULL));
    out->curve = cp_find_knee(scratch, out->total, counts->rows, options->ambient_limit);
    if (out->curve.unfiltered) {
        /* The paper retains from the knee. But the commonest type makes the ambient RNA and so
         * fails the test, and a quarter of its cells lie below the knee. */
        const double halfway = ceil(sqrt(out->curve.knee * out->curve.inflection));
        out->retain = fmin(options->retain < 0 ? halfway : options->retain, CP_MAX_TESTED_TOTAL);
        candidates tested = {
            .total = out->total, .limit = options->ambient_limit, .retain = out->retain};
        CP_TRY(test_candidates(scratch, counts, options, random, &tested));
        const double *fdr = cp_benjamini_hochberg(scratch, tested.p, tested.count);
        for (int64_t n = 0; n < tested.count; n++)
            out->cells += out->is_cell[(int64_t)tested.barcode[n]] = fdr[n] <= options->fdr;
    } else {
        for (; out->cells < counts->rows; out->cells++)
            out->is_cell[out->cells] = true;
    }
    cp_arena_free(scratch);
    return CP_OK;
}
