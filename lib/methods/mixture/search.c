#include "mixture/search.h"

#include "base/log.h"
#include "base/order.h"
#include "linalg/kmeans.h"
#include "mixture/space.h"

#include <omp.h>

cp_fit *cp_make_starts(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points,
                       int components, int starts, const cp_search_options *options,
                       cp_random random)
{
    const cp_dense view[] = {cp_row_range(points, 0, data->cells),
                             options->level ? cp_regress_out_depth(arena, data, points)
                                            : (cp_dense){0}};
    cp_fit *fit = CP_NEW(arena, cp_fit, starts);
    /* Parts of a start are serial, so threads take whole ones while there are enough. */
#pragma omp parallel for schedule(dynamic) if (starts >= omp_get_max_threads())
    for (int s = 0; s < starts; s++) {
        const cp_kmeans_result groups =
            cp_kmeans(arena, &view[options->level && s % 2], components, CP_START_ROUNDS,
                      cp_random_fork(&random, (uint64_t)s));
        fit[s] = cp_fit_start(arena, data, groups.nearest, components, options->sigma2,
                              options->pseudocount);
        cp_progress("starting", s + 1, starts);
    }
    cp_release(view[1].value);
    return fit;
}

static void record(cp_mixture_run *run, const cp_fit *fit)
{
    run->step[run->steps++] = (cp_step){fit->loglik, fit->model.sigma2, fit->objective};
    run->loglik = fit->loglik;
}

cp_fit cp_search_fit(cp_arena *arena, const cp_mixture_data *data, const cp_dense *points,
                     int components, const cp_search_options *options, cp_random random,
                     cp_trace *trace)
{
    const int starts = options->starts;
    cp_fit *fit = cp_make_starts(arena, data, points, components, starts, options, random);
    double *loss = CP_NEW(arena, double, starts);
    *trace = (cp_trace){.run = CP_NEW(arena, cp_mixture_run, starts), .runs = starts};
    for (int s = 0; s < starts; s++) {
        trace->run[s].step = CP_NEW(arena, cp_step, options->rounds + 1);
        record(&trace->run[s], &fit[s]);
        loss[s] = -fit[s].objective;
    }

    /* A dropped start keeps its last loss, which those that go on can only better. */
    const int32_t *rank = cp_order(arena, loss, starts);
    for (int round = 0, left = starts; round < options->rounds; round++) {
        left = (left + 1) / 2;
        double gain = 0;
        for (int r = 0; r < left; r++) {
            gain += cp_em_round(arena, data, &fit[rank[r]]);
            record(&trace->run[rank[r]], &fit[rank[r]]);
            loss[rank[r]] = -fit[rank[r]].objective;
        }
        rank = cp_order(arena, loss, starts);
        if (gain < options->tolerance * (double)data->cells)
            break;
        cp_progress("fitting", round + 1, options->rounds);
    }
    trace->best = rank[0];
    return fit[trace->best];
}
