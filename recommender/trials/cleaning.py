"""Finding values that cannot be right: trials in another unit, and outlying plots."""

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Floats, Ints

UNIT_FACTOR = 4.0
"""Bad seasons cut a trial's mean to a third. Beyond this, with the spread to match, the unit differs."""
OUTLIER_LIMIT = 4.5
"""Standard deviations: one sound plot in 150,000 lies further out."""
FEWEST_LEVELS = 10
"""With no more distinct values than this the trait is a score, and a rare score is no error."""


def spread(values: Floats) -> float:
    """A standard deviation that a few wild values do not move."""
    low, high = np.quantile(values, [0.05, 0.95], method="nearest")
    if len(values) < 20:
        return float(1.483 * np.median(np.abs(values - np.median(values))) or values.std())
    return float((high - low) / 3.29 or values.std())


def unit_factors(plots: pd.DataFrame) -> Floats:
    """For each plot, what brings it to the unit of most trials: 1, unless its trial's unit seems to differ.

    Each import of a trial is judged apart, since one trial can arrive twice in two units.
    """
    groups = plots.groupby(["env", "batch"])["value"]
    level, width = groups.median().to_numpy(), np.array([spread(v.to_numpy()) for _, v in groups])
    # Zero is no natural origin of a trait whose values are centred or mostly zero.
    judged = (level > width) & (width > 0)
    factors = np.ones(len(level))
    if judged.any():
        level, width = level[judged], width[judged]
        by_level = (
            np.quantile(level, 0.5, weights=groups.size().to_numpy()[judged], method="inverted_cdf") / level
        )
        usual = np.abs(np.log(by_level)) < np.log(UNIT_FACTOR)
        by_width = np.median(width[usual]) / width
        matched = np.log(by_width) * np.sign(np.log(by_level)) > np.log(UNIT_FACTOR) / 2
        factors[judged] = np.where(~usual & matched, np.median(level[usual]) / level, 1)
    return np.asarray(factors[groups.ngroup()])


def outliers(values: Floats, residuals: Floats) -> Bools:
    """Plots far from what the model expects."""
    if len(np.unique(values)) <= FEWEST_LEVELS:
        return np.zeros(len(values), bool)
    return np.asarray(np.abs(residuals) > OUTLIER_LIMIT * spread(residuals))


def is_lone(residuals: Floats, lean: Floats) -> Bools:
    """True unless the line's other plots, whose mean score is `lean`, stand out as clearly the same way."""
    return np.asarray(lean * np.sign(residuals) < 2)


def scores(values: "pd.Series[float]", trial: Ints) -> tuple[Floats, Floats]:
    """Each plot's distance from its trial's median in that trial's spreads, up to three; and the spread."""
    width = values.groupby(trial).transform(lambda each: spread(each.to_numpy()) or 1)
    return ((values - values.groupby(trial).transform("median")) / width).clip(
        -3, 3
    ).to_numpy(), width.to_numpy()


def mean_of_others(values: Floats, groups: list[Floats], apart: Ints, prior: float = 0) -> Floats:
    """Each record's group mean without the records that share its `apart`, shrunk by `prior` records."""
    series = pd.Series(values)
    whole, own = series.groupby(groups), series.groupby([*groups, apart])
    total = whole.transform("sum") - own.transform("sum")
    count = whole.transform("size") - own.transform("size")
    return (total / (count + prior)).where(count > 0, 0).to_numpy()
