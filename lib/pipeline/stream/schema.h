/* The name of every frame that the programs make, and which program makes it.
 * cellpipe-stream(5) says what each holds.
 *
 * A table's columns are TABLE "/COLUMN", and all of them TABLE "/" "*". A frame that each modality
 * has takes the modality: a literal, "*" for a pattern, or "%s" for a format. */
#ifndef CP_STREAM_SCHEMA_H
#define CP_STREAM_SCHEMA_H

/* load, and any merge or split */
#define CP_OBS_BARCODE "obs/barcode"
#define CP_OBS_BATCH "obs/batch"
#define CP_OBS_BATCH_CLUSTER "obs/batch_cluster"
#define CP_OBS_OLD_BATCH "obs/old_batch"
#define CP_VAR_ID(modality) "var/" modality "/id"
#define CP_VAR_NAME(modality) "var/" modality "/name"
#define CP_VAR_TYPE(modality) "var/" modality "/type"
#define CP_VAR_MEASURED(modality) "var/" modality "/measured"
#define CP_UNS_HISTORY "uns/history"
/* Begins the name of all that an h5ad file kept in uns. Each key on its path follows a bar. */
#define CP_UNS_INPUT "uns/input|"

/* simulate */
#define CP_OBS_TYPE "obs/type"
#define CP_OBS_TIME "obs/time"
#define CP_OBS_SET "obs/set"
#define CP_OBS_TRUE_RANDOM_EFFECT "obs/true_random_effect"
#define CP_VARM_TRUE_ALPHA(modality) "varm/" modality "/true_alpha"

/* kmers */
#define CP_VAR_Z_DEVIATION(modality) "var/" modality "/z_deviation"
#define CP_VAR_P(modality) "var/" modality "/p"
#define CP_VAR_P_ADJUSTED(modality) "var/" modality "/p_adjusted"

/* droplets */
#define CP_UNS_DROPLETS "uns/droplets"
#define CP_UNS_BARCODE_RANKS "uns/barcode_ranks"

/* hashtags */
#define CP_OBS_HASHTAG "obs/hashtag"
#define CP_OBS_HASHTAG_PROBABILITY "obs/hashtag_probability"
#define CP_UNS_HASHTAGS "uns/hashtags"

/* doublets */
#define CP_OBS_DOUBLET "obs/doublet"
#define CP_OBS_DOUBLET_SCORE "obs/doublet_score"
#define CP_UNS_DOUBLETS "uns/doublets"

/* droplets, qc and pick */
#define CP_UNS_REMOVED "uns/removed"

/* qc */
#define CP_OBS_TOTAL_COUNTS "obs/total_counts"
#define CP_OBS_N_FEATURES "obs/n_features"
#define CP_OBS_PERCENT_MITO "obs/percent_mito"
#define CP_VAR_RARE(modality) "var/" modality "/rare"
#define CP_UNS_QC "uns/qc"
#define CP_UNS_QC_CELLS "uns/qc_cells"

/* normalize */
#define CP_OBS_SIZE(modality) "obs/size_" modality
#define CP_VAR_CLR_CENTRE(modality) "var/" modality "/clr_centre"

/* hvg */
#define CP_VAR_MEAN(modality) "var/" modality "/mean"
#define CP_VAR_VARIANCE(modality) "var/" modality "/variance"
#define CP_VAR_VARIABILITY(modality) "var/" modality "/variability"
#define CP_VAR_RANK(modality) "var/" modality "/rank"
#define CP_VAR_VARIABLE(modality) "var/" modality "/variable"

/* pca */
#define CP_OBSM_X_PCA "obsm/X_pca"
#define CP_VARM_PCS(modality) "varm/" modality "/PCs"
#define CP_UNS_PCA "uns/pca"

/* snn */
#define CP_OBSP_SNN "obsp/snn"
#define CP_OBSP_DISTANCES "obsp/distances"

/* leiden */
#define CP_OBS_CLUSTER "obs/cluster"
#define CP_UNS_CONSENSUS "uns/consensus"
#define CP_UNS_RESOLUTIONS "uns/resolutions"
#define CP_UNS_SPLITS "uns/splits"
#define CP_UNS_SUBCLUSTERS "uns/subclusters"

/* confident */
#define CP_OBS_COHESION "obs/cohesion"
#define CP_OBS_CONFIDENT "obs/confident"

/* bipartite */
#define CP_UNS_CLUSTERS "uns/clusters"
#define CP_UNS_MATCHES "uns/matches"
#define CP_UNS_MATCHED_ON "uns/matched_on"
#define CP_UNS_REFUSED "uns/refused"

/* eigcorrect */
#define CP_OBS_MATCHED "obs/matched"
#define CP_OBSM_X_UNCORRECTED "obsm/X_uncorrected"
#define CP_OBSM_X_EIGCORRECT "obsm/X_eigcorrect"
#define CP_VARM_SCALING(modality) "varm/" modality "/scaling"
#define CP_VARM_CORRECTION(modality) "varm/" modality "/correction"
#define CP_UNS_CORRECTION "uns/correction"
#define CP_OBS_MATCH_PROBABILITY "obs/match_probability"
#define CP_OBS_GUIDE_WEIGHT "obs/guide_weight"

/* align */
#define CP_OBSM_X_ALIGN "obsm/X_align"
#define CP_UNS_LENS "uns/lens"
#define CP_ALIGN_FRAMES CP_OBSM_X_ALIGN, CP_UNS_LENS "/*"

/* pick, when it drops the matrix: the summary that place needs */
/* For each feature: its gene of the space or -1, its rate and its square. */
#define CP_VARM_REFERENCE(modality) "varm/" modality "/reference"
/* A column for each gene of the space: the mean, the variance, and then the factors. */
#define CP_UNS_REFERENCE_SPACE "uns/reference_space"
/* A row for each group of a cell column: its cells, then its mean, sum and squares over the space's
 * genes. For the column "", all cells have one label. */
#define CP_UNS_REFERENCE_GROUPS(column) "uns/reference_groups_" column
#define CP_UNS_REFERENCE_LABELS(column) "uns/reference_labels_" column

/* place */
#define CP_OBS_LIKENESS "obs/likeness"
#define CP_OBS_UNKNOWN "obs/unknown"

/* umap */
#define CP_OBSM_X_UMAP "obsm/X_umap"

/* markers */
#define CP_UNS_MARKERS "uns/markers"
/* One row that says what was compared, and how. */
#define CP_UNS_MARKERS_TEST "uns/markers_test"
/* Flags the features that could have been listed. */
#define CP_VAR_MARKER_TESTED(modality) "var/" modality "/marker_tested"

/* label, beside CP_OBS_TYPE */
#define CP_UNS_LABELS "uns/labels"

/* score */
#define CP_OBS_PHASE "obs/phase"

/* enrich */
#define CP_UNS_ENRICHMENT "uns/enrichment"

/* metrics */
#define CP_OBS_ILISI "obs/ilisi"
#define CP_OBS_CLISI "obs/clisi"
#define CP_UNS_METRICS "uns/metrics"
#define CP_UNS_LISI "uns/lisi"

/* compare */
#define CP_UNS_COMPARE "uns/compare"
#define CP_UNS_COMPARE_GENES "uns/compare_genes"
#define CP_UNS_COMPARE_SHARES "uns/compare_shares"
#define CP_UNS_COMPARE_DESIGN "uns/compare_design"
#define CP_UNS_COMPARE_RESIDUALS "uns/compare_residuals"

/* pseudotime */
#define CP_OBS_PSEUDOTIME "obs/pseudotime"
#define CP_UNS_LINEAGES "uns/lineages"
#define CP_UNS_TRENDS "uns/trends"

/* brem */
#define CP_OBS_PROBABILITY "obs/probability"
#define CP_OBS_LOG_ODDS "obs/log_odds"
#define CP_OBS_CONFIDENCE "obs/confidence"
#define CP_OBS_VAGUE "obs/vague"
#define CP_OBS_RANDOM_EFFECT "obs/random_effect"
#define CP_OBSM_X_JOINT "obsm/X_joint"
#define CP_OBSM_PROBABILITIES "obsm/probabilities"
#define CP_OBSM_LOG_ODDS "obsm/log_odds"
#define CP_VARM_PROFILE(modality) "varm/" modality "/profile"
#define CP_UNS_MIXTURE "uns/mixture"
#define CP_UNS_SOURCES "uns/sources"
#define CP_UNS_PROFILES "uns/profiles"
#define CP_UNS_FACTORS "uns/factors"
#define CP_UNS_SELECTION "uns/selection"
#define CP_UNS_CHAINS "uns/chains"
#define CP_UNS_TRACE "uns/trace"

/* For the message about a missing frame: "no WHAT: run STAGE first". */
typedef struct {
    const char *pattern, *what, *stage;
} cp_frame_maker;

/* NULL if the frame is not one that a later stage asks for. */
const cp_frame_maker *cp_find_maker(const char *name);

#endif
