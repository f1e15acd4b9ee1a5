#include "report/method_text.h"

#include "base/compiler.h"
#include "stream/schema.h"

#include <string.h>

#define OVER_REPRESENTED                                                                           \
    "Gene sets were tested for over-representation among each cluster’s markers, with an "       \
    "allowance for correlation between genes."

const cp_method_sentence cp_method_sentences[] = {
    {"droplets", CP_CLEANING_TOPIC, CP_UNS_DROPLETS "/*",
     "Cells were told from empty droplets by the barcode rank plot and a test against the ambient "
     "RNA, after EmptyDrops [lun], at a false discovery rate of {fdr}.",
     NULL},
    {"hashtags", CP_CLEANING_TOPIC, CP_UNS_HASHTAGS "/*",
     "Cells were assigned to samples by their hashtags [stoeckius], with a model of each tag’s "
     "ambient counts and signal.",
     NULL},
    {"qc", CP_CLEANING_TOPIC, "!no-auto !mads !min-genes",
     "Cells with few detected features were removed, by a limit set from each batch’s own cells.",
     NULL},
    {"qc", CP_CLEANING_TOPIC, "!no-auto !mads !max-mito mito",
     "Cells with a high mitochondrial share were removed, by a limit set from each batch’s own "
     "cells.",
     NULL},
    {"qc", CP_CLEANING_TOPIC, "mads",
     "Cells over {mads} median absolute deviations from their batch’s median in log counts or log "
     "detected features, or above it in mitochondrial share, were removed.",
     NULL},
    {"qc", CP_CLEANING_TOPIC, "min-genes", "Cells needed at least {min-genes} detected features.",
     NULL},
    {"qc", CP_CLEANING_TOPIC, "max-genes",
     "Cells with over {max-genes} detected features were removed.", NULL},
    {"qc", CP_CLEANING_TOPIC, "min-counts !min-counts=0",
     "Cells needed at least {min-counts} counts.", NULL},
    {"qc", CP_CLEANING_TOPIC, "max-counts", "Cells with over {max-counts} counts were removed.",
     NULL},
    {"qc", CP_CLEANING_TOPIC, "max-mito",
     "Cells with over {max-mito}% mitochondrial counts were removed.", NULL},
    {"normalize", CP_CLEANING_TOPIC, CP_OBS_SIZE("rna"),
     "RNA counts were scaled to a total of {target} in each cell and log-transformed.", NULL},
    {"normalize", CP_CLEANING_TOPIC, CP_OBS_SIZE("peaks"),
     "Peak counts were scaled to a total of {target} in each cell and log-transformed.", NULL},
    {"normalize", CP_CLEANING_TOPIC, CP_OBS_SIZE("protein"),
     "Antibody counts were transformed to centred log ratios.", NULL},
    {"doublets", CP_CLEANING_TOPIC, "",
     "Doublets were detected within each batch by a classifier trained on artificial doublets, "
     "after scDblFinder [germain].",
     NULL},
    {"pick", CP_ANY_TOPIC, "where=doublet=false", "Doublets were removed.", NULL},
    {"unpool", CP_ANY_TOPIC, "", "The cells were then divided into batches by {by}.", NULL},
    {"pool", CP_ANY_TOPIC, "", "The batches were then merged without correction.", NULL},
    {"hvg", CP_CLUSTERING_TOPIC, "batches " CP_UNS_CLUSTERS "/*",
     "Each batch was first analysed alone.", NULL},
    {"kmers", CP_CLUSTERING_TOPIC, "",
     "Accessibility was summarised as bias-corrected k-mer deviations, after chromVAR [schep].",
     NULL},
    {"hvg", CP_CLUSTERING_TOPIC, "method=fano",
     "Variable features were chosen by their Fano factor.", NULL},
    {"hvg", CP_CLUSTERING_TOPIC, "!method=fano " CP_VAR_ID("rna"),
     "Variable genes were chosen by their variance relative to the mean-variance trend [stuart].",
     NULL},
    {"ignore", CP_CLUSTERING_TOPIC, "", "Genes that followed {columns} were left out of these.",
     NULL},
    {"pca", CP_CLUSTERING_TOPIC, "!" CP_VARM_PCS("peaks"),
     "The data were reduced to {components} principal components.", NULL},
    {"pca", CP_CLUSTERING_TOPIC, CP_VARM_PCS("peaks") " !method=pca",
     "Peaks were weighted by TF-IDF and reduced to {components} components, without the effect of "
     "depth, after Signac [signac].",
     NULL},
    {"leiden", CP_CLUSTERING_TOPIC, "resolution",
     "Cells were clustered on a shared-nearest-neighbour graph by the Leiden algorithm [traag] at "
     "resolution {resolution}.",
     "The cells were then clustered again in the same way."},
    {"leiden", CP_CLUSTERING_TOPIC, "!resolution min-share",
     "Cells were clustered on a shared-nearest-neighbour graph by a consensus of Leiden runs "
     "[traag] at resolutions {lowest} to {highest}.",
     "The cells were then clustered again in the same way."},
    {"leiden", CP_CLUSTERING_TOPIC, "!resolution !min-share",
     "Cells were clustered finely on a shared-nearest-neighbour graph by the Leiden algorithm "
     "[traag], and clusters whose cells mixed in that graph were joined.",
     "The cells were then clustered again in the same way."},
    {"leiden", CP_CLUSTERING_TOPIC, "clusters",
     "The tree of joins was cut into {clusters} clusters.", NULL},
    {"bipartite", CP_CLUSTERING_TOPIC, CP_UNS_MATCHES "/*",
     "Clusters of the same cell type were matched between batches.", NULL},
    {"bipartite", CP_CLUSTERING_TOPIC, "label",
     "Known labels ({label}) decided the matches where cells had them.", NULL},
    {"eigcorrect", CP_CLUSTERING_TOPIC, CP_UNS_MATCHES "/* method=paper",
     "The batches were integrated by scMC [zhang], in {dimensions} dimensions.", NULL},
    {"eigcorrect", CP_CLUSTERING_TOPIC, CP_UNS_MATCHES "/* !method=paper",
     "The batches were integrated by a method based on scMC [zhang]: the differences between "
     "matched clusters were taken as technical, and removed from a joint space of {dimensions} "
     "dimensions.",
     NULL},
    {"eigcorrect", CP_CLUSTERING_TOPIC, "batches " CP_UNS_CLUSTERS "/* !" CP_UNS_MATCHES "/*",
     "No cluster matched one of another batch, so the batches were merged without correction.",
     NULL},
    {"align", CP_CLUSTERING_TOPIC, CP_UNS_MATCHES "/*",
     "The remaining batch effect was corrected locally, guided by matched clusters only.", NULL},
    {"brem", CP_CLUSTERING_TOPIC, "",
     "Cells were clustered on all modalities jointly by a Dirichlet-multinomial mixture model with "
     "a random effect for each cell, based on BREM-SC [wang].",
     NULL},
    {"place", CP_CLUSTERING_TOPIC, "",
     "Cells were labelled ({label}) from a reference data set; those of a type that it lacks were "
     "called unknown.",
     NULL},
    {"umap", CP_CLUSTERING_TOPIC, "", "The cells were laid out by UMAP [mcinnes].", NULL},
    {"markers", CP_TESTING_TOPIC, "test=wilcoxon",
     "Markers were found by the Wilcoxon rank-sum test on normalised, uncorrected values.", NULL},
    {"markers", CP_TESTING_TOPIC, "test=bimodal",
     "Markers were found by a bimodal likelihood-ratio test on normalised, uncorrected values.",
     NULL},
    {"markers", CP_TESTING_TOPIC, "rank=specificity",
     "They were ranked by their specificity against the closest other clusters.", NULL},
    {"label", CP_TESTING_TOPIC, "",
     "Each cluster was named after the cell type whose listed markers it expressed most fully, or "
     "else called unknown.",
     NULL},
    {"score", CP_TESTING_TOPIC, "",
     "Gene sets were scored in each cell against control genes of like expression [tirosh].", NULL},
    {"compare", CP_TESTING_TOPIC, CP_UNS_COMPARE "/*",
     "For the comparison by {by} ({contrasts}), raw counts were summed over each sample’s cells "
     "within each {clusters}. Genes and shares of cells were tested by quasi-likelihood F-tests "
     "[lund], with samples as the replicates.",
     NULL},
    {"compare", CP_TESTING_TOPIC, CP_UNS_COMPARE "/*", "Samples were paired by {pair}.", NULL},
    {"compare", CP_TESTING_TOPIC, CP_UNS_COMPARE "/*", "The tests were adjusted for {adjust}.",
     NULL},
    {"compare", CP_TESTING_TOPIC, CP_UNS_COMPARE "/*",
     "P-values were adjusted by the method of Benjamini and Hochberg [benjamini], and called "
     "significant at {fdr}.",
     NULL},
    {"enrich", CP_TESTING_TOPIC, "!from=markers " CP_UNS_COMPARE "/*",
     "Gene sets were tested against the other tested genes, with an allowance for correlation "
     "between genes, after camera [wu].",
     NULL},
    {"enrich", CP_TESTING_TOPIC, "from=markers", OVER_REPRESENTED, NULL},
    {"enrich", CP_TESTING_TOPIC, "!" CP_UNS_COMPARE "/*", OVER_REPRESENTED, NULL},
    {"pseudotime", CP_TESTING_TOPIC, "",
     "Lineages from {root} and pseudotime were inferred from a tree of clusters and principal "
     "curves, after Slingshot [street].",
     NULL},
    {0},
};

static const char *const references[][2] = {
    {"benjamini", "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a "
                  "practical and powerful approach to multiple testing. Journal of the Royal "
                  "Statistical Society B 57:289–300."},
    {"germain", "Germain PL et al. (2021). Doublet identification in single-cell sequencing data "
                "using scDblFinder. F1000Research 10:979."},
    {"lun", "Lun ATL et al. (2019). EmptyDrops: distinguishing cells from empty droplets in "
            "droplet-based single-cell RNA sequencing data. Genome Biology 20:63."},
    {"lund", "Lund SP, Nettleton D, McCarthy DJ, Smyth GK (2012). Detecting differential "
             "expression in RNA-sequence data using quasi-likelihood with shrunken dispersion "
             "estimates. Statistical Applications in Genetics and Molecular Biology 11(5):8."},
    {"mcinnes", "McInnes L, Healy J, Melville J (2018). UMAP: Uniform Manifold Approximation and "
                "Projection for dimension reduction. arXiv:1802.03426."},
    {"schep", "Schep AN, Wu B, Buenrostro JD, Greenleaf WJ (2017). chromVAR: inferring "
              "transcription-factor-associated accessibility from single-cell epigenomic data. "
              "Nature Methods 14:975–978."},
    {"signac", "Stuart T, Srivastava A, Madad S, Lareau CA, Satija R (2021). Single-cell chromatin "
               "state analysis with Signac. Nature Methods 18:1333–1341."},
    {"stoeckius",
     "Stoeckius M et al. (2018). Cell Hashing with barcoded antibodies enables multiplexing and "
     "doublet detection for single cell genomics. Genome Biology 19:224."},
    {"street", "Street K et al. (2018). Slingshot: cell lineage and pseudotime inference for "
               "single-cell transcriptomics. BMC Genomics 19:477."},
    {"stuart",
     "Stuart T et al. (2019). Comprehensive integration of single-cell data. Cell 177:1888–1902."},
    {"tirosh", "Tirosh I et al. (2016). Dissecting the multicellular ecosystem of metastatic "
               "melanoma by single-cell RNA-seq. Science 352:189–196."},
    {"traag", "Traag VA, Waltman L, van Eck NJ (2019). From Louvain to Leiden: guaranteeing "
              "well-connected communities. Scientific Reports 9:5233."},
    {"wang", "Wang X et al. (2020). BREM-SC: a bayesian random effects mixture model for joint "
             "clustering single cell multi-omics data. Nucleic Acids Research 48:5814."},
    {"wu", "Wu D, Smyth GK (2012). Camera: a competitive gene set test accounting for inter-gene "
           "correlation. Nucleic Acids Research 40:e133."},
    {"zhang", "Zhang L, Nie Q (2021). scMC learns biological variation through the alignment of "
              "multiple single-cell genomics datasets. Genome Biology 22:10."},
};

const char *cp_method_reference(const char *key)
{
    for (int i = 0; i < CP_LENGTH(references); i++)
        if (!strcmp(references[i][0], key))
            return references[i][1];
    return key;
}
