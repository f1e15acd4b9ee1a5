#include "compare/study.h"

#include "base/limits.h"

int32_t cp_level_in(const cp_study *study, const cp_study_column *column, int32_t sample)
{
    return column->labels.code[study->samples.first[sample]];
}

static cp_status check_covariate(const cp_study *study, const cp_study_column *covariate)
{
    const cp_labels *sources = &study->source.labels;
    for (int64_t i = 0; i < sources->count; i++) {
        const int32_t sample = study->samples.code[i];
        if (sample >= 0 && covariate->labels.code[i] != cp_level_in(study, covariate, sample))
            return cp_fail("cannot adjust for %s, which varies within the sample of %s \"%s\": "
                           "name the replicates with --sample",
                           covariate->name, study->source.name, sources->name[sources->code[i]]);
    }
    return CP_OK;
}

cp_status cp_find_samples(cp_arena *arena, cp_study *study)
{
    const cp_labels *conditions = &study->condition.labels;
    cp_labels factors[] = {*conditions, study->source.labels};
    int32_t *code = factors[0].code = CP_COPY(arena, int32_t, conditions->code, conditions->count);
    bool *present = CP_NEW(arena, bool, conditions->levels);
    for (int64_t i = 0; i < conditions->count; i++) {
        bool whole = code[i] >= 0 && study->clusters.code[i] >= 0 && factors[1].code[i] >= 0;
        for (int64_t c = 0; c < study->covariates; c++)
            whole &= study->covariate[c].labels.code[i] >= 0;
        if (whole)
            present[code[i]] = true;
        else
            code[i] = -1;
    }
    study->samples = cp_cross(arena, factors, 2);
    cp_release(code);
    for (int32_t c = 0; c < conditions->levels; c++)
        if (!present[c] && (!study->condition.number || study->samples.groups == 0))
            return cp_fail("no cell of \"%s\" has a cluster, a sample and every covariate",
                           conditions->name[c]);
    if (study->condition.number && cp_too_many_batches(conditions->levels, conditions->count))
        return cp_fail("column \"%s\" measures cells, but a condition belongs to whole samples",
                       study->condition.name);
    for (int64_t c = 0; c < study->covariates; c++)
        CP_TRY(check_covariate(study, &study->covariate[c]));
    return CP_OK;
}

static cp_status read_noting_extent(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const cp_study *study = self->state;
    CP_TRY(study->values->read(study->values, number, chunk));
    study->extent[number][0] = chunk->first;
    study->extent[number][1] = chunk->first + chunk->x.rows;
    return CP_OK;
}

cp_status cp_sum_study(cp_arena *arena, cp_study *study)
{
    const cp_rows *v = study->values;
    study->extent = cp_alloc(arena, v->chunks, sizeof *study->extent);
    return cp_sum_samples(arena, &(cp_rows){v->rows, v->cols, v->chunks, read_noting_extent, study},
                          &study->clusters, study->samples.code, study->samples.groups,
                          &study->sums);
}

typedef struct {
    cp_rows rows;
    const cp_rows *source;
    int64_t *number; /* of each chunk in the source */
} some_chunks;

static cp_status read_chosen(const cp_rows *self, int64_t number, cp_chunk *chunk)
{
    const some_chunks *view = self->state;
    return view->source->read(view->source, view->number[number], chunk);
}

const cp_rows *cp_study_values(cp_arena *arena, const cp_study *study, const int32_t *group)
{
    const cp_rows *v = study->values;
    some_chunks *view = CP_NEW(arena, some_chunks, 1);
    *view = (some_chunks){
        {v->rows, v->cols, 0, read_chosen, view}, v, CP_NEW(arena, int64_t, v->chunks)};
    for (int64_t c = 0; c < v->chunks; c++) {
        int64_t i = study->extent[c][0];
        while (i < study->extent[c][1] && group[i] < 0)
            i++;
        if (i < study->extent[c][1])
            view->number[view->rows.chunks++] = c;
    }
    return &view->rows;
}
