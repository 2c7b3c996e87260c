"""From plots to values: the filters, an engine, and the target environments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from recommender.arrays import Bools
from recommender.errors import UserError
from recommender.prediction.engines import DEFAULT, find_engine
from recommender.prediction.estimates import Estimate, Training
from recommender.prediction.evidence import weigh_evidence
from recommender.prediction.field import Corrected, PlotFilters, correct
from recommender.prediction.means import FEWEST_LINES, line_means
from recommender.prediction.population import Population
from recommender.prediction.sites import describe_site
from recommender.prediction.targets import aim
from recommender.trials.single import TrialFit

LEAST_RELIABILITY = 0.01


@dataclass(frozen=True)
class Plots:
    layout: pd.DataFrame
    """A row for each plot, with the columns that `field.correct` names, but for `value`."""
    values: pd.DataFrame
    """The same rows, and a column for each trait."""
    precisions: Mapping[str, "pd.Series[float]"] = field(default_factory=dict)
    """For traits whose rows are entry means: a series named `weight` or `standard_error`, by row."""
    vouched: Mapping[str, pd.Index] = field(default_factory=dict)
    """By trait, the rows that the breeder has looked at and kept. They are never outliers."""
    fits: dict[str, TrialFit] = field(default_factory=dict)
    """Of the trials fitted already, by the fingerprint of their plots. Validation adds to it."""

    def take(self, rows: Bools) -> "Plots":
        return replace(self, layout=self.layout[rows], values=self.values[rows])

    def of(self, trait: str) -> pd.DataFrame:
        plots = self.layout.assign(value=self.values[trait]).dropna(subset="value")
        plots["vouched"] = plots.index.isin(self.vouched.get(trait, []))
        return plots.join(self.precisions[trait]) if trait in self.precisions else plots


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

    Values are deviations from `mean`. What is not known of a line, or not promised, is NaN.
    """
    mean: float
    used_markers: bool
    has_gebvs: bool
    """Markers or a pedigree stand behind `gebv`. Otherwise it only repeats the genetic value."""
    differences_shown: bool
    year_share: float
    """The share of line x year that was assumed; zero where the trials measure it."""
    corrected: Corrected
    correlations: pd.DataFrame | None
    at_sites: pd.DataFrame
    """Each line's expected performance at each target."""
    site_accuracy: pd.DataFrame
    target_weights: pd.DataFrame | None

    @property
    def performance(self) -> "pd.Series[float]":
        """The genetic values in the trait's unit: at the targets, or else in an average trial."""
        return self.at_sites.mean(axis=1) if self.at_sites.size else self.mean + self.lines["genetic_value"]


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
        corrected = correct(measured, population, filters, plots.fits)
        kept = corrected.plots[corrected.kept]
        evidence = weigh_evidence(corrected, population)
        return corrected, Training(population, line_means(kept, population, evidence.variances), evidence)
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
    additive = estimate if find_engine(settings.engine).additive else training.breeding_values
    population, environments = training.population, training.data.environments
    base = additive.values[population.genotyped if training.has_markers else training.data.lines].mean()
    plots = np.bincount(corrected.plots["line"][corrected.kept], minlength=len(population))
    # Relatives alone can give a line a value, where the engine can say how far to trust it.
    known = training.known | (estimate.reliability > LEAST_RELIABILITY)
    inherited = training.known if training.has_markers else known
    lines = pd.DataFrame(
        {
            "gebv": np.where(inherited, additive.values - base, np.nan),
            "genetic_value": np.where(known, estimate.values - base, np.nan),
            "reliability": np.where(inherited, additive.reliability, np.nan),
            "value_reliability": np.where(known, estimate.reliability, np.nan),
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
    lines["accuracy"] = lines["reliability"] ** 0.5
    lines["value_accuracy"] = lines["value_reliability"] ** 0.5
    return Prediction(
        lines=lines,
        mean=float(environments["mean"].mean() + base),
        used_markers=training.has_markers,
        has_gebvs=training.has_markers or training.has_pedigree,
        differences_shown=training.differences_shown,
        year_share=training.evidence.year_share,
        corrected=corrected,
        correlations=estimate.correlations,
        at_sites=at_sites,
        site_accuracy=site_accuracy,
        target_weights=weights,
    )
