# Rebuilds five of the tables in tasks.json from Debian's r-cran-mlbench and
# r-cran-modeldata. Run it in this folder: Rscript tables.R

data(PimaIndiansDiabetes2, Satellite, LetterRecognition, package = "mlbench")
data(cells, mlc_churn, package = "modeldata")

against_rest <- function(table, column, levels, name) {
  table[[name]] <- ifelse(table[[column]] %in% levels, "yes", "no")
  table[names(table) != column]
}

names(cells)[names(cells) == "class"] <- "segmented"
tables <- list(
  pima = PimaIndiansDiabetes2,
  cells = cells[names(cells) != "case"],
  mlc_churn = mlc_churn,
  satellite = against_rest(Satellite, "classes", "damp grey soil", "damp"),
  letter = against_rest(LetterRecognition, "lettr", c("A", "E", "I", "O", "U"), "vowel")
)

set.seed(0)
dir.create("data", showWarnings = FALSE)
for (name in names(tables)) {
  table <- tables[[name]]
  names(table) <- gsub(".", "_", names(table), fixed = TRUE)
  write.csv(table[sample(nrow(table)), ], gzfile(sprintf("data/%s.csv.gz", name)), row.names = FALSE, na = "")
}
