"""The results of a trait's trials. Values are in the trait's unit, and NaN where they cannot be told."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from recommender.errors import UserError
from recommender.trials import comparisons
from recommender.trials.comparisons import Biplot
from recommender.trials.series import SeriesFit
from storage.formats import words
from storage.formats.plots.headers import short_name
from storage.queries.traits import Trait
from workflows.core.wording import counted
from workflows.selections import scales
from workflows.trials.choosing import TrialChoice, find_name
from workflows.trials.screening import UnitQuestion

_SOURCES = {
    "line": "line",
    "site": "line × site",
    "year": "line × year",
    "trial": "line × trial",
    "group": "year of first test",
    "error": "plot error",
}


class PlotStatus(StrEnum):
    SOUND = "sound"
    SUSPECT = "suspect"
    """Far from its fitted value. It is used."""
    HELD_OUT = "held out"
    """Several times off, like a lost decimal point. It is not used until the breeder keeps it."""
    KEPT = "kept"
    LEFT_OUT = "left out"
    UNIT_IN_QUESTION = "unit in question"


@dataclass(frozen=True, eq=False)
class TrialResults:
    """Shared between callers: do not change it."""

    choice: TrialChoice
    trait: Trait
    """With its unit and direction. Its label is `choice.trait`."""
    trials: pd.DataFrame
    """By trial id, in order of year and name, those not used included: env (the name), year, location, stage,
    n_lines, n_plots, mean, cv (percent), heritability, lsd (5%), used, why_not_used, differences_shown
    (missing without repeats), check_mean, suspects (a count), unit_factor (the breeder's, or NaN) and
    corrected_for."""
    plots: pd.DataFrame
    """By plot id: the columns of `TrialData.layout`, and line, family, value, unit_factor, fitted, residual,
    ground (what blocks and position add: the field trend), field (the piece of ground within which row and
    col count), used (in its trial's fit) and status (a `PlotStatus`)."""
    cells: pd.DataFrame
    """A row for each line in each trial: trial_id, env, year, location, line_id, line, is_check, mean
    (adjusted), se, n_plots, check_mean, and used (whether the trial is)."""
    lines: pd.DataFrame
    """By name, the best first, over the trials used: line_id, is_check, blue, blue_se, blup, reliability,
    percent_of_checks, rank (by blup), n_plots, n_envs, n_sites, n_years and first_year."""
    questions: list[UnitQuestion]
    series: SeriesFit | None
    """Has the `heritability` of the lines' means, and `differences_shown`. None if no trial is used."""
    records: pd.DataFrame
    """The used trials' means and weights, as `recommender.trials` takes them."""

    @property
    def title(self) -> str:
        """The trait's name, with its unit."""
        return scales.with_unit(short_name(self.choice.trait), self.trait.unit)

    @cached_property
    def decimals(self) -> int:
        """To show a mean with."""
        means = self.cells["mean"]
        # Lines are told apart within a trial, however much the trials differ.
        within = means - means.groupby(self.cells["trial_id"]).transform("mean")
        telling = within[self.cells["used"]] if within[self.cells["used"]].abs().max() > 1e-9 else means
        return max(scales.decimals(telling.to_numpy(), given=False), int(means.abs().max() < 1000))

    @property
    def overall(self) -> dict[str, float]:
        """Of the lines' means over the trials: mean, check_mean, cv, lsd (on average) and heritability."""
        if self.series is None:
            return {}
        blues, series = self.lines["blue"], self.series
        mean, error = blues.mean(), series.variances.get("error", np.nan)
        freedom = len(self.records) - len(blues) - len(series.trials) + len(np.unique(series.networks))
        figures = {
            "mean": mean,
            "check_mean": blues[self.lines["is_check"]].mean(),
            "cv": 100 * error**0.5 / mean if mean > 0 else np.nan,
            "lsd": stdtrit(freedom, 0.975) * np.sqrt(2 * (self.lines["blue_se"] ** 2).mean()),
            "heritability": series.heritability,
        }
        if len(series.trials) == 1:
            figures |= {name: self.trials[name][series.trials[0]] for name in ("cv", "lsd")}
        return figures

    def table(self, *, used_only: bool = True) -> pd.DataFrame:
        """Adjusted means: lines by name, the best first, and trials by id."""
        table = self.cells.pivot(index="line", columns="trial_id", values="mean")
        if used_only:
            return table.reindex(index=self.lines.index, columns=self.trials.index[self.trials["used"]])
        order = self.lines.index.append(table.index.difference(self.lines.index))
        return table.reindex(index=order, columns=self.trials.index)

    def correlations(self) -> pd.DataFrame:
        """Between all trials, by id, over the lines that each pair shares."""
        return comparisons.correlations(self.table(used_only=False))

    def head_to_head(self, line: str) -> pd.DataFrame:
        """The line against each other one, by name, with the columns of `comparisons.head_to_head`."""
        table, name = self.table(), find_name(line, list(self.lines.index))
        if name is None:
            raise UserError(f"These trials have no line named {line}. Check the spelling.")
        return comparisons.head_to_head(table.drop(index=name), table.T[name])

    def stability(self) -> pd.DataFrame:
        """By name, with the columns of `comparisons.finlay_wilkinson`."""
        levels = pd.Series(self.series.levels, self.series.trials) if self.series else pd.Series(dtype=float)
        return comparisons.finlay_wilkinson(self.table(), levels)

    def biplot(self) -> Biplot | None:
        """Lines by name, and trials by id. None with fewer than three of either in common."""
        return comparisons.gge_biplot(self.table())

    @property
    def variances(self) -> dict[str, float]:
        """By source, of those that the trials can tell apart."""
        found = self.series.variances if self.series else {}
        names = _SOURCES if "error" in found else _SOURCES | {"trial": "line × trial and plot error"}
        return {names[source]: variance for source, variance in found.items()}

    @property
    def data_notes(self) -> list[str]:
        """Sentences on what was left out, converted or doubted, but for the unit questions."""
        notes, trials = [], self.trials
        for why, names in trials[~trials["used"]].groupby("why_not_used")["env"]:
            notes.append(f"Not used ({why}): {words.some(names, 12)}.")
        for name, factor in trials.set_index("env")["unit_factor"].dropna().items():
            notes.append(f"Values in {name} are multiplied by {factor:g}, as was asked.")
        counts = self.plots["status"][self.plots["trial_id"].map(trials["used"])].value_counts()
        for status, sentence in (
            (PlotStatus.LEFT_OUT, "Left out by hand: {}."),
            (PlotStatus.HELD_OUT, "Several times off, and not used until kept: {}."),
            (PlotStatus.UNIT_IN_QUESTION, "Not used while their unit is in question: {}."),
            (PlotStatus.SUSPECT, "Suspect, but used: {}."),
        ):
            if status in counts:
                notes.append(sentence.format(counted(counts[status], "plot")))
        return notes

    @property
    def accuracy_notes(self) -> list[str]:
        """Sentences on how far `lines` can be trusted."""
        if self.series is None:
            return ["No trial is used, so the lines have no means."]
        used, notes = self.trials[self.trials["used"]], []
        if not self.series.variances:
            notes.append(
                "Too few lines were repeated to tell genetics from error, so no BLUP or reliability is given."
            )
        elif not self.series.differences_shown:
            notes.append(
                "No genetic differences are shown: the lines differ no more than "
                "chance would make them. Their order may be noise, and no reliability is given."
            )
        else:
            known = ("site", "year") if len(used) == 1 or used["location"].any() else ("year",)
            if alone := [word for word in known if word in self.series.unmeasured]:
                scope = " and ".join(alone)
                notes.append(
                    f"Reliabilities are for the {scope} tested. In another, the lines will rank less alike."
                )
        if (count := len(np.unique(self.series.networks))) > 1:
            notes.append(
                f"The trials fall into {count} groups that share no line. Each group's lines are taken as "
                "equal on average, so compare lines only within a group."
            )
        return notes
