#include "stream/schema.h"

#include "stream/block.h"

static const cp_frame_maker makers[] = {
    {CP_OBS_SIZE("*"), "normalised values", "normalize"},
    {CP_VAR_VARIABLE("*"), "variable features", "hvg"},
    {CP_VAR_RANK("*"), "variable features", "hvg"},
    {CP_OBSM_X_PCA, "principal components", "pca"},
    {CP_UNS_PCA "/*", "principal components", "pca"},
    {CP_OBSP_SNN, "neighbour graph", "snn"},
    {CP_OBSP_DISTANCES, "neighbour graph", "snn"},
    {CP_OBS_CLUSTER, "clusters", "leiden"},
    {CP_OBS_CONFIDENT, "confident cells", "confident"},
    {CP_UNS_MATCHES "/*", "matches", "bipartite"},
    {CP_UNS_CLUSTERS "/*", "matches", "bipartite"},
    {CP_OBS_MATCHED, "correction", "eigcorrect"},
    {CP_OBSM_X_EIGCORRECT, "correction", "eigcorrect"},
    {CP_UNS_CORRECTION "/*", "correction", "eigcorrect"},
    {CP_OBSM_X_ALIGN, "alignment", "align"},
    {CP_OBSM_X_UMAP, "UMAP layout", "umap"},
    {CP_UNS_MARKERS "/*", "markers", "markers"},
    {CP_UNS_DROPLETS "/*", "called droplets", "droplets on a raw matrix"},
    {CP_UNS_HASHTAGS "/*", "hashtag calls", "hashtags"},
    {CP_UNS_DOUBLETS "/*", "doublet calls", "doublets"},
    {CP_UNS_LABELS "/*", "named clusters", "label"},
    {CP_UNS_ENRICHMENT "/*", "tested gene sets", "enrich"},
    {CP_UNS_TRENDS "/*", "gene trends", "pseudotime"},
    {CP_UNS_METRICS "/*", "metrics", "metrics"},
    {CP_UNS_COMPARE "*", "comparison", "compare"},
    {CP_UNS_SPLITS "/*", "tree of clusters", "leiden"},
    {CP_UNS_CONSENSUS "/*", "consensus", "leiden"},
    {CP_UNS_RESOLUTIONS "/*", "consensus", "leiden"},
    {CP_UNS_QC "/*", "quality summary", "qc"},
    {CP_VARM_PCS("*"), "loadings", "pca"},
    {CP_OBS_PSEUDOTIME, "pseudotime", "pseudotime"},
};

const cp_frame_maker *cp_find_maker(const char *name)
{
    for (int i = 0; i < CP_LENGTH(makers); i++)
        if (cp_name_matches(makers[i].pattern, name))
            return &makers[i];
    return NULL;
}
