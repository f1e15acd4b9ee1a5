# Makes a Seurat object of the folder that `save FOLDER/` writes:
#     source("read_seurat.R")
#     object <- read_seurat("result")
# Genes become the assay RNA, antibodies ADT, peaks ATAC and hashtags HTO; any other feature type
# keeps its name. A cell column with an order of its own becomes a factor.
read_seurat <- function(folder) {
  read_tsv <- function(file, ...) {
    read.delim(file.path(folder, file), check.names = FALSE, encoding = "UTF-8", ...)
  }
  # Labels stay as written, so that "01" is not 1. `types` has a letter for each column.
  read_table <- function(entry) {
    kind <- strsplit(entry$types, "")[[1]]
    table <- read_tsv(entry$file, colClasses = "character", na.strings = "")
    table[kind == "n"] <- lapply(table[kind == "n"], type.convert, as.is = TRUE)
    table[kind == "l"] <- lapply(table[kind == "l"], as.logical)
    table
  }
  contents <- read_tsv("contents.tsv", colClasses = "character", na.strings = "")
  cells <- read_table(contents[contents$holds == "cells", ])
  features <- read_table(contents[contents$holds == "features", ])
  rownames(cells) <- cells$cell
  if (any(contents$holds == "categories")) {
    categories <- read_table(contents[contents$holds == "categories", ])
    for (own in split(categories, categories$column)) {
      column <- own$column[1]
      cells[[column]] <- factor(cells[[column]], own$category, ordered = as.logical(own$ordered[1]))
    }
  }
  counts <- as(Matrix::readMM(file.path(folder, "matrix.mtx.gz")), "CsparseMatrix")

  usual <- c("Gene Expression" = "RNA", "Antibody Capture" = "ADT", "Peaks" = "ATAC",
             "Multiplexing Capture" = "HTO")
  object <- NULL
  for (type in unique(features$type[order(features$type != "Gene Expression")])) {
    own <- features[features$type == type, ]
    rownames(own) <- make.unique(gsub("[_|]", "-", own$name))
    part <- counts[features$type == type, , drop = FALSE]
    dimnames(part) <- list(rownames(own), cells$cell)
    assay <- if (nrow(part) > 1) SeuratObject::CreateAssay5Object(part) else
      SeuratObject::CreateAssayObject(part)
    assay <- SeuratObject::AddMetaData(assay, own)
    if (any(own[["variable"]])) {
      SeuratObject::VariableFeatures(assay) <- rownames(own)[own[["variable"]]]
    }
    name <- if (type %in% names(usual)) usual[[type]] else make.names(type)
    if (is.null(object)) {
      object <- SeuratObject::CreateSeuratObject(assay, assay = name, meta.data = cells[-1])
    } else {
      object[[name]] <- assay
    }
  }
  for (i in which(contents$holds == "embedding")) {
    values <- as.matrix(read_table(contents[i, ])[-1])
    key <- paste0(gsub("[^[:alnum:]]", "", contents$name[i]), "_")
    dimnames(values) <- list(cells$cell, paste0(key, seq_len(ncol(values))))
    object[[make.names(contents$name[i])]] <- SeuratObject::CreateDimReducObject(
      values, key = key, assay = SeuratObject::DefaultAssay(object))
  }
  if (is.factor(cells[["cluster"]])) {
    SeuratObject::Idents(object) <- cells[["cluster"]]
  } else if (!is.null(cells[["cluster"]])) {
    labels <- unique(cells[["cluster"]])
    SeuratObject::Idents(object) <- factor(cells[["cluster"]], labels[order(nchar(labels), labels)])
  }
  object
}
