#include "mixture/result_frames.h"

#include "graph/frames.h"

/* The put_cell_ functions take values in the order of the mixture's data. */
static void put_cell_numbers(cp_block *block, const char *name, const double *value,
                             const int32_t *row)
{
    double *column = CP_RAW(block->scratch, double, block->cells);
    for (int64_t j = 0; j < block->cells; j++)
        column[j] = value[row[j]];
    cp_put_doubles(block, name, column, block->cells, 1);
    cp_release(column);
}

static cp_frame *put_cell_rows(cp_block *block, const char *name, const cp_dense *matrix,
                               const int32_t *row)
{
    const cp_dense rows = cp_dense_take(block->scratch, matrix, row, block->cells);
    cp_frame *frame = cp_put_dense(block, name, &rows);
    cp_release(rows.value);
    return frame;
}

static void put_cells(cp_block *block, const int32_t *row, const cp_brem_result *result,
                      const char *column)
{
    const cp_assignment *cells = &result->cells;
    cp_labels clusters = cells->clusters;
    clusters.code = CP_RAW(block->scratch, int32_t, block->cells);
    bool *vague = CP_RAW(block->scratch, bool, block->cells);
    for (int64_t j = 0; j < block->cells; j++) {
        clusters.code[j] = cells->clusters.code[row[j]];
        vague[j] = cells->vague[row[j]];
    }
    cp_put_clusters(block, column, &clusters);
    put_cell_numbers(block, CP_OBS_PROBABILITY, cells->probability, row);
    put_cell_numbers(block, CP_OBS_LOG_ODDS, cells->log_odds, row);
    put_cell_numbers(block, CP_OBS_CONFIDENCE, result->confidence, row);
    cp_put_flags(block, CP_OBS_VAGUE, vague, block->cells);
    put_cell_numbers(block, CP_OBS_RANDOM_EFFECT, result->fit.model.effect, row);
    put_cell_rows(block, CP_OBSM_PROBABILITIES, &cells->probabilities, row);
    put_cell_rows(block, CP_OBSM_LOG_ODDS, &cells->all_log_odds, row);
    put_cell_rows(block, CP_OBSM_X_JOINT, &result->space.points, row)->role = CP_ROLE_EMBEDDING;
}

/* A table of numbers, filled a row at a time. */
typedef struct {
    const char *name;
    const char *const *heading;
    int columns;
    int64_t rows, filled;
    double *value; /* columns by rows */
} table;

static table new_table(cp_block *block, const char *name, const char *const *heading, int columns,
                       int64_t rows)
{
    return (table){name, heading, columns, rows, 0, CP_NEW(block->scratch, double, columns *rows)};
}

/* Writes the table once its last row is in. */
static void add_row(cp_block *block, table *to, const double *row)
{
    for (int c = 0; c < to->columns; c++)
        to->value[c * to->rows + to->filled] = row[c];
    to->filled++;
    for (int c = 0; c < to->columns && to->filled == to->rows; c++)
        cp_put_doubles(block, CP_NAME(block, "%s/%s", to->name, to->heading[c]),
                       to->value + c * to->rows, to->rows, 1);
}

static void put_summary(cp_block *block, const cp_brem_result *result)
{
    static const char *const heading[] = {"clusters", "components", "loglik", "sigma2"};
    const cp_fit *fit = &result->fit;
    table summary = new_table(block, CP_UNS_MIXTURE, heading, CP_LENGTH(heading), 1);
    add_row(block, &summary,
            (const double[]){result->cells.clusters.levels, fit->model.components, fit->loglik,
                             fit->model.sigma2});
}

static void put_sources(cp_block *block, const cp_sources *sources, const cp_brem_result *result)
{
    const cp_evidence *evidence = result->evidence;
    static const char *const heading[] = {"features", "trust", "explained", "p", "share"};
    const int count = sources->data.sources;
    const char **modality = CP_NEW(block->scratch, const char *, count);
    for (int s = 0; s < count; s++)
        modality[s] = sources->origin[s].modality;
    cp_put_text(block, CP_UNS_SOURCES "/modality", modality, count);
    table rest = new_table(block, CP_UNS_SOURCES, heading, CP_LENGTH(heading), count);
    for (int s = 0; s < count; s++)
        add_row(block, &rest,
                (const double[]){(double)sources->data.source[s].x.cols,
                                 result->fit.model.source[s].source_weight, evidence[s].explained,
                                 evidence[s].p, result->space.share[s]});
}

static void put_selection(cp_block *block, const cp_selection *all)
{
    static const char *const heading[] = {"k", "loglik", "aic", "bic", "parameters"};
    table selection = new_table(block, CP_UNS_SELECTION, heading, CP_LENGTH(heading), all->count);
    for (int r = 0; r < all->count; r++)
        add_row(block, &selection,
                (const double[]){all->k[r], all->loglik[r], all->aic[r], all->bic[r],
                                 all->parameters[r]});
}

static void put_tree(cp_block *block, const int32_t *row, const cp_brem_result *result,
                     const char *column)
{
    /* The clusters are numbered in the mixture's order of cells, which decides between equal
     * sizes. The leaves are then put again, in the block's order. */
    cp_cluster_tree tree = result->tree;
    tree.leaves.code = result->cells.component;
    cp_put_tree(block, column, &tree, result->cut);
    int32_t *leaf = CP_RAW(block->scratch, int32_t, block->cells);
    for (int64_t j = 0; j < block->cells; j++)
        leaf[j] = tree.leaves.code[row[j]];
    cp_put_ints(block, CP_UNS_SUBCLUSTERS, leaf, block->cells, 1);
}

/* Only EM has an objective, and only chains have acceptance rates. */
static void put_trace(cp_block *block, const cp_trace *all, bool mcmc)
{
    static const char *const of_step[] = {"chain", "sweep", "loglik", "sigma2", "objective"};
    static const char *const of_run[] = {
        "chain", "best", "loglik", "acceptance_alpha", "acceptance_effect", "acceptance_factor"};
    int64_t rows = 0;
    for (int r = 0; r < all->runs; r++)
        rows += all->run[r].steps;
    table steps = new_table(block, CP_UNS_TRACE, of_step, CP_LENGTH(of_step) - mcmc, rows);
    table runs = new_table(block, CP_UNS_CHAINS, of_run, mcmc ? CP_LENGTH(of_run) : 3, all->runs);
    for (int r = 0; r < all->runs; r++) {
        const cp_mixture_run *run = &all->run[r];
        for (int t = 0; t < run->steps; t++)
            add_row(block, &steps,
                    (const double[]){r + 1, t + 1, run->step[t].loglik, run->step[t].sigma2,
                                     run->step[t].objective});
        add_row(block, &runs,
                (const double[]){r + 1, r == all->best, run->loglik, run->accepted_alpha,
                                 run->accepted_effect, run->accepted_factor});
    }
}

void cp_put_mixture(cp_block *block, const cp_sources *sources, const cp_brem_result *result,
                    const char *column, bool mcmc)
{
    put_cells(block, sources->row, result, column);
    put_summary(block, result);
    put_sources(block, sources, result);
    put_selection(block, &result->selection);
    put_tree(block, sources->row, result, column);
    put_trace(block, &result->trace, mcmc);
}
