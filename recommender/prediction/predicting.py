"""From plots to values: the filters, an engine, and the target environments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.arrays import Bools
from recommender.errors import UserError
from recommender.prediction.engines import DEFAULT, find_engine
from recommender.prediction.estimates import Estimate, Training
from recommender.prediction.field import Corrected, PlotFilters, correct
from recommender.prediction.means import FEWEST_LINES, line_means
from recommender.prediction.population import Population
from recommender.prediction.sites import describe_site
from recommender.prediction.targets import aim


@dataclass(frozen=True)
class Plots:
    layout: pd.DataFrame
    """A row for each plot, with the columns that `field.correct` names, but for `value`."""
    values: pd.DataFrame
    """The same rows, and a column for each trait."""

    def take(self, rows: Bools) -> "Plots":
        return Plots(self.layout[rows], self.values[rows])

    def of(self, trait: str) -> pd.DataFrame:
        return self.layout.assign(value=self.values[trait]).dropna(subset="value")


@dataclass(frozen=True)
class PredictionSettings:
    engine: str = DEFAULT
    filters: PlotFilters = PlotFilters()  # noqa: RUF009 (it is frozen)
    targets: Sequence[str] = ()
    covariates: pd.DataFrame | None = None
    """Numbers that describe sites, indexed by environment or location."""


@dataclass(frozen=True)
class Prediction:
    lines: pd.DataFrame
    """By row of the population: `gebv` and `genetic_value`, a reliability and accuracy of each, and `plots`.

    Values are deviations from `mean`. A line with neither this trait's plots nor markers has reliability 0.
    """
    mean: float
    used_markers: bool
    corrected: Corrected
    correlations: pd.DataFrame | None
    at_sites: pd.DataFrame
    """Each line's expected performance at each target."""
    site_accuracy: pd.DataFrame
    target_weights: pd.DataFrame | None


def train(
    plots: Plots, population: Population, trait: str, filters: PlotFilters
) -> tuple[Corrected, Training]:
    """Run both filters. Prediction and validation both come through here."""
    measured = plots.of(trait)
    if (count := measured["line"].nunique()) < FEWEST_LINES:
        raise UserError(
            f"{trait} needs plots of {FEWEST_LINES} lines to learn from, and has {count}. Import more plots."
        )
    try:
        corrected = correct(measured, population, filters)
        return corrected, Training(population, line_means(corrected.plots[corrected.kept], population))
    except UserError as error:
        raise UserError(f"{trait}: {error}") from None


def predict(plots: Plots, population: Population, settings: PredictionSettings) -> dict[str, Prediction]:
    """Values for every trait of `plots` and every line of the population."""
    trained = {trait: train(plots, population, trait, settings.filters) for trait in plots.values.columns}
    estimates = find_engine(settings.engine).fit({trait: pair[1] for trait, pair in trained.items()})
    return {trait: _conclude(*trained[trait], estimates[trait], settings) for trait in trained}


def _conclude(
    corrected: Corrected, training: Training, estimate: Estimate, settings: PredictionSettings
) -> Prediction:
    additive = estimate if find_engine(settings.engine).additive else training.gblup
    population, environments = training.population, training.data.environments
    base = additive.values[population.genotyped if training.has_markers else training.data.lines].mean()
    plots = np.bincount(corrected.plots["line"][corrected.kept], minlength=len(population))
    known = (plots > 0) | (population.genotyped & training.has_markers)
    lines = pd.DataFrame(
        {
            "gebv": np.where(known, additive.values - base, 0),
            "genetic_value": np.where(known | (estimate.reliability > 0), estimate.values - base, 0),
            "reliability": additive.reliability,
            "value_reliability": estimate.reliability,
            "plots": plots,
        }
    )
    at_sites, site_accuracy, weights = pd.DataFrame(index=lines.index), pd.DataFrame(index=lines.index), None
    sites = {name: describe_site(name, environments, settings.covariates) for name in settings.targets}
    for name, site in sites.items():
        there = aim(training, site.likeness)
        at_sites[name] = site.mean + site.scale * (base + lines["genetic_value"] + there.shift)
        site_accuracy[name] = there.correlation * lines["value_reliability"] ** 0.5
    if sites:
        overall = aim(training, pd.concat([site.likeness for site in sites.values()], axis=1).mean(axis=1))
        lines[["gebv", "genetic_value"]] += overall.shift[:, None]
        lines[["reliability", "value_reliability"]] *= overall.correlation**2
        weights = overall.weights
    # GBLUP takes the markers for all that is inherited. The total value knows how much they miss.
    lines["accuracy"] = lines[["reliability", "value_reliability"]].min(axis=1) ** 0.5
    lines["value_accuracy"] = lines["value_reliability"] ** 0.5
    mean = float(environments["mean"].mean() + base)
    return Prediction(
        lines, mean, training.has_markers, corrected, estimate.correlations, at_sites, site_accuracy, weights
    )
