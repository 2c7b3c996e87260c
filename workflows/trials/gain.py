"""Genetic gain a year, from a trait's trials."""

import math
from dataclasses import dataclass

import pandas as pd

from recommender.errors import UserError
from recommender.threads import use_one_thread
from recommender.trials import gain
from recommender.trials.gain import Trend
from storage.formats import words
from workflows.core.cache import cache
from workflows.trials import stored
from workflows.trials.results import TrialResults

_DISAGREEMENT = (
    "The two methods differ. One cause is checks that have lost their resistance: they overstate the gain, "
    "and most by the second method."
)
_ON_RETESTS = (
    "The years are tied together mostly by lines that were tested again. If those were chosen on more than "
    "these trials, such as GEBVs, the gain is understated. Checks that are grown every year prevent that."
)


@dataclass(frozen=True, eq=False)
class GainEstimate:
    method: str
    """Either "first-year" or "checks"."""
    description: str
    per_year: float
    """In the trait's unit, as are `se` and the 95% interval from `low` to `high`."""
    se: float
    low: float
    high: float
    percent_per_year: float
    """Of `GeneticGain.base`. NaN unless that is above zero."""
    by_year: pd.DataFrame
    """By year of first test: `value` (the mean of that year's new lines), `fitted` and `n_lines`."""
    checks: list[str]


@dataclass(frozen=True, eq=False)
class GeneticGain:
    estimates: list[GainEstimate]
    """The main method first. The second is absent where no line ran long enough."""
    years: list[int]
    base: float
    """The mean of the trials used."""
    notes: list[str]


def genetic_gain(results: TrialResults) -> GeneticGain:
    """Raises a `UserError` that says why, where the trials cannot tell it."""
    version = stored.digest(results.records), results.choice, tuple(results.lines.index)
    return cache.fetch((GeneticGain, results.trait), version, lambda: _gain(results))


def _gain(results: TrialResults) -> GeneticGain:
    use_one_thread()
    records, label = results.records, results.choice.trait
    dated = sorted(int(year) for year in records["year"].dropna().unique())
    if len(dated) < gain.FEWEST_YEARS:
        held = f"only {words.some(dated)}" if dated else "none with a year"
        raise UserError(f"Gain needs trials of at least {gain.FEWEST_YEARS} years, and {label} has {held}.")
    years = gain.connected_years(records)
    apart = words.some(sorted(set(dated) - set(years)), 30)
    rule = f"A year must share at least {gain.FEWEST_LINKS} lines or checks with the others"
    if len(years) < gain.FEWEST_YEARS:
        raise UserError(
            f"Too few lines connect the years to tell gain in {label} from the seasons. {rule}, and "
            f"{gain.FEWEST_YEARS} such years are needed. Not connected with {words.some(years)}: {apart}."
        )
    notes = [f"Years left out, as too few lines connect them: {apart}. {rule}."] if apart else []
    trials = results.trials[results.trials["used"]]
    if undated := trials["env"][trials["year"].isna()].tolist():
        notes.append(f"Trials left out, as they have no year: {words.some(undated)}.")
    records = records[records["year"].isin(years)]
    base = float(trials["mean"][trials["year"].isin(years)].mean())
    names = pd.Series(results.lines.index, results.lines["line_id"])

    def estimate(method: str, description: str, trend: Trend) -> GainEstimate:
        columns = {"value": trend.values, "fitted": trend.fitted, "n_lines": trend.counts}
        return GainEstimate(
            method=method,
            description=description,
            per_year=trend.slope,
            se=trend.standard_error,
            low=trend.slope - trend.margin,
            high=trend.slope + trend.margin,
            percent_per_year=100 * trend.slope / base if base > 0 else float("nan"),
            by_year=pd.DataFrame(columns, pd.Index(trend.years, name="year")),
            checks=sorted(names[trend.references]),
        )

    trend = gain.by_first_year(records)
    main = estimate("first-year", "By year of first test, within trials", trend)
    notes += [_ON_RETESTS] * trend.rests_on_retests
    if second := gain.against_checks(records):
        other = estimate("checks", "New lines against long-running checks", second)
        if abs(main.per_year - other.per_year) > math.hypot(main.se, other.se):
            notes.append(_DISAGREEMENT)
        return GeneticGain([main, other], years, base, notes)
    notes.append("No check or line was grown beside new lines in enough years for the second method.")
    return GeneticGain([main], years, base, notes)
