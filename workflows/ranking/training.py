"""Turning a programme's cohorts and decisions into the arrays that models are given."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.diversity import Relationships
from recommender.errors import UserError
from recommender.models.registry import ranker_type
from recommender.problem import Cohort, PastCohort, Predictors, Problem, answer_columns
from recommender.threads import use_one_thread
from storage.formats import words
from storage.queries.cohort_data import TraitColumn
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.markers import LineMarkers, load_markers, screen_markers
from workflows.core.workspace import Workspace
from workflows.ranking.leaks import FileVerdicts, is_placeholder
from workflows.ranking.past import Past
from workflows.ranking.text_columns import categories, texts_as_decided
from workflows.ranking.trait_values import traits_as_decided
from workflows.selections.faults import columns_by_reason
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
    faults: Mapping[str, int] = field(default_factory=dict)
    """The column of the trait that each reason names."""

    @property
    def traits(self) -> list[TraitColumn]:
        return self.candidates.traits

    @cached_property
    def decided_before(self) -> list[tuple[Cohort, Ints, Ints]]:
        """Each earlier cohort, its rows with an answer, and 1 for each of those that was accepted."""
        columns = ((past.cohort, answer_columns(past.answers)) for past in self.problem.history)
        return [(cohort, rows, accepted) for cohort, (rows, accepted, _) in columns]

    @cached_property
    def relationships(self) -> Relationships:
        return Relationships(self.problem.calls, self.problem.candidates.genotypes)


def ranking_inputs(workspace: Workspace, candidates: DecidedCohort, settings: Settings) -> RankingInputs:
    """The problem of ranking `candidates`, from them and earlier cohorts alone."""
    use_one_thread()
    past = history(workspace, candidates.data.info, settings)
    everyone, markers = [*past, candidates], None
    if settings.predictors != Predictors.TRAITS:
        line_ids = np.concatenate([each.data.line_ids[each.rows] for each in everyone])
        markers = load_markers(workspace, line_ids, year=candidates.data.info.year)
    faults = columns_by_reason(workspace, candidates.traits)
    problem = _described(workspace, _problem(everyone, settings, faults, markers), everyone, settings)
    return RankingInputs(problem, candidates, past, (markers and markers.warning) or "", faults)


def problem_alone(candidates: DecidedCohort, settings: Settings) -> Problem:
    """With the traits and families of one cohort, and nothing else."""
    return _problem([candidates], settings, {})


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
    everyone: list[DecidedCohort],
    settings: Settings,
    faults: Mapping[str, int],
    markers: LineMarkers | None = None,
) -> Problem:
    *past, candidates = everyone
    families = [family for each in everyone for family in _families(each)]
    code = {family: number for number, family in enumerate(sorted(set(families) - {""}))}
    codes = np.array([code.get(family, -1) for family in families], dtype=int)
    genotypes = markers.rows if markers else np.full(len(codes), -1)
    ends = np.cumsum([len(each.rows) for each in everyone])[:-1]
    *earlier, current = (
        Cohort(families=own, genotypes=rows, **traits_as_decided(each, candidates.traits)._asdict())
        for each, own, rows in zip(everyone, np.split(codes, ends), np.split(genotypes, ends), strict=True)
    )
    weights = np.array([settings.weights.get(trait.name, 0) for trait in candidates.traits], dtype=float)
    return Problem(
        candidates=current,
        history=tuple(
            PastCohort(cohort, each.with_faults(each.answers, faults))
            for cohort, each in zip(earlier, past, strict=True)
        ),
        calls=markers.calls if markers else np.zeros((0, 0), dtype=np.uint8),
        directions=np.array([trait.direction for trait in candidates.traits], dtype=float),
        target=min(settings.target, len(current)),
        family_names=tuple(code),
        weights=weights if weights.any() else None,
    )


def _families(cohort: DecidedCohort) -> list[str]:
    """By row; empty for a line that has none, or may have one only because it was kept."""
    data = cohort.data
    names = [
        "" if data.line_ids[row] in data.families_filled_in else data.families[row] or ""
        for row in cohort.rows
    ]
    unknown = {name for name in set(names) if is_placeholder(name) or not words.key(name)}
    known = ["" if name in unknown else name for name in names]
    # The lines that were dropped may all be filed under one word, such as "bulk".
    fillers = {"", *(name for name, _ in Counter(known).most_common(1))}
    for_kept = FileVerdicts.of(cohort).filled_for_kept(np.array([name not in fillers for name in known]))
    return [""] * len(names) if for_kept else known


def _described(
    workspace: Workspace, problem: Problem, everyone: list[DecidedCohort], settings: Settings
) -> Problem:
    """With its lines' text, ancestors and earlier results."""
    before = Past(workspace, everyone, settings.learn_from)
    texts = [
        texts_as_decided(workspace, each) | tags for each, tags in zip(everyone, before.tags(), strict=True)
    ]
    text_columns, levels = categories(everyone, texts)
    ancestor_names, ancestors, verdicts = before.ancestors()
    earlier_names, results = before.results()

    def described(cohort: Cohort, at: int) -> Cohort:
        return replace(
            cohort,
            categories=levels[at] if text_columns else None,
            ancestors=ancestors[at] if ancestor_names else None,
            ancestor_verdicts=verdicts[at] if ancestor_names else None,
            earlier=results[at] if earlier_names else None,
        )

    return replace(
        problem,
        candidates=described(problem.candidates, -1),
        history=tuple(
            replace(past, cohort=described(past.cohort, at)) for at, past in enumerate(problem.history)
        ),
        text_columns=text_columns,
        ancestor_names=ancestor_names,
        earlier_names=earlier_names,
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
