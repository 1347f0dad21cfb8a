# Print the CPU seconds that quantreg takes to bootstrap every consumer at two quantiles.
# Arguments: the design and the scores as CSV files without headers, and the number of draws.
suppressMessages(library(quantreg))
arguments <- commandArgs(trailingOnly = TRUE)
design <- as.matrix(read.csv(arguments[1], header = FALSE))
scores <- as.matrix(read.csv(arguments[2], header = FALSE))
set.seed(0)
taken <- system.time(
  for (consumer in seq_len(nrow(scores))) for (tau in c(0.25, 0.75))
    suppressWarnings(
      boot.rq(design, scores[consumer, ], tau, R = as.integer(arguments[3]), bsmethod = "xy")
    )
)
cat(taken[["user.self"]] + taken[["sys.self"]])
