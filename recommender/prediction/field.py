"""The first filter: take the field out of each trial's plots, fitted together with genetics.

Families are often sown side by side, so a neighbour average would remove their merit with the soil.
Here each trial's model also holds its lines, their families and markers, and how both did in other trials.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Floats
from recommender.prediction import cleaning
from recommender.prediction.mixed import fit_mixed
from recommender.prediction.population import Population
from recommender.prediction.surface import fields, layout_terms

FEWEST_PLOTS = 8
FEWEST_REPEATS = 5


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


def correct(plots: pd.DataFrame, population: Population, filters: PlotFilters) -> Corrected:
    """Filter one trait's plots.

    Their columns are `line` (a row of the population), `value` (never missing), `env`, `year`, `location`,
    `batch` (the import), and `set`, `rep`, `block`, `row` and `col`, which may be missing. A plot is no
    outlier where `vouched` is given and true.
    """
    plots = plots.reset_index(drop=True)
    values = plots["value"]
    env, line = pd.factorize(plots["env"])[0], plots["line"].to_numpy()
    centre = values.groupby(env).transform("median").to_numpy()
    width = values.groupby(env).transform(lambda v: cleaning.spread(v.to_numpy()) or 1).to_numpy()
    scores = (values.to_numpy() - centre) / width
    tame = scores.clip(-3, 3)
    family = np.where(population.family < 0, np.nan, population.family)[line]
    elsewhere = np.column_stack(
        [cleaning.mean_of_others(tame, [group], env, prior=2) for group in (line, family)]
    )
    others = cleaning.mean_of_others(tame, [line], np.arange(len(line)))

    ground, outlier, field = np.zeros(len(plots)), np.zeros(len(plots), bool), np.full(len(plots), -1)
    heritability = {}
    for name, rows in plots.groupby("env").indices.items():
        trial = plots.iloc[rows]
        field[rows] = fields(trial)
        if len(rows) < FEWEST_PLOTS or not scores[rows].any():
            continue
        layout = layout_terms(trial, field[rows] if filters.spatial else np.full(len(rows), -1))
        ground[rows], residuals, heritability[name] = _fit_trial(
            scores[rows], trial, population, layout, elsewhere[rows]
        )
        outlier[rows] = cleaning.outliers(values.to_numpy()[rows], residuals, others[rows])
    outlier &= ~np.asarray(plots.get("vouched", False))
    plots = plots.assign(
        field=field, ground=ground * width, corrected=values - ground * width, outlier=outlier
    )
    return Corrected(plots, _summary(plots, heritability), ~outlier | filters.keep_outliers)


def _fit_trial(
    scores: Floats, trial: pd.DataFrame, population: Population, layout: dict[str, object], elsewhere: Floats
) -> tuple[Floats, Floats, float]:
    """Each plot's field effect, its residual, and the heritability of the trial's line means."""
    line = trial["line"].to_numpy()
    genetics = population.genetic_terms(line) | {"elsewhere": elsewhere}
    # A typing error must not bend the surface before it is found.
    tame = scores.clip(-cleaning.OUTLIER_LIMIT, cleaning.OUTLIER_LIMIT)
    fit = fit_mixed(tame, line, np.ones((len(line), 1)), layout | genetics)
    ground = sum((fit.parts[name] for name in layout), np.zeros(len(line)))

    counts = np.unique(line, return_counts=True)[1]
    shared = [name for name in genetics if name in fit.parts and name != "check"]
    explained = sum((fit.parts[name] for name in shared), np.zeros(len(line)))[~population.is_check[line]]
    genetic, error = float(explained.var()) if len(explained) else 0.0, fit.error_variance
    residuals = fit.residuals + scores - tame
    if len(line) - len(counts) >= FEWEST_REPEATS:
        genetic += fit.variances["line"]
    else:
        # Without repeats nothing tells a line's own merit from its plot's error.
        error += fit.variances["line"]
        genetic = genetic if shared else np.nan
    return ground - ground.mean(), residuals, genetic / (genetic + error * float(np.mean(1 / counts)))


def _summary(plots: pd.DataFrame, heritability: dict[object, float]) -> pd.DataFrame:
    trials = plots.groupby("env").agg(
        plots=("value", "size"),
        lines=("line", "nunique"),
        mean=("value", "mean"),
        outliers=("outlier", "sum"),
    )
    sound = plots[~plots["outlier"]]
    total = (sound["corrected"] + sound["ground"]).groupby(sound["env"]).var()
    field_share = (1 - sound.groupby("env")["corrected"].var() / total).clip(0, 1)
    return trials.assign(heritability=pd.Series(heritability, dtype=float), field_share=field_share)
