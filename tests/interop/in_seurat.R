# Opens the folder that test_interop.py saved, with warnings as errors.
source(file.path(commandArgs(trailingOnly = TRUE), "read_seurat.R"))
suppressPackageStartupMessages(library(Seurat))
options(warn = 2)

shown <- function(what) {
  table <- read.delim(paste0(what, ".tsv"), colClasses = c(batch = "character"))
  table$cell <- paste(table$batch, table$barcode, sep = "_")
  table
}
counts <- shown("counts")
cells <- shown("cells")
expected <- Matrix::sparseMatrix(as.integer(substring(counts$id, 2)) + 1,
                                 match(counts$cell, cells$cell), x = counts$value)

plain <- Read10X("folder")
stopifnot(identical(colnames(plain[["Gene Expression"]]), cells$cell),
          all(plain[["Gene Expression"]] == expected[1:1000, ]),
          all(plain[["Antibody Capture"]] == expected[1001:1003, ]))

object <- read_seurat("folder")
stopifnot(identical(colnames(object), cells$cell),
          all(object[["RNA"]]$counts == expected[1:1000, ]),
          all(object[["ADT"]]$counts == expected[1001:1003, ]),
          identical(rownames(object[["ADT"]]), c("G0", "CD8-TotalSeqB", "CD19")),
          identical(unname(object$batch), cells$batch),
          is.logical(object$confident), all(object$total_counts == cells$total_counts),
          all(Idents(object) == cells$cluster), length(VariableFeatures(object)) > 0,
          max(abs(Embeddings(object, "umap") - as.matrix(shown("umap")[3:4]))) < 1e-5)

options(warn = 0)
object <- NormalizeData(object, verbose = FALSE)
object <- FindNeighbors(object, reduction = "align", dims = 1:5, verbose = FALSE)
pdf(NULL)
print(DimPlot(object, reduction = "umap"))
stopifnot(nrow(FindMarkers(object, "0", only.pos = TRUE, logfc.threshold = 1)) > 20)
stopifnot(identical(levels(object$dose), c("none", "high")))
