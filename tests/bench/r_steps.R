# Times the R peers of droplets, hashtags and enrich on the files that bench.py wrote, and prints the
# seconds as JSON. A peer whose package is missing is left out. Reading is not timed.
seconds <- list()
has <- function(package) requireNamespace(package, quietly = TRUE)
timed <- function(name, step) seconds[[name]] <<- system.time(step)[["elapsed"]]
counts_in <- function(path) as(Matrix::readMM(path), "CsparseMatrix")

if (has("DropletUtils")) {
    raw <- counts_in("raw/matrix.mtx.gz")
    timed("droplets", DropletUtils::emptyDrops(raw))
}
if (has("Seurat")) {
    tags <- counts_in("tags/matrix.mtx")
    dimnames(tags) <- list(paste0("tag", seq_len(nrow(tags))), paste0("c", seq_len(ncol(tags))))
    pool <- Seurat::CreateSeuratObject(tags, assay = "HTO")
    timed("hashtags", Seurat::HTODemux(
        Seurat::NormalizeData(pool, normalization.method = "CLR", verbose = FALSE),
        verbose = FALSE))
}
if (has("limma")) {
    sums <- as.matrix(read.delim("aggregate", row.names = 1, check.names = FALSE))
    sets <- lapply(strsplit(readLines("sets.gmt"), "\t"), tail, -2)
    index <- limma::ids2indices(sets, rownames(sums))
    design <- cbind(1, seq_len(ncol(sums)) %% 2)
    timed("enrich", limma::camera(limma::voom(sums, design), index, design, inter.gene.cor = NA))
}
cat("{", paste0('"', names(seconds), '": ', unlist(seconds), collapse = ", "), "}\n")
