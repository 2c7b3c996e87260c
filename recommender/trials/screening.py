"""What to ask the breeder before a trait is analysed: values in another unit, and slips of the pen."""

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Floats
from recommender.trials import cleaning
from recommender.trials.single import TrialFit

LEAST_UNIT_RATIO = 7.0
"""A failed trial can give a fifth of the usual. Metric units differ tenfold or more."""
STEADY = 0.35
"""The most spread, over the level, of a trait such as yield. Scores of disease or lodging have more."""
SLIP_RATIO, SLIP_SPREADS = 3.0, 6.0
CONVERSIONS = {
    10.0: "t/ha to dt/ha, or cm to mm",
    14.87: "t/ha to bu/ac of wheat or soybean",
    15.93: "t/ha to bu/ac of maize",
    35.87: "bu/ac of oats to kg/ha",
    53.80: "bu/ac of barley to kg/ha",
    62.77: "bu/ac of maize to kg/ha",
    67.25: "bu/ac of wheat or soybean to kg/ha",
    100.0: "dt/ha to kg/ha, m to cm, or a share to percent",
    1000.0: "t/ha to kg/ha, or kg to g",
}


def unit_ratios(plots: pd.DataFrame) -> Floats:
    """For each plot, the usual level over its own trial's where the unit seems to differ, and otherwise 1.

    `plots` has `env`, `batch` and `value`. Another unit changes the spread as much as the level, whereas a
    trial that failed is uneven for its level.
    """
    ratios = cleaning.unit_factors(plots)
    far = np.abs(np.log(ratios)) >= np.log(LEAST_UNIT_RATIO)
    if not far.any():
        return np.ones(len(plots))
    groups = plots.groupby(["env", "batch"])["value"]
    unevenness = (groups.transform(_spread) / groups.transform("median")).to_numpy()
    return np.where(far & (unevenness < STEADY) & (unevenness < 2.5 * np.median(unevenness[~far])), ratios, 1)


def likely_conversions(ratio: float) -> dict[float, str]:
    """The usual factors that a good or a bad season would bring to this ratio, the nearest first."""
    known = CONVERSIONS if ratio > 1 else {1 / f: f"the reverse of {name}" for f, name in CONVERSIONS.items()}
    distance = {factor: abs(np.log(factor / ratio)) for factor in known}
    return {
        factor: known[factor] for factor in sorted(known, key=distance.__getitem__) if distance[factor] < 0.7
    }


def slips(plots: pd.DataFrame) -> Bools:
    """Values several times off, as when a decimal point is lost, unless the line's other plots agree.

    `plots` has `env`, `line` and `value`.
    """
    values, by_trial = plots["value"], plots.groupby("env")["value"]
    level, width = by_trial.transform("median"), by_trial.transform(_spread)
    judged = (width > 0) & (width < STEADY * level) & (by_trial.transform("nunique") > cleaning.FEWEST_LEVELS)
    scores = ((values - level) / width).where(judged, 0)
    far = (scores.abs() > SLIP_SPREADS) & ~values.between(level / SLIP_RATIO, level * SLIP_RATIO)
    line = plots["line"].to_numpy()
    others = cleaning.mean_of_others(scores.clip(-6, 6).to_numpy(), [line], np.arange(len(line)))
    return np.asarray(far & (others * np.sign(scores) < SLIP_SPREADS / 2))


def leans(plots: pd.DataFrame) -> Floats:
    """For each plot, the mean score of its line's other plots. `plots` has `env`, `line` and `value`."""
    scores = cleaning.scores(plots["value"], pd.factorize(plots["env"])[0])[0]
    return cleaning.mean_of_others(scores, [plots["line"].to_numpy()], np.arange(len(plots)))


def suspects(plots: pd.DataFrame, fit: TrialFit) -> Bools:
    """Among the plots of one fit, with their `value` and `lean`. A line that excels everywhere has none."""
    return fit.suspect & cleaning.is_lone(plots["value"].to_numpy() - fit.fitted, plots["lean"].to_numpy())


def _spread(values: "pd.Series[float]") -> float:
    return cleaning.spread(values.to_numpy())
