"""What a trait's trials show without markers: the trial results' second stage, to which accuracies are held.

Unlike the engines, it counts what fitting the fields took, and the doubt about its own variances.
"""

from dataclasses import dataclass

import pandas as pd
from scipy.special import chdtrc

from recommender.prediction.field import Corrected
from recommender.prediction.population import Population
from recommender.trials.series import fit_series, gather, links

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


def weigh_evidence(corrected: Corrected, population: Population) -> TrialEvidence:
    plots, names = corrected.plots, pd.Index(corrected.fits)
    trials = plots.drop_duplicates("env").set_index("env").loc[names]
    records = gather(list(corrected.fits.values()), trials["location"].tolist(), trials["year"].tolist())
    if "standard_error" in plots:
        cells = (plots["standard_error"] ** -2).groupby(
            [names.get_indexer(pd.Index(plots["env"])), plots["line_id"]]
        )
        records = _with_stated_errors(records.join(cells.sum().rename("precision"), on=["trial", "line"]))
    checks = plots["line_id"][population.is_check[plots["line"]]]
    series = fit_series(records.assign(is_check=records["line"].isin(checks)), with_means=False)
    unmeasured = links(records, "year") < FEWEST_YEAR_CONTRASTS or "year" in series.unmeasured
    assumed = ASSUMED_YEAR_SHARE if unmeasured else 0.0
    return TrialEvidence(series.variances, float(series.reliabilities.mean()), assumed)


def _with_stated_errors(records: pd.DataFrame) -> pd.DataFrame:
    trial, precision, variance = records["trial"], records["precision"], 1 / records["precision"]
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
