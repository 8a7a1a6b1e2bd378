# hololex from R, through reticulate. Set RETICULATE_PYTHON to a Python that has the package.
hololex <- reticulate::import("hololex")

text <- c("eagles soar over trees", "birds fly over trees", "squirrels live in trees", "birds soar in spring")
# Whole numbers need their L.
run <- hololex$train(strsplit(text, " "), levels = 1L, dim = 512L)
level <- run$`__getitem__`(1L)

# A batch gives a list of rows. A row has NULL where a word is missing.
as_frame <- function(rows) {
  fill <- function(row) as.data.frame(lapply(row, function(cell) if (is.null(cell)) NA else cell))
  do.call(rbind, lapply(rows, fill))
}
stimuli <- data.frame(prime = c("eagles", "eagles", "owls"), target = c("birds", "spring", "birds"))
print(as_frame(level$cosine(stimuli$prime, stimuli$target)))

# Vectors become R's arrays where reticulate knows the version of NumPy. Either way, they can be passed back.
estimate <- level$unbind(level$ngram("_ soar"), level$placeholder)
cat("unbound:", level$nearest(estimate, n = 1L, table = "environment")[[1]]$word, "\n")
