#include "compare/sums.h"

#include "compare/pseudobulk.h"

enum { MOST_GROUPS = 10000 };

static cp_sample_sums new_sums(cp_arena *arena, int32_t clusters, int32_t samples, int64_t features)
{
    const int64_t parts = (int64_t)clusters * samples;
    return (cp_sample_sums){clusters,
                            samples,
                            features,
                            CP_NEW(arena, double, samples),
                            CP_NEW(arena, double, parts),
                            CP_NEW(arena, double *, parts)};
}

cp_status cp_sum_samples(cp_arena *arena, const cp_rows *values, const cp_labels *clusters,
                         const int32_t *sample, int32_t samples, cp_sample_sums *out)
{
    if (samples > MOST_GROUPS || clusters->levels > MOST_GROUPS)
        return cp_fail("%d clusters in %d samples are too many: the limit is %d of each",
                       clusters->levels, samples, MOST_GROUPS);
    *out = new_sums(arena, clusters->levels, samples, values->cols);
    int32_t *row_of = CP_NEW(arena, int32_t, (int64_t)out->clusters * samples), rows = 0;
    int32_t *code = CP_RAW(arena, int32_t, clusters->count);
    for (int64_t i = 0; i < clusters->count; i++) {
        code[i] = -1;
        if (clusters->code[i] < 0 || sample[i] < 0)
            continue;
        const int32_t part = clusters->code[i] * samples + sample[i];
        if (out->cells[part]++ == 0)
            row_of[part] = rows++;
        out->size[sample[i]]++;
        code[i] = row_of[part];
    }
    double **table;
    CP_TRY(cp_pseudobulk(arena, values, code, rows, &table));
    for (int32_t part = 0; part < out->clusters * samples; part++)
        out->row[part] = out->cells[part] > 0 ? table[row_of[part]] : NULL;
    cp_release(code);
    cp_release(row_of);
    return CP_OK;
}

cp_sample_sums cp_join_sums(cp_arena *arena, const cp_sample_sums *sums, const int32_t *group,
                            int32_t groups)
{
    cp_sample_sums out = new_sums(arena, groups, sums->samples, sums->features);
    out.size = sums->size;
    for (int32_t from = 0; from < sums->clusters * sums->samples; from++) {
        const int32_t to = group[from / sums->samples] * sums->samples + from % sums->samples;
        out.cells[to] += sums->cells[from];
        if (!out.row[to]) {
            out.row[to] = sums->row[from];
        } else if (sums->row[from]) {
            out.row[to] = CP_COPY(arena, double, out.row[to], out.features);
            cp_add_row(out.row[to], sums->row[from], out.features);
        }
    }
    return out;
}

double cp_add_side(const cp_sample_sums *sums, int32_t cluster, const int *side, int wanted,
                   double *total)
{
    double cells = 0;
    for (int32_t s = 0; s < sums->samples; s++)
        if (side[s] == wanted && cp_sums_in(sums, cluster, s)) {
            cells += cp_cells_in(sums, cluster, s);
            cp_add_row(total, cp_sums_in(sums, cluster, s), sums->features);
        }
    return cells;
}
