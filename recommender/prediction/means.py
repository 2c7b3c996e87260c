"""The second filter: take out the environments, and sum each line's plots into one weighted mean.

Environments are fitted together with genetics, so that a trial of good lines is not taken for a good site.
A record weighs more with more plots, and less where its trial agrees poorly with the others.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from recommender.arrays import Floats, Ints
from recommender.errors import UserError
from recommender.prediction.evidence import STATED_ERROR_FREEDOM
from recommender.prediction.mixed import MixedFit, fit_mixed
from recommender.prediction.population import Population
from recommender.trials.matrices import indicators

FEWEST_LINES = 5
FEWEST_REPEATS = 10
MISSED_BY_MARKERS = 0.25
TRIAL_PRIOR = 30
"""Records' worth of belief that a trial is like the others, in spread and in noise."""
SLOPE_SPREAD, LEAST_SLOPE = 0.3, 0.3
SHARED_LINES = 0.8
"""Where fewer of a trial's lines were tested elsewhere, they were probably chosen for their results in it."""


@dataclass(frozen=True)
class LineMeans:
    lines: Ints
    """The tested lines, as rows of the population. The next three arrays follow this one."""
    means: Floats
    """Deviations from the environments' means, in the trait's unit at a trial of usual spread."""
    weights: Floats
    """A mean's error variance is `error_variance` over its weight."""
    shrunk: Floats
    """The means, shrunk towards their relatives'."""
    genetic_variance: float
    family_variance: float
    """The part of `genetic_variance` that lies between families."""
    passing_variance: float
    """What line x year and line x site add to an average mean beyond `error_variance`."""
    error_variance: float
    """Of one plot, its line's interaction with the environment included."""
    interaction_variance: float
    """The part of `error_variance` that is interaction; zero where it cannot be told."""
    repeats: int
    """The degrees of freedom behind `error_variance`."""
    records: pd.DataFrame
    """A row for each line in each environment: `line`, `env`, `deviation`, `weight`."""
    environments: pd.DataFrame
    """By `env`: `year`, `location`, `mean`, and `scale`, its spread over the usual one."""

    @property
    def marker_weights(self) -> Floats:
        """Weights for a model of markers alone, to which even a perfect mean holds what markers miss."""
        weights = 1 / (MISSED_BY_MARKERS * self.genetic_variance + self.error_variance / self.weights)
        return np.asarray(weights / weights.mean())

    @property
    def reliability(self) -> Floats:
        """Of each line's mean on its own."""
        return self.genetic_variance / (self.genetic_variance + self.error_variance / self.weights)


def line_means(
    plots: pd.DataFrame, population: Population, variances: Mapping[str, float] | None = None
) -> LineMeans:
    """Combine plots that `field.correct` has filtered. `variances` are those of the trials' `TrialEvidence`.

    Entry means may have a `weight` or a `standard_error`.
    """
    by_env = plots.groupby("env")
    environments = by_env.agg(
        year=("year", "first"), location=("location", "first"), mean=("corrected", "mean")
    )
    variance, freedom = by_env["corrected"].var().fillna(0), by_env.size() - 1
    usual = float(np.average(variance**0.5, weights=freedom + 1e-9))
    if usual < 1e-9 * float(environments["mean"].abs().max()) or not usual:
        raise UserError("It does not vary within any trial, so lines cannot be compared on it.")
    width = ((freedom * variance + TRIAL_PRIOR * usual**2) / (freedom + TRIAL_PRIOR)) ** 0.5
    scores = (plots["corrected"] - plots["env"].map(environments["mean"])) / plots["env"].map(width)

    stated = (plots["standard_error"] / usual) ** 2 if "standard_error" in plots else None
    counts = plots.get("weight", pd.Series(1.0, plots.index)) if stated is None else 1 / stated
    counts = counts / counts.mean()
    cells = pd.DataFrame({"sum": counts * scores, "size": counts}).groupby([plots["line"], plots["env"]])
    records, sums = cells.sum().reset_index(), cells.transform("sum")
    plot_repeats = len(plots) - len(records)
    plot_error = float(counts @ (scores - sums["sum"] / sums["size"]) ** 2) / max(plot_repeats, 1)
    if stated is not None:
        plot_error, plot_repeats = float((counts * stated).mean()), STATED_ERROR_FREEDOM
    line, size = records["line"].to_numpy(), records["size"].to_numpy()
    y = records["sum"].to_numpy() / size
    env, names = pd.factorize(records["env"])
    # Lines that enter together share a level, which checks and repeated lines then measure.
    lines, first_record, code = np.unique(line, return_index=True, return_inverse=True)
    debut = records["env"].map(environments["year"]).groupby(code).min()
    terms = population.genetic_terms(lines)
    if debut.nunique() > 1:
        terms["debut"] = indicators(debut.mask(population.is_check[lines]))
    fit_with = partial(fit_mixed, y, code, indicators(env), {}, of_lines=terms)

    repeats = len(records) - len(lines) - len(names) + 1
    weights, interaction = size.astype(float), 0.0
    if repeats >= FEWEST_REPEATS:
        first = fit_with()
        if plot_repeats >= FEWEST_REPEATS:
            interaction = max(first.error_variance - plot_error * float(np.mean(1 / size)), 0)
        share = interaction / (interaction + plot_error) if interaction else 0
        weights = 1 / (share + (1 - share) / size)
        weights /= _noise_by_trial(first, line, env, weights)
        fit = fit_with(weights)
        error = fit.error_variance
        interaction = share * error
    else:
        fit = fit_with(weights)
        repeats = plot_repeats
        error = max(plot_error, 1e-4) if repeats >= FEWEST_REPEATS else fit.error_variance

    deviation = y - fit.fixed[env]
    slope = _slope_by_trial(deviation, code, env, weights / error)
    totals = np.bincount(code, weights * slope**2).astype(float)
    means = np.bincount(code, weights * slope * deviation) / totals
    environments["mean"] += pd.Series(fit.fixed + means.mean(), names) * width
    passing = _passing(records.join(environments, on="env"), variances or {}) / usual**2
    unmeasured = (fit.error_variance - error) * np.mean(1 / totals) - passing.mean()
    totals = 1 / (1 / totals + passing / error)
    entries = ~population.is_check[lines] | population.is_check[lines].all()
    genetic = max(means[entries].var() - error * np.mean(1 / totals[entries]), 0.02 * means.var())
    if np.ptp(counts):
        genetic = _genetic_variance(means[entries], error / totals[entries])
    if variances and passing.any():
        # Good first means are tested again and fall back, so the means' own variance understates it.
        genetic = max(genetic, variances["line"] / usual**2)
    # With one record a line the fit cannot tell its own part from error, though repeated plots can.
    own = max(fit.variances["line"] + unmeasured, 0.02 * means.var())
    relatives = (deviation - fit.residuals - fit.parts["line"])[first_record]
    shrunk = relatives + own / (own + error / totals) * (means - relatives)
    return LineMeans(
        lines=lines,
        means=(means - means.mean()) * usual,
        weights=totals,
        shrunk=(shrunk - means.mean()) * usual,
        genetic_variance=float(genetic) * usual**2,
        family_variance=float(min(fit.variances.get("family", 0), 0.9 * genetic)) * usual**2,
        passing_variance=float(passing.mean()) * usual**2,
        error_variance=error * usual**2,
        interaction_variance=interaction * usual**2,
        repeats=repeats,
        records=records[["line", "env"]].assign(deviation=(deviation - means.mean()) * usual, weight=weights),
        environments=environments.assign(scale=width / usual),
    )


def _genetic_variance(means: Floats, noise: Floats) -> float:
    """Of means that differ widely in their noise, where the noisiest would decide a plain variance."""
    genetic = float(means.var())
    for _ in range(20):
        weights = 1 / (genetic + noise)
        squares = (means - np.average(means, weights=weights)) ** 2
        genetic = max(float(np.average(squares - noise, weights=weights**2)), 0.002 * means.var())
    return genetic


def _passing(records: pd.DataFrame, variances: Mapping[str, float]) -> Floats:
    """For each line, the variance that its mean takes from its years and sites, which more plots there keep.

    Whatever of that shows as a difference between a line's records has been counted as error already.
    """
    counts = records.groupby("line").size()
    passing = np.zeros(len(counts))
    for term, column in (("year", "year"), ("site", "location")):
        if variances.get(term):
            named = pd.factorize(records[column])[0]
            level = np.where(named < 0, -1 - pd.factorize(records["env"])[0], named)
            shared = (records.groupby(["line", level]).size() ** 2).groupby("line").sum() / counts**2
            counted = (counts * (1 - shared)).sum() / (counts - 1).sum()
            passing += variances[term] * (shared - counted / counts).to_numpy().clip(0)
    return passing


def _slope_by_trial(deviation: Floats, line: Ints, env: Ints, precision: Floats) -> Floats:
    """For each record, how strongly its trial shows what the lines are worth elsewhere; 1 on average.

    This is Finlay and Wilkinson's regression turned round: a slope for each trial, not for each line.
    """
    sizes = np.bincount(env)
    judged = np.bincount(env, np.bincount(line)[line] > 1) >= SHARED_LINES * sizes
    if judged.sum() < 2:
        return np.ones(len(env))
    genetic = max(np.average(deviation**2 - 1 / precision, weights=precision), 1e-3)
    sums, totals = (np.bincount(line, each)[line] - each for each in (precision * deviation, precision))
    elsewhere = sums / (totals + 1 / genetic)
    elsewhere -= (np.bincount(env, elsewhere) / sizes)[env]
    products, squares = (np.bincount(env, precision * elsewhere * each) for each in (deviation, elsewhere))
    usual = max(products[judged].sum() / (squares[judged].sum() + 1e-9), LEAST_SLOPE)
    slopes = (usual * products + SLOPE_SPREAD**-2) / (usual**2 * squares + SLOPE_SPREAD**-2)
    return np.where(judged, slopes.clip(LEAST_SLOPE), 1)[env]


def _noise_by_trial(fit: MixedFit, line: Ints, env: Ints, weights: Floats) -> Floats:
    """For each record, its trial's error variance over the average trial's."""
    # A line with few records absorbs more of their error, which must not make its trial look precise.
    left = 1 - 1 / (np.bincount(line)[line] + fit.error_variance / fit.variances["line"])
    squares = weights * fit.residuals**2
    squares *= left.sum() / squares.sum()
    return np.asarray((np.bincount(env, squares) + TRIAL_PRIOR) / (np.bincount(env, left) + TRIAL_PRIOR))[env]
