"""How a cohort's accepted lines did in the next year's trials, beside what was known of them before."""

from dataclasses import dataclass
from statistics import median_high

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from recommender.arrays import Floats
from recommender.errors import UserError
from recommender.loop import Loop
from recommender.problem import Predictors
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.catalogue.trials import trial_data
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.ranking.training import ranking_inputs
from workflows.selections import history, lists, verdicts
from workflows.selections.history import DecidedCohort
from workflows.selections.settings import Settings
from workflows.selections.state import State
from workflows.trials.analysis import trial_results_of
from workflows.trials.choosing import TrialChoice, choice_of_years, years_of
from workflows.trials.results import TrialResults

FEWEST_LINES = 5
"""For a correlation."""
_FEWEST_TRIALS = 3
"""For a standard error."""
_SAME_SCALE = (1 / 7, 4)
"""The values' spread over that of the lines' means. Beyond it they are in another unit, or scores."""


@dataclass(frozen=True, eq=False)
class Hindsight:
    state: State
    """The list that is looked back on."""
    accepted: int
    lines: pd.DataFrame
    """By name, those accepted and tested again, the best first: n_plots; `mean`, adjusted over the year's
    trials; `realised`, the difference from `checks` in the trials that had both; `value` as it was known
    then, and `promised`, its difference from those same checks' values;
    and the breeder `index`, in percent."""
    checks: list[str]
    """Empty where the lines had none beside them."""
    standard_error: float
    """Of the mean of `realised`, from how it differs between trials."""
    source: str
    """What `value` is. Empty where the lines had none."""

    @property
    def outcome(self) -> str:
        """The column that tells how the lines did."""
        return "realised" if self.checks else "mean"

    def agreement(self, column: str) -> tuple[float, float, float]:
        """The column's correlation with the outcome, and its 95% interval."""
        pairs = self.lines[[column, self.outcome]].dropna()
        if len(pairs) < FEWEST_LINES or pairs.nunique().min() < 2:
            return np.nan, np.nan, np.nan
        found = pearsonr(pairs[column], pairs[self.outcome])
        low, high = found.confidence_interval()
        return float(found.statistic), float(low), float(high)


def cohorts_tested_again(workspace: Workspace, trait: str) -> list[CohortInfo]:
    """Those with an accepted line in the next year's trials of the trait, the latest first."""
    held = trial_data(workspace)
    layout = held.layout[held.measured[trait].notna()]

    def is_tested(info: CohortInfo) -> bool:
        tested = layout["line_id"][layout["year"] == info.year + 1]
        if tested.empty or not (state := lists.cohort_list(workspace, info.id)):
            return False
        cohort = load_cohort(workspace, info.id)
        return bool(tested.isin(cohort.line_ids[verdicts.accepted_rows(cohort, state)]).any())

    return [each for each in reversed(list_cohorts(workspace)) if is_tested(each)]


def next_year(workspace: Workspace, cohort: CohortInfo, trait: str) -> TrialChoice:
    return choice_of_years(trial_data(workspace), trait, [cohort.year + 1])


def hindsight(workspace: Workspace, info: CohortInfo, results: TrialResults) -> Hindsight:
    """`results` are those of `next_year`."""
    cohort, state = load_cohort(workspace, info.id), lists.cohort_list(workspace, info.id)
    accepted = cohort.line_ids[verdicts.accepted_rows(cohort, state)] if state else cohort.line_ids[:0]
    cells = results.cells[results.cells["used"]]
    own = cells[cells["line_id"].isin(accepted)]
    if state is None or own.empty:
        raise UserError(f"No line accepted in {info.name} was in a trial of {info.year + 1} that is used.")
    values, source = _values_then(workspace, cohort, state, results)
    checks = cells[cells["is_check"] & cells["trial_id"].isin(own["trial_id"])]
    checks = checks[~checks["line_id"].isin(accepted)].assign(value=checks["line_id"].map(values))
    # A promise can only be held against the checks that it was made against.
    checks = checks.dropna(subset="value") if checks["value"].notna().any() else checks
    base = checks.groupby("trial_id")[["mean", "value"]].mean()
    own = own.assign(value=own["line_id"].map(values))
    comparable = _SAME_SCALE[0] < values.std() / (results.lines["blue"].std() or np.nan) < _SAME_SCALE[1]
    own = own.assign(
        realised=own["mean"] - own["trial_id"].map(base["mean"]),
        promised=own["value"] - own["trial_id"].map(base["value"]) if comparable else np.nan,
    )
    lines = results.lines[results.lines["line_id"].isin(accepted)].rename(columns={"blue": "mean"})
    index = pd.Series(100 * _index_then(workspace, cohort, state), cohort.line_ids)
    by_trial = own.groupby("trial_id")["realised"].mean().dropna()
    return Hindsight(
        state=state,
        accepted=len(accepted),
        lines=lines[["n_plots", "mean"]]
        .join(own.groupby("line")[["realised", "value", "promised"]].mean())
        .assign(index=lines["line_id"].map(index)),
        checks=sorted(checks["line"].unique()),
        standard_error=float(by_trial.std() / len(by_trial) ** 0.5)
        if len(by_trial) >= _FEWEST_TRIALS
        else np.nan,
        source=source if own["value"].notna().any() else "",
    )


def _values_then(
    workspace: Workspace, cohort: CohortData, state: State, results: TrialResults
) -> "tuple[pd.Series[float], str]":
    """By line id: the cohort's values when it was decided or, where it had none, the trials' until then."""
    year = cohort.info.year
    # Not the latest, since a list may be reopened for one line after the next harvest.
    decided_on = median_high(each.event.data_version for each in state.standings.values() if each.event)
    earlier = [each for each in cohort.versions if (cohort.last_years.get(each) or year) <= year]
    # A file of decisions may have been imported before the values that they were made on.
    table = cohort.table([each for each in earlier if each <= decided_on] or earlier[:1])
    for at in [*cohort.on_show, *range(len(cohort.columns))]:
        if cohort.columns[at].trait_id == results.trait.id and not np.isnan(table[:, at]).all():
            return pd.Series(table[:, at], cohort.line_ids), f"the cohort's {cohort.columns[at].name}"
    held, trait = trial_data(workspace), results.choice.trait
    years = [each for each in years_of(held, trait) if each and each <= year]
    if not years:
        return pd.Series(dtype=float), ""
    lines = trial_results_of(workspace, choice_of_years(held, trait, years)).lines.set_index("line_id")
    estimate, word = ("blup", "BLUPs") if lines["blup"].notna().any() else ("blue", "means")
    return lines[estimate], f"{word} from the trials up to {year}"


def _index_then(workspace: Workspace, cohort: CohortData, state: State) -> Floats:
    """As earlier cohorts alone gave it. The indexes shown in different rounds cannot be compared."""
    breeder = workspace.acting_as(state.selection.breeder)

    def fit() -> Floats:
        candidates, settings = DecidedCohort(cohort, state.standings), Settings.usual(cohort.info.candidates)
        problem = ranking_inputs(breeder, candidates, settings).problem
        return candidates.in_entries(Loop(problem, settings.model, Predictors.ALL).index((), ()))

    version = history.revision(workspace, state.selection), state.position
    return cache.fetch((Hindsight, workspace.place, state.selection.id), version, fit)
