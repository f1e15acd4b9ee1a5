#include "graph/quantised.h"

#include <math.h>
#include <string.h>

#if CP_CHOOSES_INSTRUCTIONS
#include <immintrin.h>
#endif

enum { LEVELS = 127, ZERO = 128 };

cp_quantised cp_quantised_new(cp_arena *arena, int64_t points, int64_t dims, bool queries)
{
    const int64_t width = cp_whole_spans(points), quads = (dims + 3) / 4;
    const cp_dense numbers = cp_aligned_dense(arena, 3, width);
    uint32_t *code = cp_alloc_aligned(arena, (quads + 1) * width, sizeof *code);
    return (cp_quantised){.width = width,
                          .quads = quads,
                          .flipped = queries ? 0x80808080 : 0,
                          .code = code,
                          .start = (int32_t *)code + quads * width,
                          .step = cp_row(&numbers, 0),
                          .length = cp_row(&numbers, 1),
                          .error = cp_row(&numbers, 2)};
}

/* Point i's first quad. The others follow at steps of CP_SPAN. */
CP_INLINE uint32_t *code_of(const cp_quantised *points, int64_t i)
{
    return points->code + (i - i % CP_SPAN) * points->quads + i % CP_SPAN;
}

CP_VECTORISED static void quantise(const cp_dense *columns, const float *centre, int64_t first,
                                   const cp_quantised *out)
{
    float step[CP_SPAN] = {0}, scale[CP_SPAN], length[CP_SPAN] = {0}, error[CP_SPAN] = {0};
    int32_t start[CP_SPAN] = {0};
    for (int64_t d = 0; d < columns->rows; d++)
#pragma omp simd
        for (int l = 0; l < CP_SPAN; l++) {
            const float size = fabsf(cp_row(columns, d)[first + l] - centre[d]);
            step[l] = CP_MAX(step[l], size);
        }
    for (int l = 0; l < CP_SPAN; l++) {
        step[l] = step[l] / LEVELS + 1e-30f;
        scale[l] = 1 / step[l];
    }
    for (int64_t quad = 0; quad < out->quads; quad++) {
        uint32_t four[CP_SPAN];
        for (int l = 0; l < CP_SPAN; l++)
            four[l] = out->flipped;
        for (int64_t d = 4 * quad; d < CP_MIN(4 * quad + 4, columns->rows); d++)
#pragma omp simd
            for (int l = 0; l < CP_SPAN; l++) {
                const float offset = cp_row(columns, d)[first + l] - centre[d];
                const int32_t byte = (int32_t)(offset * scale[l] + (ZERO + 0.5f)) - ZERO;
                const float rounded = step[l] * (float)byte;
                four[l] ^= (uint32_t)(byte & 0xff) << d % 4 * 8;
                start[l] -= ZERO * byte;
                length[l] += rounded * rounded;
                error[l] += (rounded - offset) * (rounded - offset);
            }
        memcpy(code_of(out, first) + quad * CP_SPAN, four, sizeof four);
    }
    for (int l = 0; l < CP_SPAN; l++)
        error[l] = sqrtf(error[l]);
    memcpy(out->start + first, start, sizeof start);
    memcpy(out->step + first, step, sizeof step);
    memcpy(out->length + first, length, sizeof length);
    memcpy(out->error + first, error, sizeof error);
}

void cp_quantise_span(const cp_dense *columns, const float *centre, int64_t i,
                      const cp_quantised *out)
{
    quantise(columns, centre, i - i % CP_SPAN, out);
}

CP_INLINE float byte_of(uint32_t four, int64_t d)
{
    return (float)((int32_t)(four << (24 - d % 4 * 8)) >> 24);
}

/* Each span is widened to floats once for all the queries. */
CP_VECTORISED static void score_in_floats(const cp_quantised *queries, const int *chosen,
                                          const cp_quantised *points, float *out)
{
    enum { AT_ONCE = 128 }; /* dimensions */
    for (int64_t from = 0; from < 4 * points->quads; from += AT_ONCE) {
        const int64_t dims = CP_MIN(AT_ONCE, 4 * points->quads - from),
                      skipped = from / 4 * CP_SPAN;
        float x[AT_ONCE][CP_STRIP];
        for (int q = 0; q < CP_STRIP; q++)
            for (int64_t d = 0; d < dims; d++)
                x[d][q] = -2 * queries->step[chosen[q]] *
                          byte_of(code_of(queries, chosen[q])[skipped + d / 4 * CP_SPAN] ^
                                      queries->flipped,
                                  d);
        for (int64_t at = 0; at < points->width; at += CP_SPAN) {
            const uint32_t *code = code_of(points, at) + skipped;
            float sum[CP_STRIP][CP_SPAN] = {{0}};
            for (int64_t d = 0; d < dims; d++) {
#pragma GCC unroll 6
                for (int q = 0; q < CP_STRIP; q++)
#pragma omp simd
                    for (int l = 0; l < CP_SPAN; l++)
                        sum[q][l] += x[d][q] * byte_of(code[d / 4 * CP_SPAN + l], d);
            }
#pragma GCC unroll 6
            for (int q = 0; q < CP_STRIP; q++) {
                float *score = out + q * points->width + at;
                const float *before = from ? score : points->length + at;
#pragma omp simd
                for (int l = 0; l < CP_SPAN; l++)
                    score[l] = before[l] + sum[q][l] * points->step[at + l];
            }
        }
    }
}

#if CP_CHOOSES_INSTRUCTIONS
/* One instruction adds 64 products of bytes, and compilers do not find it from plain C. */
#define WITH_VNNI __attribute__((target("avx512f,avx512vnni")))

typedef int32_t lanes __attribute__((vector_size(CP_SPAN * sizeof(int32_t))));

WITH_VNNI CP_INLINE void score_spans(const uint32_t *const *query, const float *scale,
                                     const cp_quantised *points, int64_t first, int spans,
                                     float *restrict out)
{
    const int64_t size = points->quads * CP_SPAN;
    const uint32_t *code = points->code + first * points->quads;
    lanes sum[2 * CP_STRIP];
#pragma GCC unroll 12
    for (int i = 0; i < spans * CP_STRIP; i++)
        sum[i] = (lanes)_mm512_load_si512(points->start + first + i % spans * CP_SPAN);
    for (int64_t at = 0; at < size; at += CP_SPAN) {
#pragma GCC unroll 12
        for (int i = 0; i < spans * CP_STRIP; i++)
            sum[i] = (lanes)_mm512_dpbusd_epi32((__m512i)sum[i],
                                                _mm512_set1_epi32((int32_t)query[i / spans][at]),
                                                _mm512_load_si512(code + i % spans * size + at));
    }
#pragma GCC unroll 12
    for (int i = 0; i < spans * CP_STRIP; i++) {
        const int64_t at = first + i % spans * CP_SPAN;
        const __m512 product =
            _mm512_cvtepi32_ps((__m512i)sum[i]) * _mm512_load_ps(points->step + at);
        _mm512_storeu_ps(out + i / spans * points->width + at,
                         product * scale[i / spans] + _mm512_load_ps(points->length + at));
    }
}

WITH_VNNI static void score_in_bytes(const cp_quantised *queries, const int *chosen,
                                     const cp_quantised *points, float *out)
{
    const uint32_t *query[CP_STRIP];
    float scale[CP_STRIP];
    for (int q = 0; q < CP_STRIP; q++) {
        query[q] = code_of(queries, chosen[q]);
        scale[q] = -2 * queries->step[chosen[q]];
    }
    int64_t first = 0;
    for (; first + 2L * CP_SPAN <= points->width; first += 2L * CP_SPAN)
        score_spans(query, scale, points, first, 2, out);
    if (first < points->width)
        score_spans(query, scale, points, first, 1, out);
}
#endif

void cp_quantised_scores(const cp_quantised *queries, const int chosen[CP_STRIP],
                         const cp_quantised *points, float *out)
{
#if CP_CHOOSES_INSTRUCTIONS
    if (__builtin_cpu_supports("avx512vnni")) {
        score_in_bytes(queries, chosen, points, out);
        return;
    }
#endif
    score_in_floats(queries, chosen, points, out);
}
