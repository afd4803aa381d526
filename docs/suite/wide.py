"""Scores pbnb's default rule beside a peer on simulated wide tables.

    python wide.py [STUDY ...]    # With pbnb on PATH. The studies are sparse, dense and curved.

The columns are standard normal. A rule's error is its chance of erring on new rows, whose true
probabilities are known. CPU seconds and peak memory are those of `pbnb fit` on a CSV file, on one core.
"""

import io
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable

os.environ.update(
    OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", GOMAXPROCS="1"
)  # Before NumPy loads.

import numpy as np
import pandas as pd
from score_peers import lightgbm, logit
from sklearn.linear_model import LogisticRegressionCV

NEW_ROWS = 4000
LogOdds = Callable[[np.ndarray], np.ndarray]
Peer = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def spread(x: np.ndarray) -> np.ndarray:
    """Five columns that lie evenly among the others, one to a row."""
    step = x.shape[1] // 5
    return x[:, step - 1 :: step].T


def sparse(x: np.ndarray) -> np.ndarray:
    return np.array([1.2, -1, 0.8, -0.6, 0.4]) @ spread(x)


def dense(x: np.ndarray) -> np.ndarray:
    return 2 * x.sum(axis=1) / np.sqrt(x.shape[1])


def curved(x: np.ndarray) -> np.ndarray:
    a, b, c, d, _ = spread(x)
    return 1.5 * np.sin(2 * a) + 1.2 * b * c + 0.5 * d


def lasso(x: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    model = LogisticRegressionCV(
        Cs=np.logspace(-2.25, -0.75, 10),
        l1_ratios=(1,),
        scoring="neg_log_loss",
        solver="liblinear",
        random_state=0,
        use_legacy_attributes=False,
    ).fit(x, y)
    if not model.Cs[0] < model.C_ < model.Cs[-1]:
        raise ValueError("the lasso's best penalty is at the end of its grid")
    return model.predict_proba(new)[:, 1]


# Each study's log odds, its peer, and the rows, columns and number of seeds of its cases.
STUDIES: dict[str, tuple[LogOdds, Peer, list[tuple[int, int, int]]]] = {
    "sparse": (sparse, lasso, [(2000, 5000, 5)]),
    "dense": (dense, logit, [(2000, 1000, 3)]),
    "curved": (
        curved,
        lightgbm,
        [(10_000, columns, 3) for columns in (5, 40, 200)]
        + [(100_000, columns, 1) for columns in (5, 40, 200)],
    ),
}


def write(path: str, values: np.ndarray, last: str) -> None:
    names = [f"x{j}" for j in range(values.shape[1] - 1)] + [last]
    np.savetxt(path, values, "%.4g", ",", header=",".join(names), comments="")


def pbnb(
    x: np.ndarray, y: np.ndarray, new: np.ndarray
) -> tuple[np.ndarray, float, float]:
    """Whether the default rule acts on each new row, and its fit's CPU seconds and megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        write(f"{folder}/train.csv", np.column_stack([x, y]), "y")
        write(f"{folder}/new.csv", new, f"x{x.shape[1] - 1}")
        # GNU time starts the fit, since a child of this process would inherit its peak.
        fitted = subprocess.run(
            [
                "time",
                "-f",
                "%U %S %M",
                "pbnb",
                "fit",
                "train.csv",
                "--outcome=y=1",
                "--holdout=0",  # Like its peer, it learns from every row.
                "--save=rule",
            ],
            cwd=folder,
            capture_output=True,
            check=True,
        )
        decided = subprocess.run(
            ["pbnb", "decide", "rule", "new.csv"],
            cwd=folder,
            capture_output=True,
            check=True,
        )
    user, system, kilobytes = map(float, fitted.stderr.split()[-3:])
    acts = pd.read_csv(io.BytesIO(decided.stdout))["decision"].to_numpy() == 1
    return acts, user + system, kilobytes * 1024 / 1e6


def score(
    log_odds: LogOdds, peer: Peer, rows: int, columns: int, seed: int
) -> dict[str, float]:
    rng = np.random.default_rng([seed, rows, columns])
    x = rng.standard_normal((rows + NEW_ROWS, columns)).round(3)
    chance = 1 / (1 + np.exp(-log_odds(x)))
    y = rng.random(rows) < chance[:rows]
    x, new, chance = x[:rows], x[rows:], chance[rows:]
    acts, seconds, megabytes = pbnb(x, y, new)
    rules = {"pbnb": acts, peer.__name__: peer(x, y, new) > 0.5, "best": chance > 0.5}
    errors = {name: np.where(a, 1 - chance, chance).mean() for name, a in rules.items()}
    return errors | {"seconds": seconds, "MB": megabytes}


def main(names: list[str]) -> None:
    for name in names or STUDIES:
        log_odds, peer, cases = STUDIES[name]
        for rows, columns, seeds in cases:
            runs = pd.DataFrame(
                score(log_odds, peer, rows, columns, seed) for seed in range(seeds)
            )
            print(f"{name}, {rows} rows, {columns} columns, {seeds} seeds")
            print(runs.agg(["mean", "max"]).round(4), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
