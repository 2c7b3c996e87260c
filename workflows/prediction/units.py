"""Trials that seem to be in another unit. Nothing is rescaled unless the breeder has said by how much."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.trials.screening import unit_ratios
from storage.formats.plots.headers import short_name
from storage.formats.words import some


@dataclass(frozen=True, eq=False)
class UnitCheck:
    plots: pd.DataFrame
    """One trait's, with `env`, `line_id`, `value`, `unit_factor` (the breeder's) and `ratio`, which is the
    usual level over the trial's where its unit is in question, and otherwise 1."""

    @property
    def in_question(self) -> pd.Index:
        return self.plots.index[self.plots["ratio"] != 1]

    @property
    def trials(self) -> pd.DataFrame:
        """By `env`, with those in question."""
        return self.plots.groupby("env").agg(
            plots=("value", "size"),
            lines=("line_id", "nunique"),
            mean=("value", "mean"),
            unit_factor=("unit_factor", lambda factors: factors.iloc[np.abs(np.log(factors)).argmax()]),
        )

    def warning(self, trait: str, *, kept: bool, remedy: str) -> str:
        """Empty where nothing is in question."""
        ratios = self.plots.loc[self.in_question].groupby("env")["ratio"].first()
        listed = some(f"{env} ({1 / ratio:.3g} times the usual)" for env, ratio in ratios.items())
        done = "were used as they are" if kept else "were left out, and nothing was rescaled"
        said = f"{short_name(trait)} seems to be in another unit in {listed}. Those values {done}. {remedy}"
        return said if listed else ""


def check_units(plots: pd.DataFrame, answers: "pd.Series[float]") -> UnitCheck:
    """`answers` are the breeder's factors by plot. Only these plots are compared, never later years'."""
    factors = answers.reindex(plots.index)
    ratios = np.where(factors.isna(), unit_ratios(plots), 1) if len(plots) else 1
    return UnitCheck(plots[["env", "line_id", "value"]].assign(unit_factor=factors.fillna(1), ratio=ratios))
