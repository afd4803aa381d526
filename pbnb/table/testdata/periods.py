"""Writes periods.dta, with the same days in each of Stata's longer periods. Run it in this folder."""

import pandas as pd

days = pd.to_datetime(["2018-02-15", "1959-12-31", None, "2024-08-01"])
periods = ["tw", "tm", "tq", "th"]
frame = pd.DataFrame({period: days for period in periods})
frame.to_stata(
    "periods.dta",
    convert_dates={period: period for period in periods},
    write_index=False,
)
