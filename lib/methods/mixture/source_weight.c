#include "mixture/source_weight.h"

#include "mixture/density.h"

#include <math.h>

/* Always above 0. */
static double contrast(const cp_mixture *model, const cp_heldout_scores *scores,
                       const int32_t *component, int s)
{
    double size[CP_MAX_COMPONENTS], sum = 0;
    for (int k = 0; k < model->components; k++)
        size[k] = exp(model->log_weight[k]);
    for (int64_t j = 0; j < scores->cells; j++) {
        const double *density = scores->density + (j * model->sources + s) * model->width;
        for (int k = 0; k < model->components; k++)
            sum += size[k] * fabs(density[component[j]] - density[k]);
    }
    return fmax(sum / (double)scores->cells, 1e-9);
}

void cp_weigh_sources(cp_mixture *model, const cp_heldout_scores *scores, const int32_t *component,
                      const double *share)
{
    const int leading = cp_best_score(share, model->sources);
    const double most = contrast(model, scores, component, leading) / share[leading];
    for (int s = 0; s < model->sources; s++)
        model->source[s].source_weight =
            s == leading ? 1 : fmin(1, most * share[s] / contrast(model, scores, component, s));
}
