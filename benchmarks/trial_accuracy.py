"""Whether what `means` and `gain` promise comes true in simulated trials.

python -m benchmarks.trial_accuracy [--runs N] [reliability] [noise] [gain]
"""

import argparse
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from benchmarks.timing import print_table
from recommender.threads import use_one_thread
from recommender.trials.gain import against_checks, by_first_year
from recommender.trials.series import fit_series
from tests.series import SeriesPlan, fit_trials, simulate_series

Study = tuple[Callable[[int], Iterator[list[object]]], list[str]]
SERIES = {
    "10 lines, 3 replicates": SeriesPlan(10, reps=3),
    "20 lines, 2 replicates": SeriesPlan(20),
    "20 lines, 2 replicates, weak genetics": SeriesPlan(20, genetic=0.6),
    "24 lines, alpha design": SeriesPlan(24, reps=3, block_size=4),
    "60 lines, uneven field": SeriesPlan(60, soil=1),
    "200 lines, augmented, uneven field": SeriesPlan(200, checks=4, check_plots=8, reps=1, soil=1),
    "300 lines, alpha design": SeriesPlan(300, block_size=10),
    "20 lines, 3 sites, unreplicated": SeriesPlan(20, reps=1, sites=3),
    "20 lines, 2 sites, 2 years": SeriesPlan(20, sites=2, years=2),
    "200 lines, 3 sites, 2 years": SeriesPlan(200, reps=1, sites=3, years=2),
    "40 lines a year, 3 sites, 5 years": SeriesPlan(40, checks=3, sites=3, years=5, kept=0.25),
}
_YEARS = SeriesPlan(30, checks=4, sites=3, years=6, kept=0.25, gain=0.3)
GAINS = {
    "A quarter tested again": _YEARS,
    "The same, with yields falling by 1 a year": replace(_YEARS, weather=-1),
    "Only 3 checks connect, yields rising by 1": replace(_YEARS, checks=3, kept=0, weather=1),
    "4 years, 2 checks, 2 sites": replace(_YEARS, lines=15, checks=2, kept=0, years=4, sites=2),
    "No gain, yields rising by 1": replace(_YEARS, gain=0, weather=1),
    "A quarter tested again, chosen on true merit": replace(_YEARS, insight=1),
}


def reliability(runs: int) -> Iterator[list[object]]:
    for name, plan in SERIES.items():
        found = []
        for seed in range(runs):
            plots, truth = simulate_series(plan, seed)
            fit = fit_series(fit_trials(plots)[1])
            if fit.differences_shown:
                found.append((fit.reliabilities.mean(), np.corrcoef(fit.blups, truth)[0, 1] ** 2))
        yield [name, f"{len(found) / runs:.0%}", *(f"{each:.2f}" for each in np.mean(found, axis=0))]


def noise(runs: int) -> Iterator[list[object]]:
    for name, plan in SERIES.items():
        if plan.genetic != 1:
            continue
        flat = replace(plan, genetic=0, interaction=0)
        fits = (fit_series(fit_trials(simulate_series(flat, seed)[0])[1]) for seed in range(runs))
        yield [name, f"{np.mean([not fit.differences_shown for fit in fits]):.0%}"]


def gain(runs: int) -> Iterator[list[object]]:
    for number, (name, plan) in enumerate(GAINS.items()):
        records = [fit_trials(simulate_series(plan, 1000 * number + seed)[0])[1] for seed in range(runs)]
        row: list[object] = [name, f"{plan.gain:.2f}"]
        for method in (by_first_year, against_checks):
            slopes, margins = np.array([(t.slope, t.margin) for t in map(method, records) if t]).T
            row += [f"{slopes.mean():.2f}", f"{np.mean(np.abs(slopes - plan.gain) <= margins):.0%}"]
        yield row


STUDIES = {
    "reliability": (reliability, ["Trials", "Differences shown", "Promised", "Realised"]),
    "noise": (noise, ["Trials of pure noise", "No differences shown"]),
    "gain": (gain, ["Programme", "True gain", "By first year", "Covered", "Against checks", "Covered"]),
}


def run_studies(studies: Mapping[str, Study], description: str | None, runs: int) -> None:
    """Those named on the command line, or all."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("studies", nargs="*", default=list(studies))
    parser.add_argument("--runs", type=int, default=runs)
    arguments = parser.parse_args()
    use_one_thread()
    for study, header in map(studies.__getitem__, arguments.studies):
        print_table(header, study(arguments.runs))


if __name__ == "__main__":
    run_studies(STUDIES, __doc__, 200)
