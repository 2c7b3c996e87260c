"""Turning a programme's cohorts and decisions into the arrays that models are given."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from recommender.arrays import Bools
from recommender.diversity import Relationships
from recommender.errors import UserError
from recommender.models.registry import ranker_type
from recommender.problem import Cohort, PastCohort, Predictors, Problem
from recommender.threads import use_one_thread
from storage.queries.cohort_data import TraitColumn
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.markers import LineMarkers, load_markers, screen_markers
from workflows.core.workspace import Workspace
from workflows.ranking.trait_values import traits_as_decided
from workflows.selections.history import DecidedCohort, decided, history
from workflows.selections.settings import Settings


@dataclass(frozen=True, eq=False)
class RankingInputs:
    """A problem, with what names its rows and columns."""

    problem: Problem
    candidates: DecidedCohort
    history: list[DecidedCohort]
    warning: str = ""
    """What the breeder should know about the markers."""

    @property
    def traits(self) -> list[TraitColumn]:
        return self.candidates.traits

    @cached_property
    def relationships(self) -> Relationships:
        return Relationships(self.problem.calls, self.problem.candidates.genotypes)


def ranking_inputs(workspace: Workspace, candidates: DecidedCohort, settings: Settings) -> RankingInputs:
    """The problem of ranking `candidates`, from them and earlier cohorts alone."""
    use_one_thread()
    past = history(workspace, candidates.data.info, settings)
    if settings.predictors == Predictors.TRAITS:
        return RankingInputs(_problem(candidates, past, settings.target), candidates, past)
    line_ids = np.concatenate([each.data.line_ids[each.rows] for each in (*past, candidates)])
    markers = load_markers(workspace, line_ids, year=candidates.data.info.year)
    return RankingInputs(
        _problem(candidates, past, settings.target, markers), candidates, past, markers.warning or ""
    )


def problem_alone(candidates: DecidedCohort, target: int) -> Problem:
    """Without history or markers."""
    return _problem(candidates, [], target)


def decided_inputs(
    workspace: Workspace, cohort: CohortInfo, predictors: str = Predictors.ALL
) -> tuple[RankingInputs, Bools, Bools]:
    """A decided cohort's problem before its decisions, which rows were accepted, and which answered."""
    truth = decided(workspace, cohort)
    selected, answered = np.zeros((2, cohort.candidates), dtype=bool)
    for row, accepted, _ in truth.answers if truth else ():
        selected[row], answered[row] = accepted, True
    if truth is None or not selected.any():
        raise UserError(
            f"Cohort {cohort.name} has no accepted lines yet. Import its decisions or finish it first."
        )
    return (
        ranking_inputs(workspace, truth, Settings(int(selected.sum()), predictors=predictors)),
        selected,
        answered,
    )


def _problem(
    candidates: DecidedCohort, past: list[DecidedCohort], target: int, markers: LineMarkers | None = None
) -> Problem:
    everyone = [*past, candidates]
    families = [
        "" if each.data.line_ids[row] in each.data.families_filled_in else each.data.families[row] or ""
        for each in everyone
        for row in each.rows
    ]
    code = {family: number for number, family in enumerate(sorted(set(families) - {""}))}
    codes = np.array([code.get(family, -1) for family in families], dtype=int)
    genotypes = markers.rows if markers else np.full(len(codes), -1)
    ends = np.cumsum([len(each.rows) for each in everyone])[:-1]
    parts = zip(everyone, np.split(codes, ends), np.split(genotypes, ends), strict=True)
    *earlier, current = (Cohort(*traits_as_decided(each, candidates.traits), *rest) for each, *rest in parts)
    return Problem(
        candidates=current,
        history=tuple(PastCohort(cohort, each.answers) for cohort, each in zip(earlier, past, strict=True)),
        calls=markers.calls if markers else np.zeros((0, 0), dtype=np.uint8),
        directions=np.array([trait.direction for trait in candidates.traits], dtype=float),
        target=min(target, len(current)),
        family_names=tuple(code),
    )


SAMPLE = 500
"""Lines enough to show how many are genotyped, and how many markers pass the filters."""


def refuse_too_large(workspace: Workspace, cohort: CohortInfo, settings: Settings) -> None:
    """The model has the last word, on the exact size."""
    from recommender.models.refitted import Refitted

    ranker = ranker_type(settings.model)
    if not issubclass(ranker, Refitted) or settings.predictors == Predictors.TRAITS:
        return
    past = history(workspace, cohort, settings)
    lines = [int(each.data.line_ids[each.rows[row]]) for each in past for row, *_ in each.answers]
    if len(lines) >= 2 * SAMPLE:
        sample = set(lines[:: len(lines) // SAMPLE])
        screened = screen_markers(workspace, sample, cohort.year)
        genotyped = len(lines) * len(screened.line_ids) // len(sample)
        ranker.require_size(genotyped, int(screened.screening.kept.sum()), Predictors.MARKERS)
