"""Genetic gain a year, by two methods."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recommender.arrays import Floats, Ints
from recommender.errors import UserError
from recommender.trials.series import standardise
from recommender.trials.series_model import Covariate, SeriesModel

FEWEST_YEARS = 3
FEWEST_NEW_LINES = 3
"""A year with fewer has no point of its own in the comparison with checks."""
FEWEST_LINKS = 2
"""With one line between two years, its own good or bad year cannot be told from progress."""
MOST_WIDENING = 2.5
"""How many times as large the slope's standard error may grow by giving later years a level of their own."""


@dataclass(frozen=True, eq=False)
class Trend:
    slope: float
    """In the trait's unit a year."""
    standard_error: float
    margin: float
    """Half the width of the 95% interval."""
    years: Ints
    """Years of first test. The next three arrays follow it."""
    values: Floats
    """The mean of that year's new lines."""
    fitted: Floats
    counts: Ints
    references: Ints
    """The lines that serve as checks."""
    rests_on_retests: bool = False
    """Whether the lines that were tested again are taken to have been chosen on these trials alone."""


def connected_years(records: pd.DataFrame) -> list[int]:
    """The most years that shared lines tie together; of equally many, the latest."""
    tested = records.groupby("year")["line"].unique()
    groups = [({int(year)}, set(lines)) for year, lines in zip(tested.index, tested, strict=True)]
    done: list[list[int]] = []
    while groups:
        years, lines = groups.pop()
        if linked := [group for group in groups if len(group[1] & lines) >= FEWEST_LINKS]:
            groups = [group for group in groups if group not in linked]
            groups.append((years.union(*(g[0] for g in linked)), lines.union(*(g[1] for g in linked))))
        else:
            done.append(sorted(years))
    return max(done, key=len, default=[])


def by_first_year(records: pd.DataFrame) -> Trend:
    """The regression on a line's first year of test, within trials (Piepho et al. 2014).

    `records` are those of `fit_series`, of connected years. A line that was a check from the start has no
    true first year: it has an effect of its own, and ties the years together. Trials are fixed, so no trend
    in weather or husbandry enters the slope.

    Lines are kept for more than their results here, such as their GEBVs, and so hold up better than those
    results foretell. That would pass for a better season and hide the gain. So records after a line's first
    year share an effect, wherever checks or long-tested lines can tell it from the seasons.
    """
    data = standardise(records, "mean")
    began = _first_years(records)
    first, again = began.groupby(records["line"]).first().to_numpy(), (records["year"] > began).to_numpy()
    old = np.isnan(first)
    years, cohort, counts = np.unique(first[~old], return_inverse=True, return_counts=True)
    if len(years) < FEWEST_YEARS:
        raise UserError(
            f"Gain needs new lines in at least {FEWEST_YEARS} years, and these have them in {len(years)}."
        )
    middle = first[~old].mean()
    covariate = Covariate(np.cumsum(old) * old, np.where(old, 1, first - middle))
    model = SeriesModel(data.records, data.error_freedom, covariate)
    best = model.estimate()
    wider = SeriesModel(data.records, data.error_freedom, covariate, marked=again)
    widest = MOST_WIDENING**2 * best.solution.effect_variances[0]
    if told := bool(again.any() and wider(best.variances).solution.effect_variances[0] < widest):
        model, best = wider, wider.estimate()
    solutions, weights = model.posterior(best)
    slopes, variances = np.array([(each.effects[0], each.effect_variances[0]) for each in solutions]).T
    slope = float(weights @ slopes)
    error = data.scale * float(np.sqrt(weights @ (variances + (slopes - slope) ** 2)))

    levels = data.centres + data.scale * best.solution.trials
    expected = (
        levels[data.records["trial"].to_numpy()] + told * again * data.scale * best.solution.effects[-1]
    )
    merit = (records["mean"] - expected).groupby(records["line"]).mean().to_numpy()
    values = levels.mean() + np.bincount(cohort, merit[~old]) / counts
    fitted = levels.mean() + data.scale * slope * (years - middle)
    figures = data.scale * slope, error, 1.96 * error
    return Trend(
        *figures, years.astype(int), values, fitted, counts, data.lines[old], bool(again.any()) and not told
    )


def against_checks(records: pd.DataFrame) -> Trend | None:
    """The regression of each year's new lines' lead over the long-running checks in the same trials.

    Where no check runs long, the lines that do stand in. None if too few years have both.
    """
    by_line = records.groupby("line")
    long_running = by_line["year"].transform("nunique") >= max(FEWEST_YEARS, records["year"].nunique() / 2)
    flagged = long_running & by_line["is_check"].transform("any")
    reference = flagged if flagged.any() else long_running
    checks = records[reference].pivot(index="trial", columns="line", values="mean")
    if checks.empty:
        return None
    new = records[
        ~reference & (records["year"] == _first_years(records)) & records["trial"].isin(checks.index)
    ]
    base = _levels(checks)
    lead = (new["mean"] - new["trial"].map(base)).groupby([new["year"], new["line"]]).mean()
    yearly = lead.groupby("year").agg(["mean", "size"])
    yearly = yearly[yearly["size"] >= FEWEST_NEW_LINES]
    years, values = yearly.index.to_numpy(), yearly["mean"].to_numpy() + base.mean()
    if len(years) < FEWEST_YEARS:
        return None
    time = years - years.mean()
    slope = float(time @ values / (time @ time))
    fitted = values.mean() + slope * time
    error = float(np.sqrt(((values - fitted) ** 2).sum() / (len(years) - 2) / (time @ time)))
    margin = float(stdtrit(len(years) - 2, 0.975)) * error
    counts = yearly["size"].to_numpy()
    return Trend(slope, error, margin, years.astype(int), values, fitted, counts, checks.columns.to_numpy())


def _first_years(records: pd.DataFrame) -> "pd.Series[float]":
    """For each record, its line's; NaN if the line was a check then."""
    first = records.groupby("line")["year"].transform("min")
    return first.mask(
        (records["is_check"] & (records["year"] == first)).groupby(records["line"]).transform("any")
    )


def _levels(checks: pd.DataFrame) -> "pd.Series[float]":
    """What the average check would give in each trial, by least squares, so that checks may come and go."""
    present = checks.notna().to_numpy() * 1.0
    equations = np.diag(present.sum(axis=0)) - present.T @ (present / present.sum(axis=1, keepdims=True))
    totals = checks.sub(checks.mean(axis=1), axis=0).sum().to_numpy()
    adjusted: pd.DataFrame = checks - np.linalg.lstsq(equations, totals, rcond=1e-10)[0]
    return adjusted.mean(axis=1)
