"""The three programmes in ../shared/data/decisions, each cohort with all earlier ones as history."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from recommender.arrays import Calls, Ints
from recommender.evaluation.cases import Case
from recommender.genomics import doses
from recommender.problem import Cohort, PastCohort, Problem, answers_from, standardise
from storage.formats.directions import guess_direction

SHARED = Path(__file__).parents[2] / "shared" / "data"
SCORED = {"soybean": range(2000, 2010), "potato": range(2017, 2020), "simulated_wheat": range(2017, 2020)}
"""The cohorts that the baseline figures average over."""

_PLOIDY = {"potato": 4, "simulated_wheat": 2}


def cases(programme: str) -> list[Case]:
    """The programme's scored cohorts, oldest first."""
    return [case(programme, year) for year in SCORED[programme]]


def case(programme: str, year: int, least_frequency: float = 0.05) -> Case:
    """Any one cohort. Nothing from a later year is used, in the marker filter either."""
    lines = _lines(programme).query("cohort <= @year")
    traits = list(lines.columns.drop(["line", "cohort", "family", "selected"]))
    calls, genotypes = _markers(programme, lines["line"], least_frequency)
    families, family_names = pd.factorize(lines["family"])

    decided = []
    for rows in lines.groupby("cohort").indices.values():
        values = lines[traits].to_numpy(float)[rows]
        cohort = Cohort(values, standardise(values), families[rows], genotypes[rows])
        selected = lines["selected"].to_numpy(bool)[rows]
        decided.append(PastCohort(cohort, answers_from(selected)))
    directions = np.array([guess_direction(trait) for trait in traits], float)
    problem = Problem(
        cohort, tuple(decided[:-1]), calls, directions, int(selected.sum()), tuple(family_names)
    )
    return Case(str(year), problem, selected)


@cache
def _lines(programme: str) -> pd.DataFrame:
    return pd.read_csv(SHARED / "decisions" / programme / "lines.csv")


@cache
def _doses(programme: str) -> pd.DataFrame:
    return pd.read_csv(SHARED / "decisions" / programme / "markers.csv.gz", index_col=0).astype(np.float32)


def _markers(programme: str, names: pd.Series, least_frequency: float) -> tuple[Calls, Ints]:
    """The paper's filters. Under 0.1% of these calls are missing, so the marker's mean fills them."""
    if programme not in _PLOIDY:
        return np.empty((0, 0), np.uint8), np.full(len(names), -1)
    ploidy = _PLOIDY[programme]
    table = _doses(programme).loc[names].to_numpy()
    mean = np.nanmean(table, axis=0)
    kept = (np.isnan(table).mean(axis=0) <= 0.1) & (
        np.minimum(mean, ploidy - mean) >= least_frequency * ploidy
    )
    filled = np.where(np.isnan(table), mean, table)[:, kept]
    return np.ascontiguousarray(doses.from_doses(filled, ploidy)), np.arange(len(names))
