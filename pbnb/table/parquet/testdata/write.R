# Writes the fixture from R's arrow, beside the CSV that R makes of it. Run it in this folder.
frame <- data.frame(
  income = c(1234.5, NA, -0.1, 1e10),
  visits = c(3L, NA, -7L, 0L),
  town = c("Zürich", NA, "Bern", "Zürich"),
  home = factor(c("rent", "own", NA, "rent"), levels = c("rent", "unused", "own")),
  owner = c(TRUE, FALSE, NA, TRUE),
  opened = as.Date(c("2024-01-31", "1959-12-31", NA, "2000-02-29")),
  seen = as.POSIXct(c("2024-01-31 13:45:10", NA, "1960-01-01 00:00:01", "1999-12-31 23:59:59"), tz = "UTC"),
  price = c(19.99, -0.07, NA, 1250)
)
write.csv(frame, "arrow.csv", row.names = FALSE)
stored <- arrow::arrow_table(frame)
stored$price <- stored$price$cast(arrow::decimal128(10, 2))
arrow::write_parquet(stored, "arrow.parquet")
