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

# Types that Parquet lacks, or that its readers often do.
periods = ["M", "Q-MAR", "Y", "W-WED", "D", "h"]
rare = pd.DataFrame(
    {
        "half": pd.Series([0.1, -3.14, 4112, None], dtype="float16"),
        "late": pd.to_timedelta(["30.5 days", "-6h", None, "1000 days 1s"]),
        "account": [Decimal(10**17 + k) for k in (1, 2, 3)] + [None],
        "padded": [Decimal(f"{10**17 + k}.00") for k in (1, 2, 3)] + [None],
        "huge": [Decimal(f"{10**17}.25"), Decimal(10**17 + 1), None, None],
    }
    | {
        unit: pd.PeriodIndex(["2024-02-15 09:30", "1969-12-31", None, None], freq=unit)
        for unit in periods
    }
)
rare.index = pd.RangeIndex(1001, 1008, 2, name="loan")
rare.to_parquet("rare.parquet")
pd.DataFrame({"x": [1, 2]}, pd.date_range("2024-01-31", periods=2)).to_parquet(
    "series.parquet"
)
# Without the notes of pandas, as R and Polars write durations.
day = {"s": 86400, "ms": 86400 * 10**3, "us": 86400 * 10**6, "ns": 86400 * 10**9}
pq.write_table(
    pa.table({u: pa.array([n // 4], pa.duration(u)) for u, n in day.items()}),
    "durations.parquet",
    compression="lz4",
    write_page_checksum=True,
)
