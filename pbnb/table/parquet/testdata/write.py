"""Writes the pandas fixtures, each beside the CSV that pandas makes of it. Run it in this folder."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

frame = pd.DataFrame(
    {
        "income": [1234.5, None, -0.1, 1e10],
        "rate": pd.array([0.1, 0.25, None, 3.3], dtype="float32"),
        "visits": pd.array([3, None, -7, 0], dtype="Int16"),
        "big": pd.array([4000000000, 1, None, 2], dtype="UInt32"),
        "id": [1234567890123456789, 1234567890123456788, 5, 6],
        "town": ["Zürich", None, "Bern", "Zürich"],
        "home": pd.Categorical(
            ["rent", "own", None, "rent"], categories=["rent", "unused", "own"]
        ),
        "opened": [
            dt.date(2024, 1, 31),
            dt.date(1959, 12, 31),
            None,
            dt.date(9999, 12, 31),
        ],
        "seen": pd.to_datetime(
            ["2024-01-31 13:45:10.25", None, "1960-01-01", "1969-12-31 23:59:59.5"],
            format="ISO8601",
        ),
        "at": [dt.time(9, 30), None, dt.time(0, 0), dt.time(23, 59, 59)],
        "price": [Decimal("19.99"), Decimal("-0.07"), None, Decimal("123456789012.35")],
        "nothing": [None] * 4,
    },
    index=[7, 2, 9, 4],
)
frame.to_csv("pandas.csv")
frame.to_parquet("pandas.parquet")
# The same, as Spark and older writers store it.
pq.write_table(
    pa.Table.from_pandas(frame),
    "pandas-other.parquet",
    compression="zstd",
    use_dictionary=False,
    use_deprecated_int96_timestamps=True,
    store_decimal_as_integer=True,
    data_page_version="2.0",
    row_group_size=3,
    store_schema=False,
    write_statistics=False,
)
pq.write_table(
    pa.table({"x": [1], "tags": [["a"]], "place": [{"lat": 1.5}]}),
    "nested.parquet",
    store_schema=False,
)
pq.write_table(pa.table({"x": [b"\xff\x00"]}), "bytes.parquet", store_schema=False)
pq.write_table(
    pa.table({"x": pa.nulls(20_000_001, pa.int8())}),
    "long.parquet",
    row_group_size=1 << 25,
    max_rows_per_page=1 << 25,
)
