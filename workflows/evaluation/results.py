"""An evaluation's samples, their means, and what they come to in plain words."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recommender.evaluation.cases import GROUP
from recommender.evaluation.plans import EvaluationPlan, Score, Study
from recommender.models.registry import MODELS
from recommender.problem import Predictors
from storage.formats.out.tables import Table

CHANCE = "random"
FEWEST_FOR_INTERVAL = 5
"""From two or three samples, an interval would span everything and tell nothing."""
FEWEST_OF_EACH = 10
_BEYOND_LUCK = 1.96
_TESTED_SHARE = 1 / 3
"""Of a small cohort, what a forward study keeps back to test on."""
_POINT = ["study", "measure", "model", "predictors", "scheme", "size", "round", "percent_reviewed"]


@dataclass(frozen=True, eq=False)
class Evaluation:
    plan: EvaluationPlan
    samples: pd.DataFrame
    """A row for each score of each sample."""
    remarks: list[str]
    decisions: Mapping[str, tuple[int, int]]
    """By cohort, how many lines were accepted and how many rejected."""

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
        """By the figure that `sentence` gives, on enough decisions, and by more than luck would."""
        return not self._doubt

    @property
    def sentence(self) -> str:
        """The first model's result in plain words, after anything that speaks against relying on it."""
        model = self.plan.models[0]
        if (reviewed := self.mean("reviewed_to_find_90", model)) is not None:
            result = (
                f"You would have found 90% of your picks after seeing {reviewed:.0%} of the lines. "
                f"In random order it takes {self.mean('reviewed_to_find_90', CHANCE):.0%}."
            )
        else:
            result = (
                "Of the lines recommended first, you would have accepted "
                f"{self.mean('precision', model):.0%}. By chance it is {1 / GROUP:.1%}."
            )
        used = self._quoted["predictors"].iloc[0]
        source = "" if used == Predictors.ALL else f", from {used} only"
        return f"{self._doubt} {result} Model: {MODELS[model].label}{source}.".lstrip()

    @cached_property
    def _quoted(self) -> pd.DataFrame:
        """The samples of AUC that go with the figure in `sentence`."""
        own = self.samples[
            (self.samples["model"] == self.plan.models[0]) & (self.samples["measure"] == "auc")
        ]
        replayed = own[own["study"] == Study.FINE_TUNING]
        own = replayed if len(replayed) else own
        return own[own.groupby(_POINT, dropna=False, sort=False).ngroup() == 0]

    @cached_property
    def _doubt(self) -> str:
        model, aucs = self.plan.models[0], self._quoted.groupby("cohort")["value"].mean()
        accepted, rejected = np.array([self.decisions[name] for name in aucs.index], dtype=float).T
        if min(accepted.sum(), rejected.sum()) < FEWEST_OF_EACH:
            return (
                f"Too few decisions to judge by: {accepted.sum():,.0f} accepted and {rejected.sum():,.0f} "
                f"rejected, where {FEWEST_OF_EACH} of each are needed."
            )
        if (reviewed := self.mean("reviewed_to_find_90", model)) is not None:
            ahead = round(reviewed, 2) < round(self.mean("reviewed_to_find_90", CHANCE) or 0, 2)
        else:
            ahead = (self.mean("precision", model) or 0) > 1 / GROUP
            accepted, rejected = accepted * _TESTED_SHARE, rejected * _TESTED_SHARE
        if not ahead:
            return "This is no better than a random order."
        # Mann and Whitney's variance of the AUC of a random order.
        precisions = 12 * accepted * rejected / (accepted + rejected + 1)
        lead = (aucs.to_numpy() - 0.5) @ precisions / np.sqrt(precisions.sum())
        return (
            ""
            if lead > _BEYOND_LUCK
            else "With this few decisions, the lead over a random order may be luck."
        )

    def table(self, *, every_sample: bool = False) -> Table:
        frame = (self.samples if every_sample else self.summary).round(4)
        return Table(list(frame.columns), frame.to_numpy(object, na_value=np.nan).tolist())


def assemble(
    plan: EvaluationPlan,
    remarks: list[str],
    decisions: Mapping[str, tuple[int, int]],
    parts: list[list[tuple[object, ...]]],
) -> Evaluation:
    whole = dict.fromkeys(["size", "training_lines", "round", "percent_reviewed"], "Int64")
    rows = pd.DataFrame(chain(*parts), columns=["cohort", "repeat", "model", "predictors", *Score._fields])
    samples = rows.astype(whole).sort_values("study", kind="stable", ignore_index=True)
    return Evaluation(
        plan, samples[["cohort", "repeat", *_POINT, "training_lines", "value"]], remarks, decisions
    )
