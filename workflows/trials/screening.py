"""A trait's plots as they go into the analysis, and the breeder's say in that."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recommender.errors import UserError
from recommender.trials import screening
from storage.database import Connection
from storage.formats.words import some
from storage.queries import lines, trial_results, trials
from storage.queries.traits import Basis
from storage.queries.trial_results import UnitAnswer
from storage.queries.trials import ObservationLeftOut, TrialLeftOut
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.catalogue.pedigree import load_pedigree
from workflows.catalogue.trials import TrialData, read_trial_data, trial_data
from workflows.core.cache import cached
from workflows.core.wording import in_figures
from workflows.core.workspace import Workspace
from workflows.trials.counts import last_year_for

_SAME_LEVEL = 0.03
"""A later file whose values in a trial are this near is taken to be in the same unit."""


@dataclass(frozen=True)
class UnitQuestion:
    """Until it is answered these plots are kept out of what is combined. Nothing is rescaled unasked."""

    trial_id: int
    trial: str
    level: float
    """The median of the plots in question."""
    usual: float
    conversions: Mapping[float, str]
    """Factors that would explain it, the likeliest first, each with what it converts."""

    @property
    def text(self) -> str:
        return (
            f"{self.trial} has values near {in_figures(self.level)}, where other trials have about "
            f"{in_figures(self.usual)}. Is it in another unit?"
        )


@dataclass(frozen=True, eq=False)
class TraitPlots:
    """Shared between callers: do not change it."""

    plots: pd.DataFrame
    """By plot id, those that measured the trait. The columns of `TrialData.layout`, and: `line` (its name),
    `family`, `value` (times `unit_factor`, the breeder's), `lean` (of the line's other plots), and the flags
    `left_out` (by the breeder), `kept` (by the breeder), `slip` (several times off, and not kept) and
    `in_question` (for its unit)."""
    questions: list[UnitQuestion]


@dataclass(frozen=True)
class TrialChanges:
    """All of one trait. Trials and plots are given by their ids."""

    leave_out: Collection[int] = ()
    take_back: Collection[int] = ()
    leave_out_plots: Collection[int] = ()
    keep_plots: Collection[int] = ()
    """Takes back a plot that was left out, and settles a suspect one."""
    units: Mapping[int, float | None] = field(default_factory=dict)
    """By trial, what to multiply its values by: 1 says that they are right, and None withdraws the answer."""


@cached
def trait_plots(workspace: Workspace, trait: str) -> TraitPlots:
    held, pedigree = trial_data(workspace), load_pedigree(workspace)
    cohort_ids = [cohort.id for cohort in list_cohorts(workspace)]
    with workspace.read() as connection:
        plots = _read_plots(connection, held, trait)
        checks = lines.check_lines(connection, cohort_ids)
    plots["line"] = plots["line_id"].map({line_id: name for name, line_id in pedigree.line_ids.items()})
    plots["family"] = plots["line"].map({name: origin.family for name, origin in pedigree.origins.items()})
    # Where plots say in which trials a line was a check, they know better than a cohort's list.
    unsaid = checks - set(held.layout["line_id"][held.layout["is_check"]])
    plots["is_check"] |= plots["line_id"].isin(unsaid)
    plots["is_check"] = plots.groupby(["trial_id", "line_id"])["is_check"].transform("any")
    plots["slip"] = False
    judged = plots[~plots["left_out"]].assign(
        env=plots["trial_id"] * 2 + plots["in_question"], line=plots["line_id"]
    )
    plots.loc[judged.index, "slip"] = screening.slips(judged) & ~judged["kept"]
    plots["lean"] = pd.Series(screening.leans(judged), judged.index)

    questions = []
    for trial_id, asked in plots[plots["in_question"]].groupby("trial_id"):
        level, ratio, name = asked["value"].median(), asked["unit_ratio"].iloc[0], asked["env"].iloc[0]
        conversions = screening.likely_conversions(ratio)
        questions.append(UnitQuestion(int(str(trial_id)), name, level, level * ratio, conversions))
    return TraitPlots(plots.drop(columns=["unit_ratio", "batch", "measured"]), questions)


def converted_values(workspace: Workspace) -> pd.DataFrame:
    """`TrialData.values`, times the unit factors that the breeder has given."""
    held = trial_data(workspace)
    with workspace.read() as connection:
        factors = {trait: _unit_factors(connection, held, trait) for trait in held.traits}
    return held.values * pd.DataFrame(factors, held.values.index).fillna(1)


def change_trials(workspace: Workspace, trait: str, changes: TrialChanges) -> None:
    """All of them or none."""
    if {*changes.leave_out} & {*changes.take_back} or {*changes.leave_out_plots} & {*changes.keep_plots}:
        raise UserError("A trial or plot cannot be both left out and taken back. Choose one.")
    if not all(factor is None or 0 < factor < math.inf for factor in changes.units.values()):
        raise UserError("A unit's factor is a number above zero, such as 67.25.")
    with workspace.change_data() as connection:
        held = read_trial_data(connection, workspace.programme.id)
        plots = _read_plots(connection, held, trait)
        trait_id, observations = held.traits[trait], held.observations[trait]
        if {*changes.leave_out, *changes.take_back, *changes.units} - set(plots["trial_id"]):
            raise UserError(f"That trial no longer has values of {trait}. Choose another.")
        if unknown := {*changes.leave_out_plots, *changes.keep_plots} - set(plots.index):
            raise UserError(f"No plot with the id {min(unknown)} measured {trait}. Look at the plots again.")
        for change, trial_ids, plot_ids in (
            (trials.leave_out, changes.leave_out, changes.leave_out_plots),
            (trials.take_back, changes.take_back, changes.keep_plots),
        ):
            change(connection, [TrialLeftOut(int(each), trait) for each in trial_ids])
            chosen = observations[observations["plot_id"].isin(plot_ids)]
            pairs = zip(chosen["plot_id"].tolist(), chosen["value"].tolist(), strict=True)
            change(connection, [ObservationLeftOut(plot, trait, value) for plot, value in pairs])
        kept = sorted({int(plot) for plot in changes.keep_plots})
        trial_results.forget_kept(connection, trait_id, trait, [*kept, *map(int, changes.leave_out_plots)])
        for plot in kept:
            source, value = int(plots["batch"][plot]), float(plots["measured"][plot])
            trial_results.add_kept(connection, trait_id, trait, plot, source, value)
        for trial_id, factor in changes.units.items():
            answers = [] if factor is None else _unit_answers(plots, int(trial_id), factor)
            trial_results.set_unit_answers(connection, trait_id, trait, int(trial_id), answers)


def predictions_left_behind(workspace: Workspace, trait: str, changes: TrialChanges) -> str:
    """A sentence on the cohorts whose predicted values may rest on what was changed. Empty without any."""
    held = trial_data(workspace)
    plots = held.layout["trial_id"][[*changes.leave_out_plots, *changes.keep_plots]]
    changed = {*changes.leave_out, *changes.take_back, *changes.units, *plots.tolist()}
    since = min((held.trials[each].year or 0 for each in changed), default=math.inf)
    names = [
        info.name
        for info in reversed(list_cohorts(workspace))
        if (last_year_for(info) or math.inf) >= since
        and any(
            column.trait_id == held.traits[trait] and column.basis in (Basis.GENETIC_VALUE, Basis.GEBV)
            for column in load_cohort(workspace, info.id).columns
        )
    ]
    return f"The values in cohort {some(names)} stay as they are until you predict again." if names else ""


def _unit_answers(plots: pd.DataFrame, trial_id: int, factor: float) -> list[UnitAnswer]:
    """A trial can arrive in two files and two units. An answer is about the file asked about, if any."""
    own = plots[plots["trial_id"] == trial_id]
    asked = own["in_question"] | own["unit_answered"]
    levels = (own[asked] if asked.any() else own).groupby("batch")["measured"].median()
    pairs = zip(levels.index.tolist(), levels.tolist(), strict=True)
    return [UnitAnswer(trial_id, import_id, factor, level) for import_id, level in pairs]


def _read_plots(connection: Connection, held: TrialData, trait: str) -> pd.DataFrame:
    if trait not in held.traits:
        raise UserError(f"No plots have values of {trait} any more. Choose another trait.")
    measured = held.measured[trait].dropna()
    plots = held.layout.loc[measured.index].assign(measured=measured)
    plots["batch"] = _source_imports(held, trait)
    answered = _unit_factors(connection, held, trait).reindex(plots.index)
    plots["unit_answered"], plots["unit_factor"] = answered.notna(), answered.fillna(1)
    plots["value"] = held.values[trait].reindex(plots.index).fillna(measured) * plots["unit_factor"]
    plots["left_out"] = held.left_out[trait]
    kept = pd.Series(trial_results.read_kept(connection, held.traits[trait], trait), dtype=float)
    plots["kept"] = kept.reindex(plots.index) == measured

    plots["unit_ratio"] = 1.0
    used = plots[~plots["left_out"] & ~plots["trial_id"].isin(held.trials_left_out[trait])]
    if len(used):
        plots.loc[used.index, "unit_ratio"] = screening.unit_ratios(used.assign(env=used["trial_id"]))
    plots["in_question"] = (plots["unit_ratio"] != 1) & ~plots["unit_answered"]
    return plots


def _unit_factors(connection: Connection, held: TrialData, trait: str) -> "pd.Series[float]":
    """By plot id; NaN where the breeder has given none."""
    factors = pd.Series(np.nan, held.layout.index)
    if answers := trial_results.read_unit_answers(connection, held.traits[trait], trait):
        trial, source = held.layout["trial_id"], _source_imports(held, trait).reindex(factors.index)
        level = held.measured[trait].groupby([trial, source]).transform("median")
        for answer in answers:
            again = (source > answer.import_id) & ((level / answer.level - 1).abs() < _SAME_LEVEL)
            factors[(trial == answer.trial_id) & ((source == answer.import_id) | again)] = answer.factor
    return factors


def _source_imports(held: TrialData, trait: str) -> "pd.Series[int]":
    return held.observations[trait].groupby("plot_id")["import_id"].max()
