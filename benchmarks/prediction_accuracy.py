"""A year of real trials predicted from the years before it, through the commands that a breeder runs.

Usage: python -m benchmarks.prediction_accuracy [maize|soynam|indiana ...]
"""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.programmes import SHARED
from benchmarks.timing import print_table

TRIALS = SHARED / "trials"
FEWEST_SHARED_LINES = 20
FORWARD = {
    "maize": [((2014, 2015), 2016), ((2014,), 2015)],
    "soynam": [((2012,), 2013)],
}


def predict(plots: pd.DataFrame, markers: Path, *options: str) -> pd.DataFrame:
    """Import into a new database, and predict yield."""
    with tempfile.TemporaryDirectory() as folder:
        plots.to_csv(Path(folder) / "plots.csv", index=False)
        for words in (["import", "plots.csv", markers], ["predict", "--trait", "yield", *options]):
            command = [sys.executable, "-m", "breeders_eye", *words, "--database", "plots.sqlite"]
            printed = subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
    return pd.read_csv(io.BytesIO(printed), dtype={"line": str})


def forward(crop: str) -> Iterator[list[object]]:
    plots = pd.read_csv(TRIALS / crop / "plots.csv.gz", dtype={"line": str}).dropna(subset="yield")
    for years, later in FORWARD[crop]:
        known = plots[plots["year"].isin(years)]
        values = predict(known, TRIALS / crop / "markers.csv.gz").set_index("line")
        cells = plots[plots["year"] == later].groupby(["env", "line"], as_index=False)["yield"].mean()
        cells = cells.join(values, on="line", how="inner")
        scores = [
            cells.groupby("env")[["yield", column]].corr()[column].xs("yield", level=1).mean()
            for column in ("gebv", "genetic_value")
        ]
        realised = scores[1] / between_years(known, cells) ** 0.5
        accuracies = f"{cells['value_accuracy'].mean():.2f}", f"{realised:.2f}"
        task = f"{crop}, {' and '.join(map(str, years))} to {later}"
        yield [task, cells["line"].nunique(), *(f"{score:.4f}" for score in scores), *accuracies]


def between_years(known: pd.DataFrame, later: pd.DataFrame) -> float:
    """The correlation of lines' yields in trials of different years: the share of variance that lasts."""
    first, second = (each.pivot_table("yield", "line", "env") for each in (known, later))
    both = first.join(second, how="inner")
    related = both.corr(min_periods=FEWEST_SHARED_LINES).loc[first.columns, second.columns].to_numpy()
    shared = both[first.columns].notna().T.to_numpy(float) @ both[second.columns].notna().to_numpy(float)
    return float(np.average(related[~np.isnan(related)], weights=shared[~np.isnan(related)]))


def indiana() -> Iterator[list[object]]:
    """Each year is corrected in a database of its own, so neither can borrow from the other."""
    plots = pd.read_csv(TRIALS / "soynam" / "plots_with_positions.csv.gz", dtype={"line": str})
    markers = TRIALS / "soynam" / "markers.csv.gz"
    first, second = (
        predict(plots[plots["year"] == year], markers, "--show", "plots", "--engine", "gblup")
        .groupby("line")[["value", "corrected"]]
        .mean()
        for year in (2013, 2014)
    )
    yield ["Indiana, 2013 with 2014", len(first.index.intersection(second.index)), *first.corrwith(second)]


if __name__ == "__main__":
    wanted = sys.argv[1:] or [*FORWARD, "indiana"]
    rows = (row for crop in FORWARD if crop in wanted for row in forward(crop))
    print_table(["Yield", "Lines scored", "GEBV", "Genetic value", "Promised", "Realised"], rows)
    if "indiana" in wanted:
        print_table(["Yield", "Lines", "Raw", "Corrected"], indiana())
