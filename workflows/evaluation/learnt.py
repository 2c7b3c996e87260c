"""What the model has learnt about a breeder, up to and including one cohort."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import cast

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from recommender.loop import best_first
from recommender.models.joint import Joint
from recommender.models.registry import ranker_type
from recommender.preferences.effects import Source
from recommender.preferences.explained import Explained, explained_variance
from recommender.preferences.responses import Responses, responses
from recommender.preferences.retrospective import Retrospective, retrospective
from recommender.problem import PastCohort, Predictors, Problem
from storage.formats.out.tables import Table
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import cache
from workflows.core.jobs import Work
from workflows.core.workspace import Workspace
from workflows.evaluation.influences import Influence, influence_table, influences
from workflows.exporting.tables import labelled
from workflows.ranking.ranking import learner_for, rank
from workflows.ranking.training import RankingInputs, ranking_inputs
from workflows.selections import history, lookup
from workflows.selections.history import DecidedCohort
from workflows.selections.state import State

POOLED = "All together"


@dataclass(frozen=True, eq=False)
class Season:
    """One cohort with decisions."""

    name: str
    decisions: PastCohort
    weights: Floats
    retrospective: Retrospective


@dataclass(frozen=True, eq=False)
class Learnt:
    problem: Problem
    traits: list[str]
    responses: Responses
    seasons: list[Season]
    """Oldest first."""
    pooled: Retrospective
    version: object
    """Changes with the data and the decisions that it was learnt from."""

    @cached_property
    def influences(self) -> list[Influence]:
        return influences(self.problem, self.traits, self.responses, self.untaught)

    @property
    def by_effect(self) -> list[int]:
        """The traits that vary in the cohort and have been decided on, those that count most first."""
        return [trait for trait in self.columns(Source.TRAIT) if self.responses.curves[trait]]

    def columns(self, source: Source) -> list[int]:
        return [each.effect.column for each in self.influences if each.effect.source == source]

    @cached_property
    def untaught(self) -> list[str]:
        """The traits that no decided line had a value of. Their weights are only the model's start."""
        taught = np.any([season.decisions.traits_decided_on for season in self.seasons], axis=0)
        return [trait for trait, known in zip(self.traits, taught, strict=True) if not known]


@dataclass(frozen=True)
class ExplainedRow:
    name: str
    lines: int
    rejected: int
    accepted: int
    markers: Explained | None
    traits: Explained | None


def usual_cohort(workspace: Workspace, cohorts: Sequence[CohortInfo]) -> CohortInfo:
    """The first of these with traits and with decisions to learn from: not a stage that is yet to be sown."""

    def has_lessons(cohort: CohortInfo) -> bool:
        state = lookup.supposing(workspace, cohort, None)
        decisions = state.standings or history.decided(workspace, cohort)
        return bool(decisions or history.history(workspace, cohort, state.settings))

    with_traits = (cohort for cohort in cohorts if load_cohort(workspace, cohort.id).traits)
    return next(filter(has_lessons, with_traits), cohorts[0])


def learnt(workspace: Workspace, cohort: CohortInfo) -> Learnt | None:
    """From earlier cohorts and this one's decisions so far; None if undecided."""
    state = lookup.supposing(workspace, cohort, None)
    candidates = history.decided_so_far(workspace, cohort, state)
    slot = (Learnt, workspace.place, workspace.user, cohort.id)
    version = (history.revision(workspace), state.settings.for_model, candidates.answers)
    known: Learnt | None = cache.get(slot, version)
    if known:
        return known

    inputs, model = _fitted(workspace, state, candidates)
    problem = inputs.problem
    if not (problem.history or candidates.answers):
        return None
    found = responses(model, candidates.answers)
    everything = zip(
        [*inputs.history, candidates],
        [*problem.history, PastCohort(problem.candidates, candidates.answers)],
        [*found.earlier_weights, found.weights],
        strict=True,
    )
    seasons = [
        Season(source.data.info.name, past, weights, retrospective([past]))
        for source, past, weights in everything
        if past.answers
    ]
    pooled = retrospective([season.decisions for season in seasons])
    return cache.put(
        slot,
        Learnt(problem, [trait.name for trait in inputs.traits], found, seasons, pooled, version),
        version,
    )


def _fitted(workspace: Workspace, state: State, candidates: DecidedCohort) -> tuple[RankingInputs, Joint]:
    """The selection's own model where that is a joint one on all the data, since it is fitted already."""
    settings = state.settings
    whole = settings.predictors == Predictors.ALL and issubclass(ranker_type(settings.model), Joint)
    if whole and candidates.standings is state.standings:
        learner = learner_for(workspace, state)
        return learner.inputs, cast(Joint, learner.loop.ranker)
    inputs = ranking_inputs(workspace, candidates, replace(settings, predictors=Predictors.ALL))
    return inputs, Joint(inputs.problem, Predictors.ALL, seed=0)


def explaining(found: Learnt) -> Work[list[ExplainedRow]]:
    """The paper's Table 1: a row for each cohort and, given several, one for all together."""
    groups: list[tuple[str, tuple[PastCohort, ...]]] = [
        (season.name, (season.decisions,)) for season in found.seasons
    ]
    if len(groups) > 1:
        groups.append((POOLED, tuple(season.decisions for season in found.seasons)))

    def assemble(results: list[Explained | None]) -> list[ExplainedRow]:
        rows = []
        for (name, cohorts), markers, traits in zip(groups, results[::2], results[1::2], strict=True):
            answers = [answer.accepted for past in cohorts for answer in past.answers]
            lines = sum(len(past.cohort) for past in cohorts)
            rows.append(ExplainedRow(name, lines, answers.count(False), answers.count(True), markers, traits))
        return rows

    tasks = [
        partial(explained_variance, replace(found.problem, history=cohorts), predictors)
        for _, cohorts in groups
        for predictors in (Predictors.MARKERS, Predictors.TRAITS)
    ]
    return Work(tasks, assemble)


def learnt_table(workspace: Workspace, cohort: CohortInfo) -> Table:
    if (found := learnt(workspace, cohort)) is None:
        raise UserError(
            f"There are no decisions up to cohort {cohort.name}. Decide some lines, or import some."
        )
    return labelled(workspace, influence_table(found.influences))


def breeder_index_table(workspace: Workspace, cohort: CohortInfo) -> Table:
    """Every candidate, best first, as the breeder's open selection ranks it or as a new one would."""
    ranking = rank(workspace, lookup.supposing(workspace, cohort, None))
    data = ranking.cohort
    rows: list[list[object]] = [
        [data.names[row], data.families[row], place, float(ranking.index[row])]
        for place, row in enumerate(best_first(ranking.index, ~data.is_check).tolist(), start=1)
    ]
    return labelled(workspace, Table(["line", "family", "rank", "breeder_index"], rows))
