# Read a hololex level, with the package hdf5r.
# As a program, print a word's vector: Rscript read_level.R LEVEL.h5 WORD

# Returns the memory vectors as the rows of a matrix, named by their words.
read_level <- function(path) {
  Sys.setenv(HDF5_USE_FILE_LOCKING = "FALSE") # Locks often fail on a cluster's file system.
  level <- hdf5r::H5File$new(path, mode = "r")
  on.exit(level$close_all())
  words <- level[["vocabulary/words"]]$read()
  Encoding(words) <- "UTF-8"
  # R sees the file's matrix transposed.
  matrix(level[["memory"]]$read(), nrow = length(words), byrow = TRUE, dimnames = list(words, NULL))
}

if (sys.nframe() == 0) {
  arguments <- commandArgs(trailingOnly = TRUE)
  cat(sprintf("%.9g", read_level(arguments[1])[arguments[2], ]), "\n")
}
