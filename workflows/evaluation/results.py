"""An evaluation's samples, their means, and what they come to in plain words."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recommender.evaluation.cases import GROUP
from recommender.evaluation.plans import EvaluationPlan
from storage.formats.out.tables import Table

CHANCE = "random"
FEWEST_FOR_INTERVAL = 5
"""From two or three samples, an interval would span everything and tell nothing."""
_POINT = ["study", "measure", "model", "predictors", "scheme", "size", "round", "percent_reviewed"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    plan: EvaluationPlan
    samples: pd.DataFrame
    """A row for each score of each sample."""
    remarks: list[str]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Means over cohorts and repeats, with 95% intervals or, from few samples, their range."""
        points = self.samples.groupby(_POINT, dropna=False, sort=False)
        table = points["value"].agg(mean="mean", error="sem", samples="size")
        margin = table.pop("error") * stdtrit(table["samples"] - 1, 0.975)
        floor = np.where(table.index.isin(["mcc", "work_saved"], level="measure"), -1, 0)
        table.insert(0, "training_lines", points["training_lines"].mean().round().astype("Int64"))
        few = table["samples"] < FEWEST_FOR_INTERVAL
        table.insert(2, "low", (table["mean"] - margin).clip(lower=floor).mask(few, points["value"].min()))
        table.insert(3, "high", (table["mean"] + margin).clip(upper=1).mask(few, points["value"].max()))
        return table.reset_index()

    def mean(self, measure: str, model: str, **point: object) -> float | None:
        """One figure, for the first predictors that the model was run with; None if it was not measured."""
        wanted = pd.Series({"measure": measure, "model": model} | point)
        found = self.summary[self.summary[wanted.index].eq(wanted).all(axis=1)]
        return float(found["mean"].iloc[0]) if len(found) else None

    @property
    def beats_chance(self) -> bool:
        """By the figure that `sentence` gives."""
        model, measure = self.plan.models[0], "reviewed_to_find_90"
        if (reviewed := self.mean(measure, model)) is not None:
            return reviewed < (self.mean(measure, CHANCE) or 0)
        return (self.mean("precision", model) or 0) > 1 / GROUP

    @property
    def sentence(self) -> str:
        """The first model's result in plain words."""
        model = self.plan.models[0]
        if (reviewed := self.mean("reviewed_to_find_90", model)) is not None:
            return (
                f"You would have found 90% of your picks after seeing {reviewed:.0%} of the lines. "
                f"In random order it takes {self.mean('reviewed_to_find_90', CHANCE):.0%}."
            )
        return (
            f"Of the lines recommended first, you would have accepted {self.mean('precision', model):.0%}. "
            f"By chance it is {1 / GROUP:.1%}."
        )

    def table(self, *, every_sample: bool = False) -> Table:
        frame = (self.samples if every_sample else self.summary).round(4)
        return Table(list(frame.columns), frame.to_numpy(object, na_value=np.nan).tolist())


def assemble(plan: EvaluationPlan, remarks: list[str], parts: list[pd.DataFrame]) -> Evaluation:
    whole = dict.fromkeys(["size", "training_lines", "round", "percent_reviewed"], "Int64")
    samples = pd.concat(parts).astype(whole).sort_values("study", kind="stable", ignore_index=True)
    return Evaluation(plan, samples[["cohort", "repeat", *_POINT, "training_lines", "value"]], remarks)
