"""Imputing masked real calls, against missForest: `python -m benchmarks.imputation`."""

from collections.abc import Iterator

import numpy as np

from benchmarks.programmes import SHARED
from benchmarks.timing import cpu_seconds, print_table, r_result
from recommender.arrays import Bools, Calls, Floats
from recommender.genomics.doses import FULL, MISSING
from recommender.genomics.filters import MarkerFilters, tally
from recommender.genomics.imputation import impute
from storage.formats.contents import Genotypes
from storage.formats.registry import read_file

PANELS = {"soynam": "trials/soynam/markers.csv.gz", "potato": "decisions/potato/markers.csv.gz"}
LINES, MARKERS, MASKED = 400, 250, 0.05
MISSFOREST = """
X[is.nan(X)] <- NA
colnames(X) <- paste0("m", seq_len(ncol(X)))
set.seed(1)
seconds <- system.time(fit <- missForest::missForest(X, num.threads = 1))
result <- c(sum(seconds[1:2]), fit$ximp)
"""


def rows() -> Iterator[list[object]]:
    rng = np.random.default_rng(7)
    for name, path in PANELS.items():
        genotypes = read_file(SHARED / path)
        assert isinstance(genotypes, Genotypes)
        whole = genotypes.calls[:, tally(genotypes.calls).passes(MarkerFilters())]
        yield from compare(
            name, whole[rng.choice(len(whole), LINES, replace=False), -MARKERS:], genotypes.ploidy, rng
        )
        yield from compare(name, whole, genotypes.ploidy, rng, with_forest=False)


def compare(
    name: str, truth: Calls, ploidy: int, rng: np.random.Generator, *, with_forest: bool = True
) -> Iterator[list[object]]:
    masked = (rng.random(truth.shape) < MASKED) & (truth != MISSING)
    calls = np.ascontiguousarray(np.where(masked, MISSING, truth), dtype=np.uint8)
    label = f"{name}, {len(truth):,} x {truth.shape[1]:,}"
    seconds = cpu_seconds(lambda: impute(calls), repeats=3)
    yield [label, "Breeder's Eye", *accuracy(impute(calls) / FULL, truth, masked, ploidy), seconds, ""]
    if with_forest:
        theirs, *filled = r_result(MISSFOREST, X=np.where(calls == MISSING, np.nan, calls / FULL))
        shares = np.reshape(filled, calls.shape, order="F")
        yield [label, "missForest", *accuracy(shares, truth, masked, ploidy), theirs, theirs / seconds]


def accuracy(shares: Floats, truth: Calls, masked: Bools, ploidy: int) -> tuple[float, str]:
    doses, true_doses = shares[masked] * ploidy, truth[masked] / FULL * ploidy
    return float(np.sqrt(np.mean((doses - true_doses) ** 2))), f"{np.mean(np.rint(doses) == true_doses):.1%}"


if __name__ == "__main__":
    print_table(["Calls", "Method", "RMSE, doses", "Calls right", "CPU s", "Times slower"], rows())
