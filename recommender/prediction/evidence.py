"""What a trait's trials show without markers, judged as the trial results judge it.

The filters fit the field together with markers, which gives good values but hides how much was fitted.
The two-stage analysis counts that, and the doubt about its own variances, so accuracies are held to it.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from recommender.prediction.population import Population
from recommender.trials.series import fit_series, gather
from recommender.trials.single import fit_trial

ASSUMED_YEAR_SHARE = 0.25
"""Of the genetic variance seen in one year, the part that is taken not to come again in another."""
FEWEST_YEAR_CONTRASTS = 5
STATED_ERROR_FREEDOM = 100
"""How firmly the standard errors that come with a trial's entry means are believed."""


@dataclass(frozen=True)
class TrialEvidence:
    variances: dict[str, float]
    """As `SeriesFit` names them. Empty where no line was measured twice."""
    reliability: float
    """Of the average line's own record. NaN unless the trials show genetic differences."""
    year_share: float
    """The share of line x year that is assumed; zero where the trials measure it."""


def weigh_evidence(plots: pd.DataFrame, population: Population, *, spatial: bool) -> TrialEvidence:
    """`plots` are those that `field.correct` keeps."""
    plots = plots.assign(family=np.where(population.family < 0, np.nan, population.family)[plots["line"]])
    trials = [trial for _, trial in plots.groupby("env")]
    fits = [fit_trial(trial, spatial=spatial) for trial in trials]
    records = gather(fits, *([trial[name].iloc[0] for trial in trials] for name in ("location", "year")))
    if "standard_error" in plots:
        records = _with_stated_errors(records, plots)
    series = fit_series(records.assign(is_check=population.is_check[records["line"]]))
    years = records.groupby("line")["year"].nunique().clip(lower=1)
    contrasts = (years - 1).sum() - max(records["year"].nunique() - 1, 0)
    assumed = ASSUMED_YEAR_SHARE if contrasts < FEWEST_YEAR_CONTRASTS else 0.0
    return TrialEvidence(series.variances, float(series.reliabilities.mean()), assumed)


def _with_stated_errors(records: pd.DataFrame, plots: pd.DataFrame) -> pd.DataFrame:
    cells = (plots["standard_error"] ** -2).groupby([plots["env"], plots["line"]])
    variance = pd.Series(1 / cells.sum().to_numpy())
    trial, precision = records["trial"], 1 / variance
    centre = (precision * records["mean"]).groupby(trial).transform("sum")
    centre /= precision.groupby(trial).transform("sum")
    squares = (precision * (records["mean"] - centre) ** 2).groupby(trial)
    return records.assign(
        mean_variance=variance,
        deregressed_variance=variance,
        error_variance=variance.groupby(trial).transform("mean"),
        error_freedom=STATED_ERROR_FREEDOM,
        differences_shown=chdtrc(squares.transform("size") - 1, squares.transform("sum")) < 0.05,
    )
