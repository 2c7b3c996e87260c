"""Comparing lines and trials in a table of adjusted means, lines by trials."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr

FEWEST_SHARED = 5
"""Lines that two trials must share for a correlation."""
FEWEST_TRIALS = 3
BIPLOT_PRESENCE = 0.6
"""The share of a biplot's trials that a line must have been in."""


def correlations(table: pd.DataFrame) -> pd.DataFrame:
    """Between trials, over the lines that each pair shares."""
    return table.corr(min_periods=FEWEST_SHARED)


def percent_of_checks(records: pd.DataFrame) -> "pd.Series[float]":
    """By `line`: its `mean`s over those of the checks, in the trials that had both."""
    checks = records["mean"].where(records["is_check"]).groupby(records["trial"]).transform("mean")
    shared = records.assign(checks=checks).dropna(subset="checks").groupby("line")[["mean", "checks"]].sum()
    # A percentage means nothing for a trait that is centred on zero.
    centred = (checks < 0).any()
    return 100 * shared["mean"] / shared["checks"].where((shared["checks"] > 0) & (not centred))


def head_to_head(table: pd.DataFrame, one: "pd.Series[float]") -> pd.DataFrame:
    """One line's means against each row's, over shared trials only. Rows that share none are left out.

    Columns: `n_envs`, `mean`, `other_mean`, `difference`, its `se` and `p_value` by a paired t test,
    `percent`, and the numbers of trials in which the line was `higher` and `lower`.
    """
    differences = table.rsub(one, axis=1).dropna(how="all")
    count, difference, error = differences.count(axis=1), differences.mean(axis=1), differences.sem(axis=1)
    other = table.loc[differences.index].where(differences.notna()).mean(axis=1)
    return pd.DataFrame(
        {
            "n_envs": count,
            "mean": other + difference,
            "other_mean": other,
            "difference": difference,
            "se": error,
            "p_value": 2 * stdtr(count - 1, -(difference / error.where(error > 0)).abs()),
            "percent": 100 * (1 + difference / other.where(other > 0)),
            "higher": (differences > 0).sum(axis=1),
            "lower": (differences < 0).sum(axis=1),
        }
    )


def finlay_wilkinson(table: pd.DataFrame, levels: "pd.Series[float]") -> pd.DataFrame:
    """Each line's regression on the trials' levels: `n_envs`, `slope`, `slope_se` and `deviation`.

    The last is the standard deviation about the regression. Lines in too few trials are left out.
    """
    table = table[table.count(axis=1) >= FEWEST_TRIALS]
    x, y = (each.sub(each.mean(axis=1), axis=0) for each in (table * 0 + levels, table))
    squares, count = (x**2).sum(axis=1), table.count(axis=1)
    slope = (x * y).sum(axis=1) / squares.where(squares > 0)
    deviation = ((y - x.mul(slope, axis=0)) ** 2).sum(axis=1, min_count=1).div(count - 2) ** 0.5
    return pd.DataFrame(
        {"n_envs": count, "slope": slope, "slope_se": deviation / squares**0.5, "deviation": deviation}
    )


@dataclass(frozen=True, eq=False)
class Biplot:
    """A line's point times a trial's is about its distance from that trial's mean."""

    lines: pd.DataFrame
    """Columns `x` and `y`, as for `trials`. Lines to the right are higher on average."""
    trials: pd.DataFrame
    explained: tuple[float, float]
    """Each axis's share of the variation of lines and their interaction with trials."""
    filled: float
    """The share of cells that had no value, and were estimated."""


def gge_biplot(table: pd.DataFrame) -> Biplot | None:
    """Of the lines that were in most of the trials (Yan et al. 2000). None if they are too few."""
    table = table[table.notna().mean(axis=1) >= BIPLOT_PRESENCE]
    table = table.loc[:, table.count() >= FEWEST_TRIALS]
    if min(table.shape) < FEWEST_TRIALS or not table.std().any():
        return None
    missing = table.isna().to_numpy()
    centred = table - table.mean()
    values = np.where(missing, centred.mean(axis=1).fillna(0).to_numpy()[:, None], centred)
    for _ in range(20 if missing.any() else 1):
        values -= values.mean(axis=0)
        left, sizes, right = np.linalg.svd(values, full_matrices=False)
        # Less the third axis, which stands for noise, so that empty cells do not run away.
        values[missing] = ((left[:, :2] * (sizes[:2] - sizes[2])) @ right[:2])[missing]
    # Balanced so that lines and trials spread equally far on the page.
    balance = (len(left) / right.shape[1]) ** 0.25
    scales = np.sqrt(sizes[:2]) * np.where(right[:2].sum(axis=1) < 0, -1, 1)
    shares = sizes**2 / (sizes**2).sum()
    return Biplot(
        pd.DataFrame(left[:, :2] * scales * balance, table.index, ["x", "y"]),
        pd.DataFrame(right[:2].T * scales / balance, table.columns, ["x", "y"]),
        (float(shares[0]), float(shares[1])),
        float(missing.mean()),
    )
