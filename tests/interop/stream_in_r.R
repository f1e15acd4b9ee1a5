# Compares the R reader of the stream with what `show` printed for test_interop.py.
source(file.path(commandArgs(trailingOnly = TRUE), "read_cells.R"))
options(warn = 2)
shown <- function(what) read.delim(paste0(what, ".tsv"), colClasses = c(batch = "character"))

block <- read_cells("r.cells")[[1]]
cells <- shown("cells")
stopifnot(identical(block[["obs/batch"]], cells$batch),
          all(block[["obs/cluster"]] == cells$cluster),
          all(block[["obs/confident"]] == (cells$confident == "true")),
          all(block[["obs/total_counts"]] == cells$total_counts),
          max(abs(block[["obsm/X_umap"]] - as.matrix(shown("umap")[3:4]))) < 1e-5,
          Matrix::isSymmetric(block[["obsp/snn"]]))

blocks <- read_cells("two.cells")
counts <- shown("counts")
counts <- counts[counts$batch == "day 2" & counts$id %in% blocks[["day 2"]][["var/rna/id"]], ]
rna <- blocks[["day 2"]][["X/rna"]]
place <- cbind(match(counts$barcode, blocks[["day 2"]][["obs/barcode"]]),
               match(counts$id, blocks[["day 2"]][["var/rna/id"]]))
stopifnot(all(rna[place] == counts$value), sum(rna) == sum(counts$value),
          identical(as.vector(blocks[["one"]][["X/rna"]]), c(70000, 0)),
          identical(blocks[["one"]][["obs/barcode"]], "\u00e9"),
          length(read_cells("matched.cells")$.outside[["uns/matches/batch_a"]]) > 0)

whole <- readBin("r.cells", "raw", file.size("r.cells"))
for (spoiled in list(head(whole, 30), head(whole, -20), replace(whole, 9000, !whole[9000]))) {
  writeBin(spoiled, "spoiled.cells")
  stopifnot(inherits(try(read_cells("spoiled.cells"), silent = TRUE), "try-error"))
}
