#include "integrate/pairing.h"

#include "base/order.h"
#include "base/random.h"

/* The batches stand on a ring, and each meets those at certain distances on either side. */
typedef struct {
    int64_t size;
    int32_t *position;
    bool *meets; /* for each distance */
} ring;

static ring make_ring(cp_arena *arena, const cp_words *names, int partners)
{
    const int64_t size = names->count, farthest = size / 2, steps = (partners + 1) / 2;
    const ring made = {size, CP_NEW(arena, int32_t, size), CP_NEW(arena, bool, size)};
    double *key = CP_NEW(arena, double, size);
    for (int64_t b = 0; b < size; b++) {
        cp_random random = cp_random_seed(0, names->item[b]);
        key[b] = cp_random_uniform(&random);
    }
    const int32_t *order = cp_order(arena, key, size);
    for (int32_t p = 0; p < size; p++)
        made.position[order[p]] = p;

    const bool all = !partners || farthest <= steps;
    for (int64_t j = 1; j <= (all ? farthest : steps); j++) {
        const int64_t distance =
            all ? j : j + (farthest - steps) * (j - 1) * (j - 1) / (steps * steps);
        made.meets[distance] = made.meets[size - distance] = true;
    }
    return made;
}

void cp_compare_batches(cp_arena *arena, cp_matching *matching, int partners,
                        void (*compare)(const cp_batch_pair *pair, const void *context),
                        const void *context)
{
    cp_arena *scratch = cp_arena_new(arena);
    const ring batches = make_ring(scratch, &matching->batches, partners);
    const int32_t *first = cp_first_clusters(scratch, matching);
    cp_matching *found = CP_NEW(scratch, cp_matching, batches.size);
#pragma omp parallel for schedule(dynamic) if (batches.size > 4)
    for (int32_t a = 0; a < batches.size; a++)
        for (int32_t b = a + 1; b < batches.size; b++) {
            const int64_t distance = batches.size + batches.position[a] - batches.position[b];
            if (!batches.meets[distance % batches.size])
                continue;
            const cp_batch_pair pair = {{a, b},
                                        {first[a], first[b]},
                                        {first[a + 1] - first[a], first[b + 1] - first[b]},
                                        cp_arena_new(scratch),
                                        &found[a],
                                        scratch};
            compare(&pair, context);
            cp_arena_free(pair.arena);
        }
    for (int64_t a = 0; a < batches.size; a++)
        for (int64_t m = 0; m < found[a].matches; m++)
            cp_add_match(arena, matching, found[a].match[m]);
    cp_sort_matches(matching);
    cp_arena_free(scratch);
}
