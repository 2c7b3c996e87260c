"""The first filter: take the field and the outliers out of each trial, by the trial results' own fits."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Floats
from recommender.prediction.population import Population
from recommender.trials import cleaning
from recommender.trials.screening import leans, slips, suspects
from recommender.trials.single import TrialFit, fingerprint, fit_trial, ground_given

MOST_SUSPECT_SHARE = 0.1
"""Of a trial's squared residuals. Suspect plots that hold more have bent its fit, so it is made again."""


@dataclass(frozen=True)
class PlotFilters:
    spatial: bool = True
    keep_outliers: bool = False
    keep_units: bool = False
    """Use, as it is, a trial that seems to be in another unit. Otherwise it is kept from the filters."""


@dataclass(frozen=True)
class Corrected:
    plots: pd.DataFrame
    """The plots, with `field`, `ground` (its effect), `corrected` and `outlier` added."""
    trials: pd.DataFrame
    """By `env`: `plots`, `lines`, `mean`, `heritability`, `field_share`, `outliers`."""
    kept: Bools
    """The plots that go on to the engines."""
    fits: dict[str, TrialFit]
    """By `env`. Their lines are the plots' `line_id`."""
    new_fits: dict[str, tuple[str, TrialFit]]
    """By `env`, the fingerprint and the fit of each trial that was not fitted already."""


def correct(
    plots: pd.DataFrame,
    population: Population,
    filters: PlotFilters,
    known: Mapping[str, TrialFit] | None = None,
) -> Corrected:
    """Filter one trait's plots.

    Their columns are `line` (a row of the population), `value` (never missing), `env`, `year`, `location`,
    and `set`, `rep`, `block`, `row` and `col`, which may be missing. They may have `line_id`, and `vouched`,
    which is true of plots that are no outliers.

    The `known` fits go by the fingerprints of their plots, so one that has seen a hidden plot is never found.
    """
    plots = plots.reset_index(drop=True).assign(line_id=lambda plots: plots.get("line_id", plots["line"]))
    doubted = np.ones(len(plots), bool) & ~np.asarray(plots.get("vouched", False))
    outlier = slips(plots) & doubted
    family = np.where(population.family < 0, np.nan, population.family)[plots["line"]]
    trials = dict(
        iter(plots.assign(line=plots["line_id"], family=family, lean=leans(plots))[~outlier].groupby("env"))
    )
    ground, field, fits, new_fits = np.zeros(len(plots)), np.full(len(plots), -1), {}, {}
    for env, trial in trials.items():
        fit = (known or {}).get(key := fingerprint(trial, spatial=filters.spatial))
        if fit is None:
            new_fits[str(env)] = key, (fit := fit_trial(trial, spatial=filters.spatial))
        rows = trial.index
        ground[rows], field[rows], outlier[rows] = fit.ground, fit.field, suspects(trial, fit) & doubted[rows]
        suspect = outlier[rows]
        squares = (trial["value"].to_numpy() - fit.fitted) ** 2
        if not filters.keep_outliers and squares[suspect].sum() > MOST_SUSPECT_SHARE * squares.sum():
            trials[env] = trial[~suspect]
            fit = fit_trial(trials[env], spatial=filters.spatial)
        fits[str(env)], ground[trials[env].index] = fit, fit.ground
    merits = _merits_elsewhere(plots["value"] - ground, plots)
    for trial, fit in zip(trials.values(), fits.values(), strict=True):
        ground[trial.index] = ground_given(trial, fit, merits[trial.index])
    plots = plots.assign(field=field, ground=ground, corrected=plots["value"] - ground, outlier=outlier)
    return Corrected(plots, _summary(plots, fits), ~outlier | filters.keep_outliers, fits, new_fits)


def _merits_elsewhere(corrected: "pd.Series[float]", plots: pd.DataFrame) -> Floats:
    """What each plot's line should add to it, going by the line's plots in the other trials."""
    env = pd.factorize(plots["env"])[0]
    scores, width = cleaning.scores(corrected, env)
    return np.asarray(width * cleaning.mean_of_others(scores, [plots["line"].to_numpy()], env, prior=2))


def _summary(plots: pd.DataFrame, fits: Mapping[str, TrialFit]) -> pd.DataFrame:
    trials = plots.groupby("env").agg(
        plots=("value", "size"),
        lines=("line", "nunique"),
        mean=("value", "mean"),
        outliers=("outlier", "sum"),
    )
    variances = plots[~plots["outlier"]].groupby("env")[["value", "corrected"]].var()
    return trials.assign(
        heritability=pd.Series({name: fit.heritability for name, fit in fits.items()}, dtype=float),
        field_share=(1 - variances["corrected"] / variances["value"]).clip(0, 1),
    )
