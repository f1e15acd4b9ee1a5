# Counts to an integrated embedding with BPCells and Harmony: Rscript bpcells.R FILE.h5ad BATCHES
# BATCHES has a line with the batch of each cell.
suppressPackageStartupMessages(library(BPCells))
path <- commandArgs(TRUE)[1]
threads <- length(parallel::mcaffinity())

counts <- write_matrix_memory(convert_matrix_type(open_matrix_anndata_hdf5(path), "uint32_t"))
values <- log1p(multiply_cols(counts, 1e4 / Matrix::colSums(counts)))
moments <- matrix_stats(values, row_stats = "variance", threads = threads)$row_stats
# Genes of high dispersion are sparser than those of high variance, and so make svds quicker.
genes <- sort(head(order(moments["variance", ] / moments["mean", ], decreasing = TRUE), 2000))
values <- write_matrix_memory(convert_matrix_type(values[genes, ], "float"), compress = FALSE)
scaled <- (values - moments["mean", genes]) / sqrt(moments["variance", genes])
found <- svds(scaled, k = 40, opts = list(tol = 0.01), threads = threads)

batch <- readLines(commandArgs(TRUE)[2])
embedding <- harmony::RunHarmony(multiply_cols(found$v, found$d), batch, verbose = FALSE)
stopifnot(all(is.finite(embedding)))
