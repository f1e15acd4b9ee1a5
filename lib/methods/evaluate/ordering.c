#include "evaluate/ordering.h"

#include "base/order.h"

#include <math.h>

/* A Fenwick tree that counts ranks from 1 to `size`. */
static void count_in(int32_t *tree, int64_t size, int64_t rank)
{
    for (; rank <= size; rank += rank & -rank)
        tree[rank]++;
}

static int64_t count_up_to(const int32_t *tree, int64_t rank)
{
    int64_t count = 0;
    for (; rank > 0; rank -= rank & -rank)
        count += tree[rank];
    return count;
}

/* Gives tied values the least of their ranks, and counts the pairs that do not tie. */
static int32_t *rank_values(cp_arena *arena, const double *values, int64_t count, int64_t *untied)
{
    const int32_t *order = cp_order(arena, values, count);
    int32_t *rank = CP_RAW(arena, int32_t, count), below = 0;
    *untied = 0;
    for (int32_t i = 0; i < count; i++) {
        if (values[order[i]] != values[order[below]])
            below = i;
        rank[order[i]] = below + 1;
        *untied += below;
    }
    return rank;
}

cp_concordance cp_concord(cp_arena *arena, const double *x, const double *y, int64_t count)
{
    cp_arena *scratch = cp_arena_new(arena);
    double *a = CP_RAW(scratch, double, count), *b = CP_RAW(scratch, double, count);
    int64_t n = 0, untied_a = 0, untied_b, agree = 0, disagree = 0;
    for (int64_t i = 0; i < count; i++) {
        a[n] = x[i];
        b[n] = y[i];
        n += !isnan(x[i]) && !isnan(y[i]);
    }
    const int32_t *order = cp_order(scratch, a, n), *rank = rank_values(scratch, b, n, &untied_b);
    int32_t *tree = CP_NEW(scratch, int32_t, n + 1);
    /* The tree holds the cells that are strictly earlier in a. */
    for (int64_t i = 0, earlier = 0; i < n; i++) {
        while (a[order[earlier]] < a[order[i]])
            count_in(tree, n, rank[order[earlier++]]);
        agree += count_up_to(tree, rank[order[i]] - 1);
        disagree += earlier - count_up_to(tree, rank[order[i]]);
        untied_a += earlier;
    }
    cp_arena_free(scratch);
    if (agree + disagree == 0)
        return (cp_concordance){NAN, NAN};
    return (cp_concordance){(double)agree / (double)(agree + disagree),
                            (double)(agree - disagree) / sqrt((double)untied_a * (double)untied_b)};
}

double cp_pearson(const double *x, const double *y, const int32_t *cells, int64_t count)
{
    double n = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (int64_t i = 0; i < count; i++) {
        const double dx = x[cells[i]] - mean_x, dy = y[cells[i]] - mean_y;
        if (isnan(dx + dy))
            continue;
        n++;
        mean_x += dx / n;
        mean_y += dy / n;
        xx += dx * dx * (n - 1) / n;
        yy += dy * dy * (n - 1) / n;
        xy += dx * dy * (n - 1) / n;
    }
    return xx > 0 && yy > 0 ? fmax(fmin(xy / sqrt(xx * yy), 1), -1) : NAN;
}
