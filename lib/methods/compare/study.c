#include "compare/study.h"

#include "compare/pseudobulk.h"

enum { MOST_GROUPS = 10000 };

cp_status cp_index_study(cp_arena *arena, cp_study *study)
{
    cp_labels factors[] = {study->clusters, study->conditions, study->sources};
    study->parts = cp_cross(arena, factors, 3);
    /* So that a cell with no cluster has no sample either. */
    factors[0] = (cp_labels){.count = study->clusters.count,
                             .levels = 1,
                             .code = CP_RAW(arena, int32_t, study->clusters.count)};
    for (int64_t i = 0; i < study->clusters.count; i++)
        factors[0].code[i] = CP_MIN(study->clusters.code[i], 0);
    study->samples = cp_cross(arena, factors, 3);

    const int32_t samples = study->samples.groups, clusters = study->clusters.levels;
    if (samples > MOST_GROUPS || clusters > MOST_GROUPS)
        return cp_fail("%d clusters in %d samples are too many: the limit is %d of each", clusters,
                       samples, MOST_GROUPS);
    study->part = CP_RAW(arena, int32_t, (int64_t)clusters * samples);
    for (int32_t at = 0; at < clusters * samples; at++)
        study->part[at] = -1;
    for (int32_t p = 0; p < study->parts.groups; p++) {
        const int32_t cell = study->parts.first[p];
        study->part[study->clusters.code[cell] * samples + study->samples.code[cell]] = p;
    }
    return cp_pseudobulk(arena, study->values, study->parts.code, study->parts.groups,
                         &study->sums);
}

int cp_side_of(const cp_study *study, cp_contrast contrast, int64_t cell)
{
    const int32_t condition = study->parts.code[cell] < 0 ? -1 : study->conditions.code[cell];
    return condition == contrast.condition[0] ? 0 : condition == contrast.condition[1] ? 1 : -1;
}

int64_t cp_cells_in(const cp_study *study, int32_t cluster, int32_t sample)
{
    const int32_t part = study->part[cluster * study->samples.groups + sample];
    return part < 0 ? 0 : study->parts.size[part];
}

const double *cp_sums_in(const cp_study *study, int32_t cluster, int32_t sample)
{
    const int32_t part = study->part[cluster * study->samples.groups + sample];
    return part < 0 ? NULL : study->sums + part * study->values->cols;
}

cp_design cp_design_of(cp_arena *arena, const cp_study *study, cp_contrast contrast,
                       const double *size, int32_t **chosen)
{
    const int32_t samples = study->samples.groups, *first = study->samples.first;
    int32_t *sides = CP_NEW(arena, int32_t, study->sources.levels);
    for (int32_t s = 0; s < samples; s++)
        sides[study->sources.code[first[s]]] +=
            size[s] > 0 && cp_side_of(study, contrast, first[s]) >= 0;
    cp_design d = {.blocks = !study->paired,
                   .side = CP_NEW(arena, int32_t, samples),
                   .block = CP_NEW(arena, int32_t, samples),
                   .size = CP_NEW(arena, double, samples)};
    int32_t *block = CP_NEW(arena, int32_t, study->sources.levels);
    for (int32_t source = 0; source < study->sources.levels && study->paired; source++)
        block[source] = sides[source] == 2 ? d.blocks++ : -1;

    *chosen = CP_NEW(arena, int32_t, samples);
    for (int32_t s = 0; s < samples; s++) {
        d.side[d.samples] = cp_side_of(study, contrast, first[s]);
        d.block[d.samples] = block[study->sources.code[first[s]]];
        d.size[d.samples] = size[s];
        (*chosen)[d.samples] = s;
        d.samples += size[s] > 0 && d.side[d.samples] >= 0 && d.block[d.samples] >= 0;
    }
    return d;
}
