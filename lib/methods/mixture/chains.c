#include "mixture/chains.h"

#include "base/log.h"

#include <float.h>
#include <math.h>

/* Takes the n-th value into each running mean. */
static void average_in(double *mean, const double *value, int64_t count, int n)
{
    const double share = 1.0 / n;
    for (int64_t i = 0; i < count; i++)
        mean[i] = (1 - share) * mean[i] + share * value[i];
}

/* Until the chain ends, mean->log_posterior holds plain probabilities. */
static void average_sweep(cp_fit *mean, const cp_sampler *sampler, int n)
{
    const cp_mixture *model = &sampler->model;
    for (int s = 0; s < model->sources; s++) {
        const cp_source_model *source = &model->source[s];
        average_in(mean->model.source[s].alpha, source->alpha, source->features * model->width, n);
        average_in(mean->model.source[s].factor, source->factor, source->features * model->batches,
                   n);
    }
    average_in(mean->model.log_weight, model->log_weight, model->components, n);
    average_in(mean->model.effect, model->effect, model->cells, n);
    average_in(&mean->model.sigma2, &model->sigma2, 1, n);
    average_in(mean->log_posterior, sampler->posterior, model->cells * model->components, n);
    average_in(&mean->loglik, &sampler->loglik, 1, n);
}

static double acceptance(const cp_walk *walk, int walks)
{
    int64_t proposed = 0, accepted = 0;
    for (int w = 0; w < walks; w++) {
        proposed += walk[w].proposed;
        accepted += walk[w].accepted;
    }
    return (double)accepted / (double)CP_MAX(proposed, 1);
}

static cp_fit run_chain(cp_arena *arena, cp_sampler *sampler, int burn_in, cp_mixture_run *run)
{
    const int components = sampler->model.components;
    const int64_t posteriors = sampler->data->cells * components;
    cp_fit mean = {
        .model = cp_mixture_new(arena, sampler->data, components, 0),
        .log_posterior = CP_NEW(arena, double, posteriors),
    };
    for (int sweep = 0; sweep < run->steps; sweep++) {
        sampler->tuning = sweep < burn_in;
        cp_sweep(arena, sampler);
        run->step[sweep] = (cp_step){.loglik = sampler->loglik, .sigma2 = sampler->model.sigma2};
        if (!sampler->tuning)
            average_sweep(&mean, sampler, sweep - burn_in + 1);
        cp_progress("sampling", sweep + 1, run->steps);
    }
    cp_mixture_refresh(&mean.model);
    for (int64_t i = 0; i < posteriors; i++)
        mean.log_posterior[i] = log(fmax(mean.log_posterior[i], DBL_MIN));
    run->loglik = mean.loglik;
    run->accepted_alpha = acceptance(sampler->alpha_walk, mean.model.sources);
    run->accepted_factor = acceptance(sampler->factor_walk, mean.model.sources);
    run->accepted_effect = acceptance(&sampler->effect_walk, 1);
    return mean;
}

cp_fit cp_run_chains(cp_arena *arena, const cp_mixture_data *data, const cp_fit *starts, int chains,
                     int sweeps, int burn_in, cp_random random, cp_trace *trace)
{
    cp_fit *mean = CP_NEW(arena, cp_fit, chains);
    *trace = (cp_trace){.run = CP_NEW(arena, cp_mixture_run, chains), .runs = chains};
#pragma omp parallel for schedule(dynamic)
    for (int c = 0; c < chains; c++) {
        cp_arena *own = cp_arena_new(arena);
        cp_sampler sampler = cp_sampler_new(own, data, &starts[c].model, &CP_SAMPLER_PRIORS,
                                            cp_random_fork(&random, (uint64_t)c));
        trace->run[c] = (cp_mixture_run){.step = CP_NEW(own, cp_step, sweeps), .steps = sweeps};
        mean[c] = run_chain(own, &sampler, burn_in, &trace->run[c]);
    }
    for (int c = 1; c < chains; c++)
        if (mean[c].loglik > mean[trace->best].loglik)
            trace->best = c;
    return mean[trace->best];
}
