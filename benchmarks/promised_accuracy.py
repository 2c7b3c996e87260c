"""Whether the accuracy that `predict` promises comes true in simulated trials.

python -m benchmarks.promised_accuracy [--runs N] [accuracy] [noise]
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.trial_accuracy import run_studies
from tests.promises import means_of, promise
from tests.series import SeriesPlan

SERIES = {
    "20 lines, 2 sites, 2 years": SeriesPlan(20, sites=2, years=2, interaction=0.7),
    "200 lines, 3 sites, 2 years": SeriesPlan(200, reps=1, sites=3, years=2, interaction=0.7),
    "20 lines a year, 2 sites, 5 years": SeriesPlan(
        20, checks=3, sites=2, years=5, kept=0.25, interaction=0.7
    ),
    "150 lines a year, 3 sites, 5 years": SeriesPlan(
        150, checks=3, reps=1, sites=3, years=5, kept=0.25, interaction=0.7
    ),
}
NOISE = {
    "20 lines, 1 trial": SeriesPlan(20),
    "60 lines, uneven field": SeriesPlan(60, soil=1),
    "20 lines, 2 sites, 2 years": SeriesPlan(20, sites=2, years=2),
}


def accuracy(runs: int) -> Iterator[list[object]]:
    for name, plan in SERIES.items():
        # Large series differ less from run to run.
        seeds = range(runs if plan.lines < 100 else max(runs // 5, 1))
        for markers in (False, True):
            found = [promise(plan, seed, markers) for seed in seeds]
            shown = f"{sum(each.shown for each in found)} of {len(found)}"
            yield [name, "yes" if markers else "no", shown, *(f"{each:.3f}" for each in means_of(found))]


def noise(runs: int) -> Iterator[list[object]]:
    for name, plan in NOISE.items():
        flat = replace(plan, genetic=0, interaction=0)
        for markers in (False, True):
            silent = np.sum([not promise(flat, seed, markers).shown for seed in range(runs)])
            yield [name, "yes" if markers else "no", f"{silent} of {runs}"]


STUDIES = {
    "accuracy": (accuracy, ["Trials", "Markers", "Differences shown", "Promised", "Realised"]),
    "noise": (noise, ["Trials of pure noise", "Markers", "No differences shown"]),
}

if __name__ == "__main__":
    run_studies(STUDIES, __doc__, 60)
