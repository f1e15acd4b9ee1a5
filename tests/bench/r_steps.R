# Times one peer in R on the files that bench.py wrote, for measure.run_peer. A step has the name of
# our output; with no name, those whose package is installed are listed. Each function reads and
# prepares the input, which is not timed, and returns the step.
counts_in <- function(path) as(Matrix::readMM(path), "CsparseMatrix")

droplets <- function() {
    raw <- counts_in("raw/matrix.mtx.gz")
    function() DropletUtils::emptyDrops(raw)
}

hashtags <- function() {
    tags <- counts_in("tags/matrix.mtx")
    dimnames(tags) <- list(paste0("tag", seq_len(nrow(tags))), paste0("c", seq_len(ncol(tags))))
    pool <- Seurat::CreateSeuratObject(tags, assay = "HTO")
    function() Seurat::HTODemux(
        Seurat::NormalizeData(pool, normalization.method = "CLR", verbose = FALSE), verbose = FALSE)
}

# The pseudobulk counts and the design of each cluster that has two samples of each condition.
clusters <- function() {
    sums <- read.delim("aggregate", row.names = 1)
    batch <- sub("_.*", "", names(sums))
    side <- with(read.csv("sides.csv"), setNames(factor(condition), batch))[batch]
    columns <- split(seq_along(sums), sub(".*_", "", names(sums)))
    lapply(Filter(function(own) min(table(side[own])) > 1, columns), function(own) {
        y <- edgeR::DGEList(sums[own], group = side[own])
        list(y = y[edgeR::filterByExpr(y, min.count = 5), ], design = model.matrix(~ side[own]))
    })
}

compare <- function() {
    all <- clusters()
    function() for (k in all) {
        y <- edgeR::estimateDisp(edgeR::calcNormFactors(k$y), k$design)
        edgeR::glmQLFTest(edgeR::glmQLFit(y, k$design))
    }
}

enrich <- function() {
    sets <- lapply(strsplit(readLines("sets.gmt"), "\t"), tail, -2)
    all <- lapply(clusters(), function(k) limma::voom(k$y, k$design))
    function() for (v in all)
        limma::camera(v, limma::ids2indices(sets, rownames(v)), v$design, inter.gene.cor = NA)
}

package <- c(droplets = "DropletUtils", hashtags = "Seurat", compare = "edgeR", enrich = "edgeR")
name <- commandArgs(TRUE)
if (length(name) == 0) {
    cat(names(package)[package %in% .packages(TRUE)])
} else {
    invisible(loadNamespace(package[[name]]))
    step <- get(name)()
    cat(sum(proc.time()[1:2]), "\n")
    took <- system.time(step())
    cat(took[["elapsed"]], sum(took[1:2]), "\n")
}
