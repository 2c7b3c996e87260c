"""A selection's breeder index, from the one loop, with the fitted model kept between requests."""

from dataclasses import dataclass, field, replace
from threading import Lock

import numpy as np

from recommender.arrays import Floats
from recommender.loop import Loop, best_first
from recommender.problem import Answers, Predictors, Problem
from storage.formats.out.tables import Table
from storage.queries.cohort_data import CohortData
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import StoredArrays, cache
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.ranking.stored import fitted_loop, is_large
from workflows.ranking.text_columns import decided_before_text
from workflows.ranking.training import RankingInputs, problem_alone, ranking_inputs, refuse_too_large
from workflows.selections import history, limits
from workflows.selections.history import DecidedCohort
from workflows.selections.state import State


@dataclass(frozen=True, eq=False)
class Ranking:
    cohort: CohortData
    index: Floats
    """(entries,) in the cohort's rows; NaN for checks."""
    basis: str = ""
    """What the model has learnt from, in a sentence."""
    warning: str = ""

    def index_for(self, cohort: CohortData) -> Floats:
        """The index in the rows of a cohort that may have changed since; NaN for a new line."""
        if cohort is self.cohort:
            return self.index
        rows = [self.cohort.row_of.get(entry, -1) for entry in cohort.entry_ids.tolist()]
        return np.append(self.index, np.nan)[rows]


@dataclass(frozen=True, eq=False)
class Learner:
    """One selection's model. Hold `lock` while using `loop`."""

    inputs: RankingInputs
    loop: Loop
    lock: Lock = field(default_factory=Lock)

    def answers(self, state: State) -> tuple[Answers, Answers]:
        """The settled and the recent answers, by the problem's rows."""
        now, faults = replace(self.inputs.candidates, standings=state.standings), self.inputs.faults
        settled, recent = (now.in_rows(each) for each in (state.rounds.settled, state.rounds.recent))
        return now.with_faults(settled, faults), now.with_faults(recent, faults)

    def rank(self, state: State) -> Ranking:
        settled, recent = self.answers(state)
        with self.lock:
            index = self.loop.index(settled, recent)
        candidates = self.inputs.candidates
        basis = _basis(
            self.inputs.problem, settled + recent if self.loop.ranker.learns_per_decision else settled
        )
        return Ranking(candidates.data, candidates.in_entries(index), basis, self.inputs.warning)


def rank(workspace: Workspace, state: State) -> Ranking:
    """The selection's ranking as it stands. Waits for the model, and raises if that cannot run."""
    selection, settings = state.selection, state.settings
    # Every finished selection counts here: finding out which of them matter takes long.
    taught = history.revision(workspace), selection.breeder, settings
    log = [event.uid for event in state.events if event.id]
    place = StoredArrays(workspace, "ranking", selection.cohort_id, taught, log, state.rounds.settled)
    if arrays := place.read():
        return Ranking(load_cohort(workspace, selection.cohort_id), arrays["index"], *arrays["said"].tolist())
    learner = learner_for(workspace, state)
    ranking = learner.rank(state)
    if is_large(learner.inputs.problem):
        place.write({"index": ranking.index, "said": np.array([ranking.basis, ranking.warning])})
    return ranking


def undecided_table(state: State, ranking: Ranking) -> Table:
    """The lines that wait for a decision, best first; those that a rule sets aside are left out."""
    cohort = ranking.cohort
    rows = best_first(ranking.index, limits.waiting(cohort, state))
    ranked = enumerate(zip(rows.tolist(), ranking.index[rows].tolist(), strict=True), start=1)
    return Table(
        ["line", "rank", "breeder_index"],
        [[cohort.names[row], place, index] for place, (row, index) in ranked],
    )


def rank_by_directions(workspace: Workspace, state: State, warning: str) -> Ranking:
    """What a breeder can still work with when the model fails."""
    from recommender.models.directions import starting_index

    candidates = DecidedCohort(load_cohort(workspace, state.selection.cohort_id), {})
    problem = problem_alone(candidates, state.settings)
    index = starting_index(problem)
    by = "each trait's good direction" if problem.weights is None else "your own weights"
    basis = f"Ranked by {by}. You can go on deciding, and export as usual."
    return Ranking(candidates.data, candidates.in_entries(index), basis, warning)


def learner_for(workspace: Workspace, state: State) -> Learner:
    """Whoever is looking, a selection's model learns from the history of its own breeder."""
    settings, selection = state.settings, state.selection
    revision = history.revision(workspace, selection, settings.learn_from)
    candidates = DecidedCohort(load_cohort(workspace, selection.cohort_id), state.standings)
    outdated = {version: sorted(rows) for version, rows in candidates.outdated.items()}

    def fit() -> Learner:
        breeder = workspace.acting_as(selection.breeder)
        refuse_too_large(breeder, candidates.data.info, settings)
        inputs = ranking_inputs(breeder, candidates, settings)
        return Learner(
            inputs, fitted_loop(workspace, inputs.problem, settings.model, Predictors(settings.predictors))
        )

    slot = (Learner, workspace.place, selection.cohort_id, selection.id, selection.breeder)
    version = (
        revision,
        settings.for_model,
        outdated,
        candidates.imported_answers,
        decided_before_text(workspace, candidates),
    )
    return cache.fetch_growing(slot, version, fit)


def _basis(problem: Problem, learnt: Answers) -> str:
    from recommender.models.directions import has_both_answers

    alike = tuple(
        each for each in problem.history if each.traits_decided_on.any() or not len(problem.directions)
    )
    past, unlike = (sum(len(cohort.answers) for cohort in each) for each in (alike, problem.history))
    unlike -= past
    apart = f" {counted(unlike, 'earlier decision')} on other traits can teach only of relatives." * bool(
        unlike
    )
    if not has_both_answers(replace(problem, history=alike), learnt):
        so_far = "Only one kind of answer so far" if past or learnt else "No earlier decisions to learn from"
        so_far = "No decisions on these traits yet" if unlike and not (past or learnt) else so_far
        if problem.weights is not None:
            return f"{so_far}, so the ranking starts from your own weights.{apart}"
        if not problem.directions.any():
            return f"{so_far}, and no trait has a good direction, so the order means little yet.{apart}"
        return f"{so_far}, so the ranking starts from each trait's good direction.{apart}"
    sources = [f"{counted(past, 'decision')} in {counted(len(alike), 'earlier cohort')}"] if past else []
    sources += [f"{counted(len(learnt), 'decision')} in this selection"] if learnt else []
    return f"Learnt from {' and '.join(sources)}.{apart}"
