# Reads a .cells file, as cellpipe-stream(5) defines it. Needs the packages Matrix and digest.
#     read_cells("prepared.cells")$ctrl[["obsm/X_pca"]]  # frames outside any block: $.outside
read_cells <- function(path) {
  file <- file(path, "rb")
  on.exit(close(file))
  crc <- function(bytes) chartr(" ", "0", sprintf("%8s", digest::digest(bytes, "crc32", FALSE)))
  numbers <- function(from, type, n) {
    size <- c(bool = 1, u8 = 1, u16 = 2, u32 = 4, i32 = 4, f32 = 4, f64 = 8)[[type]]
    if (type == "u32") return(colSums(matrix(numbers(from, "u16", 2 * n), 2) * c(1, 65536)))
    what <- switch(type, bool = "logical", f32 = , f64 = "double", "integer")
    readBin(from, what, n, size, signed = size > 2, endian = "little")
  }
  decode <- function(field, payload, count = as.numeric(field$count)) {
    from <- rawConnection(payload)
    on.exit(close(from))
    if (field$kind == "strings") return(`Encoding<-`(readBin(payload, "character", count), "UTF-8"))
    cols <- as.numeric(field$cols)
    if (field$kind == "dense") return(t(matrix(numbers(from, field$type, count * cols), cols, count)))
    start <- c(0, cumsum(numbers(from, "u32", count)))
    index <- numbers(from, field$index, start[count + 1])
    Matrix::sparseMatrix(j = index + 1, p = start, x = numbers(from, field$type, length(index)),
                         dims = c(count, cols))
  }
  blocks <- pieces <- list()
  word <- ""
  while (length(line <- readLines(file, 1, encoding = "UTF-8", warn = FALSE))) {
    text <- sub("\tcheck=.*", "", line, useBytes = TRUE)
    if (!endsWith(line, paste0("\tcheck=", crc(charToRaw(text))))) stop("a line is damaged or cut off")
    parts <- strsplit(line, "\t")[[1]]
    word <- parts[1]
    field <- setNames(as.list(sub("^[^=]*=", "", parts[-1])), sub("=.*", "", parts[-1]))
    if (word == "cellpipe" && field$version != "1") stop("unknown version")
    if (word == "block") blocks[[block <- field$name]] <- list()
    if (word == "close") block <- ".outside"
    if (word != "frame") next
    payload <- readBin(file, "raw", as.numeric(field$bytes))
    if (crc(payload) != field$crc) stop(field$name, " is damaged or cut off")
    pieces <- c(pieces, list(decode(field, payload)))
    if (as.numeric(field$first) + as.numeric(field$count) < as.numeric(field$rows)) next
    blocks[[block]][[field$name]] <- do.call(if (field$kind == "strings") c else rbind, pieces)
    pieces <- list()
  }
  if (word != "end") stop("the stream is cut off")
  blocks
}
